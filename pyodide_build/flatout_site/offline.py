"""The service worker for one build: offline.js, after the lists of that build's files."""

import base64
import hashlib
import json
from pathlib import Path

from flatout_site.distribution import COMPANION

WORKER = "offline.js"
_NEVER_LOADED = ("licences/", "manual/", "public/", ".nojekyll")
# The last two are of no use without a package from Pyodide's distribution.
_KEPT_WHEN_USED = ("on-demand/", "pyodide/salabim-", f"pyodide/{COMPANION}-")


def service_worker(files: dict[str, bytes]) -> bytes:
    listed = {
        name: f"sha256-{base64.b64encode(hashlib.sha256(content).digest()).decode()}"
        for name, content in files.items()
        if not name.startswith(_NEVER_LOADED)
    }
    ahead = [name for name in listed if not name.startswith(_KEPT_WHEN_USED)]
    source = Path(__file__).with_name(WORKER).read_text(encoding="utf-8")
    lists = f"const FILES = {json.dumps(listed, sort_keys=True)};\n"
    return f"{lists}const AHEAD = {json.dumps(sorted(ahead))};\n{source}".encode()

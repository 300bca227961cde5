"""A stand-in on loopback for Pyodide's distribution, which no test may reach."""

import hashlib
import json
import os
import shutil
from contextlib import contextmanager

from flatout_site.archives import wheel_bytes
from flatout_site.trim import PURE_WHEEL_FILE
from tests.support.hosting import hosted


@contextmanager
def with_stand_ins(site, folder, sources):
    """Yields the URL of a copy of `site` that fetches from `folder / "distribution"` instead.

    `sources` has the files of some stand-ins by package. The others are empty.
    """
    copy = shutil.copytree(site, folder / "site", copy_function=os.link)
    (folder / "distribution").mkdir()
    with hosted(copy) as url:
        for path in copy.glob("*/pyodide-lock*.json"):
            lock = json.loads(path.read_bytes())
            for name, entry in lock["packages"].items():
                if "//" in entry["file_name"]:
                    wheel = folder / "distribution" / entry["file_name"].rpartition("/")[2]
                    wheel.write_bytes(_wheel(name, entry["version"], sources.get(name, {})))
                    entry["file_name"] = f"{url.removesuffix('site/')}distribution/{wheel.name}"
                    entry["sha256"] = hashlib.sha256(wheel.read_bytes()).hexdigest()
            path.unlink()  # it is a link to the first site's
            path.write_text(json.dumps(lock))
        yield url


def _wheel(name, version, members):
    about = f"{name.replace('-', '_')}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n".encode()
    return wheel_bytes(members | {f"{about}/METADATA": metadata, f"{about}/WHEEL": PURE_WHEEL_FILE})

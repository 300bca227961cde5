"""Flatout's own wheel for the page: the library, the view and `public/`."""

import hashlib
import posixpath
from collections.abc import Mapping
from pathlib import Path

from flatout import __version__
from flatout_site.archives import wheel_bytes
from flatout_site.bytecode import compile_sources
from flatout_site.sources import files_under, is_bundled_source, package_dir
from flatout_site.trim import PURE_TAG, PURE_WHEEL_FILE
from flatout_view.bridge.build_files import CHART_SPECS

_PACKAGES = ("flatout", "flatout_view")
_REQUIRES = ("anywidget", "msgspec", "numpy", "pyyaml", "simpy")
_ENTRY_POINTS = b"[marimo.kernel.lifespan]\nflatout = flatout_view.editor.kernel:lifespan\n"
# The determinism lab shows its own code.
_KEPT_AS_SOURCE = "flatout_view/explain/how.py"
_NOT_FOR_PYTHON = (
    "flatout/engines/built/flatout_kernel.native",
    "flatout/engines/built/flatout_engines.mjs",
    "flatout_view/static/editor-",
    "flatout_view/static/published.js",
    "flatout_view/static/app-worker.js",
    "flatout_view/static/start.js",
    "flatout_view/static/charts.js",
    "flatout_view/static/on-demand/",
)


def page_wheel(
    public_dir: Path,
    extra_files: Mapping[str, bytes] | None = None,
    compiler_dir: Path | None = None,
) -> tuple[str, bytes]:
    """The wheel's file name and content. `extra_files` adds to or replaces the view's files.

    With `compiler_dir`, Pyodide's folder, it holds bytecode in place of source.
    """
    folders = {name: package_dir(name) for name in _PACKAGES} | {"flatout/public": public_dir}
    members = {
        member: path.read_bytes()
        for prefix, folder in folders.items()
        for name, path in files_under(folder).items()
        if not (member := f"{prefix}/{name}").startswith(_NOT_FOR_PYTHON)
        and not is_bundled_source(path)
    }
    if compiler_dir:
        modules = [name for name in members if name.endswith(".py") and name != _KEPT_AS_SOURCE]
        members |= compile_sources({name: members.pop(name) for name in modules}, compiler_dir)
    for name, content in (extra_files or {}).items():
        members[posixpath.normpath(f"flatout_view/{name}")] = content
    requires = _REQUIRES if CHART_SPECS in (extra_files or {}) else ("altair", *_REQUIRES)
    release = __version__
    metadata = ["Metadata-Version: 2.4", "Name: flatout", f"Version: {release}"]
    metadata += ["License-Expression: MIT", *(f"Requires-Dist: {name}" for name in requires), ""]
    members[f"flatout-{release}.dist-info/METADATA"] = "\n".join(metadata).encode()
    members[f"flatout-{release}.dist-info/WHEEL"] = PURE_WHEEL_FILE
    members[f"flatout-{release}.dist-info/entry_points.txt"] = _ENTRY_POINTS
    content = wheel_bytes(members)
    # A build tag of the content, so that no cache can serve another build's wheel.
    tag = f"0{hashlib.sha256(content).hexdigest()[:16]}"
    return f"flatout-{release}-{tag}-{PURE_TAG}.whl", content

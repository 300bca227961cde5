"""Writes `pyodide-lock.json`, from which Pyodide learns which wheels an import needs."""

import hashlib
import json
import posixpath
import re
from pathlib import Path
from typing import Any

from flatout_site.archives import Members, metadata, read_zip
from flatout_site.distribution import COMPANION, offered_entries
from flatout_site.fetch import PYODIDE_FILES, STDLIB

MARIMO = "marimo-base"
"""The name by which marimo's loader asks for marimo."""


def lock_file(stock_lock: Path, wheels: dict[str, bytes], version: str | None = None) -> bytes:
    """With Pyodide's `version`, it also lists what the page offers from that distribution."""
    entries = [_entry(file_name, content) for file_name, content in wheels.items()]
    packages = {entry["name"]: entry for entry in entries}
    for entry in entries:
        # The other requirements are for servers, terminals or Jupyter.
        entry["depends"] = [name for name in entry["depends"] if name in packages]
    if version:
        packages[COMPANION.replace("_", "-")]["imports"] = []
        packages |= offered_entries(stock_lock, version, packages)
    lock = {"info": json.loads(stock_lock.read_bytes())["info"], "packages": packages}
    return _packed(lock)


def without_completion(lock: bytes) -> bytes:
    """For Flatout's own app, which edits no code. marimo would load Jedi for any page."""
    data = json.loads(lock)
    data["packages"]["jedi"]["imports"] = []
    for package in data["packages"].values():
        package["depends"] = [name for name in package["depends"] if name != "jedi"]
    return _packed(data)


def with_imports(lock: bytes, modules: dict[str, str]) -> bytes:
    """The same lock, in which importing one of `modules` loads its package."""
    data = json.loads(lock)
    for module, name in modules.items():
        data["packages"][name]["imports"].append(module)
    return _packed(data)


def with_other_wheels(lock: bytes, wheels: dict[str, bytes], folder: str) -> bytes:
    """The editor's lock, in which `wheels` stand in for their packages. `folder` leads to them."""
    data = json.loads(lock)
    # The top bar asks Flatout's code in the kernel, whatever the notebook imports.
    data["packages"][MARIMO]["depends"].append("flatout")
    for file_name, content in wheels.items():
        entry = _entry(file_name, content)
        data["packages"][entry["name"]] |= {
            "file_name": folder + file_name,
            "sha256": entry["sha256"],
        }
    return _packed(data)


def bare_files(lock: bytes) -> list[str]:
    """Those of `files_at_start` that the library alone needs."""
    return files_at_start(lock, without=(MARIMO, "anywidget"))


def files_at_start(lock: bytes, without: tuple[str, ...] = ()) -> list[str]:
    """The paths in the site of Pyodide, marimo, Flatout and all that they depend on."""
    packages = json.loads(lock)["packages"]
    needed = [name for name in (MARIMO, "flatout") if name not in without]
    for name in needed:
        needed += [each for each in packages[name]["depends"] if each not in (*needed, *without)]
    names = [*PYODIDE_FILES, STDLIB, *(packages[name]["file_name"] for name in needed)]
    return [posixpath.normpath(f"pyodide/{name}") for name in dict.fromkeys(names)]


def _packed(lock: object) -> bytes:
    return json.dumps(lock, sort_keys=True, separators=(",", ":")).encode()


def _entry(file_name: str, content: bytes) -> dict[str, Any]:
    members = read_zip(content)
    about = metadata(members)
    required = [line for line in about.get_all("Requires-Dist", []) if not _is_optional(line)]
    return {
        "name": _package_name(about["Name"]),
        "version": about["Version"],
        "file_name": file_name,
        "sha256": hashlib.sha256(content).hexdigest(),
        "install_dir": "site",
        "package_type": "package",
        "imports": _top_level_modules(members),
        "depends": sorted({_package_name(line) for line in required}),
    }


def _is_optional(requirement: str) -> bool:
    return re.search(r";.*\bextra\s*==", requirement) is not None


def _package_name(requirement: str) -> str:
    name = re.split(r"[^\w.-]", requirement, maxsplit=1)[0]
    return MARIMO if name == "marimo" else re.sub(r"[-_.]+", "-", name).lower()


def _top_level_modules(members: Members) -> list[str]:
    modules = (name for name in members if name.endswith((".py", ".pyc")))
    tops = {name.split("/")[0].removesuffix(".pyc").removesuffix(".py") for name in modules}
    return sorted(top for top in tops if top.isidentifier())

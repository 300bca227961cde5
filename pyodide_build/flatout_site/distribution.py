"""The packages that a page fetches from Pyodide's own distribution, once the reader asks."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from flatout_site import fetch
from flatout_site.archives import read_zip, wheel_bytes
from flatout_site.pins import Pins
from flatout_site.progress import silent
from flatout_site.trim import PURE_TAG, PURE_WHEEL_FILE
from flatout_view.bridge.packages import OFFERED

HOST = "cdn.jsdelivr.net"
COMPANION = "flatout_companion"
# SciPy imports all of NumPy, and marimo and Altair read a data frame through Narwhals.
_PUT_BACK = (
    *("numpy/f2py/", "numpy/testing/"),
    *("narwhals/_arrow/", "narwhals/_pandas_like/", "narwhals/_polars/"),
)


def offered_entries(stock_lock: Path, version: str, shipped: Collection[str]) -> dict[str, Any]:
    """Pyodide's own entries, hashes included, for what is offered and what that depends on."""
    stock = json.loads(stock_lock.read_bytes())["packages"]
    needed = list(OFFERED)
    for name in needed:
        needed += [each for each in stock[name]["depends"] if each not in (*needed, *shipped)]
    companion = COMPANION.replace("_", "-")
    return {
        name: stock[name]
        | {
            "file_name": f"https://{HOST}/pyodide/v{version}/full/{stock[name]['file_name']}",
            "depends": stock[name]["depends"] + [companion] * (name in OFFERED[:-1]),
            # marimo loads whatever a cell imports, unless the lock file does not say which that is.
            "imports": [],
        }
        for name in needed
    }


def offered_modules(stock_lock: Path) -> dict[str, str]:
    """The package that has each."""
    stock = json.loads(stock_lock.read_bytes())["packages"]
    return {module: name for name in OFFERED for module in stock[name]["imports"]}


def companion_wheel(pins: Pins) -> tuple[str, bytes]:
    """What unused.toml leaves out of the site's wheels, and the offered packages need after all."""
    owners = {name: pins.wheels[name] for name in ("numpy", "narwhals")}
    members = {
        name: content
        for wheel in fetch.fetch_wheels(owners, silent).values()
        for name, content in read_zip(wheel).items()
        if name.startswith(_PUT_BACK) and name.endswith(".py") and "/tests/" not in name
    }
    version = "+".join(pin.version for pin in owners.values())
    about = f"Metadata-Version: 2.4\nName: {COMPANION}\nVersion: {version}\n"
    members[f"{COMPANION}-{version}.dist-info/METADATA"] = about.encode()
    members[f"{COMPANION}-{version}.dist-info/WHEEL"] = PURE_WHEEL_FILE
    return f"{COMPANION}-{version}-{PURE_TAG}.whl", wheel_bytes(members)

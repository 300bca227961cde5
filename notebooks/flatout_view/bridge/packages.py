"""Loads a package of the site's lock file. Pyodide checks each wheel against its hash there."""

import importlib
from urllib.parse import urlsplit

from flatout import InputError
from flatout.errors import quoted

OFFERED = ("pandas", "scipy", "matplotlib", "polars", "pillow")
"""Not in the site: these come from Pyodide's own distribution, and only on a press."""


async def load_package(name: str) -> None:
    pyodide = importlib.import_module("pyodide_js")
    packages = pyodide.lockfile.packages.to_py()
    needed = [name.lower()]
    if needed[0] not in packages:
        raise InputError(
            f"{quoted(name)} cannot be loaded in this page, which can add only "
            f"{', '.join(OFFERED)}; download the notebook to use it on your machine"
        )
    # Pyodide installs a package even if one that it depends on fails, and would not try that again.
    for each in needed:
        needed += [other for other in packages[each]["depends"] if other not in needed]
    to_js = importlib.import_module("pyodide.ffi").to_js
    await pyodide.loadPackage(to_js(needed))
    for each in needed:
        if not hasattr(pyodide.loadedPackages, packages[each]["name"]):
            host = urlsplit(packages[each]["file_name"]).netloc or "this site"
            raise InputError(
                f"{each} could not be fetched from {host}, or is not the file that this site "
                "expects; check your connection, and try again"
            )

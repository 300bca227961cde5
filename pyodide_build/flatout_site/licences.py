"""Gathers the licences of what the site redistributes."""

import re
from email.message import Message
from pathlib import Path

from flatout_site.archives import dist_info, metadata, read_zip

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
_PREAMBLE = """\
Third-party software in this site

Pyodide {pyodide} (pyodide/pyodide.*): Mozilla Public License 2.0, https://mozilla.org/MPL/2.0/
    Source: https://github.com/pyodide/pyodide
CPython (in Pyodide, and pyodide/python_stdlib.zip): https://docs.python.org/3/license.html
marimo's front end (assets/), changed to keep code out of the address and requests within the
    site: Apache License 2.0, in marimo-*/
The fonts in salabim's wheel: DejaVu Sans Mono, https://dejavu-fonts.github.io/License.html,
    and M+ 1m, https://mplusfonts.github.io/
The libraries bundled into Flatout's widget: in widget/
Zensical's theme (manual/assets/): MIT License, https://github.com/zensical/ui
    The libraries in its script: manual/assets/javascripts/LICENSE
Graphviz (on-demand/graphviz-*.js): Eclipse Public License, https://graphviz.org/license/
    Source: https://gitlab.com/graphviz/graphviz
    Built for WebAssembly by https://github.com/hpcc-systems/hpcc-js-wasm
    It holds Expat: MIT License, https://github.com/libexpat/libexpat/blob/master/COPYING

Python packages (pyodide/*.whl) are shipped without tests, type stubs, native Linux code and other
parts that the page cannot use, as is the standard library, and may be compiled to bytecode. Their
sources are on PyPI, and each one's licence is in the folder named:

"""


def licence_files(pyodide_version: str, wheels: list[Path], widget_dir: Path) -> dict[str, bytes]:
    files = {
        f"widget/{path.name}": path.read_bytes()
        for path in sorted(widget_dir.iterdir())
        if _LICENCE_FILE.search(path.name)
    }
    index = _PREAMBLE.format(pyodide=pyodide_version)
    for wheel in wheels:
        members = read_zip(wheel)
        source = dist_info(members)
        folder = source.removesuffix(".dist-info")
        index += f"{folder}/: {_licence_name(metadata(members))}\n"
        for name, content in members.items():
            top, _, rest = name.partition("/")
            if (top == source and _LICENCE_FILE.search(rest)) or rest == "LICENSE.txt":
                files[f"{folder}/{rest.removeprefix('licenses/')}"] = content
    return files | {"index.txt": index.encode()}


def _licence_name(about: Message) -> str:
    classifiers = [line for line in about.get_all("Classifier", []) if line.startswith("License")]
    names = [about["License-Expression"], *(line.split(" :: ")[-1] for line in classifiers)]
    return next(filter(None, names), "see its folder")

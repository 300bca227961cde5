"""marimo's half of the site: a page with a notebook in it, as an app or in the editor.

`marimo export html-wasm` needs uv and the network to trace local imports, and reads the user's own
marimo settings. This fills the same template directly, which the exact pin on marimo makes safe.
"""

import copy
import hashlib
import json
import re
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Literal

from flatout.errors import InputError
from flatout_site.cache import scratch_dir
from flatout_site.fetch import LOCK_FILE
from flatout_site.marimo_assets import marimo_assets
from flatout_site.sources import own_notebook, package_dir
from flatout_view.editor.upgrading import upgraded

if TYPE_CHECKING:
    from marimo._ast.app import InternalApp

TITLE = "Flatout: where does the work wait?"
DESCRIPTION = "Simulate a software delivery pipeline, replay it, and see which change helps most."

_MARIMO_TAG = re.compile(
    r'\s*(<script type="module"[^>]*></script>|<link rel="(?:modulepreload|stylesheet)"[^>]*>)'
)
# marimo would fetch the packages that it lists, unasked.
_SCRIPT_HEADER = re.compile(r"^# /// script\n(?:#.*\n)*?# ///\n\s*", re.MULTILINE)
_UNWANTED = (
    # Fonts that may never be used, and an alert that ours replaces.
    re.compile(r'\s*<link rel="preload"[^>]*as="font"[^>]*>'),
    re.compile(
        r"\s*<script>\s*if \(window\.location\.protocol === 'file:'\).*?</script>", re.DOTALL
    ),
)
_MISSING_SCRIPT = (
    "location.protocol === 'file:' || "
    "cannotStart('The site lacks ' + this.src + ': upload its whole folder again.')"
)
_REBRANDING = {
    r'<link rel="icon"[^>]*>': '<link rel="icon" type="image/svg+xml" href="./favicon.svg" />',
    r'<meta name="description"[^>]*>': f'<meta name="description" content="{DESCRIPTION}" />',
    r'<meta name="theme-color"[^>]*>': '<meta name="color-scheme" content="light dark" />',
    r'\s*<link rel="apple-touch-icon"[^>]*>': "",
    r'\s*<link rel="manifest"[^>]*>': "",
    # The backdrop for a lost server, which a static page never shows.
    r'\s*<link rel="preload"[^>]*gradient[^>]*>': "",
    r'\s*<link rel="preload"[^>]*noise[^>]*>': "",
}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def hashed_path(folder: str, name: str, content: bytes) -> str:
    """Named by its content, so that no cache can serve another build's."""
    path = PurePosixPath(name)
    return f"{folder}{path.stem}-{digest(content)}{path.suffix}"


def lock_path(lock: bytes) -> str:
    return f"pyodide/{LOCK_FILE}?{digest(lock)}"


def front_end_files(notebook: Path, lock: bytes) -> dict[str, bytes]:
    return {
        "index.html": marimo_page(notebook, "run", lock_path(lock)).encode(),
        "favicon.svg": Path(__file__).with_name("favicon.svg").read_bytes(),
        **marimo_assets(),
    }


def check_marimo(pinned: str) -> None:
    from marimo import __version__

    if __version__ != pinned:
        raise InputError(
            f"the site needs marimo {pinned}, but {__version__} is installed; "
            f"run: pip install marimo=={pinned}"
        )


def read_notebook(notebook: Path) -> "InternalApp":
    from marimo._ast.app import InternalApp
    from marimo._ast.load import load_app
    from marimo._ast.parse import MarimoFileError, NonMarimoPythonScriptError

    if not notebook.is_file():
        raise InputError(f"there is no notebook at {notebook}")
    try:
        app = load_app(notebook)
        code = notebook.read_text(encoding="utf-8-sig")
        today = upgraded(code, own_notebook("factory.py").read_text(encoding="utf-8"))
        if today != code:
            with scratch_dir() as scratch:
                (scratch / notebook.name).write_text(today, encoding="utf-8")
                app = load_app(scratch / notebook.name)
    except (SyntaxError, UnicodeError) as error:
        raise InputError(f"{notebook} cannot be read: {error}") from error
    except (MarimoFileError, NonMarimoPythonScriptError) as error:
        raise InputError(
            f"{notebook} is not a marimo notebook; `marimo convert` makes one "
            "from a script or from Jupyter's"
        ) from error
    if app is None:
        raise InputError(f"the notebook {notebook} is empty")
    return InternalApp(app)


def has_player(notebook: Path) -> bool:
    """Whether it is factory.py, or grew from it."""
    return "page.Player(" in notebook.read_text(encoding="utf-8")


def marimo_page(notebook: Path, mode: Literal["run", "edit"], lock: str) -> str:
    from marimo import __version__
    from marimo._config.config import DEFAULT_CONFIG
    from marimo._templates import wasm_notebook_template

    app = read_notebook(notebook)
    app_config = copy.copy(app.config)
    app_config.app_title = app_config.app_title or TITLE

    user_config = DEFAULT_CONFIG.to_dict()
    user_config["display"]["theme"] = "system"
    user_config["save"]["autosave"] = "after_delay" if mode == "edit" else "off"
    user_config["runtime"]["auto_instantiate"] = True
    user_config["ai"]["enabled"] = False
    user_config["sharing"] = {"html": False, "wasm": False, "molab": False}
    # The default is guessed from the machine that builds.
    user_config["package_management"]["manager"] = "pip"

    template = (package_dir("marimo") / "_static" / "index.html").read_text(encoding="utf-8")
    for pattern, replacement in _REBRANDING.items():
        template, count = re.subn(pattern, replacement, template)
        assert count == 1, f"marimo's template has {count} matches of {pattern}"
    if has_player(notebook) and notebook != own_notebook("factory.py"):
        # A downloaded notebook comes without the page's style sheet.
        styles = own_notebook("page.css").read_text(encoding="utf-8")
        template = template.replace("</head>", f"<style>{styles}</style></head>")
    return wasm_notebook_template(
        html=template,
        version=__version__,
        filename=str(notebook),
        user_config=user_config,
        config_overrides={},
        app_config=app_config,
        mode=mode,
        # As marimo saves it, so that the editor can tell whether anything was changed.
        code=_SCRIPT_HEADER.sub("", app.to_py()),
        show_code=False,
        pyodide_index_url="./pyodide/",
        pyodide_lockfile_url=f"./{lock}",
        # Whatever asks for a package that the site lacks is refused here, and not by PyPI.
        pypi_index_url="./pyodide/",
    )


def with_own_start(page: str, markup: str, start: object, script: str) -> str:
    """marimo's page with `markup` at its top, and marimo held back until `script` starts it."""
    held = "".join(_MARIMO_TAG.findall(page))
    for pattern in (_MARIMO_TAG, *_UNWANTED):
        page, count = pattern.subn("", page)
        assert count, f"marimo's template has no match of {pattern.pattern}"
    # Names from a model must not close the script.
    data = json.dumps(start, separators=(",", ":")).replace("<", "\\u003c")
    markup += Path(__file__).with_name("before_scripts.html").read_text(encoding="utf-8")
    markup += f'<script type="application/json" id="start">{data}</script>\n'
    markup += f'<template id="marimo">{held}</template>\n'
    markup += f'<script type="module" src="./{script}" onerror="{_MISSING_SCRIPT}"></script>\n'
    return page.replace('<div id="root">', f'{markup}<div id="root">', 1)

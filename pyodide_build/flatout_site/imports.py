"""Finds the imports of someone's notebook that the page's Python lacks."""

import ast
import importlib.machinery
import importlib.util
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from flatout.errors import InputError
from flatout_site.distribution import offered_modules
from flatout_site.fetch import LOCK_FILE
from flatout_site.front_end import read_notebook
from flatout_site.runtime import Runtime
from flatout_site.sources import files_under, package_dir
from flatout_view.bridge.packages import OFFERED

_ONLY_IN_PYODIDE = ("js", "pyodide_js")
# The modules in C that need an operating system. Pyodide has the others built in.
_NEED_A_SYSTEM = ("grp", "pwd", "readline", "resource", "syslog", "msvcrt", "winreg", "winsound")
_CATCH_A_MISSING_MODULE = {"ImportError", "ModuleNotFoundError", "Exception"}


def check_imports(notebook: Path, runtime: Runtime) -> dict[str, str]:
    """Returns the modules that must come from Pyodide's distribution, each with its package."""
    modules, offered = _modules(runtime), offered_modules(runtime.pyodide_dir / LOCK_FILE)
    absent = {name for name in _imported(notebook) if not _loads(name, modules)}
    missing = sorted(name for name in absent if name.partition(".")[0] not in offered)
    if not missing:
        return {top: offered[top] for top in sorted(name.partition(".")[0] for name in absent)}
    packages = sorted({wheel.name.split("-")[0] for wheel in runtime.wheels})
    local = [name for name in missing if _is_beside(notebook, name)]
    raise InputError(
        f"{notebook} imports {', '.join(missing)}, which the page cannot load. "
        + (f"Copy the code of {', '.join(local)} into a cell. " if local else "")
        + "Remove an import, or put it in `try` with `except ImportError`. The page has flatout, "
        f"most of the standard library, and {', '.join([*packages, *OFFERED])}"
    )


def _imported(notebook: Path) -> Iterator[str]:
    for number, code in enumerate(read_notebook(notebook).cell_manager.codes(), 1):
        try:
            yield from _needed(ast.parse(code))
        except SyntaxError as error:
            raise InputError(
                f"{notebook}, cell {number}, line {error.lineno}: {error.msg}"
            ) from None


def _needed(node: ast.AST) -> Iterator[str]:
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Import(names):
            yield from (each.name for each in names)
        case ast.ImportFrom(module, _, level):
            yield "." * level + (module or "")
        case ast.If(test, _, otherwise) if ast.unparse(test).endswith("TYPE_CHECKING"):
            children = list(otherwise)
        case ast.Try(body, handlers) if any(map(_catches_a_missing_module, handlers)):
            children = [child for child in children if child not in body]
    for child in children:
        yield from _needed(child)


def _catches_a_missing_module(handler: ast.ExceptHandler) -> bool:
    if handler.type is None:
        return True
    caught = {each.id for each in ast.walk(handler.type) if isinstance(each, ast.Name)}
    return bool(caught & _CATCH_A_MISSING_MODULE)


def _modules(runtime: Runtime) -> set[str]:
    paths = [
        f"{package}/{name}"
        for package in ("flatout", "flatout_view")
        for name in files_under(package_dir(package))
    ]
    for archive in (runtime.stdlib, *runtime.wheels):
        with zipfile.ZipFile(archive) as opened:
            paths += opened.namelist()
    modules = {"os.path", "collections.abc", *_ONLY_IN_PYODIDE}
    for path in paths:
        if path.endswith((".py", ".pyc", ".so")):
            parts = path.partition(".")[0].split("/")
            modules.update(".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
    return modules


def _loads(name: str, modules: set[str]) -> bool:
    if name in modules:
        return True
    if name not in sys.stdlib_module_names or name in _NEED_A_SYSTEM:
        return False
    spec = importlib.util.find_spec(name)
    in_c = ("built-in", *importlib.machinery.EXTENSION_SUFFIXES)
    return spec is not None and (spec.origin or "").endswith(in_c)


def _is_beside(notebook: Path, name: str) -> bool:
    top = name.lstrip(".").partition(".")[0]
    return (notebook.parent / f"{top}.py").is_file() or (notebook.parent / top).is_dir()

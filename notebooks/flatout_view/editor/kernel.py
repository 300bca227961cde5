"""Runs as marimo's kernel starts, through its `marimo.kernel.lifespan` entry point.

marimo has no hook for either change. The exact pin on it makes replacing its methods safe.
"""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from flatout_view.editor.brushing import give_rows_when_brushed


@asynccontextmanager
async def lifespan(_: None) -> AsyncIterator[None]:
    give_rows_when_brushed()
    if sys.platform == "emscripten":
        from marimo._runtime.packages.pypi_package_manager import MicropipPackageManager

        MicropipPackageManager.stream_install = _install
    yield


async def _install(
    _: object,
    packages: list[str],
    *,
    log_callback_factory: Callable[[str], Callable[[str], None]],
    **__: Any,
) -> AsyncIterator[tuple[str, bool]]:
    """What "Install" does. marimo's own calls a failed download a success, and never retries."""
    from flatout import InputError
    from flatout_view.bridge.packages import load_package

    for name in packages:
        try:
            await load_package(name)
        except InputError as error:
            log_callback_factory(name)(f"{error}\n")
            yield name, False
        else:
            yield name, True

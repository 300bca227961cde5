"""Runs as marimo's kernel starts, through its `marimo.kernel.lifespan` entry point.

marimo has no hook for brushing or installing. The exact pin makes replacing its methods safe.
"""

import importlib
import json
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
        _answer_the_top_bar()
    yield


def _answer_the_top_bar() -> None:
    """python.ts is the other end. It sends the notebook's code, or nothing to take the pulse."""
    from marimo._runtime.context import get_context

    context, js = get_context(), importlib.import_module("js")
    if context.marimo_config.save.autosave == "off":
        return  # the app has no such bar
    ffi = importlib.import_module("pyodide.ffi")

    def answer(event: Any) -> None:
        from flatout_view.editor.keeping import kept

        try:
            found = kept(event.data, context.globals) if event.data else {}
        except Exception as error:
            found = {"problem": f"The run could not be written into the notebook: {error}"}
        event.ports[0].postMessage(json.dumps(found))

    channel = js.MessageChannel.new()
    channel.port1.onmessage = ffi.create_proxy(answer)
    js.postMessage("flatout", ffi.to_js([channel.port2]))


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

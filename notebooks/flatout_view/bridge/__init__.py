"""What every feature of the page shares: the line between Python and a view, and long work.

Python's state goes to a view as traits. What the reader does comes back as a call, which gets one
reply. widget.py and bridge.ts are the two ends. Nothing in this module needs a widget.
"""

import importlib
import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from flatout import InputError
from flatout_view.bridge.packages import load_package

IN_BROWSER = sys.platform == "emscripten"
FILES_GO = (
    "Your files never leave this browser."
    if IN_BROWSER
    else "Your files go only to the Python that runs this notebook."
)
_OPENED = (
    "A saved log or a history is shown, so there is no model to ask this of. Press “Back to the "
    "model” at the top, or fit one to the history and press “Use this model”."
)
_CHANGED = (
    "This needs a model, and the notebook's simulate() has been changed, so an answer from the "
    "model might not hold for the runs that you see. Put your change into the model, or give your "
    "function to flatout.compare() in a cell."
)


@dataclass(frozen=True)
class Source:
    """Where the log on screen came from."""

    title: str | None = None
    """Of a saved log or a history, which is shown in place of the scenario's run."""
    is_changed: bool = False
    """Whether `simulate` does anything other than run the scenario's model with its seed."""

    @property
    def is_opened(self) -> bool:
        return self.title is not None

    @property
    def is_model(self) -> bool:
        """Whether what is true of the scenario's model is true of the log."""
        return not (self.is_opened or self.is_changed)

    @property
    def no_model(self) -> str:
        """What a study says, unless `is_model`."""
        return _OPENED if self.is_opened else _CHANGED


@dataclass(frozen=True)
class Reply:
    data: Any = None
    """Anything that JSON can hold."""
    content: bytes = b""
    save_as: str = ""
    """With a file's name, the reader downloads `content`."""
    go_to: str = ""
    """A part of the page to bring into sight, as navigation.ts names it."""


async def on_demand(name: str) -> ModuleType:
    """Imports a package that the page fetches only now. An `import` would slow every visit."""
    if IN_BROWSER and name not in sys.modules:
        await load_package(name)
    try:
        return importlib.import_module(name)
    except ImportError as error:
        mend = error if IN_BROWSER else "install it with pip"
        raise InputError(f"{name} could not be loaded; {mend}") from error

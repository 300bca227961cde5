"""Long work in short slices. The page's Python has one thread, and must hear the reader between.

Without an event loop there is no later, so work is done at once.
"""

import asyncio
import time
import traceback
from collections.abc import Callable, Generator
from typing import Any, Final, Literal
from weakref import WeakKeyDictionary

from flatout import InputError

PAINT: Final = "paint"
"""For work to yield once it has sent a picture: with few cores, going on would hold that up."""

Steps = Generator[float | Literal["paint"] | None, None, Any]
"""Does a little at a time. It may yield the share that is done."""

_SLICE_SECONDS = 0.04
# A message takes several turns of the loop to arrive. With no pause, each would wait for a slice.
_PAUSE_SECONDS = 0.003
_PAINT_SECONDS = 0.08
_PROGRESS_EVERY_SECONDS = 0.25

# By event loop, since `marimo run` serves every reader from one process.
_rests: WeakKeyDictionary[asyncio.AbstractEventLoop, "Rest"] = WeakKeyDictionary()


class Work:
    def __init__(
        self,
        steps: Steps,
        on_end: Callable[[Any, str], None],
        on_progress: Callable[[float], None] = lambda _: None,
    ) -> None:
        """`on_end` gets the result, or what went wrong. It is not called after `cancel`."""
        self._steps, self._on_end, self._on_progress = steps, on_end, on_progress
        self._next_progress = time.monotonic() + _PROGRESS_EVERY_SECONDS
        self._timer: asyncio.TimerHandle | None = None
        self.is_over = False

    def run(self, seconds: float = 0) -> None:
        """Works that long now, and goes on later."""
        loop, until, pause = running_loop(), time.monotonic() + seconds, _PAUSE_SECONDS
        while not self.is_over and (loop is None or time.monotonic() < until):
            if self._step() == PAINT:
                until, pause = 0, _PAINT_SECONDS
        if loop and not self.is_over:
            self._timer = loop.call_later(pause, self.run, _SLICE_SECONDS)

    def cancel(self) -> None:
        self.is_over = True
        if self._timer:
            self._timer.cancel()

    def _step(self) -> object:
        try:
            said = next(self._steps)
        except Exception as error:
            self.is_over = True
            if isinstance(error, StopIteration):
                self._on_end(error.value, "")
            else:
                self._on_end(None, problem_of(error))
            return None
        if isinstance(said, int | float) and time.monotonic() >= self._next_progress:
            self._on_progress(min(said, 1))
            self._next_progress = time.monotonic() + _PROGRESS_EVERY_SECONDS
        return said


class Delayed:
    """Work that is put off for a moment, so that something more urgent has the page to itself."""

    def __init__(self, work: Callable[[], None], seconds: float) -> None:
        self._work, self._seconds = work, seconds
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_pending(self) -> bool:
        return self._timer is not None

    def soon(self) -> None:
        """Each call puts it off again."""
        self.cancel()
        if loop := running_loop():
            self._timer = loop.call_later(self._seconds, self.now)
        else:
            self._work()

    def now(self) -> None:
        self.cancel()
        self._work()

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None


class Rest(Delayed):
    """The wait for the reader's edits to end, during which the cells have an older scenario."""

    def soon(self) -> None:
        if loop := running_loop():
            _rests[loop] = self
        super().soon()


def is_scenario_changing() -> bool:
    """Work on the older scenario should then leave the page to the reruns."""
    rest = _rests.get(loop) if (loop := running_loop()) else None
    return rest is not None and rest.is_pending


def problem_of(error: Exception) -> str:
    """Whatever went wrong, as a sentence for the reader."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "This is more than the browser has memory for; try a shorter period"
    traceback.print_exception(error)
    return f"This could not be done, through a fault in Flatout: {error!r}"


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None

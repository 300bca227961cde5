"""Requests to the Rust kernel. Each crosses the boundary once, whatever the number of events."""

import functools
import weakref
from enum import IntEnum
from pathlib import Path

import numpy as np

from flatout import limits
from flatout.engines.kernel_hosts import default_build, host_of
from flatout.engines.plan_words import Words
from flatout.engines.runtime import too_many_events
from flatout.errors import InputError

PROTOCOL = 4
_MALFORMED, _TOO_MANY_EVENTS, _FAILED = -1, -2, -3


class Request(IntEnum):
    SOURCE_HASH = 0
    BEGIN = 1
    EXPECT = 2
    RUN_UNTIL = 3
    STEP = 4
    REPLICATE = 5
    LAYOUT = 6


class Kernel:
    """One session with the kernel, for one thread at a time. Its memory goes when it does."""

    def __init__(self, build: Path | None = None, max_events: int = limits.EVENTS) -> None:
        self.max_events = min(max_events, 2**31 - 1)
        self._host = host_of(build or default_build())
        self._handle = self._host.exports.flatout_open()
        self._close = weakref.finalize(self, self._host.exports.flatout_close, self._handle)

    def ask(self, request: Request, words: Words) -> bytes:
        exports, handle = self._host.exports, self._handle
        data = np.array([PROTOCOL, request, *words], dtype="<f8")
        length = _FAILED
        if address := exports.flatout_request(handle, len(data)):
            self._host.write(address, data.tobytes())
            try:
                length = exports.flatout_call(handle)
            except Exception:  # WebAssembly cannot unwind, so there a failure is a trap
                self._close.detach()
        if length == _TOO_MANY_EVENTS:
            raise too_many_events(self.max_events)
        if length == _MALFORMED:
            raise ValueError(f"the kernel refused a malformed {request.name} request")
        if length < 0:
            raise InputError("the Rust kernel ran out of memory; shorten the horizon")
        return self._host.read(exports.flatout_reply(handle), length)


@functools.cache
def is_present(build: Path | None = None) -> bool:
    """Whether a kernel was built for this machine, and speaks this protocol."""
    try:
        Kernel(build).ask(Request.SOURCE_HASH, [])
    except (OSError, AttributeError, ValueError):
        return False
    return True

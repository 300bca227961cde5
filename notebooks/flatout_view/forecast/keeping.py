"""A history as the browser keeps it, when the reader asks: the log, its title and its captions.

kept.ts stores these bytes, and the question beside them.
"""

import gzip
from dataclasses import replace
from typing import Literal

import msgspec

from flatout import InputError, Log, limits
from flatout.log.details import Captions
from flatout.log.reading import parse_log
from flatout.log.writing import log_chunks
from flatout.spec.durations import DAY

_SLACK_DAYS = 3
"""Another filter of the same export may end a little sooner."""


class _Kept(msgspec.Struct):
    version: Literal[1]
    title: str
    captions: Captions | None
    log: msgspec.Raw


def packed(title: str, log: Log) -> bytes:
    kept = _Kept(1, title, log.header.captions, msgspec.Raw(b"".join(log_chunks(log))))
    return gzip.compress(msgspec.json.encode(kept), compresslevel=1)


def unpacked(content: bytes) -> tuple[str, Log]:
    try:
        kept = msgspec.json.decode(gzip.decompress(content), type=_Kept)
    except (msgspec.DecodeError, OSError, EOFError):
        raise InputError(
            "the history that this device keeps is damaged, or is from a later Flatout"
        ) from None
    log = parse_log(bytes(kept.log), max_events=limits.EVENTS_IN_PAGE)
    return kept.title, Log(replace(log.header, captions=kept.captions), *log.columns.values())


def is_newer_export(log: Log, of: Log) -> bool:
    """They share tickets of one name that arrived on one day, and it does not end much sooner."""
    one, other = _marks(log), _marks(of)
    if log.hash == of.hash or not one & other:
        return log.hash == of.hash
    return max(day for _, day in one) >= max(day for _, day in other) - _SLACK_DAYS


def _marks(log: Log) -> set[tuple[str, int]]:
    if not (history := log.header.history):
        return set()
    days = (log.tickets.arrived_us + round(history.epoch.timestamp() * 1e6)) // DAY
    return set(zip(history.ticket_names, days.tolist(), strict=False))

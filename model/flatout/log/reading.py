"""A log from a file of either schema, as people save it, or a message that says what is wrong."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.files import GZIP, decode_text, exports_sent_to_import, without_fence
from flatout.log.events import EVENT_NAMES, NONE, SIZED_RECORD, EventType, record_type
from flatout.log.header import SCHEMA, Header, History
from flatout.log.log import Log
from flatout.log.schema_1 import MEANINGS, Minutes, log_from_schema_1
from flatout.spec.durations import LONGEST
from flatout.spec.hours import Hours
from flatout.spec.network import logs_sizes
from flatout.spec.reader import located
from flatout.spec.sizes import LARGEST
from flatout.spec.validation import model_from_data
from flatout.spec.yaml_text import TOO_LARGE

T = TypeVar("T")
Microseconds = Annotated[int, Meta(ge=0, le=LONGEST)]
_Schema: Any = int | float | str | bool | None
TicketNumber = Annotated[int, Meta(ge=1, le=2**31 - 1)]

# Room for a header with every ticket's name, and for events indented and saved as UTF-16.
_BYTES_BESIDE_EVENTS = 100_000_000
_BYTES_AN_EVENT = 1500
_BOMB_RATIO = 200  # logs pack about 10 to 1
_BYTES_IN_A_PIECE = 1 << 20
# No text can hold this, since a quote within it is escaped.
_BETWEEN_EVENTS = re.compile(rb'\}\s*+,(?=\s*+\{\s*+"[a-z])')
_WITHOUT_STATION = (EventType.HOLD, EventType.DEPLOY)


class Event(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    """One thing that happened to one ticket."""

    t_us: Microseconds
    type: Literal[EVENT_NAMES]  # type: ignore[valid-type]
    id: TicketNumber
    station: str | None = None
    server: Annotated[int, Meta(ge=0, le=2**31 - 1)] | None = None
    kind: str | None = None
    pool: str | None = None
    defect: bool = False
    defect_of: TicketNumber | None = None
    size: Annotated[float, Meta(gt=0, le=LARGEST)] | None = None
    conflict: bool = False


class Event1(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    """One thing that happened to one ticket, at `t` minutes."""

    t: Minutes
    type: Literal[tuple(MEANINGS)]  # type: ignore[valid-type]
    id: TicketNumber


class StoredHeader(msgspec.Struct):
    """A run has a model, and imported history has `imported` instead."""

    schema: Literal[2]
    engine: str
    seed: Annotated[int, Meta(ge=0, le=limits.SEED)] | None = None
    model: dict[str, Any] | None = None
    imported: History | None = None
    until_us: Microseconds | None = None


class _Envelope(msgspec.Struct):
    header: dict[str, msgspec.Raw]
    events: msgspec.Raw = msgspec.Raw()  # a newer schema may have none


def open_log(path: str | os.PathLike[str], *, max_events: int = limits.EVENTS) -> Log:
    """Reads a saved log: schema 1 or 2, plain or gzipped."""
    try:
        with Path(path).open("rb") as file, located(str(path)), exports_sent_to_import(Path(path)):
            return _parse(_content(file, max_events), max_events)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def parse_log(data: bytes, *, max_events: int = limits.EVENTS) -> Log:
    return _parse(_content(io.BufferedReader(io.BytesIO(data)), max_events), max_events)


def _content(file: io.BufferedReader, max_events: int) -> bytes:
    """The file's bytes, unpacked, stopping as soon as they are more than a log could need."""
    source: BinaryIO | gzip.GzipFile = file
    if file.peek(2)[:2] == GZIP:
        source = gzip.GzipFile(fileobj=file)
    content = io.BytesIO()
    size = objects = 0
    try:
        while chunk := source.read(1 << 22):
            size += content.write(chunk)
            # A name may hold braces, so they count only in UTF-16 and UTF-32.
            objects += chunk.count(b'"type"') or chunk.count(b"}")
            if objects > max_events + limits.MODEL_BYTES:
                raise _too_many(max_events)
            if size > _BYTES_BESIDE_EVENTS + objects * _BYTES_AN_EVENT:
                raise InputError(f"this is not a log: {size:,} bytes of it hold hardly an event")
            if size > _BYTES_BESIDE_EVENTS and file.seekable() and size > _BOMB_RATIO * file.tell():
                raise InputError(
                    f"it unpacks to over {_BOMB_RATIO} times its size, which no log does; "
                    "if you trust it, unpack it first"
                )
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError("the gzip data is cut short or damaged; save the log again") from None
    return content.getvalue()


def _too_many(max_events: int) -> InputError:
    return InputError(f"the log is over the limit of {max_events:,} events")


def _parse(content: bytes, max_events: int) -> Log:
    is_plain = content.startswith(b'{"') and content.isascii()
    text = content if is_plain else without_fence(decode_text(content).strip("\ufeff\x1a \t\r\n"))
    if not text:
        raise InputError("the file is empty; `flatout run -o log.json` writes a log")
    envelope = _decode(text, _Envelope, "")
    schema = _decode(envelope.header.get("schema", b"null"), _Schema, "header.schema")
    if schema not in (1, "1", SCHEMA, str(SCHEMA)):
        if isinstance(schema, int) and schema > SCHEMA:
            raise InputError(
                f"header.schema: {quoted(schema)} is newer than this Flatout, "
                f"which reads 1 and {SCHEMA}; upgrade Flatout"
            )
        raise InputError(f"header.schema: {quoted(schema)} is not valid; a log's is 1 or {SCHEMA}")
    if not envelope.events:
        raise InputError('this is not a log, which has "header" and "events": it has no events')
    data = _header_data(envelope.header)
    if schema in (1, "1"):
        old = chain.from_iterable(_pieces(envelope.events, Event1, MEANINGS, max_events))
        return log_from_schema_1(data, ((event.t, event.type, event.id) for event in old))
    header = _header(data)
    events = chain.from_iterable(_pieces(envelope.events, Event, EVENT_NAMES, max_events))
    return Log.from_records(header, _with_sizes_if_any(_records(events, header), header))


def _with_sizes_if_any(rows: Iterable[tuple[float, ...]], header: Header) -> NDArray[np.void]:
    records = np.fromiter(rows, SIZED_RECORD)
    has_sizes = logs_sizes(header.model) if header.model else bool(records["size"].any())
    wanted = (records["type"] == EventType.ARRIVE) & has_sizes
    for index in np.flatnonzero(wanted != (records["size"] > 0))[:1]:
        problem = (
            "missing; in this log each arrival has one"
            if wanted[index]
            else "only an arrival has one, and only if the model draws or caps sizes; remove it"
        )
        raise InputError(f"events[{index}].size: {problem}")
    return records[list(record_type(has_sizes).names or ())]


def _header_data(parts: dict[str, msgspec.Raw]) -> dict[str, Any]:
    # An empty list takes 20 times the room of its text, so they are counted before any is made.
    untyped = b"".join(raw for key, raw in parts.items() if key != "imported")
    if untyped.count(b"[") + untyped.count(b"{") > limits.MODEL_BYTES:
        raise InputError(f"header: {TOO_LARGE}")
    kinds: dict[str, Any] = {"imported": History | None}
    data = {k: _decode(raw, kinds.get(k, Any), f"header.{k[:60]}") for k, raw in parts.items()}
    level: list[Any] = [data]
    for _ in range(limits.MODEL_DEPTH + 2):
        nests = (each for each in level if isinstance(each, dict | list))
        level = [x for nest in nests for x in (nest.values() if isinstance(nest, dict) else nest)]
    if level:
        raise InputError("this is not a log: its header is nested too deeply")
    return data


def _pieces(
    events: msgspec.Raw, kind: Any, types: Iterable[str], max_events: int
) -> Iterator[list[Any]]:
    """Some thousands at a time, since as objects they take far more room than as columns."""
    text, start, count = memoryview(events), 0, 0
    while start < len(text):
        gap = _BETWEEN_EVENTS.search(text, start + _BYTES_IN_A_PIECE)
        end = gap.end() if gap else len(text)
        piece = (b"[" if start else b"") + text[start : end - 1] + (b"]" if gap else text[-1:])
        decoded = _decode(piece, list[kind], "events", types, count)
        start, count = end, count + len(decoded)
        if count > max_events:
            raise _too_many(max_events)
        yield decoded


def _decode(
    text: bytes | str | msgspec.Raw,
    kind: type[T],
    path: str,
    types: Iterable[str] = (),
    first_index: int = 0,
) -> T:
    try:
        return msgspec.json.decode(text, type=kind, strict=False)
    except msgspec.ValidationError as error:
        if not path:
            raise InputError(
                f'this is not a log, which has "header" and "events": {error}. '
                "If it is an export, import it first"
            ) from None
        mend = f"; choose from {', '.join(types)}" if str(error).endswith(".type`") else ""
        raise InputError(f"{_misfit(error, path, first_index)}{mend}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        is_cut = "truncated" in str(error) or f"number (byte {len(text)})" in str(error)
        problem = "the log is cut short" if is_cut else f"this is not a JSON log ({error})"
        raise InputError(f"{problem}; save it again, or write one with `flatout run -o`") from None
    except RecursionError:
        raise InputError("this is not a log: its JSON is nested too deeply") from None


def _misfit(error: msgspec.ValidationError, path: str, first_index: int = 0) -> InputError:
    problem, _, place = str(error).partition(" - at `$")
    place = re.sub(r"^\[(\d+)", lambda index: f"[{int(index[1]) + first_index}", place)
    shown = problem[:1].lower() + problem[1:200]
    return InputError(
        f"{path}{place.rstrip('`')}: {shown if shown.isprintable() else quoted(shown)}"
    )


def _header(data: dict[str, Any]) -> Header:
    try:
        stored = msgspec.convert(data | {"schema": SCHEMA}, StoredHeader, strict=False)
    except msgspec.ValidationError as error:
        raise _misfit(error, "header") from None
    if stored.imported is not None:
        _check_history(stored.imported)
        return Header(stored.engine, stored.seed, stored.imported, stored.until_us)
    if stored.model is None:
        raise InputError("header.model: missing; a log needs its model, or `imported` in its place")
    with located("header.model"):
        model = model_from_data(stored.model)
    if stored.until_us is not None and stored.until_us > model.horizon:
        raise InputError(f"header.until_us: {stored.until_us} is past the horizon; remove it")
    return Header(stored.engine, stored.seed, model, stored.until_us)


def _check_history(history: History) -> None:
    for key, names, least, most in [
        ("stations", history.stations, 1, limits.STATIONS),
        ("kinds", history.kinds, 0, limits.KINDS),
        ("pools", (*history.pools, *history.stations), 1, limits.POOLS + limits.STATIONS),
    ]:
        if not least <= len(set(names)) == len(names) <= most:
            raise InputError(f"header.imported.{key}: give {least} to {most} different names")
    for station, pools in history.served_by.items():
        if station not in history.stations or not set() < {*pools} <= {*history.pools}:
            raise InputError("header.imported.served_by: give each station some of the pools")
    for texts in history.hours.values():
        with located("header.imported.hours"):
            Hours.parse(list(texts))
    details = history.details
    if details and any(at is not None and at >= len(details.epics) for at in details.epic):
        raise InputError("header.imported.details.epic: give positions in the list of epics")
    if not 0 < history.horizon_us <= LONGEST:
        raise InputError(f"header.imported.horizon_us: give 1 to {LONGEST} microseconds")
    try:
        # A week to spare, for time zones and for rounding to a Monday.
        history.epoch + timedelta(weeks=1, microseconds=history.horizon_us)
    except OverflowError:
        raise InputError(
            f"header.imported.epoch: {history.epoch} puts events outside the calendar"
        ) from None


def _records(events: Iterable[Event], header: Header) -> Iterator[tuple[float, ...]]:
    types = dict(zip(EVENT_NAMES, EventType, strict=True))
    stations: dict[str | None, int] = {name: at for at, name in enumerate(header.stations)}
    kinds: dict[str | None, int] = {name: at for at, name in enumerate(header.kinds or [None])}
    pools: list[dict[str | None, int]] = [
        {header.pools[at].name if at != own else None: n for n, at in enumerate(roster.pools)}
        for own, roster in enumerate(header.rosters)
    ]
    for index, event in enumerate(events):
        code = types[event.type]
        station = stations.get(event.station)
        if event.station is None and code is EventType.ARRIVE:
            station = 0
        elif code in _WITHOUT_STATION or (event.station is None and code is EventType.DROP):
            station = NONE
        if station is None:
            mend = suggestion(event.station, header.stations)
            raise InputError(
                f"events[{index}].station: {quoted(event.station)} is no station; {mend}"
            )
        kind = kinds.get(event.kind) if code is EventType.ARRIVE else 0
        if kind is None:
            mend = suggestion(event.kind, header.kinds)
            raise InputError(f"events[{index}].kind: {quoted(event.kind)} is no kind; {mend}")
        server = NONE if event.server is None else event.server
        if code is EventType.START and (kind := pools[station].get(event.pool)) is None:
            mend = suggestion(event.pool, [name for name in pools[station] if name])
            raise InputError(
                f"events[{index}].pool: {quoted(event.pool)} is no pool of {event.station}; {mend}"
            )
        if code is EventType.ARRIVE:
            server = event.defect_of or NONE
        elif code is EventType.DEPLOY:
            kind = int(event.defect)
        elif code is EventType.REWORK:
            kind = int(event.conflict)
        yield event.t_us, code, event.id, station, server, kind, event.size or 0

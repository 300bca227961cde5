"""A log as canonical JSON: sorted keys, no spaces, no final newline."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from flatout.files import write_atomically
from flatout.log.events import EVENT_NAMES, NONE, EventType
from flatout.log.header import SCHEMA, Header
from flatout.log.log import Log
from flatout.log.schema_1 import schema_1_events

_EVENTS_IN_A_CHUNK = 50_000


def save_log(log: Log, path: str | os.PathLike[str]) -> None:
    """Writes the log in the schema that it came in, gzipped if the name ends in .gz."""
    target = Path(path)
    chunks = log_chunks(log)
    write_atomically(target, gzipped(chunks) if target.suffix == ".gz" else chunks)


def log_chunks(log: Log) -> Iterator[bytes]:
    events = _events if log.header.schema_1 is None else schema_1_events
    yield b'{"events":['
    for start in range(0, len(log), _EVENTS_IN_A_CHUNK):
        text = ",".join(events(log, slice(start, start + _EVENTS_IN_A_CHUNK)))
        yield (f",{text}" if start else text).encode()
    yield f'],"header":{_canonical(header_data(log.header))}}}'.encode()


def gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # zlib's gzip header holds no date, so the same log gives the same bytes.
    compressor = zlib.compressobj(wbits=31)
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


def header_data(header: Header) -> dict[str, Any]:
    if header.schema_1 is not None:
        return header.schema_1
    data = {"schema": SCHEMA, "engine": header.engine, "seed": header.seed}
    stopped = {} if header.until_us is None else {"until_us": header.until_us}
    return data | stopped | {"model" if header.model else "imported": header.origin.to_data()}


def event_data(log: Log, index: int) -> dict[str, Any]:
    """One event as schema 2 writes it."""
    data: dict[str, Any] = json.loads(next(_events(log, slice(index, index + 1))))
    return data


def _canonical(data: object) -> str:
    return json.dumps(data, sort_keys=True, separators=(",", ":"))


def _events(log: Log, part: slice) -> Iterator[str]:
    stations = [f'"station":{_canonical(name)},' for name in log.header.stations]
    kinds = [f'"kind":{_canonical(name)},' for name in log.header.kinds]
    pools = [
        [f'"pool":{_canonical(log.header.pools[at].name)},' for at in roster.pools if at != index]
        for index, roster in enumerate(log.header.rosters)
    ]
    columns = (column[part].tolist() for column in log.columns.values())
    for t_us, event, ticket, station, server, kind, *size in zip(*columns, strict=True):
        arrives = event == EventType.ARRIVE
        before = after = ""  # the keys that sort before and after "id"
        if arrives:
            before = "" if server == NONE else f'"defect_of":{server},'
            after = kinds[kind] if kinds else ""
            after += f'"size":{size[0]!r},' if size else ""
        elif server != NONE:
            is_shared = event == EventType.START and pools[station]
            after = f'{pools[station][kind] if is_shared else ""}"server":{server},'
        if event == EventType.DEPLOY and kind:
            before = '"defect":true,'
        elif event == EventType.REWORK and kind:
            before = '"conflict":true,'
        if station != (0 if arrives else NONE):
            after += stations[station]
        yield f'{{{before}"id":{ticket},{after}"t_us":{t_us},"type":"{EVENT_NAMES[event]}"}}'

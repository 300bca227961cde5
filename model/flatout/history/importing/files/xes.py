"""A table from XES, the XML of process mining: a row an event, under the headers of pm4py."""

import re
from xml.parsers import expat

from flatout.errors import InputError
from flatout.history.importing.files.records import FEW_VALUES, Records, table_of
from flatout.history.importing.table import FileTable

_DEEPEST = 100


def is_xes(text: str) -> bool:
    return text[:1000].lstrip().startswith("<") and bool(
        re.search(r"<(\w+:)?log[\s>]", text[:5000])
    )


def xes_table(file: str, text: str) -> FileTable:
    events: list[dict[str, str]] = []
    records = Records()
    trace: dict[str, str] = {}
    path: list[str] = []
    traces = copied = 0

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal traces
        path.append(tag.rpartition(":")[2])
        match path[1:], attributes:
            case ["trace"], _:
                traces += 1
                trace.clear()
                trace["case:concept:name"] = f"trace {traces}"
            case ["trace", "event"], _:
                events.append({})
            case ["trace", _], {"key": key, "value": value}:
                trace[f"case:{key}"] = value
            case ["trace", "event", _], {"key": key, "value": value}:
                events[-1][key] = value
        if len(path) > _DEEPEST:
            raise InputError("its XES is nested too deeply to be a log")

    def closed(_: str) -> None:
        nonlocal copied
        if path[1:] == ["trace"]:
            copied += len(trace) * len(events)
            if copied > FEW_VALUES + 2 * len(text):
                raise InputError("its traces have too many attributes to repeat in each event")
            for event in events:
                records.append(event | trace)
            events.clear()
        path.pop()

    def declared(*_: object) -> None:
        raise InputError("its XES has a DOCTYPE, which can hide entities; remove it, or give CSV")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    parser.StartDoctypeDeclHandler = declared  # entities can be declared nowhere else
    try:
        parser.Parse(text.lstrip(), True)
    except (expat.ExpatError, UnicodeError) as error:
        raise InputError(f"its XES is cut short or not valid ({error}); export it again") from None
    if not records:
        raise InputError("its XES has no trace with an event")
    return table_of(file, [records], len(text))

"""Helpers for runs that are small enough to work by hand. Times are in minutes."""

import json

import flatout
from flatout.log.events import EVENT_NAMES, NONE
from flatout.log.reading import parse_log
from flatout.spec.durations import MINUTE
from flatout.spec.yaml_text import parse_yaml


def line(*stations, horizon="1h", every="10m", **keys):
    """A model's data. A station is (name, servers, time), and perhaps a dict of other keys."""
    listed = [
        {"name": name, "servers": servers, "time": time, **(more[0] if more else {})}
        for name, servers, time, *more in stations
    ]
    return {"horizon": horizon, "arrivals": {"every": every}, "stations": listed, **keys}


def written_out(log):
    """A line an event: "MINUTE TYPE TICKET [STATION [[POOL:]SERVER]]", and any other keys."""
    lines = []
    columns = (
        c.tolist() for c in (log.pool, log.brings_defect, log.conflicts, *log.columns.values())
    )
    for pool, has_defect, is_conflict, *row in zip(*columns, strict=True):
        t_us, event, ticket, station, server, _, *size = row
        words = [f"{t_us / MINUTE:g}", EVENT_NAMES[event], str(ticket)]
        words += [log.header.stations[station]] if station != NONE else []
        if server != NONE and pool == NONE:
            words.append(f"defect_of={server}")
        elif server != NONE:
            words.append(
                str(server) if pool == station else f"{log.header.pools[pool].name}:{server}"
            )
        words += ["defect=true"] if has_defect else []
        words += ["conflict=true"] if is_conflict else []
        words += [f"size={each:g}" for each in size if each]
        lines.append(" ".join(words))
    return lines


def lines_of(text):
    """The events of a text that has a line for each instant, and commas between its events."""
    rows = (row.split(maxsplit=1) for row in text.strip().splitlines())
    return [f"{minute} {event.strip()}" for minute, events in rows for event in events.split(",")]


def log_of(model, text):
    """The log that `text` writes out, right or wrong, under the header of `model`."""
    events = []
    for row in lines_of(text):
        minute, event, ticket, *place = (word for word in row.split() if "=" not in word)
        data = {"t_us": round(float(minute) * MINUTE), "type": event, "id": int(ticket)}
        data |= {"station": place[0]} if place else {}
        if place[1:]:
            pool, _, server = place[1].rpartition(":")
            data |= {"server": int(server)} | ({"pool": pool} if pool else {})
        pairs = (word.split("=") for word in row.split() if "=" in word)
        events.append(data | {key: parse_yaml(value) for key, value in pairs})
    header = {"schema": 2, "engine": "hand", "seed": 0, "model": flatout.load(model).to_data()}
    return parse_log(json.dumps({"header": header, "events": events}).encode())

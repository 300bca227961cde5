import hashlib
import json
import struct

import pytest

import flatout
from flatout.log.reading import parse_log
from tests.log.samples import data_of, random_log

TYPES = ["arrive", "hold", "admit", "queue", "rework", "retry", "enter", "start", "deploy", "drop"]


def documented_hash(data):
    """As docs/semantics.md gives it, with nothing from the library."""
    model = data["header"]["model"]
    stations = [station["name"] for station in model["stations"]]
    kinds = [kind["name"] for kind in model.get("kinds", [])]
    rows = []
    for event in sorted(data["events"], key=lambda event: (event["t_us"], event["id"])):
        unnamed = 0 if event["type"] == "arrive" else -1
        station = stations.index(event["station"]) if "station" in event else unnamed
        kind = kinds.index(event["kind"]) if "kind" in event else 0
        kind = int(event.get("defect", kind))
        if "pool" in event:
            kind = model["stations"][station]["pools"].index(event["pool"])
        server = event.get("server", event.get("defect_of", -1))
        code = TYPES.index(event["type"])
        rows.append((event["t_us"], code, event["id"], station, server, kind))
    content = struct.pack("<I", len(stations))
    for name in stations:
        content += struct.pack("<I", len(name.encode())) + name.encode()
    content += struct.pack("<Q", len(rows))
    for code, column in zip("qBibiB", zip(*rows, strict=True), strict=True):
        content += struct.pack(f"<{len(column)}{code}", *column)
    return hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize("seed", range(20))
def test_the_hash_is_that_of_the_documented_bytes(seed):
    assert random_log(seed).hash == documented_hash(data_of(random_log(seed)))


def test_the_hash_ignores_the_engine_and_its_order_within_an_instant():
    log = flatout.run(flatout.load("factory", ["arrivals.every=10m", "code.time=20m"]))
    data = data_of(log)
    data["header"]["engine"] = "another"
    reordered = sorted(data["events"], key=lambda event: (event["t_us"], -event["id"]))
    assert reordered != data["events"]
    assert parse_log(json.dumps(data | {"events": reordered}).encode()).hash == log.hash


def test_one_microsecond_changes_the_hash():
    data = data_of(random_log(0))
    data["events"][-1]["t_us"] += 1
    assert parse_log(json.dumps(data).encode()).hash != random_log(0).hash


def test_an_event_takes_at_most_32_bytes():
    log = random_log(0)
    assert sum(column.nbytes for column in log.columns.values()) <= 32 * len(log)

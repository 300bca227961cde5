"""The bench's Python, and the results that a build records for it."""

import json

from flatout.log.reading import parse_log
from flatout_site.recorded import INDEX, recorded_files
from flatout_view.explain import bench
from tests.support.notebook import Notebook

SMALL = "{horizon: 1d, arrivals: {every: 9m}, stations: [{name: a, servers: 1, time: 10m}]}"


def described(**query):
    return bench.answer(Notebook(query).explainer, {"to": "describe"}).data


def test_a_recording_names_its_own_scenario_and_repeats_its_bytes(tmp_path, monkeypatch):
    monkeypatch.setenv("FLATOUT_CACHE_DIR", str(tmp_path))
    files = recorded_files(None)
    assert recorded_files(None) == files
    recording = json.loads(files[INDEX])
    assert recording["key"] == described()["key"]
    others = [described(seed="7"), described(run="1"), described(horizon="13d")]
    others.append(json.loads(recorded_files(SMALL)[INDEX]))
    assert recording["key"] not in [other["key"] for other in others]
    for engine in ("rust", "simpy"):
        result = recording["results"][engine]
        log = parse_log(files[result["log"]])
        assert (log.hash, len(log)) == (result["hash"], result["events"])
        assert log.header.engine.startswith(engine)


def test_a_scenario_too_large_is_named_so_and_not_recorded(tmp_path, monkeypatch):
    monkeypatch.setenv("FLATOUT_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(bench, "MAX_EVENTS", 100)
    assert "too large for the bench" in described()["problem"]
    assert json.loads(recorded_files(SMALL)[INDEX])["results"] == {}

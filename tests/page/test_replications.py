import asyncio
import json
from urllib.parse import parse_qsl

import numpy as np
import pytest

import flatout
from flatout import limits
from flatout.engines import kernel
from flatout.engines.batches import run_batch
from flatout.log.fold import DEPLOYED, waiting_at
from flatout.log.metric_table import LEAD_TIME, describe
from flatout_view.replay import runs
from flatout_view.replay.tables import result_tables
from tests.support.calls import call
from tests.support.notebook import playing

STABLE = ["review.servers=2"]
needs_kernel = pytest.mark.skipif(not kernel.is_present(), reason="the Rust kernel is not built")


def opened(query=""):
    return playing(dict(parse_qsl(query)))


def sent(player):
    """The `runs` trait as the view unpacks it: its meta, and its tables."""
    packed = player.runs
    start = 4 + int.from_bytes(packed[:4], "little")
    head = json.loads(packed[4:start])
    return head["meta"], {
        name: {c: np.frombuffer(packed, kind, n, start + at) for c, (kind, at, n) in table.items()}
        for name, table in head["layout"].items()
    }


async def replicated(player, runs):
    async with asyncio.timeout(60):
        while sent(player)[0]["done"] < runs:
            await asyncio.sleep(0.001)


def messages_of(player):
    """The traits in each message that goes to the view from now on."""
    messages = []

    def record(message, buffers=None):
        messages.append({*message["state"], *(path[0] for path in message["buffer_paths"])})

    player._send = record
    return messages


@pytest.fixture
def only_simpy(monkeypatch):
    monkeypatch.setattr(kernel, "is_present", lambda: False)


@needs_kernel
def test_the_default_model_gets_its_run_and_all_replications_in_one_message():
    player = opened()
    messages = messages_of(player)
    call(player, "edit", query="seed=7&code.servers=4")
    assert messages == [{"scene", "runs", "panel"}]
    meta, tables = sent(player)
    expected = flatout.replicate(flatout.load("factory", ["code.servers=4"]), seed=7)
    assert (meta["done"], meta["total"], meta["headline"]) == (200, 200, expected.headline)
    assert np.array_equal(tables["values"]["deploys_per_day"], expected.values["deploys_per_day"])
    note = result_tables(player.shown.log, player.replications)
    assert "Means of 200 runs of 14 days" in note
    wip = expected.metrics["wip_mean"]
    assert " ".join(describe("wip_mean").with_margin(wip.mean, wip.half_width)) in note
    low, high = np.quantile(expected.values["lead_time_km_p50_hours"], [0.05, 0.95])
    assert meta["figures"][1]["value"] == f"{low:.1f} to {high:.1f} h"


@needs_kernel
def test_the_first_draw_has_bands_and_the_settled_figures_follow():
    async def start():
        player = opened("review.servers=2")
        meta, _ = sent(player)
        assert (meta["banded"], meta["figures"], meta["headline"]) == (200, [], "")
        await replicated(player, 200)
        return sent(player)[0]

    meta, expected = asyncio.run(start()), flatout.replicate(flatout.load("factory", STABLE))
    assert (meta["headline"], meta["basis"]) == (expected.headline, expected.shown.length)
    assert meta["figures"][2]["note"] == f"mean {expected.settled[LEAD_TIME].mean:.1f} h"


def test_without_the_kernel_the_run_comes_first_and_bands_follow_from_the_logs(only_simpy):
    async def start():
        player = opened()
        assert (sent(player)[0]["done"], player.replications) == (0, None)
        messages = messages_of(player)
        await replicated(player, 2)
        assert set().union(*messages) == {"runs"}
        return player

    player = asyncio.run(start())
    meta, tables = sent(player)
    assert 2 <= meta["done"] < 200
    logs = [flatout.run(seed=42 + run) for run in range(meta["done"])]
    times_us = tables["samples"]["t_us"].astype(np.int64)
    for series, place in (("deployed", DEPLOYED), ("queue:2", waiting_at(2))):
        expected = np.percentile([log.fold.count(place, times_us) for log in logs], [5, 95], axis=0)
        assert np.allclose([tables["low"][series], tables["high"][series]], expected)


def test_replaying_another_run_leaves_the_replications_alone():
    player = opened("seed=7")
    messages = messages_of(player)
    call(player, "edit", query="seed=7&run=12")
    expected = flatout.run(seed=19).hash
    assert (player.shown.log.hash, player.panel["run"]) == (expected, 12)
    assert set().union(*messages) == {"scene", "panel"}
    colleague = opened(f"{player.panel['query']}&hash={expected[:16]}")
    assert (colleague.shown.log.hash, colleague.panel["notices"]) == (expected, [])


def test_a_newer_request_replaces_the_work_in_hand(only_simpy):
    async def start():
        player = opened()
        await replicated(player, 1)
        call(player, "edit", query="review.servers=2")
        assert sent(player)[0]["done"] == 0
        await replicated(player, 1)
        return player

    player = asyncio.run(start())
    assert player.replications.model == player.scenario.model


def test_a_run_that_fails_stops_the_replications_and_keeps_those_done(only_simpy, monkeypatch):
    made = []

    def fail_later(batch):
        if made:
            raise flatout.InputError("too many events")
        made.append(run_batch(batch))
        return made[0]

    monkeypatch.setattr(runs, "make", fail_later)
    player = opened()
    meta, _ = sent(player)
    assert meta["done"] == meta["total"] == player.replications.runs
    assert "too many events" in meta["problem"]


def test_the_largest_seed_leaves_room_for_one_run():
    meta, _ = sent(opened(f"seed={limits.SEED}"))
    deploys = flatout.run(seed=limits.SEED).metrics()["deploys_per_day"]
    assert (meta["done"], meta["total"], meta["figures"][0]["value"]) == (1, 1, f"{deploys:.1f}")


def test_an_opened_log_has_no_replications():
    player = opened()
    player.open_log("saved.json", flatout.run(seed=1))
    assert (player.runs, player.replications) == (b"", None)
    assert "±" not in result_tables(player.shown.log, None)
    player.close_log()
    assert sent(player)[0]["total"] == 200


@pytest.mark.parametrize("run", ["200", "-1", "worst"])
def test_a_link_to_a_run_that_is_not_among_them_says_so(run):
    assert "give 0 to 199" in opened(f"run={run}").panel["notices"][0]["text"]


@pytest.mark.parametrize(
    ("name", "mean", "half", "expected"),
    [
        ("deploys_per_day", 47.61, 0.26, ("47.6", "± 0.3")),
        ("deploys_per_day", 3.0, 0.004, ("3.0", "± 0.01")),
        ("lead_time_p85_hours", 240.0, 12.0, ("10.0", "± 0.5 d")),
        ("review.utilization", 0.9944, 0.001, ("99.4", "± 0.1%")),
        ("ci.wait_minutes", 0.0, 0.0, ("0", "± 0 s")),
    ],
)
def test_a_margin_has_its_means_unit_and_is_never_rounded_away(name, mean, half, expected):
    assert describe(name).with_margin(mean, half) == expected

"""Pinned outputs. Links keep a run's hash for ever, so a change here breaks every shared link."""

import hashlib
import json
import statistics
from pathlib import Path

import pytest

import flatout
from flatout.engines.published import simulate
from flatout.log.schema_1 import params_of
from tests.log.samples import public_data, text_of

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module")
def published_rates():
    params = params_of(flatout.load())
    runs = (simulate(params, seed) for seed in range(1000, 1200))
    return [sum(event == "deploy" for _, event, _ in events) / 14 for events in runs]


def test_the_default_run_keeps_its_hash():
    assert flatout.run().hash == "3e0db2ae8cd175f761245160eda92bfb1624986eb45064ed7f51018810249a21"


def test_the_stored_random_models_keep_their_hashes(engine):
    stored = json.loads((FIXTURES / "random-models-1.json").read_text(encoding="utf-8"))
    hashes = [flatout.run(each["model"], seed=each["seed"], engine=engine).hash for each in stored]
    assert hashes == [each["hash"] for each in stored]
    digest = hashlib.sha256("".join(hashes).encode())
    assert digest.hexdigest() == "e1f3897288b8b764281ae010d31f2a15730f4d3f3a2d5a41672bac26b9e17277"


def test_the_published_engine_writes_the_articles_log():
    log = flatout.run(engine="published", seed=42)
    counts = [log.metrics()[name] for name in ("arrived", "deployed", "unfinished")]
    assert [len(log), *counts] == [5276, 804, 647, 157]
    digest = hashlib.sha256(text_of(log)).hexdigest()
    assert digest == "3dab9d604a3b4e76009d985097d380cb9e944ec2cc71b01931b515be6e6859f3"


@pytest.mark.slow
def test_the_published_engine_gives_the_articles_band(published_rates):
    mean, sd = statistics.fmean(published_rates), statistics.stdev(published_rates)
    assert (mean, sd) == pytest.approx((47.266, 1.893), abs=0.001)
    assert (mean - 3 * sd, mean + 3 * sd) == pytest.approx((41.6, 53.0), abs=0.06)


@pytest.mark.slow
def test_the_published_engines_replications_have_the_digest_of_the_articles(published_rates):
    digest = hashlib.sha256(" ".join(f"{rate:.2f}" for rate in published_rates).encode())
    assert digest.hexdigest() == "ac2d0be7f3e3cc4e566ef911e2eaa7fb30d42f5494f58c86ef41ec20377cc455"


@pytest.mark.slow
def test_the_published_engine_gives_each_of_the_articles_replications(published_rates):
    values = json.loads(public_data("published-simpy-replications.json").read_text())["values"]
    assert published_rates == pytest.approx(values, abs=0.0051)

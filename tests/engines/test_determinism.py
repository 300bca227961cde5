import os
import random
import subprocess
import sys
import time
import uuid
from datetime import datetime

import numpy as np
import pytest

import flatout
from flatout.engines.simpy_factory import luck
from flatout.log.check import check
from flatout.log.diff import first_difference
from flatout.log.verdict import headline
from flatout.spec.random_models import random_model
from tests.engines.audit import sins_of
from tests.log.samples import random_log, text_of

ONE_DAY = flatout.load("factory", ["horizon=1d"])


def test_a_hundred_seeds_each_repeat_themselves_and_differ_from_one_another(engine):
    first, second = (
        [flatout.run(ONE_DAY, seed=n, engine=engine).hash for n in range(100)] for _ in range(2)
    )
    assert first == second
    assert len(set(first)) == 100


def test_a_hundred_random_models_each_repeat_themselves():
    for seed in range(100):
        assert text_of(flatout.run(random_model(seed), seed=seed)) == text_of(random_log(seed))


@pytest.mark.slow
def test_pythons_hash_seed_changes_no_byte_of_a_log_or_its_metrics(engine):
    code = (
        "import flatout; from flatout.log.writing import log_chunks\n"
        "from flatout.spec.random_models import random_model\n"
        "for seed in range(10):\n"
        f"    log = flatout.run(random_model(seed), seed=seed, engine={engine!r})\n"
        "    print(list(log_chunks(log)), log.metrics())"
    )
    command = [sys.executable, "-c", code]
    outputs = {
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in ("0", "1", "4242")
    }
    assert len(outputs) == 1


def test_a_ticket_has_the_same_luck_in_every_scenario():
    def coding_passes(*settings):
        log = flatout.run(flatout.load(ONE_DAY, settings))
        starts = np.flatnonzero((log.server >= 0) & (log.station == 0) & (log.id <= 20))
        lengths = log.t_us[log.fold.next[starts]] - log.t_us[starts]
        return sorted(zip(log.id[starts].tolist(), lengths.tolist(), strict=True))

    assert coding_passes() == coding_passes("code.servers=9", "ci.time=1m", "review.servers=4")


def use_the_library(folder, engine):
    flatout.replicate(ONE_DAY, runs=3, engine=engine).to_data()
    logs = [flatout.run(random_model(seed), seed=seed, engine=engine) for seed in range(3)]
    logs.append(flatout.run(flatout.load("factory", ["horizon=1d"]), engine="published"))
    for log in logs:
        flatout.save_log(log, folder / "log.json.gz")
        again = flatout.open_log(folder / "log.json.gz")
        headline(again.metrics(), again.header)
        again.state("1h")
        check(again)
        first_difference(again, logs[0])


def test_the_library_reads_no_clock_environment_or_global_randomness_and_is_silent(
    tmp_path, engine
):
    # NumPy imports parts of itself on first use, and may look around.
    use_the_library(tmp_path, engine)
    assert sins_of(lambda: use_the_library(tmp_path, engine)) == set()


@pytest.mark.parametrize(
    ("sin", "commit"),
    [
        ("clock", time.perf_counter),
        ("clock", datetime.now),
        ("environment", lambda: os.getenv("HOME")),
        ("randomness", random.random),
        ("randomness", lambda: random.expovariate(1)),
        ("randomness", np.random.random),
        ("randomness", uuid.uuid4),
        ("printing", lambda: print("hello")),  # noqa: T201
        ("printing", lambda: sys.stderr.write("hello")),
    ],
)
def test_the_audit_catches_a_sin_planted_in_the_engine(sin, commit, monkeypatch):
    def whole_us(length):
        commit()
        return round(length) + 1

    monkeypatch.setattr(luck, "whole_us", whole_us)
    model = flatout.load(ONE_DAY, ["horizon=2h"])
    assert sins_of(lambda: flatout.run(model, engine="simpy")) == {sin}

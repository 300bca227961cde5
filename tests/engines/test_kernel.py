"""The kernel's summariser against Python's fold, and its conduct towards its host."""

import math
import subprocess
import sys

import numpy as np
import pytest

import flatout
from flatout import limits
from flatout.conformance.corpus import made_plain
from flatout.engines.batches import Batch, outcome_of_log, run_batch
from flatout.engines.kernel import Kernel, Request
from flatout.engines.plan import compile_plan
from flatout.engines.plan_words import plan_words
from flatout.spec.random_models import random_line, random_model

ONE_DAY = flatout.load("factory", ["horizon=1d"])


def begin_words(model):
    return [42, 100_000, *map(float, plan_words(compile_plan(model)))]


BEGIN = begin_words(ONE_DAY)


def core_model(seed):
    return made_plain(random_line(seed))


def plain_model_with_holidays(seed):
    """With all that the plain factory runs beyond the core: hours, drops, effort and limits."""
    data = random_line(seed).to_data()
    kept = ("name", "servers", "time", "hours", "drop", "rework")
    return flatout.load(
        {
            "horizon": data["horizon"],
            "start": "2027-12-21",
            "holidays": ["2027-12-23"],
            "arrivals": data["arrivals"] if "every" in data["arrivals"] else {"every": "1h"},
            "stations": [{key: s[key] for key in kept if key in s} for s in data["stations"]],
            "initial": data.get("initial", {}),
        }
    )


@pytest.mark.slow
@pytest.mark.parametrize("make", [random_model, core_model, plain_model_with_holidays])
def test_summaries_and_samples_equal_the_fold_of_the_full_log(make):
    for seed in range(1000, 1040):
        model = make(seed)
        times_us = tuple(model.horizon * step // 12 for step in range(13))
        # Several runs a batch, because the kernel reuses its memory from one to the next.
        logs = [flatout.run(model, seed=seed + run, engine="simpy") for run in range(3)]
        for warmup_us in (0, model.horizon // 3):
            batch = Batch(model, "rust", seed, len(logs), warmup_us, times_us, limits.EVENTS)
            summed, folded = run_batch(batch), [outcome_of_log(log, batch) for log in logs]
            summaries = np.concatenate([each.summaries for each in folded])
            np.testing.assert_array_equal(summed.summaries.view("f8"), summaries.view("f8"))
            np.testing.assert_array_equal(summed.samples, [each.samples[0] for each in folded])


def test_a_long_line_counts_each_stations_visits_and_reworks():
    """A ticket holds only its first few counters itself."""
    station = {"servers": 2, "time": {"exponential": "10m"}}
    stations = [
        station | {"name": f"s{at}", "rework": {"chance": 0.3, "to": f"s{at}", "limit": 2}}
        for at in range(12)
    ]
    model = flatout.load({"horizon": "1d", "arrivals": {"every": "20m"}, "stations": stations})
    folded, summed = (
        run_batch(Batch(model, engine, 1, 2, 0, (), limits.EVENTS)) for engine in ("simpy", "rust")
    )
    np.testing.assert_array_equal(summed.summaries.view("f8"), folded.summaries.view("f8"))
    assert flatout.run(model, engine="rust").hash == flatout.run(model, engine="simpy").hash


def test_summaries_and_samples_equal_the_fold_in_pyodide(in_pyodide):
    equal = in_pyodide("""
        import numpy as np
        from flatout.conformance.corpus import random_cases
        from flatout.engines.batches import Batch, outcome_of_log, run_batch

        def numbers(case, engine):
            times_us = (0, case.model.horizon // 2, case.model.horizon)
            batch = Batch(case.model, engine, case.seed, 2, case.warmup_us, times_us, 10**6)
            found = run_batch(batch)
            return np.append(found.summaries.view("f8"), found.samples)

        [
            np.array_equal(numbers(case, "rust"), numbers(case, "simpy"), equal_nan=True)
            for case in random_cases(16)
        ]
    """)
    assert equal == [True] * 28


def whole_run(kernel):
    kernel.ask(Request.BEGIN, BEGIN)
    return kernel.ask(Request.RUN_UNTIL, [ONE_DAY.horizon])


def test_malformed_requests_are_refused_and_the_kernel_stays_usable():
    kernel = Kernel()
    requests = [(Request.RUN_UNTIL, [1]), (Request.REPLICATE, []), (Request.BEGIN, [*BEGIN, 0])]
    for at in range(len(BEGIN)):
        requests.append((Request.BEGIN, BEGIN[:at]))
        requests.append((Request.BEGIN, [*BEGIN[:at], math.nan, *BEGIN[at + 1 :]]))
    for request, words in requests:
        with pytest.raises(ValueError, match="malformed"):
            kernel.ask(request, words)
    assert whole_run(kernel) == whole_run(Kernel()) != b""


def test_an_over_long_run_is_refused_and_the_kernel_stays_usable():
    kernel = Kernel(max_events=50)
    kernel.ask(Request.BEGIN, [42, 50, *BEGIN[2:]])
    with pytest.raises(flatout.InputError, match="limit of 50 events"):
        kernel.ask(Request.RUN_UNTIL, [ONE_DAY.horizon])
    assert whole_run(kernel) == whole_run(Kernel())
    with pytest.raises(flatout.InputError, match="limit of 50 events"):
        run_batch(Batch(ONE_DAY, "rust", 0, 2, 0, (), 50))


def test_the_wasm_kernel_refuses_the_same_and_stays_usable(in_pyodide):
    refusals, length = in_pyodide(f"""
        from flatout.engines.kernel import Kernel, Request

        kernel, refusals, begin = Kernel(max_events=50), [], {BEGIN}
        for words in (begin[:-1], [42, 50, *begin[2:]], begin):
            try:
                kernel.ask(Request.BEGIN, words)
                reply = kernel.ask(Request.RUN_UNTIL, [{int(ONE_DAY.horizon)}])
            except Exception as error:
                refusals.append(str(error))
        refusals, len(reply)
    """)
    malformed, too_long = refusals
    assert "malformed" in malformed
    assert "limit of 50 events" in too_long
    assert length == len(whole_run(Kernel()))


@pytest.mark.slow
def test_a_kernels_memory_goes_when_it_does():
    code = f"""
import resource
from flatout.engines.kernel import Kernel, Request

def peak_after(runs):
    for _ in range(runs):
        kernel = Kernel()
        kernel.ask(Request.BEGIN, {begin_words(flatout.load())})
        assert len(kernel.ask(Request.RUN_UNTIL, [{int(flatout.load().horizon)}])) > 100_000
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

print(peak_after(50) / peak_after(3000))
"""
    # Kept, the replies alone would be 300 MB. A shell between keeps pytest's peak out of it.
    command = ["sh", "-c", '"$0" -c "$1"; exit $?', sys.executable, code]
    assert float(subprocess.check_output(command)) > 0.9


def test_people_past_the_first_64_are_waited_for_and_interrupted_as_on_simpy():
    settings = ["horizon=4h", "pools.team.hours=none", "kinds.feature.hours=none"]
    settings += ["pools.team.servers=80", "pools.team.servers@3h=70", "initial.code=90"]
    settings += ["kinds.agent.at_once=200", "generate.time.mean=10m"]
    model = flatout.load("agent-team", settings)
    ours, theirs = (flatout.run(model, engine=engine) for engine in ("rust", "simpy"))
    assert ours.hash == theirs.hash
    assert (ours.server[ours.resumes] >= 64).any()

"""The engine bench: one scenario on every engine. bench/contract.ts has the types."""

import hashlib
import json
import time
from typing import Any

import numpy as np

import flatout
from flatout import InputError, Log, Model
from flatout.engines import core_plan
from flatout.engines.running import PUBLISHED
from flatout.engines.runtime import check_size, ordered_log
from flatout.log.events import RECORD
from flatout.log.header import Header
from flatout.log.reading import parse_log
from flatout.log.writing import gzipped, log_chunks
from flatout_view.bridge import IN_BROWSER, Reply
from flatout_view.bridge.part import Part
from flatout_view.bridge.runner import Steps
from flatout_view.replay.runs import Ensemble

MAX_EVENTS = 250_000
"""The API's default bound. SimPy holds the page's Python for seconds even at this size."""
ARTICLE_SEED = 42
ARTICLE_HASH = "3dab9d604a3b4e76009d985097d380cb9e944ec2cc71b01931b515be6e6859f3"
"""As the article prints it: the SHA-256 of its log's text. Only ever compared with."""

# The first run of an engine also loads it. bench/timing.ts has the same rule.
_TRIES, _PATIENCE_SECONDS = 3, 1.0

Data = dict[str, Any]


def run_key(model: Model, seed: int) -> str:
    """Names a model and seed, so that a result is never shown for another."""
    return hashlib.sha256(json.dumps([model.to_data(), seed], sort_keys=True).encode()).hexdigest()


def timed_run(model: Model, seed: int, engine: str) -> tuple[Log, float]:
    """The log, and the fastest of a few tries in seconds."""
    tries: list[float] = []
    while True:
        started = time.perf_counter()
        log = flatout.run(model, seed=seed, engine=engine, max_events=MAX_EVENTS)
        tries.append(time.perf_counter() - started)
        if len(tries) == _TRIES or sum(tries) > _PATIENCE_SECONDS:
            return log, min(tries)


def result_of(log: Log, seconds: float) -> Reply:
    """A row's figures, and its log as a file."""
    figures = {
        "events": len(log),
        "deploys_per_day": log.metrics()["deploys_per_day"],
        "seconds": seconds,
        "horizon_us": int(log.header.horizon_us),
        "hash": log.hash,
    }
    return Reply(figures, b"".join(gzipped(log_chunks(log))))


def answer(view: Part, request: Data) -> Reply | Steps:
    match request["to"]:
        case "describe":
            return _describe(view)
        case "publish":
            return _publish()
        case "replay":
            view.open_log(request["title"], parse_log(request["content"]))
            return Reply(go_to="replay")
    # These name their run, because the one on screen may have changed since they were sent.
    model, seed = flatout.load(request["run"]["model"]), request["run"]["seed"]
    match request["to"]:
        case "run":
            return result_of(*timed_run(model, seed, request["engine"]))
        case "compile":
            return Reply(core_plan.run_request(request["engine"], model, seed, MAX_EVENTS))
        case "read":
            return _read(model, seed, request)
        case _:
            return _measure(model, request["first_seed"])


def _describe(view: Part) -> Reply:
    scenario = view.scenario
    model, seed = scenario.model, scenario.run_seed
    try:
        check_size(model, MAX_EVENTS)
        problem = ""
    except InputError as error:
        problem = f"This scenario is too large for the bench: {error}."
    described = {
        "key": run_key(model, seed),
        "run": {"model": model.to_data(), "seed": seed},
        "first_seed": scenario.seed,
        "horizon_us": int(model.horizon),
        "is_the_articles": model == flatout.load(),
        "in_pyodide": IN_BROWSER,
        "problem": problem,
    }
    return Reply(described)


def _read(model: Model, seed: int, request: Data) -> Reply:
    """What a TypeScript engine gave. The hash has one implementation, which is the library's."""
    engine = request["engine"]
    if "failure" in request:
        raise core_plan.error_of(request["failure"], engine, MAX_EVENTS)
    records = np.frombuffer(request.get("content", b""), dtype=RECORD)
    log = ordered_log(Header(core_plan.LABELS[engine], seed, model), records)
    return result_of(log, request["seconds"])


def _publish() -> Reply:
    log, seconds = timed_run(flatout.load(), ARTICLE_SEED, PUBLISHED)
    result = result_of(log, seconds)
    of_the_text = hashlib.sha256(b"".join(log_chunks(log))).hexdigest()
    return Reply(result.data | {"hash": of_the_text, "expected": ARTICLE_HASH}, result.content)


def _measure(model: Model, first_seed: int) -> Steps:
    """The paper limit, and the band of the replications that the page's charts use."""
    ensemble = Ensemble(model, first_seed, only_bands=True)
    while ensemble.done < ensemble.total:
        ensemble.advance()
        yield None
    if (found := ensemble.found) is None:
        raise InputError(ensemble.problem)
    yardstick = {
        "band": np.quantile(found.values["deploys_per_day"], [0.05, 0.95]).tolist(),
        "runs": found.runs,
        "limit": flatout.theory(model).limit_per_day,
        "has_changes": bool(model.changes),
    }
    return Reply(yardstick)

"""One run or one film, as a worker does it, and the versions behind the answer."""

import functools
import json
import platform
import time
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

import flatout
from flatout.engines.running import PUBLISHED, present_engines
from flatout.engines.runtime import check_size, too_many_events
from flatout.errors import InputError
from flatout.experiments.levers.overrides import texts_of, warned, warnings_of
from flatout.log.metrics import parse_warmup
from flatout.log.writing import gzipped, log_chunks
from flatout.spec.loading import example_text, parse_model
from flatout_app.release import exact_version
from flatout_view.explain.six_hours import first_six_hours


class TooLargeError(InputError):
    """More events than one request may ask for."""


def answer_run(request: Mapping[str, Any], engine: str, max_events: int, as_gzip: bool) -> bytes:
    """What `flatout run --json` prints, with the log as `-o` saves it."""
    model = model_of(request)
    parse_warmup(request["warmup"], model.horizon, model.start)
    started = time.perf_counter()
    log = _run_within(model, request["seed"], engine, max_events)
    seconds = time.perf_counter() - started
    head = {
        "hash": log.hash,
        "events": len(log),
        "metrics": log.metrics(request["warmup"]),
        "runtime": runtime_of(engine),
        "seconds": seconds,
    }
    head = warned(head, warnings_of(model, texts_of(request.get("set", ()))))
    opening = json.dumps(head, separators=(",", ":"), allow_nan=False).removesuffix("}")
    chunks = chain([f'{opening},"log":'.encode()], log_chunks(log), [b"}"])
    return b"".join(gzipped(chunks) if as_gzip else chunks)


def _run_within(model: flatout.Model, seed: int, engine: str, max_events: int) -> flatout.Log:
    try:
        check_size(model, max_events)
    except InputError as error:
        raise TooLargeError(str(error)) from None
    try:
        return flatout.run(model, seed=seed, engine=engine, max_events=max_events)
    except InputError as error:
        if error.args == too_many_events(max_events).args:
            raise TooLargeError(str(error)) from None
        raise


def model_of(request: Mapping[str, Any]) -> flatout.Model:
    given = request["model"]
    # `load` would take any text but an example's name for a path.
    source = parse_model(example_text(given)) if isinstance(given, str) else given
    return flatout.load(source, request.get("set", ()))


def engine_names() -> list[str]:
    """The fastest first."""
    return [*present_engines(), PUBLISHED]


@functools.cache
def runtime_of(engine: str) -> dict[str, str]:
    # A log's header is where every engine says what it is.
    log = flatout.run(flatout.load(settings=["horizon=1h"]), engine=engine)
    return {
        "engine": log.header.engine,
        "flatout": exact_version(),
        "python": platform.python_version(),
        "numpy": np.__version__,
    }


def answer_film(request: Mapping[str, Any], max_events: int) -> bytes:
    model = first_six_hours(model_of(request))
    check_size(model, max_events)
    return _film(json.dumps(model.to_data()), request["seed"])


# A film takes seconds, and every visitor to a served page starts with the same one.
@lru_cache(maxsize=8)
def _film(model_json: str, seed: int) -> bytes:
    from flatout_view.explain import film

    return film.render(flatout.load(json.loads(model_json)), seed).webp

"""Logs that many tests share."""

import functools
import json
from pathlib import Path

import pytest

import flatout
from flatout.log.writing import log_chunks
from flatout.spec.random_models import random_model
from flatout.spec.random_teams import random_team

_PUBLIC_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"

IMPORTED = {
    "header": {
        "schema": 2,
        "engine": "import",
        "seed": None,
        "imported": {
            "source": "board.csv",
            "epoch": "2026-01-05T00:00:00Z",
            "horizon_us": 10 * 3_600_000_000,
            "stations": ["doing", "review"],
            "ticket_names": ["A-1", "A-2"],
        },
    },
    "events": [
        {"t_us": 0, "type": "arrive", "id": 1},
        {"t_us": 0, "type": "arrive", "id": 2},
        {"t_us": 3_600_000_000, "type": "enter", "id": 2, "station": "review"},
        {"t_us": 7_200_000_000, "type": "deploy", "id": 2},
    ],
}

# A stand-in for the article's logs. Ticket 1 fails CI once, and ticket 3 is still being coded.
_BY_ANOTHER_ENGINE = """\
1 10 arrive, 1 10 code_start, 2 15.25 arrive, 1 30 ci_start, 2 30 code_start, 1 40 ci_fail,
2 45 ci_start, 1 45 code_start, 2 55 ci_pass, 2 55 review_start, 1 60 ci_start, 1 70 ci_pass,
2 75.25 deploy, 1 75.25 review_start, 1 130 deploy, 3 700.000001 arrive, 3 700.000001 code_start"""


def another_engines_log():
    """Schema 1, spelt as the article's programs write it."""
    events = ",".join(
        f'{{"id":{ticket},"t":{float(minutes):.6f},"type":"{event}"}}'
        for ticket, minutes, event in map(str.split, _BY_ANOTHER_ENGINE.split(","))
    )
    params = {"agents": 1, "arrivalMean": 200, "ciTime": 10, "codeMean": 20, "failP": 0.5}
    params |= {"horizonMin": 720, "reviewMean": 40, "reviewers": 1}
    header = {"engine": "by-hand-1.0", "params": params, "schema": 1, "seed": 5}
    return f'{{"events":[{events}],"header":{json.dumps(header, separators=(",", ":"))}}}'.encode()


@functools.cache
def random_log(seed):
    return flatout.run(random_model(seed), seed=seed)


@functools.cache
def random_team_log(seed):
    return flatout.run(random_team(seed), seed=seed)


def public_data(name):
    """A file of third-party data, which the project does not hold. Skips the test without it."""
    if not (_PUBLIC_DATA / name).is_file():
        pytest.skip(f"the public data file {name} is not beside this checkout")
    return _PUBLIC_DATA / name


def text_of(log):
    return b"".join(log_chunks(log))


def data_of(log):
    return json.loads(text_of(log))

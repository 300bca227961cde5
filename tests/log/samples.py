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

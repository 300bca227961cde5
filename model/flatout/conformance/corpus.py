"""The models and seeds on which engines must agree."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from flatout import limits
from flatout.spec.examples import example_paths
from flatout.spec.loading import load
from flatout.spec.model import Model
from flatout.spec.random_models import random_line, random_model
from flatout.spec.random_teams import random_team

RANDOM_MODELS = 500
FAILURE_CHANCES = tuple(tenths / 10 for tenths in range(10))

_TIMES: dict[str, object] = {
    "fixed": "20m",
    "exponential": {"exponential": "20m"},
    "lognormal": {"lognormal": {"median": "15m", "p90": "1h"}},
    "uniform": {"uniform": ["0s", "40m"]},
    "triangular": {"triangular": ["1m", "10m", "50m"]},
    "empirical": {"empirical": ["0s", "90s", "7m", "1h"]},
}
# Past 32 bits too, where Pyodide's native integers stop.
_SEEDS = (0, 2**32 + 1, limits.SEED)
_TIED_SETTINGS = {
    "rework": [],
    "initial queues": ["initial.code=9", "initial.ci=4", "initial.review=7"],
    "batches": ["initial.code=9", "ci.servers=1", "ci.batch.size=4"],
    "a WIP limit": ["initial.code=9", "wip_limit=6"],
    "shifts": ["code.hours=mon-sun 09:00-17:00", "review.hours=mon-sun 17:00-09:00"],
}


@dataclass(frozen=True)
class Case:
    group: str
    name: str
    model: Model
    seed: int
    warmup_us: int = 0


def corpus(random_models: int = RANDOM_MODELS) -> Iterator[Case]:
    """The fixed cases, `random_models` mixed ones, half as many teams and a quarter plain."""
    for seed, name in enumerate(example_paths()):
        yield Case("examples", name, load(name), seed)
    for seed, chance in enumerate(FAILURE_CHANCES):
        setting = f"ci.rework.chance={chance}"
        yield Case("CI failures", setting, load("factory", [setting]), seed)
    yield from tie_cases()
    for name, time in _TIMES.items():
        station = {"name": "work", "servers": 1, "time": time}
        model = load({"horizon": "2d", "arrivals": {"every": time}, "stations": [station]})
        yield from (Case("distributions", name, model, seed) for seed in _SEEDS)
    yield from random_cases(random_models)


def tie_cases() -> Iterator[Case]:
    fixed = ["horizon=2d", "arrivals.every=10m", "code.time=30m", "review.time=10m"]
    for seed, (name, settings) in enumerate(_TIED_SETTINGS.items()):
        yield Case("ties", f"fixed times with {name}", load("factory", fixed + settings), seed)


def random_cases(count: int) -> Iterator[Case]:
    def case(group: str, model: Model, seed: int) -> Case:
        warmup_us = model.horizon // 3 if seed % 2 else 0
        return Case(group, f"{group} model {seed}", model, seed, warmup_us)

    yield from (case("random", random_model(seed), seed) for seed in range(count))
    yield from (case("team", random_team(seed), seed) for seed in range(count // 2))
    yield from (case("plain", made_plain(random_line(seed)), seed) for seed in range(count // 4))


def made_plain(model: Model) -> Model:
    """Cut down to the core, which the TypeScript engines and the kernel's plain factory run."""

    def station(data: dict[str, Any]) -> dict[str, Any]:
        plain = {key: data[key] for key in ("name", "servers", "time")}
        if "rework" in data:
            plain["rework"] = {key: data["rework"][key] for key in ("chance", "to")}
        return plain

    data = model.to_data()
    return load(
        {
            "horizon": data["horizon"],
            "arrivals": {"every": data["arrivals"].get("every", "1h")},
            "stations": [station(each) for each in data["stations"]],
            "initial": data.get("initial", {}),
        }
    )

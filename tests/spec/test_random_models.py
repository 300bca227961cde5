import numpy as np

from flatout.log.events import EventType
from flatout.spec.distributions import Shape
from flatout.spec.model import (
    Arrivals,
    Batch,
    Cost,
    Defects,
    Kind,
    Model,
    OwnValues,
    Pool,
    Rework,
    Station,
)
from flatout.spec.random_models import random_model
from flatout.spec.random_teams import random_team
from tests.log.samples import random_log, random_team_log

SEEDS, TEAMS = range(100), range(20)


def test_each_seed_has_its_own_model():
    assert random_model(7) == random_model(7)
    assert len({str(random_model(seed).to_data()) for seed in SEEDS}) == len(SEEDS)


def test_together_they_use_every_key_and_every_distribution():
    models = [random_model(seed) for seed in SEEDS] + [random_team(seed) for seed in TEAMS]
    stations = [station for model in models for station in model.stations]
    parts = {
        Model: models,
        Station: stations,
        Arrivals: [model.arrivals for model in models],
        Kind: [kind for model in models for kind in model.kinds],
        Pool: [pool for model in models for pool in model.pools],
        Defects: [kind.defects for model in models for kind in model.kinds if kind.defects],
        OwnValues: [own for station in stations for own in station.by_kind.values()],
        Rework: [station.rework for station in stations if station.rework],
        Batch: [station.batch for station in stations if station.batch],
        Cost: [station.cost for station in stations if station.cost],
    }
    for part, found in parts.items():
        used = {key for each in found for key in each.to_data()}
        unseen_by_engines = {Model: {"name", "question"}, Station: {"delay", "guessed", "assumed"}}
        unseen_by_engines |= {Kind: {"role", "assumed"}, Pool: {"assumed"}}
        assert set(part.__struct_fields__) - used == unseen_by_engines.get(part, set())
    assert {station.time.shape for station in stations} == set(Shape)


def test_their_runs_are_small_full_of_ties_and_log_every_simulated_event_type():
    logs = [random_log(seed) for seed in SEEDS]
    sizes = [len(log) for log in logs]
    assert 200 < np.median(sizes) < max(sizes) < 2500
    tickets_an_instant = [
        len(set(zip(log.t_us, log.id, strict=True))) / len(set(log.t_us)) for log in logs
    ]
    assert sum(count > 1.8 for count in tickets_an_instant) > 30
    logs += [random_team_log(seed) for seed in TEAMS]
    assert set(np.concatenate([log.type for log in logs])) == set(EventType) - {EventType.ENTER}

"""Agents, sizes, the same person, interruptions and stale work together, against a second model."""

import numpy as np
import pytest

import flatout
from flatout.spec.loading import parse_model
from tests.engines.plain_team import MODEL, SHIFT, Team

DAYS, RUNS = 28, 60


def figures_of(team):
    return {
        **{f"kinds.{kind}.deployed": len(leads) for kind, leads in team.leads.items()},
        **{
            f"kinds.{k}.lead_time_mean_hours": np.mean(leads) / 60
            for k, leads in team.leads.items()
        },
        "code.interruptions_per_day": team.interruptions / DAYS,
        "generate.cost": team.tokens,
    }


@pytest.mark.slow
@pytest.mark.parametrize("agents", [2, 6])
def test_every_figure_agrees_within_its_sampling_error(agents):
    model = flatout.load(parse_model(MODEL), {"horizon": f"{DAYS}d", "kinds.agent.at_once": agents})
    ours = [flatout.run(model, seed=seed).metrics() for seed in range(RUNS)]
    teams = [Team(agents, seed).run(DAYS) for seed in range(RUNS)]
    theirs = [figures_of(team) for team in teams]
    for name in theirs[0]:
        one, other = (np.array([run[name] for run in runs]) for runs in (ours, theirs))
        error = np.sqrt((one.var() + other.var()) / RUNS)
        assert error < 0.08 * other.mean(), f"{name} is too noisy to tell anything"
        assert one.mean() == pytest.approx(other.mean(), abs=3.5 * error), name
    # The plain model counts work once it ends, so it misses what is under way at the horizon.
    busy = np.mean([team.busy for team in teams]) / (12 * 20 * SHIFT)
    assert np.mean([run["pools.team.utilization"] for run in ours]) == pytest.approx(busy, abs=0.03)

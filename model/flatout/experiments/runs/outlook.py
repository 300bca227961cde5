"""The further runs behind a headline: those of the settled state, and of a fork's effect."""

import msgspec

from flatout.engines.running import RUST
from flatout.experiments.runs.replications import Outlook
from flatout.experiments.runs.replicator import FEWEST_LONG_RUNS, Replicator
from flatout.experiments.runs.trials import Simulator, Work
from flatout.log.metrics import parse_warmup
from flatout.spec.durations import Duration
from flatout.spec.model import Model
from flatout.spec.traffic import final_era

MOST_RUNS = 200
"""They put a settled figure within about 3%."""
_EVENTS = 30_000_000
_EVENTS_IN_PASSING = {RUST: 20_000_000}
_SLOW_EVENTS_IN_PASSING = 200_000


def looking_ahead(
    simulator: Simulator,
    model: Model,
    runs: int | None,
    *,
    unforked: Model | None = None,
    makes_all: bool = False,
) -> Work[Outlook]:
    """Makes at most `runs` of each kind, and fewer if they are long, unless `makes_all`.

    Without `runs`, as many as take about a second. A fork is what the model has and `unforked`
    lacks: by default, all its changes.
    """

    def made(replicators: list[Replicator]) -> Work[None]:
        count = runs if runs and makes_all else affordable(replicators, simulator.engine, runs)
        simulator.expect(count * len(replicators))
        for _ in simulator.each(iter(replicators), count):
            yield

    if unforked is None or unforked.changes == model.changes:
        unforked = msgspec.structs.replace(model, changes=())
    forks_us = [c.at for c in model.changes if c not in unforked.changes and c.at < model.horizon]
    if forks_us:
        from_us = max(min(forks_us), parse_warmup(simulator.warmup, model.horizon, model.start))
        pair = [
            simulator.plain_replicator(each, warmup=str(Duration(from_us)), sample_steps=0)
            for each in (unforked, model)
        ]
        yield from made(pair)
        fork = (pair[0].result(), pair[1].result())
        # No formula tells what agents leave of people's time, and a few weeks can hide the lack.
        if any(kind.at_once for kind in final_era(model).kinds):
            long_run, _ = yield from simulator.look_ahead(model)
            if long_run.overloaded:
                return Outlook(long_run, fork=fork)
        return Outlook(fork=fork)
    long_run, settling = yield from simulator.look_ahead(model)
    if settling is None:
        return Outlook(long_run)
    settled = simulator.plain_replicator(model, settling=settling)
    yield from made([settled])
    return Outlook(long_run, settled.result())


def affordable(replicators: list[Replicator], engine: str, runs: int | None) -> int:
    events = sum(each.events_in_a_run for each in replicators) + 1
    if runs:  # the same on every engine, as a study's result must be
        return min(runs, MOST_RUNS, max(int(_EVENTS / events), FEWEST_LONG_RUNS))
    budget = _EVENTS_IN_PASSING.get(engine, _SLOW_EVENTS_IN_PASSING)
    return min(MOST_RUNS, max(int(budget / events), 1))

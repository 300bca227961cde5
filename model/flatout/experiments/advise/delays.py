"""What may be advised where a fit knows only how long tickets stayed, and not why."""

from dataclasses import dataclass
from functools import partial

import msgspec

from flatout.engines.running import run
from flatout.experiments.runs.trials import Setup, Work
from flatout.log.claims import Claim, Says
from flatout.log.stage_times import StageTime, spent_by_station, stage_claims, times_by_stage
from flatout.spec.fitted import delayed_stages, stage_of, worked_at

_RUNS = 10
_MOSTLY = 0.5


@dataclass(frozen=True)
class Delays:
    times: list[StageTime]
    unknown: list[str]
    """The stages whose work nobody has stated, the one to ask about first."""
    share: float
    """Of lead time, that which more people cannot shorten in this model."""

    @property
    def dominate(self) -> bool:
        return self.share > _MOSTLY

    def claims(self) -> list[Claim]:
        by_stage = stage_claims(self.times, "In the model, tickets")
        if not self.unknown:
            text = f"Waiting that no queue explains is {self.share:.0%} of lead time."
            return [*by_stage, Claim(text)]
        stage = self.unknown[0]
        text = (
            f"The history shows how long tickets stayed at {stage}, but not how much of that was "
            "work. To learn what more people would do, fit it again with how long that work "
            "really takes, and how many people do it."
        )
        return [*by_stage, Claim(text, Says.UNPROVEN, (stage,))]


def delays_of(setup: Setup, max_events: int) -> Work[Delays | None]:
    """None for a model with no delay or guess."""
    model = setup.model
    unexplained = {each.name for each in model.stations if each.delay or each.guessed}
    if not unexplained:
        return None
    afresh, logs = msgspec.structs.replace(model, initial={}), []
    for seed in range(setup.seed, setup.seed + min(setup.runs, _RUNS)):
        logs.append(run(afresh, seed=seed, engine=setup.engine, max_events=max_events))
        yield
    spent = spent_by_station(logs)
    times, unknown = times_by_stage(spent, partial(stage_of, model)), delayed_stages(model)
    share = sum(each.share for each in times_by_stage(spent) if each.stage in unexplained)
    worked = worked_at([each.stage for each in times])
    return Delays(times, [stage for stage in worked if stage in unknown], share)

"""What holds a line back. Something is a bottleneck only where more of it would ship more."""

from typing import NamedTuple

from flatout.experiments.levers.crews import Crew, crews_of
from flatout.experiments.levers.inputs import makers_name
from flatout.experiments.runs.trials import Trial
from flatout.experiments.theory.theory import WIP_LIMIT
from flatout.log.metric_table import THROUGHPUT
from flatout.spec.durations import DAY
from flatout.spec.features import unknown_to
from flatout.spec.keys import Reader
from flatout.spec.model import Model
from flatout.spec.network import is_endless, limit_name
from flatout.spec.traffic import Limit, final_era, outgrown_limit, traffic

_FULL = 0.85
_NO_ROOM = 0.97  # short of this, one more agent still finds people with time for its work
_MANY_GIVE_UP = 0.02


class Bottleneck(NamedTuple):
    key: str
    """A station's name, "pools.NAME" or "wip_limit"."""
    name: str
    """As a sentence gives it."""


def bottleneck_of(trial: Trial) -> Bottleneck | None:
    """None for a line that ships all the work that arrives."""
    if trial.header.model is None:
        longest = longest_queue(trial)
        return Bottleneck(longest, longest) if trial.overloaded else None
    model = final_era(trial.model)
    if outgrown := outgrown_limit(trial.model):
        return _named(model, outgrown)
    crew = busiest_crew(trial)
    is_full = crew is not None and busy_share(trial, crew) >= _FULL
    # The pool that is asked first can be full while another has time for the same work.
    alike = [each for each in crews_of(model) if crew and each.stations == crew.stations]
    busy = min((busy_share(trial, each) for each in alike), default=0)
    makers = [kind for kind in model.kinds if kind.at_once is not None]
    if makers and not (busy >= _NO_ROOM or trial.overloaded or model.wip_limit):
        name = f"the number of {makers_name(model, makers[0])}"
        return Bottleneck(f"kinds.{makers[0].name}.at_once", name)
    if not (trial.overloaded or is_endless(model)):
        return _where_tickets_give_up(trial, model)
    tightest = traffic(model).tightest
    if crew and unknown_to(model, Reader.THEORY):  # then the equations give only a floor
        tightest = next(each for each in traffic(model).limits if crew.stations[0] in each.stations)
    # A train's seats can be full while its server is idle.
    has_few_seats = any(model.stations[at].departs for at in tightest.stations)
    if model.wip_limit is None or is_full or (has_few_seats and _is_at_capacity(trial, model)):
        return _named(model, tightest)
    return Bottleneck(WIP_LIMIT, "the WIP limit")


def why_no_more(trial: Trial) -> str:
    """Why a change ships no more, as a clause."""
    if found := bottleneck_of(trial):
        return f"the bottleneck is {found.name}"
    return "the line already ships all the work that arrives"


def longest_queue(trial: Trial) -> str:
    return max(trial.header.stations, key=lambda name: trial.mean(f"{name}.queue_mean") or 0)


def busiest_crew(trial: Trial) -> Crew | None:
    crews = crews_of(final_era(trial.model)) if trial.header.model else []
    return max(crews, key=lambda crew: busy_share(trial, crew), default=None)


def busy_share(trial: Trial, crew: Crew) -> float:
    return trial.mean(f"{crew.key}.utilization") or 0


def _is_at_capacity(trial: Trial, model: Model) -> bool:
    flow = traffic(model)
    most_per_day = min(flow.capacity_per_us) * flow.passed_on[-1] * DAY
    return (trial.mean(THROUGHPUT) or 0) >= _FULL * most_per_day


def _where_tickets_give_up(trial: Trial, model: Model) -> Bottleneck | None:
    impatient = [at for at, station in enumerate(model.stations) if station.patience]
    if not impatient:
        return None
    flow = traffic(model)
    dropped = (trial.mean("dropped") or 0) / (trial.mean("arrived") or 1)
    if dropped <= 1 - flow.passed_on[-1] + _MANY_GIVE_UP:
        return None
    at = max(impatient, key=lambda at: trial.mean(f"{model.station_names[at]}.queue_mean") or 0)
    return _named(model, next(limit for limit in flow.limits if at in limit.stations))


def _named(model: Model, limit: Limit) -> Bottleneck:
    if limit.pools:
        name = limit_name(model, limit.stations, limit.pools)
        return Bottleneck(f"pools.{model.pools[limit.pools[0]].name}", name)
    station = model.station_names[limit.stations[0]]
    return Bottleneck(station, station)

"""The result in plain words: what holds the line back, what it ships, and its backlog."""

import math

import msgspec

from flatout.log.claims import (
    Claim,
    Says,
    deploy_rate,
    rate_period,
    standing_claims,
    supplies_of,
    ticket_rate,
    worded,
)
from flatout.log.course import (
    Course,
    is_down_to_holidays,
    is_sure_to_fall_behind,
    is_telling,
    period_claims,
)
from flatout.log.diagnosis import KEEPS_UP, UNKNOWN, Diagnosis, LongRun, diagnose
from flatout.log.header import Header
from flatout.log.metric_table import describe
from flatout.log.metrics import Metrics
from flatout.spec.durations import DAY
from flatout.spec.fitted import holds_work_for_ever, predates_stall
from flatout.spec.model import Model
from flatout.spec.traffic import (
    final_era,
)

_WORTH_NAMING = 0.1


def is_overloaded(
    metrics: Metrics,
    header: Header,
    *,
    still_growing: bool = False,
    course: Course | None = None,
    long_run: LongRun = UNKNOWN,
) -> bool:
    """As the run ends."""
    if course and (says := period_claims(course, header)[-1].says) is not Says.UNPROVEN:
        return says is Says.OVERLOADED
    return diagnose(metrics, header, still_growing=still_growing, long_run=long_run).overloaded


def headline(metrics: Metrics, header: Header, *, course: Course | None = None) -> str:
    """Of one log."""
    claims = headline_claims(metrics, header, course=course)
    return worded([*claims, *train_claims(metrics, header.model), *standing_claims(header.model)])


def headline_claims(
    metrics: Metrics,
    header: Header,
    *,
    still_growing: bool = False,
    course: Course | None = None,
    long_run: LongRun = UNKNOWN,
) -> list[Claim]:
    """Whether the line keeps up. With the `course` of a model that changes, in each period."""
    if not metrics["arrived"]:
        return [Claim("No ticket arrived in the time that was measured.")]
    if not has_durations(metrics, header):
        text = (
            f"This history has no durations: of {metrics['arrived']:,.0f} tickets, "
            f"{metrics['deployed']:,.0f} deploy and {metrics['dropped']:,.0f} are dropped, "
            "each as it arrives."
        )
        return [Claim(text)]
    if course:
        return period_claims(course, header, ends_behind=bool(long_run.overloaded))
    diagnosis = diagnose(metrics, header, still_growing=still_growing, long_run=long_run)
    says = Says.OVERLOADED if diagnosis.overloaded else Says.REMARK
    if diagnosis.is_in_doubt:
        says = Says.UNPROVEN
    elif diagnosis.cause.startswith(KEEPS_UP):
        says = Says.KEEPS_UP
        if predates_stall(header.model):
            says, diagnosis = Says.UNPROVEN, Diagnosis(False, "At the pace before the stall")
        elif doubt := _why_it_is_not_seen_to_keep_up(metrics, long_run):
            says, diagnosis = Says.UNPROVEN, Diagnosis(False, doubt)
    elif diagnosis.overloaded and header.model and not long_run.overloaded:
        last = msgspec.structs.replace(final_era(header.model), changes=())
        growth = (metrics["backlog_growth_per_day"] or 0) * header.horizon_us / DAY
        is_seen = is_telling(last, header.horizon_us) and not is_down_to_holidays(
            last, 0, header.horizon_us, growth
        )
        if not (is_sure_to_fall_behind(last) or is_seen):
            cause = f"{diagnosis.cause}, perhaps only for hours or days off"
            says, diagnosis = Says.UNPROVEN, Diagnosis(True, cause)
    return [Claim(_sentence(metrics, header, diagnosis, says, long_run), says)]


def train_claims(metrics: Metrics, model: Model | None) -> list[Claim]:
    """A train is seldom busy, and so never the busiest, however long tickets wait for it."""
    if model is None or not (trains := [each for each in model.stations if each.departs]):
        return []
    queues = {name: metrics[f"{name}.queue_mean"] or 0 for name in model.station_names}
    train = max(trains, key=lambda station: queues[station.name])
    wait, share = (
        f"{train.name}.wait_minutes",
        queues[train.name] / (metrics["wip_mean"] or math.inf),
    )
    if share < _WORTH_NAMING or metrics[wait] is None:
        return []
    text = (
        f"Tickets wait {describe(wait).text(metrics[wait])} on average for the train at "
        f"{train.name}, which is {share:.0%} of their time in the line."
    )
    return [Claim(text, about=(train.name,))]


def _why_it_is_not_seen_to_keep_up(metrics: Metrics, long_run: LongRun) -> str:
    if 2 * (metrics["unfinished"] or 0) > (metrics["arrived"] or 0) and not long_run.is_settled:
        return "Demand is within capacity, but most tickets are still open as the run ends"
    return "" if metrics["deploys_per_day"] else "Nothing deploys, though demand is within capacity"


def _sentence(
    metrics: Metrics, header: Header, diagnosis: Diagnosis, says: Says, long_run: LongRun
) -> str:
    model, (period, days) = header.model, rate_period(metrics["arrivals_per_day"] or 0)
    deploys, arrivals = metrics["deploys_per_day"] or 0, metrics["arrivals_per_day"] or 0
    dropped = (metrics["dropped"] or 0) / (metrics["arrived"] or 1)
    opening = f"{diagnosis.cause}: " if model or len(header.stations) > 1 else ""
    flow = opening + deploy_rate(model, deploys, arrivals)
    if model and model.arrivals.backlog:
        return f"{flow} from an endless backlog."
    if model and (supplies := supplies_of(final_era(model))):
        if says is Says.KEEPS_UP or (says is Says.REMARK and not dropped):
            return f"{opening}{_from_supplies(metrics, model, supplies)}."
        flow = f"With {supplies}, {flow[0].lower()}{flow[1:]}"
    if model and says is Says.KEEPS_UP:
        # Deploys trail arrivals by the tickets under way, which would read as falling behind.
        demand = ticket_rate(model, arrivals, "tickets that arrive", arrivals)
        if holds_work_for_ever(model):
            rest = "are dropped or " * (dropped >= 0.01) + "stay open"
            return f"{opening}of the {demand}, it ships {deploys * days:,.1f}, and the rest {rest}."
        if dropped >= 0.01:
            return f"{opening}of the {demand}, {dropped:.0%} are dropped and it ships the rest."
        return f"{opening}it ships the {demand}."
    flow += f" against demand of {arrivals * days:,.1f}"
    flow += f", {dropped:.0%} are dropped" if dropped >= 0.01 else ""
    where = " at the door" * bool(model and final_era(model).wip_limit)
    if diagnosis.overloaded and (growth := (metrics["backlog_growth_per_day"] or 0) * days) > 0:
        return f"{flow}, so the backlog grows by {growth:,.1f} a {period}{where}."
    if long_run.is_settled:
        return f"{flow}."
    outlook = f", and will grow{where}" * (model is not None and says is Says.OVERLOADED)
    return f"{flow}, and the backlog is {metrics['unfinished']:,.0f} at the end{outlook}."


def _from_supplies(metrics: Metrics, model: Model, supplies: str) -> str:
    """What they ship is the answer, since they have no demand to set it against."""
    deploys = metrics["deploys_per_day"] or 0
    own = [kind.name for kind in final_era(model).kinds if kind.at_once]
    counts = [metrics[f"kinds.{name}.deployed"] or 0 for name in own]
    theirs = deploys * sum(counts) / (metrics["deployed"] or 1)
    if sum(counts) == (metrics["deployed"] or 0) or math.isclose(theirs, deploys):
        return f"{deploy_rate(model, deploys, deploys)} from {supplies}"
    rate = theirs * rate_period(deploys)[1]
    return f"{deploy_rate(model, deploys, deploys)}, {rate:,.1f} of them from {supplies}"


def has_durations(metrics: Metrics, header: Header) -> bool:
    """False for an export with no times of ending, whose tickets all leave as they arrive."""
    if header.model or not (metrics["deployed"] or metrics["dropped"]):
        return True
    return bool(metrics["lead_time_mean_hours"] if metrics["deployed"] else metrics["wip_mean"])

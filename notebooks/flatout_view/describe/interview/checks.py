"""Holds the answers against each other, with the traffic equations of the model that they write."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from flatout.spec.durations import MINUTE, WEEK
from flatout.spec.hours import Hours
from flatout.spec.loading import parse_model
from flatout.spec.model import Model
from flatout.spec.traffic import traffic
from flatout_view.describe.interview.questions import RELEASES, Answers
from flatout_view.describe.interview.writing import model_text

_FULL = 0.9
"""A load past which queues are long, and no real team has room for a meeting."""
_IDLE = 0.25
_USUAL = 0.75


@dataclass(frozen=True)
class Mend:
    label: str
    answers: dict[str, Any]


@dataclass(frozen=True)
class Doubt:
    text: str
    keys: tuple[str, ...]
    """The answers that it concerns."""
    mends: list[Mend] = field(default_factory=list)
    is_impossible: bool = False


def doubts(answers: Answers, model: Model) -> list[Doubt]:
    """`model` is the one that `answers` wrote."""
    own, agents = _loads(answers, model), _agents_loads(answers, model)
    found = [*_of_engineers(answers, own[""], agents[""]), *_of_steps(answers, own)]
    # The team's own changes must add up before there is any room to speak of.
    return [*(found or _of_agents(answers, own, agents)), *_of_target(answers)]


def _loads(answers: Answers, model: Model) -> dict[str, float]:
    """Of the engineers' own changes alone, on each station's people. The engineers are ""."""
    flow = traffic(msgspec.structs.replace(model, kinds=model.kinds[:1]))
    return {
        "" if limit.pools else model.stations[limit.stations[0]].name: (
            answers["shipped"] / WEEK / limit.capacity_per_us
        )
        for limit in sorted(flow.limits, key=lambda limit: -limit.capacity_per_us)
    }


def _agents_loads(answers: Answers, model: Model) -> defaultdict[str, float]:
    """As `_loads`, of the agents' changes, if an agent is answered as soon as it asks."""
    loads: defaultdict[str, float] = defaultdict(float)
    if not answers["agents"]:
        return loads
    flow = traffic(msgspec.structs.replace(model, kinds=model.kinds[1:]))
    week_us = Hours(answers["hours"]).weekly_us
    changes = answers["agents"] * week_us / answers["rounds"] / MINUTE
    changes /= answers["agent_minutes"] + answers["steer_minutes"]
    # Engineers with no time to spare are interrupted whenever an agent needs them.
    refocus_us = max(station.interruptible or 0 for station in model.stations)
    for station, visits, work_us in zip(model.stations, flow.visits, flow.work_us, strict=True):
        if station.pools:
            loads[""] += changes * (work_us + visits * refocus_us) / answers["engineers"] / week_us
        elif isinstance(station.servers, int):
            loads[station.name] = changes * work_us / station.servers / week_us
    return loads


def _of_agents(
    answers: Answers, own: dict[str, float], agents: dict[str, float]
) -> Iterator[Doubt]:
    """Only the busiest, since the fewer agents that suit them suit all."""
    people = ["", *(step["name"] for step in answers["steps"] if step["who"] == "people")]
    name = min(people, key=lambda each: (_FULL - own[each]) / (agents[each] or 1e-9))
    if (load := own[name] + agents[name]) <= 1:
        return
    count, room = answers["agents"], (_FULL - own[name]) / agents[name]
    fewer = math.floor(count * room)
    steps = [step["name"] for step in answers["steps"]]
    mends = _step_mends(answers, steps.index(name), load) if name else []
    mends += [Mend(f"We run {_counted(fewer, 'agent')}", {"agents": fewer})] * (fewer > 0)
    cycle = answers["agent_minutes"] + answers["steer_minutes"]
    if room and (longer := _round(cycle / room - answers["steer_minutes"])) <= 10_000:
        mends.append(Mend(f"An agent works alone for {longer:,g} min", {"agent_minutes": longer}))
    yield Doubt(
        f"With the changes of {_counted(count, 'agent')} beside the team's own, "
        f"{name or 'the engineers'} could need {load:.0%} of the week. "
        "If work really piles up there, go on. If not, which is off?",
        ("steps" if name else "engineers", "agents", "agent_minutes"),
        mends,
    )


def _of_engineers(answers: Answers, load: float, for_agents: float) -> Iterator[Doubt]:
    if _IDLE - for_agents <= load <= _FULL:
        return
    engineers, shipped, hours = answers["engineers"], answers["shipped"], answers["code_hours"]
    people = f"{engineers:,} {'person' if engineers == 1 else 'people'}"
    mends = []
    if 0.1 <= (most := _round(shipped * _USUAL / load)) <= 20_000:
        mends.append(Mend(f"We ship {most:,g} a week", {"shipped": most}))
    # The load is a straight line in the time of a change.
    halved = answers.but(code_hours=max(hours / 2, 0.01))
    slope = (load - _loads(halved, parse_model(model_text(halved)))[""]) / (hours / 2)
    if slope and 0.1 <= (fitting := _round(hours + (_USUAL - load) / slope)) <= 1000:
        mends.append(Mend(f"A change takes {fitting:g} h", {"code_hours": fitting}))
    if answers["elsewhere"] < (needed := math.ceil(engineers * load / _USUAL)) <= 2000:
        # The default of what they ship would follow their number.
        mends.append(Mend(f"We are {needed:,}", {"engineers": needed, "shipped": shipped}))
    if load >= 1:
        said = f"cannot ship {shipped:,g} a week, only about {_round(shipped / load):,g}"
    elif load > _FULL:
        said = f"would be busy {load:.0%} of the week before any meeting or agent"
    else:
        share = f"{load + for_agents:.0%}"
        said = f"fill only {share} of their week, so agents would look too easy to absorb"
    keys = ("engineers", "hours", "shipped", "code_hours")
    yield Doubt(f"At these times, {people} {said}. Which is off?", keys, mends, load >= 1)


def _of_steps(answers: Answers, loads: dict[str, float]) -> Iterator[Doubt]:
    for at, step in enumerate(answers["steps"]):
        if step["who"] != "people" or (load := loads[step["name"]]) <= _FULL:
            continue
        name, count, shipped = step["name"], step["people"], answers["shipped"]
        said = f"can take only about {_round(shipped / load):,g} of the {shipped:,g} changes a week"
        yield Doubt(
            f"At this time, {count} {'person' if count == 1 else 'people'} in {name} "
            f"{said if load >= 1 else f'would be busy {load:.0%} of the week'}. Which is off?",
            ("steps",),
            _step_mends(answers, at, load),
            load >= 1,
        )


def _step_mends(answers: Answers, at: int, load: float) -> list[Mend]:
    given, step = (answers.measured | answers.given)["steps"], answers["steps"][at]

    def mend(label: str, **change: float) -> Mend:
        steps = [*given[:at], given[at] | change, *given[at + 1 :]]
        return Mend(f"{step['name']} {label}", {"steps": steps})

    people = math.ceil(step["people"] * load / _USUAL)
    minutes = _round(step["minutes"] * _USUAL / load)
    return [
        mend(f"has {people:,} people", people=people),
        mend(f"takes {minutes:g} min", minutes=minutes),
    ]


def _of_target(answers: Answers) -> Iterator[Doubt]:
    """By the work alone: 15% of changes take 1.9 times the average, or just miss a release."""
    hours = Hours(answers["hours"])
    writing_days = 1.9 * answers["code_hours"] / (hours.weekly_us / 3.6e9 / hours.working_days)
    waiting_days = 0.8 * RELEASES[answers["release"]].days
    target = answers["target_days"]
    if target >= max(writing_days, waiting_days):
        return
    cause = f"a change takes {answers['code_hours']:g} h to write"
    if waiting_days > writing_days:
        cause = f"you release {RELEASES[answers['release']].words.lower()}"
    others = {key: value for key, value in answers.given.items() if key != "target_days"}
    usual = Answers(others, answers.measured)["target_days"]
    yield Doubt(
        f"Even with no queue, 85% cannot go live within {target:g} days while {cause}.",
        ("target_days",),
        [Mend(f"Within {usual} days", {"target_days": usual})],
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _round(number: float) -> float:
    return float(f"{number:.2g}")

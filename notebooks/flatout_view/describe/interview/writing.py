"""The model that a set of answers stands for, as a short file with comments."""

import re
from typing import Any

from flatout.spec.durations import HOUR, MINUTE, Duration
from flatout.spec.hours import DAYS, Hours
from flatout.spec.yaml_text import dump_value
from flatout_view.describe.interview.questions import RELEASES, Answers

OWN_KIND, AGENT_KIND = "feature", "agent"

_Line = tuple[str, dict[str, Any]]
"""A comment, and the part below it."""


def model_text(answers: Answers) -> str:
    pools = _pools(answers)
    # The first that has someone free gets the work, so that must be the larger.
    by_size = sorted((pool for _, pool in pools), key=lambda pool: -pool["servers"])
    lists = {
        "pools": pools,
        "kinds": _kinds(answers),
        "stations": _stations(answers, [pool["name"] for pool in by_size]),
    }
    lines = [
        "# A key under `assumed` is a default, not an answer. Measure those first.",
        "version: 1",
        f"name: {dump_value(answers['name'])}",
        "question: How many agents can this team take?",
        "horizon: 33d  # five working weeks",
    ]
    for listing, parts in lists.items():
        lines.append(f"{listing}:")
        for comment, part in parts:
            lines += [f"  # {comment}"] * bool(comment)
            lines.append(f"  - {dump_value({k: v for k, v in part.items() if v not in ([], {})})}")
    return "\n".join(lines) + "\n"


def target_of(answers: Answers) -> str:
    days = answers["target_days"]
    return f"85% of {OWN_KIND} tickets within {days:g} day{'s' * (days != 1)}"


def _pools(answers: Answers) -> list[_Line]:
    def pool(name: str, servers: int, hours: list[str]) -> dict[str, Any]:
        return {"name": name, "servers": servers, "role": "engineer", "hours": hours} | {
            "cost": _price("per_server_hour", answers["engineer_price"]),
            "assumed": _assumed(answers, servers="engineers", hours="hours"),
        }

    away, hours = answers["elsewhere"], answers["hours"]
    if not away:
        return [("", pool("engineers", answers["engineers"], hours))]
    return [
        ("", pool("zone-1", answers["engineers"] - away, hours)),
        (
            "Their hours are on the same clock.",
            pool("zone-2", away, _later(hours, answers["later"])),
        ),
    ]


def _picking_hours(answers: Answers) -> list[str]:
    """Each zone picks up new work in proportion to its people, or one would have it all."""
    hours, later = answers["hours"], answers["later"]
    away, here = answers["elsewhere"], answers["engineers"] - answers["elsewhere"]
    if not (away and later):
        return list(hours)
    # The smaller zone picks in the part of its day that is furthest from the other's.
    if away <= here:
        return [*hours, *_later(hours, later, away / here, keeps_end=later > 0)]
    return [*_later(hours, 0, here / away, keeps_end=later < 0), *_later(hours, later)]


def _later(
    hours: list[str], by_hours: float, share: float = 1, *, keeps_end: bool = False
) -> list[str]:
    """A share of each shift, some hours later. Those that start alike are named together."""
    days: dict[str, list[str]] = {}
    for opens, closes in Hours(hours).spans:
        for start in range(opens // MINUTE, closes // MINUTE, 1440):
            whole = min(closes // MINUTE - start, 1440)
            length = min(max(round(whole * share / 15) * 15, 15), whole) if share < 1 else whole
            shift = round(by_hours * 60) + (whole - length) * keeps_end
            day, since = divmod((start + shift) % (7 * 1440), 1440)
            for part in (length,) if length < 1440 else (720, 720):
                until = (since + part - 1) % 1440 + 1
                span = f"{since // 60:02}:{since % 60:02}-{until // 60:02}:{until % 60:02}"
                days.setdefault(span, []).append(DAYS[day % 7])
                day, since = divmod(day * 1440 + since + part, 1440)
    listed = (f"{','.join(names)} {span}" for span, names in days.items())
    return [re.sub("^mon,tue,wed,thu,fri ", "mon-fri ", each) for each in listed]


def _kinds(answers: Answers) -> list[_Line]:
    own: dict[str, Any] = {"name": OWN_KIND, "rate": f"{answers['shipped']:g} a week"}
    own["hours"] = _picking_hours(answers)
    size = answers["agent_size"]
    agent = {"name": AGENT_KIND, "at_once": answers["agents"], "role": "agent", "until": "ci"}
    agent["size"] = {"lognormal": {"median": size, "p90": round(2.5 * size, 3)}}
    return [
        ("", own | {"assumed": _assumed(answers, rate="shipped")}),
        (
            "Each agent starts its next change when this one reaches CI.",
            agent | {"assumed": _assumed(answers, at_once="agents", size="agent_size")},
        ),
    ]


def _stations(answers: Answers, pools: list[str]) -> list[_Line]:
    def station(name: str, time: str = "", rework: str = "", **keys: Any) -> dict[str, Any]:
        return {"name": name, **keys, "assumed": _assumed(answers, time=time, rework=rework)}

    again = {"chance": _percent(100 - 100 / answers["rounds"]), "to": "generate"}
    code = {"only": [OWN_KIND], "pools": pools, "time": _about(answers["code_hours"] * 60)}
    generate: dict[str, Any] = {"only": [AGENT_KIND], "servers": "unlimited", "role": "run"}
    generate |= {"time": _about(answers["agent_minutes"])}
    steer: dict[str, Any] = {"only": [AGENT_KIND], "pools": pools, "same_as": "steer"}
    steer |= {"time": _about(answers["steer_minutes"]), "rework": again}
    ci = {"servers": "unlimited", "role": "runner", "time": _minutes(answers["ci_minutes"])}
    review = {"pools": pools, "time": _about(answers["review_minutes"]), "sized": True}
    lines = [
        (
            "Engineers put their own change aside to answer an agent or to review.",
            station("code", "code_hours")
            | code
            | {"same_as": "code", "priority": 2, "interruptible": "10m"},
        ),
        (
            "An agent works alone, then waits for its engineer, until the change is ready.",
            station("generate", "agent_minutes")
            | generate
            | {"cost": _price("per_visit", answers["agent_price"])},
        ),
        ("", station("steer", "steer_minutes", "rounds") | steer),
        (
            "",
            station("ci", "ci_minutes", "ci_fails")
            | ci
            | {"rework": _back(answers["ci_fails"], 0.1)}
            | {"cost": _price("per_busy_hour", answers["ci_price"])},
        ),
        (
            "A larger change takes longer to review.",
            station("review", "review_minutes", "review_back")
            | review
            | {"rework": _back(answers["review_back"], 0.2)},
        ),
        *(("", _step(step, answers, pools)) for step in answers["steps"]),
    ]
    _, days, departs = RELEASES[answers["release"]]
    if departs:
        train = {"servers": 1, "role": "train", "departs": [departs], "time": "30m"}
        lines.append(("", {"name": "release"} | train | {"assumed": ["time"]}))
    elif days:
        wait = {"servers": "unlimited", "time": {"uniform": ["0s", f"{days}d"]}}
        said = f"The wait for a release that comes every {days} days."
        lines.append((said, {"name": "release"} | wait | {"assumed": []}))
    # The mark reads best at the end of its line.
    return [(said, part | {"assumed": part.pop("assumed")}) for said, part in lines]


def _step(step: dict[str, Any], answers: Answers, pools: list[str]) -> dict[str, Any]:
    staff: dict[str, dict[str, Any]] = {
        "people": {"servers": step["people"], "role": "person", "hours": answers["hours"]},
        "engineers": {"pools": pools},
        "nobody": {"servers": "unlimited"},
    }
    price = answers["engineer_price"] if step["who"] == "people" else 0
    keys = {"people": "servers", "minutes": "time", "back": "rework"}
    return {
        "name": step["name"],
        **staff[step["who"]],
        "time": _about(step["minutes"]),
        "rework": _back(step["back"], 0.2),
        "cost": _price("per_server_hour", price),
        "assumed": [keys[each] for each in step["assumed"]],
    }


def _assumed(answers: Answers, **asked: str) -> list[str]:
    return [key for key, question in asked.items() if question and answers.are_assumed(question)]


def _back(percent: float, effort: float) -> dict[str, Any]:
    return {"chance": _percent(percent), "to": "code", "effort": effort}


def _percent(percent: float) -> str:
    return f"{round(percent, 1):g}%"


def _price(key: str, price: float) -> dict[str, float]:
    return {key: price} if price else {}


def _minutes(minutes: float) -> str:
    """Never in days, which would read as days on the calendar."""
    length_us = round(minutes * 60) * MINUTE // 60
    hours, rest = divmod(length_us, HOUR)
    return f"{hours}h" * bool(hours) + str(Duration(rest)) * bool(rest or not hours)


def _about(minutes: float) -> object:
    return {"exponential": _minutes(minutes)} if minutes else "0s"

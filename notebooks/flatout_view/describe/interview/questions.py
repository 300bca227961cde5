"""The interview as data, and the answers to it. contract.ts has the same types."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import msgspec

from flatout.errors import InputError
from flatout.spec.hours import Hours
from flatout.spec.model import Name
from flatout.spec.reader import located, read_value

OWN_STATIONS = ("code", "generate", "steer", "ci", "review", "release")
SEEN = "people_seen"
"""What a history shows in place of the engineers: the most at one station, such as reviewers."""
_MOST_STEPS = 12
_USUAL_CHANGES_EACH = 2.5


@dataclass(frozen=True)
class Asked:
    key: str
    label: str
    default: Any
    unit: str = ""
    type: Literal["number", "count", "text", "hours", "choice", "steps"] = "number"
    least: float = 0
    most: float = 10_000
    options: dict[str, str] = field(default_factory=dict)
    needs: str = ""
    """It is asked only while this other answer is not 0."""


@dataclass(frozen=True)
class Question:
    title: str
    help: str
    fields: tuple[Asked, ...]


class Release(NamedTuple):
    words: str
    days: int = 0
    """About the longest that a change waits for it."""
    departs: str = ""
    """When its train leaves. A timetable repeats each week, so a rarer release has none."""


RELEASES = {
    "continuous": Release("Each change goes live by itself"),
    "daily": Release("Once each working day", 1, "mon-fri 15:00"),
    "twice": Release("Twice a week", 4, "tue,thu 15:00"),
    "weekly": Release("Once a week", 7, "thu 15:00"),
    "fortnightly": Release("Every two weeks", 14),
    "monthly": Release("Once a month", 30),
}

_WHO = {"people": "People of its own", "engineers": "The engineers", "nobody": "Nobody: it waits"}
STEP_FIELDS = (
    Asked("name", "Its name", "QA", type="text"),
    Asked("who", "Who does it", "people", type="choice", options=_WHO),
    Asked("people", "How many people", 1, type="count", least=1),
    Asked("minutes", "Time for one change", 45, "min", most=100_000),
    Asked("back", "Changes sent back", 10, "%", most=90),
)

# fmt: off
QUESTIONS = (
    Question("Who is on the team?", "Count those who write and review changes.", (
        Asked("name", "The team's name", "Our team", type="text"),
        Asked("engineers", "Engineers", 8, type="count", least=1, most=2000),
    )),
    Question("Where and when do they work?", "Work pauses outside these hours.", (
        Asked("hours", "Working hours", ["mon-fri 09:00-17:00"], type="hours"),
        Asked("elsewhere", "How many of them are in another time zone", 0, type="count"),
        Asked("later", "Their day starts later by (negative if earlier)", 6, "h",
              least=-23, most=23, needs="elsewhere"),
    )),
    Question("How much do the engineers ship?",
             "A change is a pull request or a ticket. Leave out those that agents write.", (
        Asked("shipped", "Changes in a week", None, least=0.1, most=20_000),
    )),
    Question("How long do a change and a review take?",
             "Give the average hands-on time. The simulation adds the waiting.", (
        Asked("code_hours", "Writing a change", 8, "h", least=0.01, most=1000),
        Asked("review_minutes", "Reviewing it", 30, "min"),
        Asked("review_back", "Reviews that ask for changes", 20, "%", most=90),
    )),
    Question("How many coding agents work beside them?",
             "Each agent works on one change, stops until its engineer answers, and starts the "
             "next when that goes to CI.", (
        Asked("agents", "Agents at work at once", None, type="count", most=2000),
        Asked("agent_minutes", "An agent works alone for", 60, "min", least=1, needs="agents"),
        Asked("steer_minutes", "Answering it takes", 10, "min", needs="agents"),
        Asked("rounds", "Answers that a change needs", 3, least=1, most=20, needs="agents"),
        Asked("agent_size", "Size of its changes, against an engineer's", 1.5, "×",
              least=0.1, most=50, needs="agents"),
    )),
    Question("How is CI?", "A failure sends the change back for a short fix.", (
        Asked("ci_minutes", "A run takes", 15, "min"),
        Asked("ci_fails", "Runs that fail", 15, "%", most=90),
    )),
    Question("Are there further steps after review?", "Such as QA, a security review or staging.", (
        Asked("steps", "Further steps", [], type="steps"),
    )),
    Question("How do you release?", "Finished changes wait for the next release.", (
        Asked("release", "Releases", "continuous", type="choice",
              options={key: each.words for key, each in RELEASES.items()}),
    )),
    Question("How fast is fast enough?",
             "From being picked to going live, nights and weekends included.", (
        Asked("target_days", "85% of the engineers' changes within", None, "days",
              least=0.1, most=365),
    )),
    Question("What does it cost?", "Optional. Use any one currency, or leave these at 0.", (
        Asked("engineer_price", "An engineer's hour", 0, most=1e7),
        Asked("agent_price", "An agent's run, in tokens", 0, most=1e7),
        Asked("ci_price", "An hour of CI", 0, most=1e7),
    )),
)
# fmt: on
FIELDS = {each.key: each for question in QUESTIONS for each in question.fields}


class Answers:
    """What was said, or else what a history measured, or else a default."""

    def __init__(self, given: Mapping[str, Any], measured: Mapping[str, Any] | None = None) -> None:
        self.given, self.measured = dict(given), dict(measured or {})
        known = self.measured | self.given
        self._known = {key: _read(FIELDS[key], known[key]) for key in known if key in FIELDS}
        if self["elsewhere"] >= self["engineers"]:
            raise InputError(
                f"{self['elsewhere']} in another time zone leaves none of the {self['engineers']} "
                "engineers here; give fewer, or count them among the engineers"
            )

    def __getitem__(self, key: str) -> Any:
        if key in self._known:
            return self._known[key]
        if key == "engineers" and "shipped" in self.measured:
            usual = math.ceil(self.measured["shipped"] / _USUAL_CHANGES_EACH)
            return min(max(usual, self.measured.get(SEEN, 1)), FIELDS[key].most)
        if key == "shipped":
            return math.ceil(_USUAL_CHANGES_EACH * self["engineers"])
        if key == "agents":
            return self["engineers"] // 4
        if key == "target_days":
            return self._usual_days()
        if key == "code_hours" and "shipped" in self.measured:
            # No history shows effort. Take one that would keep these people 60% busy.
            week_hours = Hours(self["hours"]).weekly_us / 3.6e9 * self["engineers"]
            spare = 0.6 * week_hours / self["shipped"] - self["review_minutes"] / 60
            return float(f"{min(max(spare, 0.25), 40):.2g}")
        return FIELDS[key].default

    def are_assumed(self, *keys: str) -> bool:
        return not any(key in self._known for key in keys)

    def but(self, **changes: Any) -> "Answers":
        """With every other answer as it is now, though it be a default that would follow."""
        return Answers({key: self[key] for key in FIELDS} | changes)

    def _usual_days(self) -> int:
        """Room for a long change and a weekend, and for what comes after review."""
        day_hours = Hours(self["hours"]).weekly_us / 3.6e9 / 7
        steps = self["steps"]
        work_hours = (
            self["code_hours"] + sum(s["minutes"] for s in steps if s["who"] != "nobody") / 60
        )
        waits = sum(2 * s["minutes"] / 1440 if s["who"] == "nobody" else 1 for s in steps)
        train = round(0.75 * RELEASES[self["release"]].days)
        return min(math.ceil(float(3 * work_hours / day_hours + 2 + waits + train)), 365)


def _read(asked: Asked, value: Any) -> Any:
    match asked.type:
        case "text":
            return read_value(str(value).strip(), Name, asked.label)
        case "hours":
            with located(asked.label):
                return Hours.parse(value).to_data()
        case "choice" if value in asked.options:
            return value
        case "steps":
            return _steps(msgspec.convert(value, list[dict[str, Any]]))
    is_number = isinstance(value, int | float) and asked.least <= value <= asked.most
    if not is_number or (asked.type == "count" and value != int(value)):
        wanted = "a whole number" if asked.type == "count" else "a number"
        raise InputError(f"{asked.label}: give {wanted} from {asked.least:g} to {asked.most:,.0f}")
    return int(value) if value == int(value) else value


def _steps(given: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if len(given) > _MOST_STEPS:
        raise InputError(f"{len(given)} steps are too many; the limit is {_MOST_STEPS}")
    steps: list[dict[str, Any]] = []
    for step in given:
        read = {each.key: _read(each, step.get(each.key, each.default)) for each in STEP_FIELDS}
        if read["name"].lower() in (*OWN_STATIONS, *(each["name"].lower() for each in steps)):
            raise InputError(f"there is a step called {read['name']} already; give another name")
        numbers = ["people"] * (read["who"] == "people") + ["minutes", "back"]
        steps.append(read | {"assumed": [key for key in numbers if key not in step]})
    return steps

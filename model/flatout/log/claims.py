"""What verdicts are made of: sentences that each say what they assert, so that it can be tested."""

from abc import abstractmethod
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from flatout.frames import Tabular
from flatout.spec.durations import DAY
from flatout.spec.fitted import predates_stall
from flatout.spec.model import Kind, Model
from flatout.spec.network import called, days_off, interrupted_by, pools_of

_PREDATES_STALL = "The team had stalled when this model was fitted, so it says nothing of today."
_RATE_PERIODS = (("day", 1), ("week", 7), ("month", 365.25 / 12), ("year", 365.25))


class Says(StrEnum):
    """tests/experiments checks these by runs that the study never saw."""

    KEEPS_UP = "keeps up"
    CATCHING_UP = "catching up"
    OVERLOADED = "overloaded"
    BEST = "best"
    TIED = "tied"
    NOTHING_HELPS = "nothing helps"
    UNPROVEN = "unproven"
    USELESS = "not worth it"
    MEETS = "meets"
    MISSES = "misses"
    OUT_OF_REACH = "out of reach"
    SAFE = "safe"
    FLIPS = "flips"
    SLOWER = "slower"
    BOTTLENECK = "bottleneck"
    LEVELS_OFF = "levels off"
    OVERRIDDEN = "overridden"
    PROMISE = "promise"
    STALLED = "stalled"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    DRIFTED = "drifted"
    REMARK = "remark"


class Claim(NamedTuple):
    text: str
    says: Says = Says.REMARK
    about: tuple[str, ...] = ()
    """The names of the changes, inputs or stations, or the time at which a period starts."""

    def to_data(self) -> dict[str, Any]:
        return {"says": str(self.says), "about": list(self.about), "text": self.text}


def worded(claims: Iterable[Claim]) -> str:
    return " ".join(claim.text for claim in claims)


class Verdict(Tabular):
    """A result that concludes something: a study, a forecast, a split, a fit or a backtest."""

    @abstractmethod
    def claims(self) -> list[Claim]:
        """The verdict's sentences, each with what it asserts."""

    @property
    def verdict(self) -> str:
        return worded(self._all_claims())

    def _all_claims(self) -> list[Claim]:
        """With any that must stand beside every finding of this kind."""
        return self.claims()

    def _verdict_data(self) -> dict[str, Any]:
        claims = self._all_claims()
        return {"verdict": worded(claims), "claims": [claim.to_data() for claim in claims]}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}. {self.verdict}>"


def listed(words: list[str], last: str = "and") -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} {last} {words[-1]}"


def guess_claims(model: Model | None) -> list[Claim]:
    """What must stand beside any finding about a model that a fit could not make sure of."""
    stall = [Claim(_PREDATES_STALL, Says.STALLED)] * predates_stall(model)
    names = [station.name for station in model.stations if station.guessed] if model else []
    if not names:
        return stall
    text = (
        f"The effort at {listed(names)} is a guess, so the data cannot tell how busy the people "
        "there are, or what more or fewer would do."
    )
    return [*stall, Claim(text, Says.UNPROVEN, tuple(names))]


def standing_claims(model: Model | None) -> list[Claim]:
    """What stands beside any finding about a model: its guesses, and any key that does nothing."""
    if not (names := _never_interrupted(model) if model else []):
        return guess_claims(model)
    text = (
        f"Nothing interrupts {listed(names, 'or')}, though it is interruptible: that takes a "
        "station with the same pool and a lower priority number."
    )
    return [*guess_claims(model), Claim(text, about=tuple(names))]


def _never_interrupted(model: Model) -> list[str]:
    """The stations that are interruptible, where no station is more urgent."""
    places = [at for at, each in enumerate(model.stations) if each.interruptible is not None]
    indices = range(len(model.stations) if places else 0)
    victims = {at for index in indices for at in interrupted_by(model, index)}
    return [model.stations[at].name for at in places if at not in victims]


def supplies_of(model: Model) -> str:
    """Such as "15 agents". Empty where no kind has an endless supply."""

    def counted(kind: Kind, count: int) -> str:
        role = called(kind.role, count) if kind.role else f"{kind.name} tickets at once"
        return f"{count:,} {role}"

    supplies = [counted(kind, kind.at_once) for kind in model.kinds if kind.at_once]
    return listed(supplies) if supplies else ""


def rate_period(per_day: float) -> tuple[str, float]:
    """The shortest in which a ticket comes, and its days, so that no slow team's rate reads 0."""
    fitting = (each for each in _RATE_PERIODS if not per_day or per_day * each[1] >= 1)
    return next(fitting, _RATE_PERIODS[-1])


def deploy_rate(model: Model | None, per_day: float, demand_per_day: float = 0) -> str:
    """Such as "5.2 tickets deploy a day (7.3 a working day)"."""
    return ticket_rate(model, per_day, "tickets deploy", demand_per_day)


def ticket_rate(model: Model | None, per_day: float, what: str, demand_per_day: float) -> str:
    name, days = rate_period(demand_per_day)
    factor = days_per_working_day(model) if days == 1 and per_day else None
    working = f" ({per_day * factor:,.1f} a working day)" if factor else ""
    return f"{per_day * days:,.1f} {what} a {name}{working}"


def days_per_working_day(model: Model | None) -> float | None:
    """Calendar days for each day on which a shift starts.

    None if the team has no day off, and in a run with holidays, whose weeks are not alike.
    """
    if model is None or days_off(model, 0, model.horizon):
        return None
    rosters = [each.hours for each in pools_of(model) if each.hours]
    days = {start // DAY for hours in rosters for start, _ in hours.spans}
    covered = {(end - 1) // DAY for hours in rosters for _, end in hours.spans}
    is_in_shifts = all(end - start <= DAY for hours in rosters for start, end in hours.spans)
    return 7 / len(days) if is_in_shifts and days and len(days | covered) < 7 else None

"""The most that still meets a target, such as how many agents a team can take."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, islice, takewhile
from typing import Any, NamedTuple

from flatout.experiments.answers import Table, slow_to_settle
from flatout.experiments.bottleneck import busiest_crew, busy_share
from flatout.experiments.levers.crews import cost_lines, hours_phrase
from flatout.experiments.runs.trials import Setup, Trial
from flatout.experiments.sweep.axes import Axis, plain_value
from flatout.experiments.sweep.points import Point
from flatout.experiments.targets import Target
from flatout.log.claims import Claim, Says, listed
from flatout.log.metric_table import COST, SOUND_WORK, describe, output_of
from flatout.spec.network import called
from flatout.spec.words import duration_words

ERROR = 0.1
"""In the times of those who limit it, for the doubt that inputs bring."""
_ALMOST_NOTHING = 0.15
_WELL_PAST = 1.25
_BUSY_ENOUGH_TO_LIMIT = 0.5

Test = Callable[[Trial], bool]


def stretch(points: Sequence[Point], meets: Test) -> list[Point]:
    """Going up, from the first point that meets the target to the last that still does."""
    rest = dropwhile(lambda point: not meets(point.trial), points)
    return list(takewhile(lambda point: meets(point.trial), rest))


class Raise(NamedTuple):
    """A single change, and the most that meets the target with it."""

    name: str
    settings: dict[str, str]
    value: str | None
    steps: int
    """How many values higher that is than without the change."""
    extra_hours: float
    catch: str
    trial: Trial | None
    """At `value`."""
    reach: str
    """`value` in words, or what it is known to lie under or over."""
    label: str
    """What sentences call it."""


@dataclass(frozen=True, eq=False)
class Ceiling:
    setup: Setup
    target: Target
    axis: Axis
    points: Sequence[Point]
    raises: tuple[Raise, ...] = ()
    """Those without a catch first, and then the highest."""
    with_error: tuple[Raise, ...] = ()
    """With the limiting crew's work `ERROR` slower, and then quicker."""

    @cached_property
    def meeting(self) -> list[Point]:
        return stretch(self.points, self.target.is_met)

    @property
    def last(self) -> Point | None:
        return self.meeting[-1] if self.meeting else None

    @property
    def beyond(self) -> Sequence[Point]:
        return self.points[self.points.index(self.last) + 1 :] if self.last else ()

    @property
    def doubt(self) -> tuple[Point | None, Point | None]:
        """The last point that meets the target at each end of its 95% interval."""
        sure, possible = (
            stretch(self.points, test)
            for test in (self.target.is_surely_met, self.target.may_be_met)
        )
        return sure[-1] if sure else None, possible[-1] if possible else None

    @property
    def best_raise(self) -> Raise | None:
        return next((each for each in self.raises if each.steps > 0), None)

    def claims(self) -> Iterator[Claim]:
        yield from self._answer()
        yield from self.details()

    def _answer(self) -> Iterator[Claim]:
        if (last := self.last) is None:
            yield self._out_of_reach()
            return
        yield Claim(self._opening(last), Says.MEETS, (last.value,))
        if self.beyond:
            yield Claim(self._past_that(last), Says.MISSES, (self.beyond[0].value,))
            yield from map(Claim, filter(None, [self._limit()]))
        yield from islice(self._raised(), 1)

    def details(self) -> Iterator[Claim]:
        """The last of the claims, which follow the picture."""
        if (last := self.last) is None:
            return
        yield from islice(self._raised(), 1, None)
        yield from map(
            Claim, filter(None, [self._doubt() if self.beyond else "", self._cost(last)])
        )
        yield from slow_to_settle(last.trial, self._at(last))

    def _at(self, point: Point) -> str:
        role = self.axis.role
        return f"With {point.said} {called(role, int(point.value))}" if role else f"At {point.said}"

    def _opening(self, last: Point) -> str:
        first, role = self.meeting[0], self.axis.role
        if role and first is self.points[0]:
            count = f"{last.said} {called(role, float(last.value))}"
            most = count if self.beyond else f"at least {count}, the most that was tried,"
            return f"This team can take {most} and still ship {self.target.words()}."
        span = (
            f"up to {last.said}" if first is self.points[0] else f"from {first.said} to {last.said}"
        )
        span = last.said if first is last and first is not self.points[0] else span
        end = "" if self.beyond else ", the most that was tried"
        where = f"where the {self.axis.label} is {span}{end}"
        return f"The target of {self.target.words()} is met {where}."

    def _out_of_reach(self) -> Claim:
        target = self.target
        nearest = max(self.points, key=lambda point: point.trial.mean(target.metric) or 0)
        reached = target.words(target.amount(nearest.trial.mean(target.metric) or 0))
        text = f"No {self.axis.label} from {self.points[0].said} to {self.points[-1].said}"
        text += f" meets {target.words()}. The nearest is {reached}, at {nearest.said}"
        text += ", where the backlog grows." if nearest.trial.overloaded else "."
        return Claim(text, Says.OUT_OF_REACH)

    def _past_that(self, last: Point) -> str:
        target, following = self.target, self.beyond[0]
        if target.within_us and following.trial.overloaded:
            miss = "the backlog grows"
        elif target.within_us:
            whose = f"{target.kind} tickets".strip()
            miss = f"too many {whose} take over {duration_words(target.within_us)}"
        else:
            miss = "too little ships"
        is_next = self.axis.is_count and int(following.value) == int(last.value) + 1
        opening = "Past that" if is_next else f"At {following.said}, the next value tried"
        return f"{opening}, {miss}{self._further_gain(last)}."

    def _further_gain(self, last: Point) -> str:
        """What one more ships, beside what each has added so far."""
        first, role = self.points[0], self.axis.role
        if not role or first is last or int(self.beyond[-1].value) < _WELL_PAST * int(last.value):
            return ""

        def slope(low: Point, high: Point) -> float:
            gain = (high.trial.mean(SOUND_WORK) or 0) - (low.trial.mean(SOUND_WORK) or 0)
            return gain / (int(high.value) - int(low.value))

        # Half as many again, since the step to the next point is mostly noise.
        further = min(self.beyond, key=lambda point: abs(int(point.value) - 1.5 * int(last.value)))
        if (so_far := slope(first, last)) <= 0:
            return ""
        share = slope(last, further) / so_far
        if share < -_ALMOST_NOTHING:
            return f", and more {called(role)} ship less"
        if share < _ALMOST_NOTHING:
            return f", and each further {role} ships almost nothing"
        if share > 1 - _ALMOST_NOTHING:
            return f", though each further {role} still ships about as much as the earlier ones"
        return f", and each further {role} adds {share:.0%} as much as the earlier ones did"

    def _doubt(self) -> str:
        low, high = self.doubt
        texts = []
        if low is None:
            texts.append(f"More runs might show that even {self.meeting[0].said} misses it.")
        elif high and low is not high:
            texts.append(f"Chance in the runs puts the limit between {low.said} and {high.said}.")
        if self.with_error:
            slower, quicker = (each.reach for each in self.with_error)
            longer = f"{self.with_error[0].name} {ERROR:.0%} longer than modelled"
            texts.append(f"The limit is {slower} if {longer}, and {quicker} if {ERROR:.0%} less.")
        return " ".join(texts)

    def _limit(self) -> str:
        trial = self.beyond[0].trial
        if (crew := busiest_crew(trial)) is None:
            return ""
        if (busy := busy_share(trial, crew)) < _BUSY_ENOUGH_TO_LIMIT:
            return ""
        return f"What limits it is the time of the {crew.name()}, who are then {busy:.0%} busy."

    def costs(self) -> dict[str, float]:
        """A day, at the last value that meets the target, by what each line is called."""
        if self.last is None or (model := self.last.trial.header.model) is None:
            return {}
        means = {name: self.last.trial.mean(line) for line, name in cost_lines(model).items()}
        return {name: mean / self.setup.days for name, mean in means.items() if mean}

    def _cost(self, last: Point) -> str:
        if not (lines := self.costs()):
            return ""
        money = describe(COST).text
        parts = [f"{money(lines[n])} for {n}" for n in sorted(lines, key=lambda n: -lines[n])]
        split = f": {listed(parts)}" if parts[1:] else f", all for {next(iter(lines))}"
        return f"{self._at(last)}, the team costs {money(sum(lines.values()))} a day{split}."

    def _raised(self) -> Iterator[Claim]:
        if (best := self.best_raise) is None:
            if self.raises:
                yield Claim("No single change that was tried raises the limit.", Says.UNPROVEN)
            return
        is_beaten = any(each.steps > best.steps for each in self.raises)
        which = "Of the changes without a catch, the one" if is_beaten else "The single change"
        text = f"{which} that raises the limit most, to {best.reach}, is {best.label}"
        text += hours_phrase(best.extra_hours) + f", but {best.catch}" * bool(best.catch)
        yield Claim(f"{text}.", Says.BEST, (best.name,))
        alike = (each for each in self.raises if each is not best and each.catch == best.catch)
        if level := [each for each in alike if each.steps >= max(best.steps - 1, 1)]:
            # In a plain list, the next change would read as part of this one's price.
            names = ", and with ".join(e.label + hours_phrase(e.extra_hours) for e in level)
            yield Claim(
                f"That change is about level with {names}.", Says.TIED, tuple(e.name for e in level)
            )

    def tables(self) -> list[Table]:
        if not (self.raises and self.last):
            return []
        work = describe(output_of([self.setup.header.model]))
        rows = [["As modelled", self.last.said, work.text(self.last.trial.mean(work.name)), "", ""]]
        rows += [
            [
                each.label,
                each.reach,
                work.text(each.trial.mean(work.name) if each.trial else None),
                f"{each.extra_hours:,.0f}" if each.extra_hours else "",
                each.catch,
            ]
            for each in self.raises
        ]
        heads = ["Change", "Meets the target up to", work.column, "Extra hours a week", "Catch"]
        return [Table("What raises it", heads, rows, {len(heads) - 1})]

    def to_data(self) -> dict[str, Any]:
        def value(found: Point | Raise | None) -> float | str | None:
            return None if found is None or found.value is None else plain_value(found.value)

        changes = [
            {"change": each.name, "settings": each.settings, "meets_up_to": value(each)}
            | {"extra_hours_per_week": each.extra_hours, "catch": each.catch or None}
            for each in self.raises
        ]
        return {
            "meets_up_to": value(self.last),
            "meets_up_to_ci95": [value(each) for each in self.doubt],
            "cost_per_day": self.costs(),
            "changes": changes,
        }

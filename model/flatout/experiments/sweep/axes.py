"""The range of a sweep, from the text that commands and links hold."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.experiments.levers.inputs import Input, Unit, as_text, inputs_of
from flatout.experiments.levers.overrides import held
from flatout.spec.durations import Duration
from flatout.spec.model import Chance, Model
from flatout.spec.rates import period_us, split_rates, usual_period
from flatout.spec.reader import located
from flatout.spec.settings import as_gap, split_path, split_time
from flatout.spec.words import duration_words, input_words, moment_words, place_of, value_words

_RANGE = re.compile(r"([^:]+?)\s*(?:\.\.|\sto\s)\s*([^:]+?)\s*(?::\s*([0-9]{1,9}))?")
_COUNTS = re.compile(
    r"(.+\.)?(servers|at_once|batch\.size|rework\.limit|priority)|wip_limit|initial\..+"
)
_MEND = "give a range such as 0% to 90% or 15m..1h:10, or a list such as 1,2,4"


@dataclass(frozen=True)
class Axis:
    path: str
    label: str
    texts: tuple[str, ...]
    """The values, as settings give them."""
    numbers: tuple[float, ...] | None
    """The same, with durations in microseconds. None if one is no number, such as unlimited."""
    is_duration: bool
    paths: tuple[str, ...]
    """What a value is given to: `path` and, if it is held, that again after each change."""
    is_count: bool = False
    role: str = ""
    """What one is called, if it counts those who make a kind's work."""
    is_range: bool = field(default=False, compare=False)
    """Whether the values between its own were asked about too."""
    unit: str = ""
    """ "%" for a chance, and "a day" or the like for a rate."""
    words: Mapping[str, str] = field(default_factory=dict, compare=False)
    gaps: Mapping[str, str] = field(default_factory=dict, compare=False)
    """A rate is held as the gap that it means."""

    def said(self, text: str) -> str:
        """A value as people say it: "45%" for 0.45."""
        return self.words.get(text, text)

    def with_values(self, texts: Iterable[str]) -> "Axis":
        """For a count."""
        numbers = sorted({int(text) for text in (*self.texts, *texts)})
        return replace(self, texts=tuple(map(str, numbers)), numbers=tuple(map(float, numbers)))

    def settings(self, text: str) -> dict[str, str]:
        return dict.fromkeys(self.paths, self.gaps.get(text, text)) | {self.path: text}

    @property
    def text(self) -> str:
        """What `parse_axis` reads back as this axis."""
        return f"{self.path}={','.join(self.texts)}"


def default_axis(model: Model) -> str:
    inputs = inputs_of(model)
    likely = (
        each for end in (".at_once", ".rework.chance") for each in inputs if each.path.endswith(end)
    )
    return next(likely, inputs[0]).path


def usual_ranges(model: Model) -> dict[str, tuple[str, str]]:
    """By path, each input's label and a range that is worth a look, as people would write it."""
    return dict(_usual_range(model, each) for each in inputs_of(model))


def _usual_range(model: Model, given: Input) -> tuple[str, tuple[str, str]]:
    path, place = given.path, place_of(model, given.path)
    low, high = given.value / 3, given.value * 2
    if place.is_rate:
        hours = getattr(place.owner, "hours", None)
        period = usual_period(given.value, hours)
        rate, path = (
            period_us(period, hours) / given.value,
            path.removesuffix("every.mean") + "rate",
        )
        span = f"{_round(rate / 2)} to {_round(rate * 3)} a {period}"
        return path, (f"rate of {input_words(model, path)}", span)
    if given.unit is Unit.DURATION:
        ends = [duration_words(end).replace(",", "") for end in (low, high)]
    elif given.unit is Unit.NUMBER:
        ends = [_round(low), _round(high)]
    elif given.path.endswith(".per_deploy"):
        ends = [f"{_round(100 * end)}%" for end in (low, min(high, 1))]
    else:
        ends = given.span.split("..")
    return path, (given.label, " to ".join(ends))


def _round(number: float) -> str:
    return as_text(Unit.NUMBER, float(f"{number:.2g}"))


def parse_axis(text: str, model: Model, points: int, *, hold: bool = True) -> Axis:
    """`PATH=LOW..HIGH[:POINTS]`, `PATH=A,B,C`, or a path alone for its usual range."""
    usual = {each.path: (each.label, each.span) for each in inputs_of(model)} | usual_ranges(model)
    path, equals, values = (part.strip() for part in text.rpartition("="))
    if not equals or text.strip() in usual:
        path = text.strip()
        if path not in usual:
            raise InputError(f"{quoted(path)} has no usual range; {suggestion(path, usual)}")
        values = usual[path][1]
    untimed, at = split_time(path, model.start)
    split_path(model, untimed)
    label = usual[untimed][0] if untimed in usual else input_words(model, untimed)
    label += "" if at is None else f" from {moment_words(model, at)}"
    if place_of(model, untimed).keys == ("rate",):
        axis = _rates(path, label, values, points, usual[untimed][1] if untimed in usual else "")
        axis = replace(axis, gaps={rate: as_gap(model, untimed, rate)[1] for rate in axis.texts})
    else:
        is_count = bool(_COUNTS.fullmatch(untimed))
        axis = _worded(model, untimed, _axis(path, label, values, points, is_count))
    makers = (kind for kind in model.kinds if untimed == f"kinds.{kind.name}.at_once")
    role = next((kind.role or "" for kind in makers if axis.is_count), "")
    paths = tuple(held(model, {path: axis.texts[0]})) if hold else (path,)
    return replace(axis, paths=paths, role=role)


def _rates(path: str, label: str, values: str, points: int, usual: str) -> Axis:
    """From "2 to 12 a day". Bare numbers are in the period of the `usual` range."""
    with located(path):
        numbers, period = split_rates(values)
    unit = f"a {period or split_rates(usual)[1] or 'day'}".replace("a hour", "an hour")
    axis = _axis(path, label, numbers, points, False, is_coarse=True)
    return replace(axis, texts=tuple(f"{text} {unit}" for text in axis.texts), unit=unit)


def _worded(model: Model, path: str, axis: Axis) -> Axis:
    place = place_of(model, path)
    if axis.is_count or axis.numbers is None:
        return axis
    # A gap that was asked for as a gap stays one, since its rate would run the other way.
    said = [
        duration_words(number) if axis.is_duration else value_words(model, path, text)
        for text, number in zip(axis.texts, axis.numbers, strict=True)
    ]
    words = dict(zip(axis.texts, said, strict=True)) if len(set(said)) == len(said) else {}
    return replace(axis, words=words, unit="%" * (place.annotation == Chance))


def argument_axis(text: str, points: int) -> Axis:
    """Of a function's keyword. A range between whole numbers has only whole numbers."""
    name, equals, values = (part.strip() for part in text.partition("="))
    if not (equals and name.isidentifier()):
        raise InputError(f"{quoted(text)} is not valid; for a function, write reviewers=1..4")
    is_count = re.fullmatch(r"[-0-9,:\s]+", values.replace("..", ",")) is not None
    return _axis(name, f"value of {name}", values, points, is_count)


def plain_value(text: str) -> float | str:
    """A number where it is one, as JSON and a function take it. A duration stays text."""
    if re.fullmatch("-?[0-9]{1,18}", text):
        return int(text)
    number = _number(text)
    return text if number is None or isinstance(number, Duration) else number


def _axis(
    path: str, label: str, values: str, points: int, is_count: bool, *, is_coarse: bool = False
) -> Axis:
    with located(path):
        if span := _RANGE.fullmatch(values):
            texts = _spaced(span[1], span[2], int(span[3] or points), is_count, is_coarse)
        else:
            texts = [each.strip() for each in values.split(",") if each.strip()]
        if len(texts := list(dict.fromkeys(texts))) < 2:
            raise InputError(f"{quoted(values)} is not two or more values; {_MEND}")
    read = [_number(each) for each in texts]
    is_numeric = None not in read
    if is_numeric:
        read, texts = map(list, zip(*sorted(zip(read, texts, strict=True)), strict=True))
    return Axis(
        path,
        label,
        tuple(texts),
        tuple(float(each or 0) for each in read) if is_numeric else None,
        any(isinstance(each, Duration) for each in read),
        (path,),
        is_count and all(isinstance(plain_value(text), int) for text in texts),
        is_range=span is not None,
    )


def _spaced(first: str, last: str, points: int, is_count: bool, is_coarse: bool) -> list[str]:
    low, high = _number(first), _number(last)
    if low is None or high is None:
        raise InputError(f"{quoted(first if low is None else last)} is not a number; {_MEND}")
    if not 2 <= points <= limits.SWEEP_POINTS:
        raise InputError(f"{points:,} points are not valid; give 2 to {limits.SWEEP_POINTS:,}")
    unit = Unit.COUNT if is_count else Unit.NUMBER
    if isinstance(low, Duration) or isinstance(high, Duration):
        low, high, unit = Duration.parse(first), Duration.parse(last), Unit.DURATION
    step = (high - low) / (points - 1)
    between = (low + step * n for n in range(1, points - 1))
    if unit is Unit.NUMBER and step:
        # Two digits of the step keep the points even to the eye. A rate reads better with one.
        digits = 1 - math.floor(math.log10(abs(step)))
        digits -= is_coarse and digits > 0
        between = (round(each, digits) for each in between)
    return [as_text(unit, each) for each in (low, *between, high)]


def _number(text: str) -> float | None:
    try:
        share = 100 if text.endswith("%") else 1
        return (
            value / share
            if math.isfinite(value := float(text.removesuffix("%"))) and abs(value) < 1e15
            else None
        )
    except ValueError:
        pass
    try:
        return Duration.parse(text)
    except InputError:
        return None

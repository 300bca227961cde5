"""The range of a sweep, from the text that commands and links hold."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.experiments.levers.inputs import Unit, as_text, inputs_of
from flatout.experiments.levers.overrides import held
from flatout.spec.durations import Duration
from flatout.spec.model import Model
from flatout.spec.reader import located
from flatout.spec.settings import split_path, split_time
from flatout.spec.words import input_words

_RANGE = re.compile(r"([^:]+?)\s*(?:\.\.|\sto\s)\s*([^:]+?)\s*(?::\s*([0-9]{1,9}))?")
_COUNTS = re.compile(
    r"(.+\.)?(servers|at_once|batch\.size|rework\.limit|priority)|wip_limit|initial\..+"
)
_MEND = "give a range such as 0..0.9 or 15m..1h:10, or a list such as 1,2,4"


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

    def with_values(self, texts: Iterable[str]) -> "Axis":
        """For a count."""
        numbers = sorted({int(text) for text in (*self.texts, *texts)})
        return replace(self, texts=tuple(map(str, numbers)), numbers=tuple(map(float, numbers)))

    def settings(self, text: str) -> dict[str, str]:
        return dict.fromkeys(self.paths, text)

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


def parse_axis(text: str, model: Model, points: int, *, hold: bool = True) -> Axis:
    """`PATH=LOW..HIGH[:POINTS]`, `PATH=A,B,C`, or a path alone for its usual range."""
    inputs = {each.path: each for each in inputs_of(model)}
    path, equals, values = (part.strip() for part in text.rpartition("="))
    if not equals or text.strip() in inputs:
        path = text.strip()
        if path not in inputs:
            raise InputError(f"{quoted(path)} has no usual range; {suggestion(path, inputs)}")
        values = inputs[path].span
    untimed, at = split_time(path, model.start)
    split_path(model, untimed)
    label = inputs[untimed].label if untimed in inputs else input_words(model, untimed)
    axis = _axis(
        path,
        label + f" from {at}" * (at is not None),
        values,
        points,
        bool(_COUNTS.fullmatch(untimed)),
    )
    makers = (kind for kind in model.kinds if untimed == f"kinds.{kind.name}.at_once")
    role = next((kind.role or "" for kind in makers if axis.is_count), "")
    paths = tuple(held(model, {path: axis.texts[0]})) if hold else (path,)
    return replace(axis, paths=paths, role=role)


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


def _axis(path: str, label: str, values: str, points: int, is_count: bool) -> Axis:
    with located(path):
        if span := _RANGE.fullmatch(values):
            texts = _spaced(span[1], span[2], int(span[3] or points), is_count)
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


def _spaced(first: str, last: str, points: int, is_count: bool) -> list[str]:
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
        # Two digits of the step keep the points even to the eye, and their settings short.
        between = (round(each, 1 - math.floor(math.log10(abs(step)))) for each in between)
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

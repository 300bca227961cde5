"""The range of a sweep, from the text that commands and links hold."""

import math
import re
from dataclasses import dataclass

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.experiments.levers.inputs import Unit, as_text, inputs_of
from flatout.experiments.levers.overrides import held
from flatout.spec.durations import Duration
from flatout.spec.model import Model
from flatout.spec.reader import located
from flatout.spec.settings import split_path, split_time

_RANGE = re.compile(r"([^:]+?)\s*\.\.\s*([^:]+?)\s*(?::\s*([0-9]{1,9}))?")
_COUNTS = re.compile(r"(.+\.)?(servers|batch\.size|rework\.limit|priority)|wip_limit|initial\..+")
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

    def settings(self, text: str) -> dict[str, str]:
        return dict.fromkeys(self.paths, text)

    @property
    def text(self) -> str:
        """What `parse_axis` reads back as this axis."""
        return f"{self.path}={','.join(self.texts)}"


def default_axis(model: Model) -> str:
    inputs = inputs_of(model)
    return next((each for each in inputs if each.path.endswith(".rework.chance")), inputs[0]).path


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
    label = inputs[untimed].label if untimed in inputs else untimed.replace(".", " ")
    with located(path):
        if span := _RANGE.fullmatch(values):
            is_count = _COUNTS.fullmatch(untimed) is not None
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
        label + f" from {at}" * (at is not None),
        tuple(texts),
        tuple(float(each or 0) for each in read) if is_numeric else None,
        any(isinstance(each, Duration) for each in read),
        tuple(held(model, {path: texts[0]})) if hold else (path,),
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

"""Every study: what it may be asked, and where its code is.

A study's command, API job, link keys and tab all come from its entry here. Its module is imported
only when the study is asked, so this one must stay light.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from flatout import limits
from flatout.errors import InputError, quoted
from flatout.experiments.runs.intervals import parse_share
from flatout.log.metric_table import THROUGHPUT
from flatout.spec.model import Model

if TYPE_CHECKING:
    from flatout.experiments.runs.trials import Simulator, Work

Request = dict[str, Any]
"""A value for each of a study's fields, of the field's type, under the field's name."""


class Type(Enum):
    TEXT = str
    TEXTS = list
    SHARE = float
    COUNT = int
    FLAG = bool


@dataclass(frozen=True)
class Field:
    name: str
    """In a request, in the API's JSON, and as an argument of the study's generator."""
    type: Type
    label: str
    """Above its control."""
    help: str
    metavar: str = "TEXT"
    default: Any = None
    most: int = 1
    """How many values a list may have."""
    control: Literal["text", "choice", "list", "axes"] = "text"
    placeholder: str = ""
    singular: str = ""
    is_required: bool = False
    applies: Callable[[Model], bool] = lambda _: True
    """Whether a tab has any use for its control."""

    @property
    def key(self) -> str:
        """In a link, and after `--` in a command. Both repeat it for a list."""
        return self.singular or self.name

    def read(self, given: object) -> Any:
        """Its value, from one of its type or from the texts of a link or a command."""
        if self.type is Type.TEXTS:
            return [str(each) for each in given if each] if isinstance(given, list | tuple) else []
        if isinstance(given, list | tuple):
            given = given[-1] if given and given[-1] else None
        if given is None:
            return self.default
        text = str(given).strip()
        if self.type is Type.SHARE:
            return float(text) if type(given) in (int, float) else parse_share(self.name, text)
        if self.type is Type.COUNT:
            if not re.fullmatch("-?[0-9]{1,20}", text):
                raise InputError(f"{self.name}: {quoted(text)} is not valid; give a whole number")
            return int(text)
        if self.type is Type.FLAG:
            if text.lower() not in ("yes", "true", "no", "false"):
                raise InputError(f"{self.name}: {quoted(text)} is not valid; give yes or no")
            return text.lower() in ("yes", "true")
        return text

    def texts(self, value: Any) -> list[str]:
        """What `read` takes back to `value`."""
        if self.type is Type.FLAG:
            return [] if value in (None, self.default) else ["yes" if value else "no"]
        if value is None:
            return []
        if self.type is Type.SHARE:
            return [f"{100 * value:.12g}%"]
        return list(value) if self.type is Type.TEXTS else [str(value)]


class Offer(NamedTuple):
    """What a study proposes for one field, given the model."""

    choices: Mapping[str, str]
    """The label of each value."""
    default: Sequence[str] = ()
    """What the page asks until the reader says otherwise."""


@dataclass(frozen=True)
class Study:
    name: str
    """Of its command, its job's `kind`, a link's `ask`, and its picture's module."""
    tab: str
    """Empty for a study that has none."""
    home: str
    """Its generator, as `module:function` below `flatout`."""
    summary: str
    fields: tuple[Field, ...] = ()
    examples: tuple[Request, ...] = ()
    """Requests, which may also name a `model`."""
    reported_with: tuple[str, ...] = ()
    """The studies that a report of this one must hold too."""

    def request(self, given: Mapping[str, object]) -> Request:
        """Takes each field under its name or its key, and passes over everything else."""
        return {f.name: f.read(given.get(f.name, given.get(f.key))) for f in (*self.fields, RUNS)}

    def pairs(self, request: Request) -> list[tuple[str, str]]:
        """A request as a link's keys."""
        fields = (*self.fields, RUNS)
        return [(f.key, text) for f in fields for text in f.texts(request.get(f.name))]

    def arguments(self, request: Request) -> list[str]:
        """A request as its command's options."""
        flags = {field.key for field in self.fields if field.type is Type.FLAG}
        words = (
            [f"--{'no-' * (text == 'no')}{key}"] if key in flags else [f"--{key}", text]
            for key, text in self.pairs(request)
        )
        return list(chain(*words))

    def work(self, simulator: "Simulator", model: Model, request: Request) -> "Work[Any]":
        generator: Callable[..., Work[Any]] = self._load(self.home.partition(":")[2])
        return generator(simulator, model, **request)

    def offers(self, model: Model) -> dict[str, Offer]:
        """By field name, from the function `offers` of the study's module, if it has one."""
        offers = self._load("offers")
        return offers(model) if offers else {}

    def _load(self, name: str) -> Any:
        return getattr(import_module(f"flatout.{self.home.partition(':')[0]}"), name, None)


DEFAULT_TOLERANCE = 0.02

# Every study takes these two.
RUNS = Field("runs", Type.COUNT, "Runs of each", "Runs of each variant of the model.", "N")
WARMUP = Field("warmup", Type.TEXT, "Warm-up", "A start to leave out.", "DURATION", "0")

_OPTIONS = Field(
    "options",
    Type.TEXTS,
    f"Options (up to {limits.OPTIONS})",
    'Settings joined by commas, or another model. It may have a name: "Hire: review.servers=5".',
    "[NAME: ]SETTING[,SETTING…]",
    most=limits.OPTIONS,
    control="list",
    placeholder="Or type settings, as a command takes them",
    singular="option",
    is_required=True,
)
_OVER = Field(
    "over",
    Type.TEXTS,
    "Settings",
    "One or two of PATH=LOW..HIGH[:POINTS], PATH=A,B,C, or a path alone. "
    "By default, the number of agents that make work, or else the first rework chance.",
    "RANGE",
    most=2,
    control="axes",
    placeholder="1 to 6, or 1,2,4",
)
_METRIC = Field("metric", Type.TEXT, "Metric", "A metric.", "NAME", THROUGHPUT, control="choice")
_HOLD = Field(
    "hold",
    Type.FLAG,
    "Hold throughout",
    "Keep each setting for the whole run, through the model's own changes.",
    default=True,
    control="choice",
    applies=lambda model: bool(model.changes),
)
_TARGET = Field(
    "target",
    Type.TEXT,
    "Target (optional)",
    'Such as "85% within 1d", "85% of feature within 3d" or "55 deploys a day".',
    placeholder="None",
)
_RAISING = replace(
    _OPTIONS,
    label="Changes of your own to try",
    help="With a target, a change to try beside the usual ones, as compare takes it.",
    is_required=False,
)
_TOLERANCE = Field(
    "tolerance",
    Type.SHARE,
    "Too small to matter, ±",
    "A difference within this is too small to matter.",
    "SHARE",
    DEFAULT_TOLERANCE,
)
_PRECISION = Field(
    "precision",
    Type.SHARE,
    "Precision",
    "Run until the interval of `metric` is within this share of its mean.",
    "SHARE",
)
_DEADLINE = {"model": "office-hours", "target": "85% within 2d"}

STUDIES = {
    study.name: study
    for study in (
        Study(
            "replicate",
            "",
            "experiments.runs.study:replicating",
            "Run a model many times, and estimate each metric.",
            (_PRECISION, _METRIC),
            ({"runs": 1000},),
        ),
        Study(
            "absorb",
            "How many agents?",
            "experiments.sweep.absorb:absorbing",
            "Find the most agents that the team can take, and the change that raises that most.",
            (replace(_TARGET, placeholder="85% of feature within 3d"), _RAISING),
            (
                {"model": "agent-team", "target": "85% of feature within 3d"},
                {"model": "agent-team"},
            ),
        ),
        Study(
            "advise",
            "Advise",
            "experiments.advise.advice:advising",
            "Rank single changes by what they gain, or find the cheapest staffing for a target.",
            (_TARGET, _TOLERANCE),
            (_DEADLINE, {}),
            reported_with=("sensitivity",),
        ),
        Study(
            "compare",
            "Compare",
            "experiments.compare.study:comparing",
            "Run up to six options on the model's own seeds, and judge the differences.",
            (_OPTIONS, _TOLERANCE, _HOLD),
            ({"options": ["Hire: review.servers=2", "More agents: code.servers=6"]},),
        ),
        Study(
            "sweep",
            "Sweep",
            "experiments.sweep.sweeper:sweeping",
            "Run the model over the range of one or two settings, beside theory.",
            (_OVER, _METRIC, _TARGET, replace(_RAISING, applies=lambda _: False), _HOLD),
            (
                {"over": ["code.time.mean=15m..1h:10"]},
                {"over": ["code.servers=1..8", "review.servers=1..4"]},
                {"over": ["ci.rework.chance=0..0.9"], "target": "40 deploys a day"},
            ),
        ),
        Study(
            "theory",
            "Theory",
            "experiments.theory.beside_runs:theorising",
            "Give each station's load, capacity and wait by queueing theory, beside simulation.",
            examples=({"model": "flaky-ci"},),
        ),
        Study(
            "sensitivity",
            "How sure",
            "experiments.advise.sensitivity_search:varying_inputs",
            "Move each time and chance by 25% either way, and find where the advice flips.",
            (_TARGET, _TOLERANCE),
            ({}, _DEADLINE),
        ),
        Study(
            "forecast",
            "",
            "experiments.forecast.from_runs:forecasting",
            "Forecast how many tickets will be done by a date, or when so many will be.",
            (
                Field("by", Type.TEXT, "By", "How many by this date, or in this time.", "WHEN"),
                Field("tickets", Type.COUNT, "Tickets", "When so many more will be done.", "N"),
                Field("now", Type.TEXT, "From", "When to count from; by default, time 0.", "WHEN"),
                Field("share", Type.SHARE, "Share", "Of all tickets done, to count.", "SHARE", 1.0),
            ),
            ({"by": "2w"}, {"tickets": 100, "share": 0.5}),
        ),
    )
}

FIELDS = {field.key: field for study in STUDIES.values() if study.tab for field in study.fields}
"""Those that a link can carry, by key."""
LINK_KEYS = ("ask", *FIELDS, RUNS.key, WARMUP.key)

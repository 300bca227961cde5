"""One option, tried in every fit that matches the history, and what the history can say of it."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec

from flatout.engines.running import run
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import InputError
from flatout.experiments.compare.comparison import Comparison
from flatout.experiments.compare.options import read_options
from flatout.experiments.compare.study import comparing
from flatout.experiments.runs.trials import Simulator, Work
from flatout.history.fitting.sentences import TO_FIND_OUT, WHOSE_QUEUE
from flatout.history.fitting.stages import Effort
from flatout.log.claims import Claim, Says, Verdict, listed
from flatout.log.log import Log
from flatout.log.metric_table import LEAD_TIME, THROUGHPUT, describe
from flatout.log.stage_times import stage_times
from flatout.spec.fitted import stage_of
from flatout.spec.model import Model
from flatout.spec.settings import split_path, split_time

_RUNS = 50
_RUNS_FOR_SAVINGS, _ENOUGH_EVENTS = 10, 100_000
_NO_QUEUE = "history shows no queue"
_NARROW = 0.05
_STAFFING = ("servers", "pools")


class NoHeadCountError(InputError):
    """A head count was set where the fit has only elapsed time. A fit with today's can answer."""

    def __init__(self, station: str, stage: str) -> None:
        super().__init__(
            f"{station} was fitted as a delay, so its time includes waiting, and a head count "
            "would turn that into work; fit again with today's head count, as in --people "
            f"{shlex.quote(f'{stage}=3')}, and then ask about {stage}.servers"
        )
        self.stage = stage


@dataclass(frozen=True)
class Evidence:
    """What a what-if must know of the history behind its models."""

    efforts: Mapping[str, Effort]
    """By the station that has a stage's name."""
    uncounted: Mapping[str, str]
    """The stations that are delays for want of a head count, each with its stage in the log."""
    lead_time_hours: float
    """The p85 of the tickets that finished, as a replay of the history gives it."""
    assumptions: Mapping[str, str]
    """By station, what the user stated of its work."""


@dataclass(frozen=True, eq=False, repr=False)
class WhatIf(Verdict):
    option: str
    comparisons: tuple[Comparison, ...]
    """One for each fit, the best first."""
    caution: str = ""
    """Why the history cannot settle this, if it cannot."""
    baseline_note: str = ""
    """What `today` is, and why the history's own figure differs."""
    assumption: str = ""
    """What the user stated, on which the answer rests."""

    def claims(self) -> list[Claim]:
        says = Says.UNPROVEN if self.caution else Says.REMARK
        return [Claim(f"{self.option}: {self._answer}", says, (self.option,))]

    @property
    def _answer(self) -> str:
        known = [row for row in self.rows() if row["least_change"] is not None]
        ranges = " and ".join(
            f"{describe(row['metric']).label} {_change(row['least_change'], row['most_change'])}"
            for row in known
        )
        ends = [self.rows()[0][key] for key in ("today", "with_option")]
        before, after = (describe(LEAD_TIME).text(end, ends) for end in ends)
        goes = f"p85 lead time goes from {before} to {after}"
        if WHOSE_QUEUE in self.caution:
            return (
                f"{self.caution} If the queue is the reviewers', {goes}; if not, nothing changes. "
                f"{TO_FIND_OUT}"
            )
        if self.caution:
            return self.caution + f" Within what is possible, {ranges}." * any(map(is_wide, known))
        if self.assumption:
            return f"if {self.assumption}, {goes if before != after else f'p85 stays at {after}'}."
        if len(self.comparisons) == 1:
            return self.comparisons[0].options[0].verdict
        return f"in the best fit, {goes}. Over the fits that match, {ranges or 'nothing ships'}."

    def rows(self) -> list[dict[str, Any]]:
        def row(metric: str) -> dict[str, Any]:
            shares = [each.options[0].judged[metric].share for each in self.comparisons]
            known = [share for share in shares if share is not None]
            # People with no queue of their own may be idle, so that their number changes nothing.
            may_be_idle = _NO_QUEUE in self.caution or WHOSE_QUEUE in self.caution
            known += [0.0] * bool(known and may_be_idle)
            return {
                "option": self.option,
                "metric": metric,
                "today": self.comparisons[0].baseline.mean(metric),
                "with_option": self.comparisons[0].options[0].trial.mean(metric),
                "least_change": min(known, default=None),
                "most_change": max(known, default=None),
            }

        return [row(LEAD_TIME), row(THROUGHPUT)]

    def to_data(self) -> dict[str, Any]:
        return {
            "option": self.option,
            **self._verdict_data(),
            "clear": not self.caution,
            "baseline_note": self.baseline_note,
            "metrics": self.rows(),
        }


def is_wide(row: Mapping[str, Any]) -> bool:
    """Where the data cannot tell, a narrow range comes only of what was assumed."""
    return bool(abs(row["least_change"]) + abs(row["most_change"]) > _NARROW)


def _change(least: float, most: float) -> str:
    low, high = (f"{share:+.0%}" if round(share * 100) else "0%" for share in (least, most))
    if low != high:
        return f"changes by {low} to {high}"
    return "changes by less than 1%" if low == "0%" else f"changes by {low}"


def asking(
    simulator: Simulator,
    models: Sequence[Model],
    evidence: Evidence,
    option: str,
    runs: int | None = None,
) -> Work[WhatIf]:
    """Without today's open work, so that the history's own lead times are the baseline."""
    settings = _settings(models[0], option)
    cautions = dict.fromkeys(_caution(models[0], evidence, *each) for each in settings.items())
    found: list[Comparison] = []
    for at, model in enumerate(models):
        if (same := models.index(model)) < at:
            found.append(found[same])
            continue
        afresh = msgspec.structs.replace(model, initial={})
        found += [(yield from comparing(simulator, afresh, [option], runs=runs or _RUNS))]
    figures = [found[0].baseline.mean(LEAD_TIME), evidence.lead_time_hours]
    ours, theirs = (describe(LEAD_TIME).text(each, figures) for each in figures)
    note = (
        f"What-ifs compare runs from an empty line, where today's p85 lead time averages {ours}. "
        f"The history's own, {theirs}, is of all the tickets that really finished, with their luck "
        "and any older weeks that the fit leaves out."
    )
    if models[0].initial:
        note += (
            " A run of the model, or a question put to it, starts with the open tickets and so "
            "tells of the time to come."
        )
    places = {split_path(models[0], split_time(path)[0])[0] for path in settings}
    touched = [s.name for at, s in enumerate(models[0].stations) if {at, None} & places]
    stated = [evidence.assumptions[name] for name in touched if name in evidence.assumptions]
    caution = " ".join(filter(None, cautions))
    return WhatIf(option, tuple(found), caution, note, listed(stated) if stated else "")


def savings_in(model: Model) -> dict[str, float]:
    """By stage, the most of p85 lead time that it could save, on the runs that advice makes."""
    afresh, logs = msgspec.structs.replace(model, initial={}), list[Log]()
    try:
        while len(logs) < _RUNS_FOR_SAVINGS and sum(map(len, logs)) < _ENOUGH_EVENTS:
            logs.append(run(afresh, seed=DEFAULT_SEED + len(logs)))
    except InputError:  # too large to run
        return {}
    times = stage_times(logs, stage_of=partial(stage_of, model))
    return {each.stage: each.p85_saving for each in times}


def _settings(model: Model, option: str) -> dict[str, str]:
    """Read as if no station were a delay, so that the refusal can be one that offers a mend."""
    stations = (msgspec.structs.replace(station, delay=False) for station in model.stations)
    unguarded = msgspec.structs.replace(model, stations=(*stations,))
    return read_options(unguarded, [option], hold=False)[0].settings


def _caution(model: Model, evidence: Evidence, path: str, value: str) -> str:
    """Refuses a head count at a delay."""
    index, keys = split_path(model, split_time(path)[0])
    if index is None:
        return ""
    name, servers = model.stations[index].name, model.stations[index].servers
    is_staffing = keys[0] in _STAFFING
    if is_staffing and name in evidence.uncounted and value != "unlimited":
        raise NoHeadCountError(name, evidence.uncounted[name])
    effort = evidence.efforts.get(name)
    if effort is Effort.UNOWNED and (is_staffing or keys[0] in ("time", "hours")):
        return f"{WHOSE_QUEUE}."
    if effort is Effort.UNCLEAR and (is_staffing or keys[0] == "time"):
        return f"the data cannot tell queueing from delay at {name}."
    if effort is Effort.UNSEEN and keys[0] == "time":
        return f"the {_NO_QUEUE} at {name}, so the data cannot tell how much is effort."
    if effort not in (Effort.UNSEEN, Effort.AT_MOST) or not is_staffing:
        return ""
    if value.isdecimal() and isinstance(servers, int) and int(value) < servers:
        return (
            f"the data cannot tell. The {_NO_QUEUE} at {name}, and so not how busy its people are."
        )
    return (
        f"the {_NO_QUEUE} at {name}, so it is no evidence that more people would help; "
        "the data cannot tell."
    )

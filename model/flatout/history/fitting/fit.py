"""Fits a model to a log."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from flatout import limits
from flatout.engines.running import Progress
from flatout.engines.runtime import DEFAULT_SEED
from flatout.experiments.forecast.ask import span_words
from flatout.experiments.runs.trials import Simulator, Work
from flatout.history.fitting import demand
from flatout.history.fitting.assembly import Assembly
from flatout.history.fitting.draft import Basis, Draft, Value, data_of, drifted, text_of, values_of
from flatout.history.fitting.effort import ROUNDS
from flatout.history.fitting.people import People, efforts_of, head_counts_of, may_hide_authors
from flatout.history.fitting.routes import line_of
from flatout.history.fitting.sentences import (
    claims_of_queues,
    factor_of,
    named,
    question_of,
    said_of_doubt,
    said_of_remains,
)
from flatout.history.fitting.stages import Effort, FittedStage, StageFitter
from flatout.history.fitting.what_if import Evidence, WhatIf, asking, savings_in
from flatout.history.fitting.window import Window, by_wall_clock, date_at
from flatout.history.forecasting.from_history import stalled
from flatout.history.oddities import caveats_within, without_oddities
from flatout.log.claims import Claim, Verdict
from flatout.log.log import Log
from flatout.log.stage_times import StageTime, stage_claims, stage_times
from flatout.spec.durations import DAY, HOUR, WEEK, Duration
from flatout.spec.fitted import FITTED_NAME, STALLED_NAME, worked_at
from flatout.spec.model import Model
from flatout.spec.validation import model_from_data
from flatout.spec.yaml_text import dump_value

VERSION = 1

_NOT_TODAY = "The model is mostly of the time before that, so it says nothing of today."
_OFTEN_SKIPPED = 0.2
_FEW_FINISHED = 100
_LARGE_BACKLOG = 0.05
_ONLY_ELAPSED = (Effort.NOT_ASKED, Effort.UNSEEN, Effort.AT_MOST)
_WORTH_ASKING = 0.1
_KEY = (
    "Each value is measured (counted in the history), inferred (what would explain it) or "
    "assumed, and n is its sample size."
)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Verdict):
    _stall: tuple[Claim, ...]
    _findings: tuple[Claim, ...]
    _times: tuple[StageTime, ...]
    unknown_stage: str | None
    """The stage that takes most time, of those whose work the history does not show."""
    notes: tuple[str, ...]
    """What the source cannot show, what was simplified, and what the data could not settle."""
    people: dict[str, int | None]
    """The head count at each stage; None where it is fitted as a delay."""
    is_clear: bool
    """False where the data cannot tell how much of a staffed stage's time is queueing or effort."""
    _drafts: tuple[Draft, ...]
    _likely_drafts: tuple[Draft, ...]
    """Without the loads that only bound a what-if."""
    _queues: dict[str, bool]
    _evidence: Evidence

    def claims(self) -> list[Claim]:
        return [*self._stall, *stage_claims(self.time_by_stage), *self._findings]

    @cached_property
    def time_by_stage(self) -> tuple[StageTime, ...]:
        """Of the tickets that finished in the fit's window, with what the model could save."""
        # A history's own p85 can hang on a handful of tickets, such as one day's late merges.
        savings = savings_in(self.model) if self._times[1:] else {}
        return tuple(
            each._replace(p85_saving=savings.get(each.stage, each.p85_saving))
            for each in self._times
        )

    @cached_property
    def models(self) -> tuple[Model, ...]:
        """The best fit; then, if effort is not measured, those with the least and most queueing."""
        return tuple(model_from_data(data_of(draft)) for draft in self._drafts)

    @cached_property
    def _likely_models(self) -> tuple[Model, ...]:
        return tuple(model_from_data(data_of(draft)) for draft in self._likely_drafts)

    @property
    def model(self) -> Model:
        return self.models[0]

    @property
    def text(self) -> str:
        """The model file, with each value marked. It holds no ticket's name."""
        return text_of(self._drafts[0], [self.verdict, _KEY, *self.notes])

    @property
    def likely_options(self) -> list[str]:
        return [f"{name}.servers={count + 1}" for name, count in self.people.items() if count]

    def what_if(
        self,
        option: str,
        *,
        runs: int | None = None,
        seed: int = DEFAULT_SEED,
        engine: str | None = None,
    ) -> WhatIf:
        """What an option such as "review.servers=3" would have done, in each fit that matches."""
        simulator = Simulator(seed=seed, engine=engine)
        return simulator.finish(asking_of(self, simulator, option, runs))

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "path": path,
                "value": dump_value(value.data),
                "basis": str(value.basis),
                "samples": value.samples,
                "how": value.how,
                "doubt": factor_of(value.doubt) if value.doubt else None,
            }
            for path, value in values_of(self._drafts[0])
        ]

    def to_data(self) -> dict[str, Any]:
        """As `flatout fit --json` prints it."""
        return {
            "version": VERSION,
            **self._verdict_data(),
            "time_by_stage": [each._asdict() for each in self.time_by_stage],
            "notes": list(self.notes),
            "clear": self.is_clear,
            "queues": self._queues,
            "model": self.model.to_data(),
            "other_fits": [model.to_data() for model in self.models[1:]],
            "values": self.rows(),
        }


def fit(
    log: Log,
    people: People | None = None,
    *,
    effort: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> Fit:
    """A model of the team that made this log.

    By station, `people` gives head counts, and `effort` the work that a ticket really takes, such
    as "30m". What-ifs at that station then rest on that assumption, and say so.
    """
    fitter = Fitter(log, people or {}, effort)
    return Simulator().finish(fitter.work(), progress and (lambda _: progress(fitter.progress)))


def asking_of(found: Fit, simulator: Simulator, option: str, runs: int | None) -> Work[WhatIf]:
    return asking(simulator, found.models, found._evidence, option, runs)


def possible_model(found: Fit, number: int, normals: Mapping[str, float]) -> Model:
    """One that the history leaves open for the next quarter. The fits that match take turns."""
    at = number % len(found._likely_drafts)
    model: Model = drifted(found._likely_models[at], found._likely_drafts[at], normals)
    return model


class Fitter:
    """Refuses too little data at once, and then works in steps that a caller can pace."""

    def __init__(self, log: Log, people: People, effort: Mapping[str, str] | None = None) -> None:
        self._imported, self._oddities = without_oddities(log)
        self._log = log = by_wall_clock(self._imported)
        self._window = Window.of(log)
        self._line = line_of(log, self._window)
        self._people = head_counts_of(log, self._window, self._line.names, people)
        self._given = {name for name, count in people.items() if count}
        self._efforts_us = efforts_of(effort or {}, self.head_counts)
        self._without_room: list[str] = []
        self.progress = 0.0

    @property
    def head_counts(self) -> dict[str, int | None]:
        """At each of the log's stations that the model has."""
        names = (name for name in self._line.names if name in self._log.header.stations)
        return {name: self._people[name].value if name in self._people else None for name in names}

    def work(self) -> Work[Fit]:
        log, line, window = self._log, self._line, self._window
        kinds = demand.kinds(log, window)
        fitted: list[FittedStage] = []
        for index in range(len(line.names)):
            room = limits.STATIONS - len(line.names) - sum(map(_is_split, fitted))
            fitted.append((yield from self._counted(self._stage(index, kinds, has_room=room > 0))))
        stall = [
            each._replace(text=f"{each.text} {_NOT_TODAY}") for each in stalled(self._imported)
        ]
        opening: Draft = {"version": 1, "name": STALLED_NAME if stall else FITTED_NAME}
        if start := date_at(log, window.end_us + DAY - 1):
            opening["start"] = Value(str(start), Basis.MEASURED, 1, "where the history ends")
        opening |= {"horizon": _horizon(window), "arrivals": demand.arrivals(log, window)}
        assembly = Assembly(log, line, window, fitted, kinds.values)

        def drafts(counts: list[int]) -> tuple[Draft, ...]:
            pairs = list(zip(fitted, counts, strict=True))
            return tuple(
                opening | assembly.draft([each.stages[at % count] for each, count in pairs])
                for at in range(max(counts))
            )

        every = drafts([len(each.stages) for each in fitted])
        by_name = dict(zip(assembly.names, fitted, strict=True))
        staffed = (each.stages[0].staffed for each in fitted)
        people = [keys["servers"].value if keys else None for keys in staffed]
        times = stage_times([log], since_us=window.start_us)
        unshown = {
            stop.stage
            for stop, each in zip(line.stops, fitted, strict=True)
            if each.effort in _ONLY_ELAPSED and stop.name == stop.stage
        }
        large = [each.stage for each in times if each.share >= _WORTH_ASKING]
        unknown = next((stage for stage in worked_at(large) if stage in unshown), None)
        question = [question_of(unknown)] if unknown else []
        return Fit(
            tuple(stall),
            (*claims_of_queues(by_name), *question, Claim(self._extent)),
            tuple(times),
            unknown,
            (
                *self._oddities,
                *caveats_within(log, window.start_us, window.end_us),
                *line.notes,
                *(note for each in fitted for note in each.notes),
                *said_of_remains(by_name),
                *said_of_doubt(every[0]),
                *self._cautions(people),
            ),
            dict(zip(assembly.names, people, strict=True)),
            not any(each.effort.is_guessed for each in fitted),
            every,
            drafts([1 if each.effort is Effort.UNSEEN else len(each.stages) for each in fitted]),
            {name: each.has_queue for name, each in by_name.items()},
            Evidence(
                {name: each.effort for name, each in by_name.items()},
                {k: stage for k, stage in assembly.uncounted.items() if stage not in self._given},
                _lead_time_hours(log),
                {name: each.assumption for name, each in by_name.items() if each.assumption},
            ),
        )

    def _stage(self, index: int, kinds: demand.Kinds, *, has_room: bool) -> Work[FittedStage]:
        line, name = self._line, self._line.names[index]
        visits = line.visits[line.visits.station == index]
        fitter = StageFitter(
            name, visits, kinds, self._window, has_real_times=not line.is_reordered
        )
        if name not in self._people:
            return fitter.as_delay("no head count is known")
        if fitter.skipped_share > _OFTEN_SKIPPED and name not in (*self._given, *self._efforts_us):
            return fitter.as_delay("many tickets skip it, and a model's would all queue")
        if not has_room:
            self._without_room.append(name)
            return fitter.as_delay("a model has no room for another station")
        if name in self._efforts_us:
            return fitter.with_effort(self._people[name], self._efforts_us[name])
        may_be_others = may_hide_authors(self._log, name, visits)
        return (yield from fitter.with_people(self._people[name], may_be_others=may_be_others))

    def _counted(self, work: Work[FittedStage]) -> Work[FittedStage]:
        try:
            while True:
                next(work)
                self.progress += 1 / (ROUNDS * len(self._people))
                yield
        except StopIteration as end:
            found: FittedStage = end.value
            return found

    @property
    def _extent(self) -> str:
        tickets, has_ticket = self._log.tickets, self._window.has_ticket
        counts = (int((has_ticket & each).sum()) for each in (has_ticket, tickets.open))
        part = "" if has_ticket.all() else "the last "
        return "The model is fitted to {:,} tickets ({:,} still open) from {}{}.".format(
            *counts,
            part,
            span_words(round(self._window.length_us / DAY) * DAY or self._window.length_us),
        )

    def _cautions(self, people: list[int | None]) -> list[str]:
        tickets, line, notes = self._log.tickets, self._line, []
        unstaffed = (name for name, count in zip(line.names, people, strict=True) if not count)
        askable = set(self._log.header.stations).difference(self._given, self._without_room)
        if delays := [name for name in unstaffed if name in askable]:
            notes.append(
                f"The elapsed time at {named(delays)} is kept as a delay, queueing included. "
                "To ask what more people would do there, give a head count."
            )
        if self._without_room:
            notes.append(
                f"A model holds {limits.STATIONS} stations and a head count may need two, so the "
                f"time at {named(self._without_room)} is kept as a delay. Import fewer stations "
                "to ask what more people would do."
            )
        if unused := sorted(self._given.difference(line.names)):
            notes.append(
                f"The head count at {named(unused)} is not used: no time is spent there, so the "
                "model has no such station."
            )
        if line.visits.is_skipped.any() and not line.is_reordered:
            notes.append("A skipped stage is a visit that takes no time.")
        if (still_open := int(tickets.open.sum())) > _LARGE_BACKLOG * self._window.has_ticket.sum():
            notes.append(
                f"The model starts with today's {still_open:,} open tickets, so its figures are "
                "those of the time to come, and not the history's. The setting initial=none "
                "starts it empty."
            )
        if (finished := int(tickets.deployed.sum())) < _FEW_FINISHED:
            notes.append(f"With only {finished} finished tickets, every value is rough.")
        if (tickets.admitted_us > tickets.arrived_us).any():
            notes.append("The WIP limit and the wait at the door are left out.")
        return notes


def _lead_time_hours(log: Log) -> float:
    tickets = log.tickets
    return float(np.percentile((tickets.left_us - tickets.arrived_us)[tickets.deployed], 85)) / HOUR


def _is_split(fitted: FittedStage) -> bool:
    return bool(fitted.stages[0].delay and fitted.stages[0].staffed)


def _horizon(window: Window) -> Value:
    unit = WEEK if window.length_us > WEEK else DAY
    length_us = min(math.ceil(window.length_us / unit) * unit, limits.HORIZON_DAYS * DAY)
    return Value(str(Duration(length_us)), Basis.ASSUMED, 0, "as long as the history that was used")

"""Did it help? A log's periods, and what came after a moment against what came before."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from flatout.errors import InputError, quoted
from flatout.experiments.forecast.ask import moment_of, span_words
from flatout.history.oddities import Sifted, caveats_within, regular_end, said_of_strays
from flatout.history.pace_changes import USUAL_WEEKS, PaceChange, pace_changes, placebos
from flatout.history.weekly import FEWEST_WEEKS, MEASURES, BeforeAndAfter, differences
from flatout.log.calendar import Calendar, When
from flatout.log.claims import Claim, Says, Verdict, listed
from flatout.log.course import course_of
from flatout.log.log import Log
from flatout.log.metric_table import LEAD_TIME, ON_TIME, THROUGHPUT, describe
from flatout.log.metrics import Metrics
from flatout.log.tickets import Tickets
from flatout.log.verdict import headline
from flatout.spec.durations import DAY, HOUR, WEEK, Duration
from flatout.spec.reader import located

VERSION = 1
NO_PROOF = "A change in time is no proof of its cause: anything else may have changed then too."
_FEWEST_OPEN_TO_MISS = 5
_MANY_OPEN = 0.15
"""Enough to hide the p85."""


@dataclass(frozen=True)
class Period:
    """From `since_us` up to, and without, `until_us`."""

    log: Log
    since_us: int
    until_us: int

    @classmethod
    def of(cls, log: Log, since: When | None = None, until: When | None = None) -> Self:
        """A date in `until` includes its day. Durations count from the log's start."""
        calendar, end_us = Calendar.of(log.header), regular_end(log)
        with located("from"):
            since_us = 0 if since is None else calendar.time_of(since)
        with located("to"):
            until_us = end_us if until is None else calendar.time_of(until, whole_day=True)
        if since is not None and until is not None and since_us >= until_us:
            raise InputError(f"from: {quoted(str(since))} is not before to, {quoted(str(until))}")
        if since_us >= end_us or until_us <= 0:
            raise InputError(f"the period is outside the log, {cls(log, 0, end_us).words}")
        return cls(log, max(since_us, 0), min(until_us, end_us))

    @property
    def words(self) -> str:
        calendar = Calendar.of(self.log.header)
        return f"{calendar.words(self.since_us)} to {calendar.words(self.until_us, is_end=True)}"

    @property
    def caveats(self) -> list[str]:
        return caveats_within(self.log, self.since_us, self.until_us)

    @property
    def known(self) -> Log:
        """The log as it stood at the period's end."""
        count = np.searchsorted(self.log.t_us, self.until_us)
        columns = (column[:count] for column in self.log.columns.values())
        return Log(replace(self.log.header, until_us=self.until_us), *columns)

    def metrics(self) -> Metrics:
        """Figures about tickets are of those that arrived in it, as they stood at its end."""
        return self.known.metrics(str(Duration(self.since_us)))

    @property
    def verdict(self) -> str:
        known, metrics = self.known, self.metrics()
        # The backlog holds the tickets from before the period too.
        whole = metrics | {"unfinished": int(known.tickets.open.sum())}
        text = headline(whole, known.header, course=course_of(known, self.since_us))
        still_open, arrived = metrics["unfinished"] or 0, metrics["arrived"] or 0
        if still_open > _MANY_OPEN * arrived:
            text += (
                f" Of the {arrived:,.0f} that arrived, it leaves {still_open:,.0f} open, so these "
                "lead times are only those of the quick ones. To compare periods, use a split."
            )
        return f"This covers {self.words}. {text}"

    def to_data(self) -> dict[str, Any]:
        calendar = Calendar.of(self.log.header)
        return {
            "from": calendar.text(self.since_us),
            "to": calendar.text(self.until_us, is_end=True),
            "days": (self.until_us - self.since_us) / DAY,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Split(Verdict):
    before: Period
    after: Period
    within_us: int
    """Lead times are of the tickets that deploy within this long, on both sides alike."""
    differences: dict[str, BeforeAndAfter]
    notes: tuple[str, ...]
    _find_pace_changes: Callable[[], list[PaceChange]]

    @cached_property
    def pace_changes(self) -> list[PaceChange]:
        """Anywhere in the log."""
        return self._find_pace_changes()

    @property
    def changed(self) -> list[str]:
        return [name for name, each in self.differences.items() if each.is_detectable]

    def label(self, name: str) -> str:
        if name == ON_TIME:
            return f"the share done within {span_words(self.within_us)}"
        return describe(name).label

    def claims(self) -> list[Claim]:
        moment = Calendar.of(self.after.log.header).words(self.after.since_us)
        sides = f"{_weeks(self.after)} from {moment} against the {_weeks(self.before)} before"
        if all(each.ci95 is None for each in self.differences.values()):
            text = (
                f"There is no detectable change in the {sides}, because that is too little to "
                f"tell one from chance: give at least {FEWEST_WEEKS} whole weeks on each side."
            )
            return [Claim(text, Says.UNPROVEN)]
        if self.changed:
            moves = listed([self._move(name) for name in self.changed])
            found = Claim(f"In the {sides}, {moves}.", Says.CHANGED, (*self.changed,))
            return [found, *self._drift, Claim(NO_PROOF)]
        claims = [Claim(f"There is no detectable change in the {sides}.", Says.UNCHANGED)]
        metric, lead = describe(LEAD_TIME), self.differences[LEAD_TIME].ci95
        if lead and lead[1] - lead[0] > 0.01:
            low, high = (metric.signed(end, lead) for end in lead)
            text = (
                f"A change could still be hidden: {metric.label} may have moved by {low} to {high}."
            )
            claims.append(Claim(text, Says.UNPROVEN, (LEAD_TIME,)))
        return [*claims, *self._drift]

    @property
    def _drift(self) -> list[Claim]:
        names = tuple(name for name, each in self.differences.items() if each.has_drifted)
        if not names:
            return []
        text = (
            f"Meanwhile {listed([self._move(name) for name in names])}, but this history drifts so "
            "much at other times too that this cannot be tied to the moment."
        )
        return [Claim(text, Says.DRIFTED, names)]

    @property
    def pace_verdict(self) -> str:
        """Empty where no date stands out."""
        calendar, metric, moves = Calendar.of(self.after.log.header), describe(THROUGHPUT), []
        for each in self.pace_changes:
            ends = (each.deploys_per_day.before, each.deploys_per_day.after)
            since, to = metric.text(ends[0], ends), metric.phrase(ends[1], ends)
            moves.append(f"{calendar.words(each.at_us)} (from {since} to {to})")
        return f"In the whole log, the pace changed around {listed(moves)}." if moves else ""

    def _move(self, name: str) -> str:
        metric, found = describe(name), self.differences[name]
        ends = (found.before, found.after)
        way = "rose" if (found.mean or 0) > 0 else "fell"
        since, to = metric.text(found.before, ends), metric.phrase(found.after, ends)
        return f"{self.label(name)} {way} from {since} to {to}"

    def cells(self) -> list[tuple[str, ...]]:
        """The table in words, with its headings first."""
        rows: list[tuple[str, ...]] = [("", "before", "after", "difference", "95% from", "to", "")]
        for name, found in self.differences.items():
            metric, ends = describe(name), (found.before, found.after)
            rows.append(
                (
                    self.label(name).removeprefix("the "),
                    *(metric.phrase(value, ends) for value in ends),
                    *(metric.signed(v, ends) for v in (found.mean, *(found.ci95 or (None, None)))),
                    "changed" * found.is_detectable or "drifted" * found.has_drifted,
                )
            )
        return rows

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"metric": name, "before": each.before, "after": each.after, "difference": each.mean}
            | dict(zip(("low", "high"), each.ci95 or (None, None), strict=True))
            for name, each in self.differences.items()
        ]

    def to_data(self) -> dict[str, Any]:
        """What `flatout stats --split --json` adds."""
        return {
            "version": VERSION,
            **self._verdict_data(),
            "before": self.before.to_data(),
            "after": self.after.to_data(),
            "within_hours": self.within_us / HOUR,
            "difference": {
                name: {
                    "mean": each.mean,
                    "ci95": each.ci95 and list(each.ci95),
                    "before": each.before,
                    "after": each.after,
                    "changed": each.is_detectable,
                    "drifted": each.has_drifted,
                }
                for name, each in self.differences.items()
            },
            "pace_changes": [
                {
                    "at": Calendar.of(self.after.log.header).text(each.at_us),
                    "before": each.deploys_per_day.before,
                    "after": each.deploys_per_day.after,
                }
                for each in self.pace_changes
            ],
            "notes": list(self.notes),
        }


def split(log: Log, at: When, *, since: When | None = None, until: When | None = None) -> Split:
    """Compares the whole weeks from `at` with those before it, as `flatout stats --split` does.

    The sides are equally long, and in a history at most 13 weeks, unless `since` or `until` says.
    """
    period, calendar = Period.of(log, since, until), Calendar.of(log.header)
    with located("split"):
        at_us = moment_of(calendar, at)
        if not period.since_us < at_us < period.until_us:
            raise InputError(f"{quoted(str(at))} is not within {period.words}")
    last_us = regular_end(log)
    sifted = Sifted.of(log, last_us)
    tickets, first_us = sifted.tickets, sifted.start_us // DAY * DAY
    complete_us = _complete_until(log, sifted)
    # A history ends with its last event, whose day counts as whole. Summer time moves an hour.
    end_us = min(period.until_us, complete_us)
    slack_us = DAY - 1 if log.header.history and end_us == last_us else HOUR
    weeks_before = (at_us - max(period.since_us, first_us) + HOUR) // WEEK
    weeks_after = (end_us - at_us + slack_us) // WEEK
    notes = list(_notes(calendar, complete_us, period))
    if min(weeks_before, weeks_after) < 1:
        raise InputError(
            " ".join([f"split: it needs a whole week on each side, within {period.words}.", *notes])
        )
    usual = min(weeks_before, weeks_after)
    if log.header.history and since is None and until is None:
        usual = min(usual, USUAL_WEEKS)
    weeks_before, weeks_after = weeks_before if since else usual, weeks_after if until else usual
    before = Period(log, max(at_us - weeks_before * WEEK, 0), at_us)
    after = Period(log, at_us, at_us + weeks_after * WEEK)
    # Few tickets have been followed for the whole of a side, so the last third is left out.
    within_us = math.ceil(min(weeks_before, weeks_after) * 7 * 2 / 3) * DAY
    filling = max(min(_weeks_filling(tickets, first_us, before), weeks_before - FEWEST_WEEKS), 0)
    if filling:
        notes.append(
            f"The log starts with nothing under way, so throughput and the backlog leave "
            f"out the first {span_words(filling * WEEK)} of the time before."
        )
    weeks = (weeks_before, weeks_after)
    full_us = first_us + WEEK * _weeks_filling(tickets, first_us, Period(log, first_us, last_us))
    # A model's run does not drift.
    elsewhere_us = placebos(at_us, weeks, full_us, complete_us) if log.header.history else []
    found = differences(tickets, at_us, weeks, within_us, filling, elsewhere_us)
    method = (
        f"Lead times are of tickets that deploy within {span_words(within_us)}. A ticket counts "
        "on the side where it arrived, and as unfinished if it was so when that side ended. "
        f"The intervals resample whole weeks, and are wide enough for all {len(MEASURES)} at once."
    )
    notes += [
        *said_of_strays(log),
        *sifted.notes,
        *caveats_within(log, before.since_us, after.until_us),
    ]
    changes = partial(pace_changes, tickets, calendar, full_us, complete_us)
    return Split(before, after, within_us, found, (*notes, method), changes)


def _weeks_filling(tickets: Tickets, first_us: int, before: Period) -> int:
    """An export holds no ticket from before its start, which would pass for a slow beginning."""
    lead_us = (tickets.left_us - tickets.arrived_us)[
        tickets.deployed & (tickets.left_us < before.until_us)
    ]
    if not len(lead_us):
        return 0
    return round((first_us + float(np.percentile(lead_us, 95)) - before.since_us) / WEEK)


def _complete_until(log: Log, sifted: Sifted) -> int:
    """An export of finished work lacks its last slow tickets, which would pass for a speed-up."""
    tickets, end_us = sifted.tickets, sifted.end_us
    lead_us = tickets.left_us - tickets.arrived_us
    if log.header.model or tickets.open.any() or not len(lead_us):
        return end_us
    is_known = "only_finished" in log.header.caveats
    if not is_known and lead_us.sum(dtype=float) / end_us < _FEWEST_OPEN_TO_MISS:
        return end_us
    return min(int(tickets.arrived_us[-1]) + DAY, end_us - int(np.percentile(lead_us, 95)))


def _notes(calendar: Calendar, complete_us: int, period: Period) -> Iterator[str]:
    if complete_us < period.until_us:
        yield (
            "No ticket is open at the end, as in an export of finished work, which lacks its last "
            f"slow tickets. So the time from {calendar.words(complete_us)} is left out."
        )


def _weeks(period: Period) -> str:
    count = round((period.until_us - period.since_us) / WEEK)
    return "week" if count == 1 else f"{count:,} weeks"

"""A log, and what it can tell. Everything derived is computed on first use."""

import math
from numbers import Real
from typing import Any, Literal

from flatout.errors import InputError, quoted
from flatout.frames import data_frame, table_html
from flatout.log import rows
from flatout.log.calendar import Calendar, When
from flatout.log.course import course_of
from flatout.log.fold import State
from flatout.log.metrics import Metrics, cycle_metrics, metrics_of_run, parse_warmup
from flatout.log.summary import summarise
from flatout.log.tickets import Folded
from flatout.log.tidy import TidyTable, tidy_table
from flatout.log.verdict import has_durations, headline
from flatout.spec.reader import located

_NEED_NO_DURATION = ("arrived", "deployed", "dropped", "unfinished", "arrivals_per_day")


class Log(Folded):
    """The events of one run, or of imported history."""

    def state(self, at: When | float) -> State:
        """Where the tickets are after every event up to `at`.

        That is a duration such as "7d", a date if the log has dates, or a playhead's microseconds.
        """
        with located("at"):
            return self.fold.state(self._time_of(at))

    def table(
        self, name: str, until: When | float | None = None, *, points: int | None = None
    ) -> TidyTable:
        """The "queues", "deploys", "visits" or "tickets" as they stood at `until`, for a chart.

        `until` is as for `state`. `points` thins it to that many rows, or moments of each queue.
        """
        with located("until"):
            until_us = self.header.horizon_us if until is None else self._time_of(until)
        return tidy_table(self, name, until_us, points)

    def metrics(self, warmup: str = "0") -> Metrics:
        """Every metric by name; one that is undefined is None."""
        warmup_us = parse_warmup(warmup, self.header.horizon_us, self.header.start)
        summary = summarise(self, self.fold, self.tickets, warmup_us)
        metrics = metrics_of_run(summary, self.header, warmup_us)
        if self.knows_starts:
            cycles_us = self.cycle_times_us[self.tickets.arrived_us >= warmup_us]
            metrics |= cycle_metrics(cycles_us[cycles_us >= 0])
        if has_durations(metrics, self.header):
            return metrics
        return {
            name: value if name.rpartition(".")[2] in _NEED_NO_DURATION else None
            for name, value in metrics.items()
        }

    def to_frame(self, what: Literal["tickets", "events"] = "tickets") -> Any:
        """A pandas DataFrame, with the columns that `flatout export` writes."""
        tables = {"tickets": rows.ticket_table, "events": rows.event_table}
        if what not in tables:
            raise InputError(f"{quoted(what)} is no table; give tickets or events")
        table = tables[what](self)
        return data_frame(table.rows, table.columns)

    def _time_of(self, at: When | float) -> int:
        if isinstance(at, Real | float | int):
            if not 0 <= float(at) < math.inf:
                raise InputError(f"{quoted(at)} is not a time; give microseconds from 0")
            return round(float(at))
        return max(Calendar.of(self.header).time_of(at), -1)

    def _repr_html_(self) -> str:
        metrics = self.metrics()
        listed = [{"metric": name, "value": value} for name, value in metrics.items()]
        return table_html(headline(metrics, self.header, course=course_of(self)), listed)

    def __repr__(self) -> str:
        return f"<Log of {len(self):,} events, {self.header.engine}, hash {self.hash[:12]}>"

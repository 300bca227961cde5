"""An imported log, and everything that was understood on the way to it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any, Literal

from flatout.frames import table_html
from flatout.history.importing.zones import microseconds, moment, zone_of
from flatout.log.details import Choices
from flatout.log.log import Log

Mapping = dict[str, str | list[str]]
"""The header that fills each role. `stages` has a list."""
Action = Literal["skipped", "mended", "ignored"]


@dataclass(frozen=True)
class Source:
    """How one file was read."""

    name: str
    format: str
    headers: list[str]
    columns: Mapping
    roles: dict[str, str]
    """Every role that the format allows, and its meaning."""
    rows: int
    worksheet: str | None
    worksheets: list[str]
    """All that a workbook has, or the lists of nested JSON where there is a choice."""
    tool: str | None = None
    """Whose export it was recognised as."""
    encoding: str | None = None
    lists: list[str] = field(default_factory=list)
    """The paths in nested JSON that the rows come from."""


@dataclass(frozen=True)
class Note:
    """A skipped row is not in the log, and a mended one is. An ignored line held no record."""

    action: Action
    reason: str
    file: str
    rows: list[int]
    """As a spreadsheet numbers them, or from 1 in a JSON list."""

    def __str__(self) -> str:
        shown = ", ".join(map(str, self.rows[:8])) + (", …" if len(self.rows) > 8 else "")
        count = "1 row" if len(self.rows) == 1 else f"{len(self.rows):,} rows"
        return f"{count} {self.action}: {self.reason} ({self.file}: {shown})"


@dataclass(frozen=True)
class Counts:
    """Rows read are used or skipped. Tickets are done, open or dropped."""

    read: int
    used: int
    skipped: int
    tickets: int
    done: int
    open: int
    dropped: int


@dataclass(frozen=True)
class Checks:
    """The pushes whose CI passed or failed. Skipped and cancelled runs did neither."""

    successes: int
    failures: int
    failure_share: float | None
    has_durations: bool
    per: Literal["push", "run"] = "push"
    """Runs are counted where the file does not say which commit they were for."""


@dataclass(frozen=True)
class Status:
    """How one value of a status or a resolution was read."""

    column: str
    value: str
    read_as: str
    """done, dropped or open."""
    rows: int
    basis: Literal["known", "chosen", "assumed"]
    """An assumed one has unknown words, so the dates of its tickets decided."""


@dataclass(frozen=True)
class Reviewer:
    login: str
    reviews: int
    is_bot: bool


@dataclass(frozen=True, repr=False)
class Import:
    log: Log
    files: list[Source]
    """The one that gives the tickets comes first."""
    date_order: str | None
    """dmy, mdy or ymd; None if every date spells out its own."""
    zone: str
    time_unit: str | None
    """Set if the times were bare numbers."""
    counts: Counts
    notes: list[Note]
    remarks: list[str]
    """What was assumed or simplified, as sentences."""
    ci: Checks | None
    statuses: list[Status] = field(default_factory=list)
    reviewers: list[Reviewer] = field(default_factory=list)
    """The busiest first. They are not in the log."""
    warnings: list[str] = field(default_factory=list)
    """Those of `remarks` that change what the figures mean."""
    start: str | None = None
    """The stage, status or column at which cycle time starts, where the files show one."""
    values: Callable[[], dict[str, dict[str, int]]] = dict
    """Gives the columns that suit a filter, with the count of each value."""

    @property
    def caveats(self) -> dict[str, str]:
        """What the files cannot show, by topic. The log keeps them, and `remarks` repeats them."""
        return self.log.header.caveats

    @property
    def choices(self) -> Choices:
        """As the log keeps them, and as `like` makes them again."""
        history = self.log.header.history
        return history.choices if history and history.choices else Choices(1)

    @property
    def dates(self) -> tuple[date, date] | None:
        """The first and last days that the history covers, unless its times are bare numbers."""
        history, zone = self.log.header.history, zone_of(self.zone)
        if history is None or not history.dated:
            return None
        epoch_us = microseconds(history.epoch)
        first, last = int(self.log.t_us[0]), history.horizon_us - 1
        return moment(epoch_us + first, zone).date(), moment(epoch_us + last, zone).date()

    @property
    def format(self) -> str:
        return self.files[0].format

    @property
    def headers(self) -> list[str]:
        return self.files[0].headers

    @property
    def columns(self) -> Mapping:
        return self.files[0].columns

    @property
    def roles(self) -> dict[str, str]:
        return self.files[0].roles

    def to_data(self) -> dict[str, Any]:
        """Everything but the log, as plain dicts, lists and text."""
        dates = self.dates
        return {
            "format": self.format,
            "columns": self.columns,
            "files": [asdict(source) for source in self.files],
            "stations": list(self.log.header.stations),
            "kinds": list(self.log.header.kinds),
            "date_order": self.date_order,
            "zone": self.zone,
            "time_unit": self.time_unit,
            "counts": asdict(self.counts),
            "notes": [dict(vars(note)) for note in self.notes],
            "remarks": self.remarks,
            "ci": asdict(self.ci) if self.ci else None,
            "statuses": list(map(asdict, self.statuses)),
            "reviewers": list(map(asdict, self.reviewers)),
            "caveats": self.caveats,
            "warnings": self.warnings,
            "dates": dates and [each.isoformat() for each in dates],
            "start": self.start,
            "choices": self.choices.to_data(),
            "epics": list(self.log.details.epics),
        }

    def _repr_html_(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in asdict(self.counts).items())
        notes = [{"note": str(note)} for note in (*self.notes, *self.remarks)]
        return table_html(f"Imported as {self.format}: {counts}.", notes)

    def __repr__(self) -> str:
        counts = self.counts
        return f"<Import of {self.format}: {counts.used:,} rows used, {counts.skipped:,} skipped>"

"""The files of one format as one set of columns by role, and an account of every row."""

import numpy as np

from flatout.errors import InputError, quoted
from flatout.history.importing.dates.clock import Times
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.recognising.statuses import means_no_end
from flatout.history.importing.recognising.tools import tool_of
from flatout.history.importing.result import Action, Mapping, Note, Source, Status
from flatout.history.importing.roles import STATED_ZONE, Layout
from flatout.history.importing.table import Column, FileTable, Integers, Mask

BACKWARDS = "it finishes before it starts"


class Sheet:
    def __init__(
        self, layout: Layout, parts: list[tuple[FileTable, Mapping]], chosen: list[str]
    ) -> None:
        self.chosen = chosen
        """The roles whose columns the user chose."""
        self.layout = layout
        self._parts = parts
        self.tables = [table for table, _ in parts]
        self.tool = tool_of(self.tables[0].headers)
        self.mapping = parts[0][1]
        self.rows = np.concatenate([table.rows for table, _ in parts])
        self.file = np.repeat(np.arange(len(parts)), [len(table.rows) for table, _ in parts])
        self.used = np.ones(len(self.rows), np.bool_)
        self.remarks = list(dict.fromkeys(each for table in self.tables for each in table.remarks))
        self.warnings = list(dict.fromkeys(w for table in self.tables for w in table.warnings))
        """The remarks that change what the figures mean, which even a short summary shows."""
        self.own_statuses = self.tool.statuses if self.tool else {}
        """Those by which its tool means something unusual."""
        self.caveats: dict[str, str] = {}
        self.statuses: list[Status] = []
        self._marks: list[tuple[Action, str, Integers]] = []
        for position, (table, _) in enumerate(parts):
            if table.unread_lists:
                self.remarks.append(
                    f"The JSON's tickets are read from {', '.join(table.lists) or 'its top level'}"
                    f", and not from {', '.join(table.unread_lists)}."
                )
            for reason, rows in table.broken.items():
                self.skip((self.file == position) & np.isin(self.rows, rows), reason)
            if table.short:
                short = (self.file == position) & np.isin(self.rows, table.short)
                self.mend(short, "it has fewer cells than the header, so the rest count as empty")

    def __len__(self) -> int:
        return len(self.rows)

    def has(self, role: str) -> bool:
        return any(role in mapping for _, mapping in self._parts)

    def unmap(self, role: str) -> None:
        for _, mapping in self._parts:
            mapping.pop(role, None)

    def header(self, role: str) -> str:
        return next((str(mapping[role]) for _, mapping in self._parts if role in mapping), role)

    def column(self, role: str) -> Column:
        """Blank in a file that lacks the role."""
        return self._joined([mapping.get(role) for _, mapping in self._parts])

    def headed(self, header: str) -> Column:
        return self._joined([header] * len(self._parts))

    def whole_tickets(self, rows: Mask) -> Mask:
        """Every row of the tickets that have one among `rows`."""
        if self.layout.grouped_by is None or not rows.any():
            return rows
        ticket = self.column(self.layout.grouped_by).as_names().coded()[1]
        return np.isin(ticket, ticket[rows])

    def skip(self, rows: Mask | Integers, reason: str) -> None:
        """A row is skipped once, for the first reason found."""
        positions = self._positions(rows)
        self._marks.append(("skipped", reason, positions[self.used[positions]]))
        self.used[positions] = False

    def mend(self, rows: Mask | Integers, reason: str) -> None:
        self._marks.append(("mended", reason, self._positions(rows)))

    def readable(self, times: Times, role: str) -> Integers:
        """The times, after skipping the rows where there is something else."""
        us, unreadable = times
        if (unreadable := unreadable & self.used).any():
            column = self.column(role) if self.has(role) else self.headed(role)
            example = column.stripped()[int(np.argmax(unreadable))]
            header = self.mapping.get(role, role)
            self.skip(unreadable, f"{header} is no date or time, such as {quoted(example)}")
        return us

    def ending(self, times: Times, role: str) -> Integers:
        """As `readable`, but a word such as "open" or "TBD" says that there is no end yet."""
        us, unreadable = times
        if unreadable.any():
            values, codes = (self.column(role) if self.has(role) else self.headed(role)).coded()
            unreadable = unreadable & ~np.array(list(map(means_no_end, values)))[codes]
        return self.readable((us, unreadable), role)

    def required(self, times: Times, role: str) -> Integers:
        us = self.readable(times, role)
        self.skip(us == MISSING, f"{self.mapping.get(role, role)} is empty")
        return us

    def skip_backwards(self, began_us: Integers, ended_us: Integers) -> None:
        self.skip((ended_us != MISSING) & (ended_us < began_us), BACKWARDS)

    def kept(self) -> Integers:
        """The positions of the rows still in use. Raises if there is none."""
        if not self.used.any():
            skipped = [str(note) for note in self.notes() if note.action == "skipped"]
            raise InputError("\n  ".join([f"no row can be used as {self.layout.title}:", *skipped]))
        return np.flatnonzero(self.used)

    def place(self, position: int) -> str:
        return f"row {self.rows[position]} of {self._parts[self.file[position]][0].file}"

    def sources(self) -> list[Source]:
        name, roles = self.layout.name, self.layout.meanings
        return [
            Source(
                table.file,
                name,
                table.headers,
                mapping,
                roles,
                len(table.rows),
                table.worksheet,
                table.worksheets,
                tool.name if (tool := tool_of(table.headers)) else None,
                table.encoding,
                table.lists,
            )
            for table, mapping in self._parts
        ]

    def notes(self) -> list[Note]:
        notes = []
        for position, (table, _) in enumerate(self._parts):
            for action, reason, marked in self._marks:
                here = marked[self.file[marked] == position]
                here = here[self.used[here]] if action == "mended" else here
                if len(here):
                    notes.append(Note(action, reason, table.file, self.rows[here].tolist()))
            notes += [Note("ignored", why, table.file, rows) for why, rows in table.ignored.items()]
        return notes

    def _positions(self, rows: Mask | Integers) -> Integers:
        marked = np.zeros(len(self), np.bool_)
        marked[rows] = True
        return np.flatnonzero(marked)

    def _joined(self, headers: list[str | list[str] | None]) -> Column:
        joined, start = Column(), 0
        for (table, _), header in zip(self._parts, headers, strict=True):
            rows = slice(start, start := start + len(table.rows))
            if isinstance(header, str) and header in table.headers:
                joined.blocks += table.columns[table.headers.index(header)].blocks
                if stated := STATED_ZONE.search(header):
                    joined.zones.append((rows, "".join(stated.groups(""))))
            else:
                joined.blocks += Column.blank(len(table.rows)).blocks
        return joined

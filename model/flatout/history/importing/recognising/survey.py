"""What a table's columns of dates are: its stages in order, its ending, and the rest."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise

import numpy as np

from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.dates.stamps import BLANK, LOCAL, MISSING, stamps_of
from flatout.history.importing.questions import AmbiguousDatesError
from flatout.history.importing.recognising import headers
from flatout.history.importing.recognising.statuses import DONE, OPEN, is_free_text, status_outcome
from flatout.history.importing.recognising.tools import JIRA_COLUMNS, tool_of
from flatout.history.importing.recognising.words import words_of
from flatout.history.importing.result import Mapping
from flatout.history.importing.roles import FATE, Role, plain
from flatout.history.importing.table import APART, BLANKS, Column, FileTable, Integers, Mask
from flatout.spec.durations import DAY, WEEK

_SAMPLE = 200
_MOST_TO_ORDER = 100
_PLAIN_COLUMNS = 4  # a table with more is a tracker's export, which has a date of the last edit
# Bugzilla's, Rally's and Pivotal Tracker's.
_TWO_STEP_ENDINGS = (("resolved", "verified"), ("completed", "accepted"), ("delivered", "accepted"))
_FLAGS = ("true", "false", "yes", "no")
_OF_DATES = ("resolved", "merged", "done", "dropped", "changed", "updated")
_OF_DETAILS = ("epic", "parent", "size", "started")
_FLAG_OR_SHARE = re.compile(r"(?i) *(true|false|yes|no|[1-9]\d{0,2}([.,]\d+)? *%?|0[.,]\d+|0 *%) *")
_MOST_WORDS_FOR_NO_DATE = 3
_IN_ANY_LANGUAGE = ("status", "resolution", "category", "changed")


@dataclass
class Line:
    stages: list[str]
    done: str | None = None
    doubted: list[str] = field(default_factory=list)
    """The columns that may be the ending, where the evidence does not choose."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Why each of the other columns is no stage."""


def holds_dates(column: Column, *, serials: bool = False) -> bool:
    filled = list(islice((cell for cell in column if cell.strip().lower() not in BLANKS), _SAMPLE))
    words = {cell for cell in filled if not any(map(str.isdigit, cell))}
    if len(words) <= _MOST_WORDS_FOR_NO_DATE:  # such as "still open"
        filled = [cell for cell in filled if cell not in words]
    state = stamps_of(Column.of(filled), serials=serials).state
    return bool((state >= LOCAL).sum() * 2 > (state != BLANK).sum())


class Survey:
    """The evidence comes from the table's first 16,000 rows or so."""

    def __init__(self, table: FileTable) -> None:
        self.table = table
        self.tool = tool_of(table.headers)
        self.columns = dict(zip(table.headers, table.columns, strict=True))
        self.plain_headers = set(map(plain, table.headers))

    def sample(self, header: str) -> Column:
        return Column(self.columns[header].blocks[:2])

    def usual(self, roles: dict[str, Role]) -> Mapping:
        """The column that each role's headers name."""
        free = {plain(header): header for header in reversed(self.table.headers)}
        own = self.tool.columns if self.tool else {}
        mapping: Mapping = {}
        for name, role in roles.items():
            if self.tool and name in self.tool.ignored:
                continue
            foreign = JIRA_COLUMNS[name] if name in _IN_ANY_LANGUAGE else ""
            first = own.get(name, "") if role.by_tool else ""
            for usual in map(plain, f"{first} {role.headers} {foreign}".split()):
                if usual in free and self._suits(name, free[usual]):
                    mapping[name] = free.pop(usual)
                    break
        return mapping

    def _suits(self, role: str, header: str) -> bool:
        """Completed may hold a date or a yes, and Resolution a date or a reason."""
        column = self.columns[header]
        if role in _OF_DATES:
            is_other = any(map(_FLAG_OR_SHARE.fullmatch, islice(column, _SAMPLE)))
            return not is_other or holds_dates(column, serials=True)
        if role in _OF_DETAILS:  # an export has every field of its tool, in use or not
            is_used = any(block.strip(APART + " ") for block in column.blocks)
            return is_used and (role != "started" or holds_dates(column))
        if role == "category" and headers.is_ending(header):
            return any(cell.strip().lower() in _FLAGS for cell in islice(column, 5))
        is_typed = role in ("status", "resolution") and not self.tool  # a tool's are picked
        if is_typed and is_free_text(islice(column, 10 * _SAMPLE), 4 if role == "status" else 3):
            return False
        return role not in _IN_ANY_LANGUAGE or not holds_dates(self.sample(header))

    def why_no_stage(self, header: str) -> str | None:
        if self.tool and plain(header) in map(plain, self.tool.planned.split()):
            return f"no stage in {self.tool.name}"
        return headers.why_no_stage(header)

    @cached_property
    def dated(self) -> list[str]:
        """The headers over dates, but for those that cannot be stages, such as Due date."""
        found = [
            header
            for header, column in self.columns.items()
            if (not self.why_no_stage(header) or (not self.tool and headers.may_be_stage(header)))
            and holds_dates(column)
        ]
        return [h for h in found if not self.why_no_stage(h) or self._is_passed_through(h, found)]

    def _is_passed_through(self, header: str, found: list[str]) -> bool:
        """Whether tickets reach it after the stage on its left, and before the one on its right."""
        at = found.index(header)
        is_last = at == len(found) - 1
        if not at or headers.is_creation(found[at - 1]) or headers.is_ending(found[at - 1]):
            return False
        if is_last and not headers.is_likely_ending(header):
            return False
        times = list(self._times(found[at - 1 : at + 2]).values())
        for earlier_us, later_us in pairwise(times):
            steps_us = (later_us - earlier_us)[(earlier_us != MISSING) & (later_us != MISSING)]
            if 20 * (steps_us < 0).sum() >= (steps_us > 0).sum():
                return False
        return True

    @cached_property
    def drops(self) -> list[str]:
        return list(filter(headers.is_drop, self.timed))

    @cached_property
    def twin_endings(self) -> list[str]:
        """Two headers for one ending: they agree where both are filled. The fuller is first."""
        found = list(filter(headers.is_ending, self.dated))
        if len(found) != 2:
            return []
        one, other = self._times(found).values()
        both = (one != MISSING) & (other != MISSING)
        alone = [int(((each != MISSING) & ~both).sum()) for each in (one, other)]
        is_same_word = len(set(map(headers.subject_of, found))) == 1
        differ = np.abs(one[both] - other[both]) >= (DAY if is_same_word else 1)
        if 10 * differ.sum() > len(differ) or not (is_same_word or all(alone)):
            return []
        return found if alone[0] >= alone[1] else found[::-1]

    def line(self, taken: list[str], done: str | None = None) -> Line:
        """`taken` fill other roles. `done` is the user's choice of the ending."""
        found = [header for header in self.timed if header not in (*taken, *self.twin_endings[1:])]
        found = [*found, done] if done and done not in found else found
        if len(found) > _MOST_TO_ORDER:
            return Line([each for each in found if each != (done or found[-1])], done or found[-1])
        times = self._times(found)
        line = Line(_in_order(found, times))
        self._leave_out_others(line, times, done)
        line.done = done or self._known_ending(line, times) or self._likely_ending(line, times)
        if line.done in line.stages:
            self._end_at(line, line.done, times)
        return line

    @cached_property
    def timed(self) -> list[str]:
        """`dated`, or else the dates that lost their format in a spreadsheet."""
        if self.dated:
            return self.dated
        pairs = list(self.columns.items())[1:]  # the first is the ID
        return [h for h, c in pairs if not self.why_no_stage(h) and holds_dates(c, serials=True)]

    def _times(self, found: list[str]) -> dict[str, Integers]:
        """Where the order of day and month is open, both readings, one after the other."""
        samples = list(map(self.sample, found))
        try:
            readings = [Clock(None, None, None).dates(samples)]
        except AmbiguousDatesError:
            readings = [Clock(order, None, None).dates(samples) for order in ("dmy", "mdy")]
        return {h: np.concatenate([each[at][0] for each in readings]) for at, h in enumerate(found)}

    def _leave_out_others(self, line: Line, times: dict[str, Integers], done: str | None) -> None:
        created = next(filter(headers.is_creation, line.stages), None)
        if created is None:
            self._leave_out_early_start(line, times)
            return
        has_plans = any(self.why_no_stage(header) == headers.PLANNED for header in self.columns)
        for header in line.stages:
            if header in (created, done) or headers.is_ending(header):
                continue
            if header.rpartition(".")[0] not in ("", created.rpartition(".")[0]) and any(
                map(headers.is_creation, self._siblings(header))
            ):
                line.left_out[header] = headers.OF_ANOTHER
            elif headers.subject_of(header) == "start" and _is_typed(header, created, times):
                line.left_out[header] = headers.PLANNED
            elif _lead(times[header], times[created]) > 0 and not _names_open_work(header):
                line.left_out[header] = f"before {created}"
            elif _is_still_to_come(header, times) or (
                has_plans
                and headers.subject_of(header) == "start"
                and _looks_planned(header, created, times)
            ):
                line.left_out[header] = headers.PLANNED
        line.stages = [header for header in line.stages if header not in line.left_out]

    def _leave_out_early_start(self, line: Line, times: dict[str, Integers]) -> None:
        """Work cannot start before its ticket is raised."""
        raised = next(filter(headers.is_raising, line.stages), None)
        start = next((h for h in line.stages if headers.subject_of(h) == "start"), None)
        if raised and start and _is_typed(start, raised, times):
            line.left_out[start] = headers.PLANNED
            line.stages.remove(start)

    def _siblings(self, header: str) -> list[str]:
        """The other fields of a nested object."""
        parent = header.rpartition(".")[0] + "."
        return [each.removeprefix(parent) for each in self.columns if each.startswith(parent)]

    def _known_ending(self, line: Line, times: dict[str, Integers]) -> str | None:
        """The last of them, unless the status calls tickets done at an earlier one."""
        empty = [
            header
            for header, column in self.columns.items()
            if headers.is_ending(header)
            and plain(header) not in map(plain, JIRA_COLUMNS["resolution"].split())
            and header not in times
            and column.among(BLANKS).all()
        ]
        endings = list(filter(headers.is_ending, line.stages))
        if not endings:
            return empty[0] if empty else None
        subjects = list(map(headers.subject_of, line.stages))
        is_board = not any(map(headers.is_creation, line.stages))
        if is_board and tuple(subjects[-2:]) in _TWO_STEP_ENDINGS:
            endings.append(line.stages[-1])
        while len(endings) > 1:
            last, before = times[endings[-1]], times[endings[-2]]
            is_named = headers.subject_of(endings[-1]) in self._status_subjects
            is_done = self._has_status(DONE, len(last), unless_at=endings[-2] if is_named else "")
            is_skipped = (is_done & (last == MISSING) & (before != MISSING)).any()
            if not is_skipped and (is_named or not self._stays_at(endings[-2], last != MISSING)):
                break
            endings.pop()
        return endings[-1]

    def _stays_at(self, header: str, rows: Mask) -> bool:
        """Whether most of `rows` have the status of that name, as Done may after a release."""
        if not self._statuses:
            return False
        values, codes = self._statuses
        is_there = np.array(list(map(headers.subject_of, values))) == headers.subject_of(header)
        return bool(2 * (np.resize(is_there[codes], len(rows)) & rows).sum() > rows.sum())

    def _likely_ending(self, line: Line, times: dict[str, Integers]) -> str | None:
        """No header is known as an ending, so the data must agree that the last one is."""
        for last in line.stages[:0:-1]:
            is_filled = times[last] != MISSING
            is_open = self._has_status(OPEN, len(is_filled))
            if _names_open_work(last):
                line.doubted = line.stages[1:] if len(line.stages) > 2 else []
                return None
            if 2 * (is_filled & is_open).sum() > is_open.sum():
                line.left_out[last] = "filled for open tickets"
                line.stages.remove(last)
                continue
            # A tracker has its own header for the ending, so a lone other date may be anything.
            is_lone = self.tool and len(line.stages) == 2
            if headers.is_likely_ending(last) or (
                not is_lone and (is_open.any() or self._looks_like_a_board(line.stages, times))
            ):
                return last
            line.doubted = line.stages[1:]
            return None
        return None

    def _looks_like_a_board(self, stages: list[str], times: dict[str, Integers]) -> bool:
        """A board lists its stages in order, each with fewer tickets. An edit is in every row."""
        before, last = (times[header] != MISSING for header in stages[-2:])
        is_wide = len(self.columns) > _PLAIN_COLUMNS
        if last.all() and (not before.all() or (len(stages) == 2 and is_wide)):
            return False
        listed = [header for header in self.columns if header in stages]
        is_narrowing = last.sum() <= before.sum() or _names_open_work(stages[-2])
        return is_narrowing and stages in (listed, listed[::-1])

    def _end_at(self, line: Line, done: str, times: dict[str, Integers]) -> None:
        listed = list(self.columns)
        forward = 1 if listed.index(line.stages[0]) <= listed.index(done) else -1
        for header in line.stages:
            lead = _lead(times[done], times[header])
            is_listed_after = forward * (listed.index(header) - listed.index(done)) > 0
            if header != line.stages[0] and (lead > 0 or (lead == 0 and is_listed_after)):
                line.left_out[header] = f"after {done}"
        line.stages = [each for each in line.stages if each != done and each not in line.left_out]

    @cached_property
    def status_header(self) -> str:
        return str(self.usual(FATE).get("status", ""))

    @cached_property
    def _statuses(self) -> tuple[list[str], Integers] | None:
        return self.sample(self.status_header).coded() if self.status_header else None

    @property
    def _status_subjects(self) -> set[str]:
        return set(map(headers.subject_of, self._statuses[0])) if self._statuses else set()

    def _has_status(self, outcome: str, size: int, unless_at: str = "") -> Mask:
        if not self._statuses:
            return np.zeros(size, np.bool_)
        values, codes = self._statuses
        own = self.tool.statuses if self.tool else {}
        found = [
            (own.get("".join(words_of(value))) or status_outcome(value)) == outcome
            and headers.subject_of(value) != headers.subject_of(unless_at)
            for value in values
        ]
        return np.resize(np.array(found)[codes], size)


def _names_open_work(header: str) -> bool:
    return status_outcome(subject := headers.subject_of(header)) == OPEN or subject == "start"


def _lead(one: Integers, other: Integers) -> int:
    """Above 0 if most tickets with both dates have `one` first."""
    both = (one != MISSING) & (other != MISSING)
    return int(np.sign(other[both] - one[both]).sum())


def _is_still_to_come(header: str, times: dict[str, Integers]) -> bool:
    """Its dates are all well after the file's others, and none of its tickets has ended."""
    own_us = times[header][is_filled := times[header] != MISSING]
    ends = [times[each] for each in times if headers.is_ending(each)]
    latest_us = max(int(times[each].max()) for each in times if each != header)
    return (
        bool(ends and len(own_us) and own_us.min() > latest_us + WEEK)
        and not _names_open_work(header)
        and all((end_us[is_filled] == MISSING).all() for end_us in ends)
    )


def _is_typed(start: str, created: str, times: dict[str, Integers]) -> bool:
    """A tool that records the time of day of a creation would record that of a start too."""
    start_us, created_us = (times[each][times[each] != MISSING] for each in (start, created))
    is_coarser = not (start_us % DAY).any() and (created_us % DAY).any()
    return bool(is_coarser) or _lead(times[start], times[created]) > 0


def _looks_planned(start: str, created: str, times: dict[str, Integers]) -> bool:
    """Work starts neither before its ticket exists, nor after it ends, nor in the future."""
    start_us = times[start]
    ends = [times[header] for header in times if headers.is_ending(header)]
    latest_us = max(int(times[header].max()) for header in times if header != start)
    is_wrong = (start_us < times[created]) | (start_us > latest_us + WEEK)
    for end_us in ends:
        is_wrong |= (end_us != MISSING) & (start_us > end_us)
    return bool(10 * (is_wrong & (start_us != MISSING)).sum() > (start_us != MISSING).sum())


def _in_order(found: list[str], times: dict[str, Integers]) -> list[str]:
    """The file's order, unless most tickets say otherwise."""
    left, order = list(found), []
    behind = {one: {each for each in left if _lead(times[each], times[one]) > 0} for one in left}
    while left:
        order.append(min(left, key=lambda one: len(behind[one].intersection(left))))
        left.remove(order[-1])
    return order

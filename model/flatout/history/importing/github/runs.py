"""GitHub's workflow runs: as the pushes of pull requests, or as tickets when they come alone."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.github.commands import GH_PR_LIST, GH_RUN_LIST
from flatout.history.importing.result import Checks
from flatout.history.importing.table import BLANKS, Column, Integers
from flatout.history.importing.tickets.links import repositories
from flatout.history.importing.tickets.naming import one_row_each
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.visits import Journeys, Visits
from flatout.spec.durations import DAY, MINUTE, SECOND

_FAILURES = ("failure", "timed_out", "startup_failure")
_OF_A_CHANGE = ("", "push", "pull_request", "pull_request_target")
_MERGE_BRANCH = re.compile(r"gh-readonly-queue/.*/pr-(\d+)-[^/]*$")
_LAG_US = 10 * SECOND  # between GitHub's own records of one moment
_LONGEST_RUN_US = 35 * DAY  # GitHub's own limit, waits included
NEVER = -MISSING
TRIGGER_US = 2 * MINUTE
"""A run that is queued this soon after a push or an opening was set off by it."""


@dataclass
class Push:
    """The workflows of one commit. It fails if any does, and ends when they all have."""

    queued_us: int = NEVER
    started_us: int = NEVER
    ended_us: int = MISSING
    """NEVER while one is still running."""
    failed: bool = False
    is_merging: bool = False
    """Whether the merge queue ran it."""
    rows: list[int] = field(default_factory=list)


class Runs:
    def __init__(self, sheet: Sheet, clock: Clock) -> None:
        self.sheet = sheet
        created, started, updated = clock.dates(
            [sheet.column(role) for role in ("created", "started", "updated")]
        )
        self.queued_us = sheet.required(created, "created")
        started_us, ended_us = (
            sheet.readable(started, "started"),
            sheet.readable(updated, "updated"),
        )
        conclusion = sheet.column("conclusion")
        passed, self.failed = conclusion.among(["success"]), conclusion.among(_FAILURES)
        running = conclusion.among(BLANKS)
        sheet.skip(
            ~(passed | self.failed | running),
            "the run neither passed nor failed: it was skipped, cancelled or not approved",
        )
        if sheet.has("updated"):
            sheet.skip(~running & (ended_us < self.queued_us), "the run has no end after its start")
            self._mend_ends(np.maximum(started_us, self.queued_us), ended_us)
        self.rows, self.names = np.flatnonzero(sheet.used), list[str]()
        if len(self.rows):
            self.rows, self.names = one_row_each(sheet, self.queued_us, ended_us)
        self.ended_us = np.where(running, NEVER, np.maximum(ended_us, self.queued_us))
        self.first_us = int(self.queued_us[self.queued_us != MISSING].min(initial=NEVER))
        self.last_us = int(self.queued_us[self.rows].max(initial=MISSING))
        self._passed = passed
        # A run that was tried again keeps its first queuing, and its start is the last request.
        self._again = ~sheet.column("attempt").among([*BLANKS, "0", "1", "1.0"])
        is_within = (started_us >= self.queued_us) & (started_us <= self.ended_us)
        sheet.mend(self._again, "the run was tried again, and only its last attempt is known")
        self.queued_us = np.where(self._again & is_within, started_us, self.queued_us)
        known = ~self._again & is_within & sheet.used
        waited = known & (started_us > self.queued_us)
        # GitHub starts a first attempt's clock when it is queued, whenever a runner takes it.
        # Only a file with many real waits, as a simulated one has, shows that none was none.
        is_telling = (waited & (started_us > self.queued_us + _LAG_US)).sum() >= max(
            10, known.sum() / 20
        )
        if not is_telling and (known != waited).any():
            known = waited
            sheet.remarks.append(
                "GitHub does not say when a runner took a run, so time at ci is waiting and work."
            )
        self.started_us = np.where(known, started_us, MISSING)
        if not sheet.has("updated"):
            sheet.remarks.append(
                "The runs have no updatedAt, so their durations are unknown, and each ends as it "
                f"begins. For durations, run: {GH_RUN_LIST}"
            )

    def _mend_ends(self, began_us: Integers, ended_us: Integers) -> None:
        """A run is updated again long after its end, as when its logs expire."""
        took_us = ended_us - began_us
        brief_us = took_us[self.sheet.used & (took_us >= 0) & (took_us <= DAY)]
        usual_us = int(np.median(brief_us)) if len(brief_us) else 0
        longest_us = max(DAY, 20 * usual_us) if len(brief_us) else _LONGEST_RUN_US
        is_late = self.sheet.used & (took_us > longest_us)
        ended_us[is_late] = began_us[is_late] + usual_us
        taken = "the usual time" if len(brief_us) else "no time"
        self.sheet.mend(is_late, f"the run was updated long after it ended, so it takes {taken}")
        if 2 * is_late.sum() > self.sheet.used.sum():
            self.sheet.caveats["ci_durations"] = (
                "Most runs were updated long after they ended, so how long CI takes is not known."
            )

    def checks(self) -> Checks:
        """Of the runs in use. Those that a schedule or a comment set off count one by one."""
        sheet = self.sheet
        commits, commit = sheet.column("commit").coded()
        is_of_push = np.array(list(map(bool, commits)))[commit]
        is_of_push &= sheet.column("event").among([*_OF_A_CHANGE, "merge_group"])
        keys = commit.astype(np.int64) * len(sheet) + sheet.column("branch").coded()[1]
        keys = np.where(is_of_push, keys, -1 - np.arange(len(sheet)))
        failed = np.unique(keys[sheet.used & self.failed])
        passed = np.setdiff1d(keys[sheet.used & self._passed], keys[sheet.used & ~self._passed])
        share = len(failed) / (len(passed) + len(failed)) if len(passed) + len(failed) else None
        per: Literal["push", "run"] = "push" if is_of_push.any() else "run"
        return Checks(len(passed), len(failed), share, sheet.has("updated"), per)

    def alone(self) -> Journeys:
        rows = self.sheet.kept()
        self.sheet.remarks.append(
            "With no pull requests, each run is a ticket, and a failure is a drop. "
            f"To follow changes through CI and review, add the file from: {GH_PR_LIST}"
        )
        zeros, ended_us = np.zeros(len(rows), np.int64), self.ended_us[rows]
        return Journeys(
            stations=["ci"],
            visits=Visits(np.arange(len(rows)), zeros, self.queued_us[rows], self.started_us[rows]),
            names=self.names,
            left_us=np.where(ended_us == NEVER, MISSING, ended_us),
            dropped=self.failed[rows],
            kinds=[],
            kind=zeros,
            rows=rows,
        )

    def pushes(self) -> dict[tuple[str, str], list[Push]]:
        """By repository and branch, oldest first. The merge queue's branch is # and a number."""
        sheet = self.sheet
        event, branch = sheet.column("event"), sheet.column("branch")
        # A fork's pull request may come from a branch called main, which is not this main.
        on_trunk = event.among(["push"]) & branch.among(["main", "master"])
        is_merging = event.among(["merge_group"])
        is_other = ~(event.among(_OF_A_CHANGE) | is_merging)
        sheet.skip(is_other | on_trunk, "the run is not for a pull request")
        branches, commits = branch.stripped(), sheet.column("commit").stripped()
        places = (repositories(sheet) or Column.blank(len(sheet))).stripped()
        is_of_branch = event.among(["push"])
        later = []
        pushes: dict[tuple[str, str], dict[object, Push]] = {}
        rows = np.flatnonzero(sheet.used)
        for row in rows[np.lexsort([self.queued_us[rows], self._again[rows]])].tolist():
            queued_us, name = int(self.queued_us[row]), branches[row]
            if is_merging[row] and (merged := _MERGE_BRANCH.search(name)):
                name = f"#{merged[1]}"
            on_branch, commit = (
                pushes.setdefault((places[row], name), {}),
                commits[row] or queued_us,
            )
            push = on_branch.setdefault(commit, Push(is_merging=bool(is_merging[row])))
            if self._again[row] and push.rows and push.ended_us < queued_us:
                # It stood idle until somebody asked again, as nobody does after a pass.
                on_branch[commit, row] = replace(push, failed=True)
                push = on_branch[commit] = Push(failed=push.failed, is_merging=push.is_merging)
            elif push.rows and not self._again[row] and queued_us > push.ended_us + TRIGGER_US:
                if is_of_branch[row] or not is_of_branch[push.rows].all():
                    later.append(row)
                    continue
                # The branch was tested when it was pushed, and now its pull request is.
                on_branch[commit, row], push = push, Push()
                on_branch[commit] = push
            push.queued_us = min(push.queued_us, queued_us)
            push.started_us = min(push.started_us, int(self.started_us[row]))
            push.ended_us = max(push.ended_us, int(self.ended_us[row]))
            push.failed |= bool(self.failed[row])
            push.rows.append(row)
        reason = "the run came after its commit's CI had ended, as a check of labels does"
        sheet.skip(np.array(later, np.intp), reason)
        return {
            name: sorted(each.values(), key=lambda p: (p.queued_us, p.ended_us, p.failed))
            for name, each in pushes.items()
        }

"""One made-up history, saved with the quirks of each public export, for a checkout without those.

A ticket is raised each day for 100 days. Of every ten, eight take the days below, one is dropped
and one stays open. So the median lead time is 4 days, and the 85th percentile is 13.
"""

import gzip
import json
from datetime import datetime, timedelta
from typing import NamedTuple

P50_HOURS, P85_HOURS = 4 * 24, 13 * 24
_DAYS = (1, 2, 2, 3, 5, 8, 13, 21)
_FIRST_DAY = datetime(2025, 1, 6)
_DAY = timedelta(days=1)


class Ticket(NamedTuple):
    number: int
    fate: str
    raised: datetime
    ended: datetime
    """For an open ticket, when it was last edited."""

    def part_way(self, share):
        return self.raised + (self.ended - self.raised) * share


def _ticket(day):
    fate, days = [*(("done", days) for days in _DAYS), ("dropped", 4), ("open", 1)][day % 10]
    return Ticket(day + 1, fate, _FIRST_DAY + day * _DAY, _FIRST_DAY + (day + days) * _DAY)


TICKETS = [_ticket(day) for day in range(100)]


def stand_in(name):
    """What `import_history` takes in place of the public file of that name."""
    text = _WRITERS[name.removesuffix(".gz")]()
    data = (text if isinstance(text, str) else "\n".join(text)).encode()
    return name, gzip.compress(data) if name.endswith(".gz") else data


def _those(*fates):
    return [ticket for ticket in TICKETS if ticket.fate in fates]


def _devlake():
    """Two columns of status, two of numbers, and a closing date on merged rows too."""
    yield "id,status,original_status,pull_request_key,created_date,merged_date,closed_date"
    for number, fate, *times in TICKETS:
        raised, ended = (f"{each.isoformat()}.000+00:00" for each in times)
        status, ends = {
            "done": ("MERGED,closed", f"{ended},{ended}"),
            "dropped": ("CLOSED,closed", f",{ended}"),
            "open": ("OPEN,open", ","),
        }[fate]
        yield f"github:GithubPullRequest:1:{9000 + number},{status},{number},{raised},{ends}"


def _board():
    """Bare dates. Tickets of under five days skip two stages."""
    yield "ID,Backlog,In Analysis,In Development,In Sign Off,Done,Type"
    for ticket in _those("done", "open"):
        dates = [str(ticket.part_way(share).date()) for share in (0, 0.2, 0.4, 0.8, 1)]
        if ticket.fate == "open":
            dates[1:] = [""] * 4
        elif ticket.ended - ticket.raised < 5 * _DAY:
            dates[1] = dates[3] = ""
        yield f"OPS-{ticket.number},{','.join(dates)},Story"


def _created_and_finished():
    """In order of lead time, with ten rows that finish before they start."""
    yield '"id","project","task","created_date","finished_date","cycle_time_days"'
    backwards = [each._replace(ended=each.raised - _DAY) for each in _those("dropped")]
    rows = sorted([*backwards, *_those("done")], key=lambda each: each.ended - each.raised)
    for number, _, raised, ended in rows:
        yield f'"W-{number}",1,{number},{raised.date()},{ended.date()},{(ended - raised).days}'


def _process_log():
    """Three activities in no fixed order, which overlap, by two people who multitask."""
    yield "case_id,start_time,end_time,Activity,Resource"
    activities = ["Cut & drill", "Weld", "Paint"]
    for ticket in _those("done"):
        for step, shares in enumerate([(0, 0.3), (0.25, 0.5), (0.75, 1)]):
            start, end = (ticket.part_way(share).isoformat() for share in shares)
            activity = activities[(ticket.number + step) % 3]
            yield f"Order{ticket.number},{start},{end},{activity},P{step % 2}"


def _bugzilla():
    """Open bugs have a date under Resolved too."""
    yield "Issue id,Status,Priority,Resolution,Created,Resolved"
    states = {
        "done": ["RESOLVED,--,FIXED", "VERIFIED,P1,FIXED"],
        "dropped": ["RESOLVED,--,DUPLICATE", "RESOLVED,--,WONTFIX", "RESOLVED,P3,INVALID"],
        "open": ["NEW,P5,", "UNCONFIRMED,--,", "ASSIGNED,--,"],
    }
    for number, fate, raised, ended in TICKETS:
        state = states[fate][number % len(states[fate])]
        yield f"{70_000 + number},{state},{raised}+00:00,{ended}+00:00"


def _closed_without_dates():
    states = {"done": "MERGED", "dropped": "CLOSED", "open": "OPEN"}
    return json.dumps(
        [
            {
                "number": number,
                "state": states[fate],
                "createdAt": f"{raised.isoformat()}Z",
                "mergedAt": f"{ended.isoformat()}Z" if fate == "done" else None,
                "author": {"login": f"dev{number % 4}"},
                "reviews": [],
            }
            for number, fate, raised, ended in TICKETS
        ]
    )


def _without_end_times():
    """Twelve, of which a coding agent opened nine."""
    agent, person = {"is_bot": True, "login": "app/copilot-swe-agent"}, {"login": "dev1"}
    return json.dumps(
        [
            {
                "author": agent if number % 4 else person,
                "body": "",
                "createdAt": f"{raised.isoformat()}Z",
                "number": number,
            }
            for number, _, raised, _ in TICKETS[:12]
        ]
    )


def _runs_without_durations():
    """Three fail and nine pass. The other six do neither."""
    conclusions = ["failure", *["success"] * 3, "skipped", "action_required"] * 3
    return json.dumps(
        [
            {
                "conclusion": conclusion,
                "createdAt": f"{ticket.raised.isoformat()}Z",
                "databaseId": 500 + ticket.number,
                "event": "pull_request",
                "headBranch": f"change-{ticket.number}",
                "workflowName": "checks",
            }
            for conclusion, ticket in zip(conclusions, TICKETS, strict=False)
        ]
    )


_WRITERS = {
    "pull-requests-devlake.csv": _devlake,
    "kanban-stages.csv": _board,
    "jira-created-finished.csv": _created_and_finished,
    "process-log-production.csv": _process_log,
    "bugzilla-seamonkey.csv": _bugzilla,
    "pull-requests-zod.json": _closed_without_dates,
    "gh-pr-list-no-end-times.json": _without_end_times,
    "gh-run-list-no-durations.json": _runs_without_durations,
}

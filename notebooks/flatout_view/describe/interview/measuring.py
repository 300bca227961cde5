"""The answers that an imported history gives by itself. It shows waits, but never effort."""

import re
from typing import Any

import numpy as np

from flatout import Log
from flatout.history.fitting.shifts import hours_of
from flatout.history.fitting.visits import End, Visits, visits_of
from flatout.history.fitting.window import Window, by_wall_clock
from flatout.spec.durations import MINUTE, WEEK
from flatout_view.describe.interview.questions import FIELDS, OWN_STATIONS, SEEN

_FEWEST_VISITS = 10
_LONGEST_WEEK_US = 70 * 60 * MINUTE
"""Activity that is spread wider than this is no one person's working week."""
_AGENTS = re.compile(r"agents?|bots?|ai", re.IGNORECASE)


def measured_in(log: Log) -> dict[str, Any]:
    """From its last quarter or so. Raises if it has too few finished tickets."""
    history = log.header.history
    log = by_wall_clock(log)
    window, tickets = Window.of(log), log.tickets
    agents = [at for at, kind in enumerate(log.header.kinds) if _AGENTS.fullmatch(kind)]
    is_recent = tickets.deployed & (tickets.left_us >= window.start_us)
    is_own = is_recent & ~np.isin(tickets.kind, agents)
    is_own = is_own if is_own.any() else is_recent
    weeks = max(tickets.left_us[is_recent].max() - window.start_us, WEEK) / WEEK
    found: dict[str, Any] = {"shipped": float(f"{is_own.sum() / weeks:.3g}")}
    hours = hours_of(tickets.left_us[is_recent], window.grain_us) if window.has_weeks else None
    if hours and hours.weekly_us <= _LONGEST_WEEK_US:
        found["hours"] = hours.to_data()
    if history and history.people:
        since = window.start_us // WEEK
        counts = (np.median(weekly[since:] or [0]) for weekly in history.people.values())
        found[SEEN] = round(max(counts))
    visits = visits_of(log)
    found |= _of_stations(log, visits[visits.entered_us >= window.start_us])
    return {key: value for key, value in found.items() if _is_in_range(key, value)}


def _of_stations(log: Log, visits: Visits) -> dict[str, Any]:
    found: dict[str, Any] = {}
    steps, is_after_review = [], False
    for at, name in enumerate(log.header.stations):
        here = visits[(visits.station == at) & (visits.end <= End.DEPLOYED)]
        if len(here) < _FEWEST_VISITS:
            continue
        back = round(100 * int((visits.sent_back_by == at).sum()) / len(here))
        minutes = float(f"{np.mean(here.left_us - here.entered_us) / MINUTE:.2g}")
        if name.lower() == "ci":
            typical = np.median(here.left_us - here.entered_us) / MINUTE
            found |= {"ci_minutes": float(f"{typical:.2g}"), "ci_fails": back}
        elif "review" in name.lower():
            is_after_review = True
            # An export without rounds of review shows none, which is not to say that none happen.
            found |= {"review_back": back} if back else {}
        elif is_after_review and name.lower() not in OWN_STATIONS and minutes:
            waits = {"who": "nobody", "minutes": min(minutes, 100_000), "back": min(back, 90)}
            steps.append({"name": name} | waits)
    return found | ({"steps": steps[:12]} if steps else {})


def _is_in_range(key: str, value: Any) -> bool:
    asked = FIELDS["engineers" if key == SEEN else key]
    return isinstance(value, list) or asked.least <= value <= asked.most

"""Who works at each stage, and how hard: what the log shows of that, and what the user states."""

from collections.abc import Mapping

import numpy as np

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.history.fitting.draft import Basis, Value
from flatout.history.fitting.queues import are_served_in_turn
from flatout.history.fitting.visits import End, Visits
from flatout.history.fitting.window import Window, servers_in
from flatout.log.log import Log
from flatout.spec.durations import WEEK, Duration
from flatout.spec.reader import located

People = Mapping[str, int | None]
"""Head counts by station. None sets aside a count that the log gives."""


def head_counts_of(
    log: Log, window: Window, names: tuple[str, ...], given: People
) -> dict[str, Value]:
    stations = [name for name in names if name in log.header.stations]
    found = {name: seen for name in stations if (seen := _head_count_in(log, window, name))}
    for name, count in given.items():
        if name not in log.header.stations:
            raise InputError(
                f"people: there is no station {quoted(name)}; {suggestion(name, stations)}"
            )
        if count is None:
            found.pop(name, None)
        elif type(count) is not int or not 0 < count <= limits.SERVERS:
            raise InputError(
                f"people: {quoted(count)} at {name} is not valid; give 1 to {limits.SERVERS:,}"
            )
        elif name in names:
            found[name] = Value(count, Basis.ASSUMED, 0, "the head count that was given")
    return found


def efforts_of(given: Mapping[str, str], people: People) -> dict[str, int]:
    found = {}
    for name, text in given.items():
        if name not in people:
            raise InputError(
                f"effort: there is no station {quoted(name)}; {suggestion(name, people)}"
            )
        if not people[name]:
            raise InputError(f"effort: say how many people work at {name} too")
        with located(f"effort at {name}"):
            found[name] = int(Duration.parse(text))
            if not found[name]:
                raise InputError("give a time above zero, such as 30m")
    return found


def may_hide_authors(log: Log, stage: str, visits: Visits) -> bool:
    """Pull requests alone are at review from the moment they open, whoever they wait for."""
    history, stations = log.header.history, log.header.stations
    if not (history and history.source == "github" and stage == "review"):
        return False
    if "ci" in stations or ("draft" in stations and "drafts" not in history.caveats):
        return False
    visits = visits[np.argsort(visits.entered_us, kind="stable")]
    reviewer = log.details.reviewer[visits.ticket]
    rows = ~visits.is_repeat & (visits.end <= End.DEPLOYED) & (reviewer >= 0)
    entered, left = visits.entered_us[rows].astype(float), visits.left_us[rows].astype(float)
    return not are_served_in_turn(entered, left, reviewer[rows])


def _head_count_in(log: Log, window: Window, name: str) -> Value | None:
    if count := servers_in(log).get(name):
        return Value(count, Basis.MEASURED, 1, "the run's own servers")
    if not (history := log.header.history):
        return None
    # Only whole weeks, so that a backtest learns nothing from after its cut.
    weeks = slice(window.start_us // WEEK, max(window.end_us // WEEK, 1))
    active = [count for count in history.people.get(name, ())[weeks] if count]
    if not active:
        return None
    usual = min(int(np.median(active) + 0.5), limits.SERVERS)
    return Value(usual, Basis.MEASURED, len(active), "people active in a usual week")

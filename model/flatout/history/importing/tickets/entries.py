"""Visits from the date on which each ticket entered each stage."""

import numpy as np

from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.table import Integers, Mask
from flatout.history.importing.tickets.naming import kinds_of, one_row_each
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.visits import Journeys, Visits


def entry_journeys(
    sheet: Sheet, stations: list[str], entered_us: Integers, left_us: Integers, dropped: Mask
) -> Journeys:
    """`entered_us` has a row for each station."""
    dated = entered_us != MISSING
    first = dated.argmax(axis=0)
    arrived_us = entered_us[first, np.arange(len(first))]
    sheet.skip_backwards(arrived_us, left_us)
    rows, names = one_row_each(sheet, arrived_us, np.maximum(entered_us.max(axis=0), left_us))

    until_us = np.where(left_us == MISSING, -MISSING, left_us)
    visited, latest_us = dated.copy(), arrived_us.copy()
    for station, began_us in enumerate(entered_us):
        visited[station] &= (began_us >= latest_us) & (began_us <= until_us)
        np.copyto(latest_us, began_us, where=visited[station])
    reason = "a stage's date is out of order, so that stage is left out"
    sheet.mend((dated != visited).any(axis=0), reason)
    # A stage that takes no time was skipped, or its date was filled in from the next one's.
    for station in reversed(range(len(stations))):
        visited[station] &= entered_us[station] < until_us
        np.copyto(until_us, entered_us[station], where=visited[station])
    instant = np.flatnonzero(~visited.any(axis=0))
    visited[first[instant], instant] = True

    ticket, station_of = np.nonzero(visited.T[rows])
    kinds, kind = kinds_of(sheet, rows)
    visits = Visits(ticket, station_of, entered_us[station_of, rows[ticket]])
    return Journeys(stations, visits, names, left_us[rows], dropped[rows], kinds, kind, rows)

"""What an export cannot show. The log keeps it, so that a fit or a forecast can repeat it."""

from datetime import UTC
from itertools import compress

import numpy as np

from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.formats import PULLS, RUNS
from flatout.history.importing.table import BLANKS, Integers
from flatout.history.importing.tickets.links import repositories
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.steps import changes
from flatout.history.importing.tickets.visits import Journeys
from flatout.history.importing.zones import moment, to_local
from flatout.spec.durations import DAY

_SHORTEST_GAP_DAYS = 14


def caveats_of(sheet: Sheet, journeys: Journeys, clock: Clock) -> dict[str, str]:
    if clock.time_unit:  # a simulation's own log
        return sheet.caveats
    arrived_us = journeys.visits.began_us[changes(journeys.visits.ticket)]
    found = {
        "only_finished": _only_finished(sheet, journeys),
        "capped": _capped(sheet),
        "partial": _partial(sheet),
        "gaps": _gaps(to_local(arrived_us, clock.zone)),
        "pooled": _pooled(sheet, journeys),
        "whole_days": _whole_days(arrived_us, journeys.left_us[journeys.left_us != MISSING], clock),
    }
    return {topic: text for topic, text in found.items() if text} | sheet.caveats


def _only_finished(sheet: Sheet, journeys: Journeys) -> str | None:
    is_whole = all(table.has_every_state for table in sheet.tables)
    if is_whole or sheet.layout is RUNS or (journeys.left_us == MISSING).any():
        return None
    return (
        "The history has only finished tickets. If open ones were left out, the slowest of the "
        "recent tickets are missing: lead times look too short, and work in progress too low."
    )


def _capped(sheet: Sheet) -> str | None:
    caps = (*sheet.layout.caps, *(sheet.tool.caps if sheet.tool else ()))
    # Of several pages, the last is the shortest.
    last = min(sheet.tables, key=lambda table: len(table.rows))
    if all(table.has_more for table in sheet.tables) and (
        len(sheet.tables) == 1 or len(last.rows) in caps
    ):
        said = "The export says that there are more tickets than it holds"
    elif len(last.rows) in caps:
        where = (
            "`gh` may have stopped at its --limit"
            if sheet.layout in (PULLS, RUNS)
            else "it may have stopped at its tool's limit"
        )
        said = f"The export has exactly {len(last.rows):,} rows, so {where}"
    else:
        return None
    return f"{said}. Tickets may be missing, most likely the oldest, open ones among them."


def _partial(sheet: Sheet) -> str | None:
    for table in sheet.tables:
        if table.error:
            return f"Some tickets, or some of their fields, are missing: {table.error}"
    return None


def _gaps(local_us: Integers) -> str | None:
    """Weeks without an arrival, where the other gaps make so long a one unlikely."""
    days = np.unique(local_us // DAY)
    gaps = np.diff(days) - 1
    if len(gaps) < 3:
        return None
    usual = (gaps.sum() - gaps.max()) / (len(gaps) - 1) + 1
    count = int((gaps >= max(_SHORTEST_GAP_DAYS, usual * (np.log(len(gaps)) + 4))).sum())
    if not count:
        return None
    first, last = (moment(int(days[gaps.argmax() + side]) * DAY, UTC) for side in (0, 1))
    weeks = (last - first).days // 7
    others = f", the longest of {count} such gaps" if count > 1 else ""
    return (
        f"There is a gap of {weeks} weeks with no new ticket, from {first:%Y-%m-%d} to "
        f"{last:%Y-%m-%d}{others}. If the export lacks that time, rates that span it are too low."
    )


def _pooled(sheet: Sheet, journeys: Journeys) -> str | None:
    places = compress(repositories(sheet) or (), sheet.used)
    count = len(set(map(str.strip, places)) - BLANKS)
    lists = sheet.tables[0].lists
    is_aliased = len(lists) > 1 and len({path.rpartition(".")[2] for path in lists}) == 1
    is_renumbered = (
        sheet.layout is PULLS and sheet.has("id") and "id" not in sheet.chosen
    ) and len(set(journeys.names)) < len(journeys.names)
    if count < 2 and not is_aliased and not is_renumbered:
        return None
    return (
        f"{count if count > 1 else 'Several'} repositories are pooled, as if one team served them "
        "from one queue. If their teams differ, choose one with a filter, or import them apart."
    )


def _whole_days(arrived_us: Integers, left_us: Integers, clock: Clock) -> str | None:
    def are_midnights(times_us: Integers) -> bool:
        sample = times_us[:: len(times_us) // 1000 + 1]
        is_midnight = (sample % DAY == 0) | (to_local(sample, clock.zone) % DAY == 0)
        return len(sample) > 0 and bool(is_midnight.mean() > 0.9)

    if not (are_midnights(arrived_us) or are_midnights(left_us)):
        return None
    return (
        "The dates are whole days, read as midnight. Each time is known only to within a day, "
        "work within one day takes none, and working hours do not show."
    )

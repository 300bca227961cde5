"""Tickets whose dates cannot be the team's own work, and would bend every figure."""

from datetime import tzinfo

import numpy as np

from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.table import Integers, Mask, printable
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.visits import Journeys
from flatout.history.importing.zones import moment
from flatout.spec.durations import DAY, HOUR, MINUTE

SET_ASIDE = ("it has a date long", "it arrived")
"""How the reasons begin for the rows that a warning also names."""
_YEAR = 365 * DAY
_SURELY_AHEAD_US, _SURELY_BEHIND_US = 3 * _YEAR, 10 * _YEAR
_SHORTEST_SILENCE_US = 21 * DAY
_ENOUGH_TICKETS = 20
_RECENT_MOMENTS = 200
_SMALLEST_BLOCK = 10
_WITHIN_A_BLOCK_US = 15 * MINUTE
_LONG_WEEKEND_US = 4 * DAY
_SCRIPTED_GAP_US = 2 * MINUTE
_FEWEST_DAYS, _MOST_DAYS_TRIED = 5, 20


def set_aside(sheet: Sheet, journeys: Journeys, zone: tzinfo) -> Journeys:
    """Skips their rows, and names them."""

    def day(us: int) -> str:
        return f"{moment(int(us), zone):%Y-%m-%d}"

    def skip(odd: Mask, reason: str, said: str) -> None:
        names = [printable(journeys.names[at])[:40] for at in np.flatnonzero(odd)[:4]]
        listed = ", ".join(names[:3]) + ", …" * (len(names) > 3)
        count = f"{odd.sum():,} ticket{'s' * int(odd.sum() > 1)}"
        sheet.warnings.append(f"Set aside: {count} {said} ({listed}).")
        rows = np.zeros(len(sheet), np.bool_)
        rows[journeys.rows[odd]] = True
        sheet.skip(sheet.whole_tickets(rows), reason)

    arrived_us = journeys.visits.began_us[journeys.firsts]
    moved_us = np.maximum.reduceat(journeys.visits.began_us, journeys.firsts)
    last_us = np.maximum(moved_us, journeys.left_us)
    if (ahead := _ahead(arrived_us, last_us)).any():
        said = f"dated {day(last_us[ahead].min())}, though the rest end on "
        skip(ahead, "it has a date long after all the others", said + day(last_us[~ahead].max()))
    if (behind := _behind(arrived_us) & ~ahead).any():
        said = f"dated {day(arrived_us[behind].max())}, though the rest begin on "
        reason = "it has a date long before all the others"
        skip(behind, reason, said + day(arrived_us[~behind].min()))
    odd = ahead | behind
    for find, how in ((_blocks, "already closed"), (_closed_soon, "and closed together")):
        for block in find(arrived_us, np.where(odd, MISSING, journeys.left_us)):
            said = f"that arrived {how} on {day(arrived_us[block].min())}, as in a migration"
            skip(block, f"it arrived {how}, with many others, as in a migration", said)
            odd |= block
    if not odd.any():
        return journeys
    return journeys.only(~odd, int(last_us[~odd].max()) if ahead.any() else journeys.last_us)


def _few(tickets: int) -> int:
    return max(1, min(3, (tickets - 1) // 3), tickets // 50)


def _ahead(arrived_us: Integers, last_us: Integers) -> Mask:
    """Those that come after a silence far longer than any before it."""
    ordered = np.sort(last_us)
    few, silences_us = _few(len(ordered)), np.diff(ordered, prepend=ordered[:1])
    for at in np.flatnonzero(silences_us >= _SHORTEST_SILENCE_US).tolist():
        end_us, silence_us = ordered[at - 1], silences_us[at]
        # Where tickets arrive after the silence too, the team may only have taken up work again.
        is_beyond = silence_us > _YEAR // 2 and arrived_us.max() <= end_us
        most = max(few, len(ordered) // 8) if is_beyond else few
        if at < max(len(ordered) - most, 2):
            continue
        arrivals_us = arrived_us[arrived_us <= end_us]
        moments_us = np.unique(np.concatenate([arrivals_us, ordered[:at]]))
        if silence_us < 5 * np.diff(moments_us[-_RECENT_MOMENTS:]).max(initial=0):
            continue
        # If arrivals stopped well before, the export is of one period's tickets, which end late.
        usual_us = np.diff(np.unique(arrivals_us)[-_RECENT_MOMENTS:]).max(
            initial=_SHORTEST_SILENCE_US
        )
        is_cut_off = at >= _ENOUGH_TICKETS and end_us - arrivals_us.max() <= usual_us
        if is_cut_off or silence_us > _SURELY_AHEAD_US:
            return last_us > end_us  # type: ignore[no-any-return]
    return np.zeros(len(last_us), np.bool_)


def _behind(arrived_us: Integers) -> Mask:
    earliest_us = np.sort(arrived_us)[: _few(len(arrived_us)) + 1]
    gaps = np.flatnonzero(np.diff(earliest_us) > _SURELY_BEHIND_US)
    if not len(gaps) or len(arrived_us) < 3:
        return np.zeros(len(arrived_us), np.bool_)
    return arrived_us <= earliest_us[gaps[-1]]  # type: ignore[no-any-return]


def _blocks(arrived_us: Integers, left_us: Integers) -> list[Mask]:
    """Bursts of tickets that each ended almost as it arrived, far past a busy day's number."""
    has_left, lead_us = left_us != MISSING, left_us - arrived_us
    is_worked = has_left & (lead_us > HOUR)
    if is_worked.sum() < _SMALLEST_BLOCK // 2:
        return []
    instant = np.flatnonzero(has_left & (lead_us <= min(HOUR, np.median(lead_us[is_worked]) / 100)))
    if len(instant) < _SMALLEST_BLOCK:
        return []
    instant = instant[np.argsort(arrived_us[instant], kind="stable")]
    burst = np.cumsum(np.diff(arrived_us[instant], prepend=MISSING) > _WITHIN_A_BLOCK_US)
    busy_day = np.percentile(np.unique(left_us[is_worked] // DAY, return_counts=True)[1], 90)
    large = np.flatnonzero(np.bincount(burst) >= max(_SMALLEST_BLOCK, 3 * busy_day))
    if _is_habit(len(large), len(np.unique(left_us[has_left] // DAY))):
        return []
    return [np.isin(np.arange(len(left_us)), instant[burst == each]) for each in large]


def _closed_soon(arrived_us: Integers, left_us: Integers) -> list[Mask]:
    """Bursts that a script brought in, and that were closed together hours or a weekend later."""
    has_left, lead_us = left_us != MISSING, left_us - arrived_us
    daily = np.unique(left_us[has_left] // DAY, return_counts=True)[1]
    if len(daily) < _FEWEST_DAYS:
        return []
    least = max(_SMALLEST_BLOCK, 3 * int(np.percentile(daily, 90, method="lower")))
    is_soon, blocks = has_left & (lead_us <= _LONG_WEEKEND_US), []
    for _ in range(_MOST_DAYS_TRIED):
        ends_us = np.sort(left_us[is_soon])
        within_a_day = np.searchsorted(ends_us, ends_us + DAY) - np.arange(len(ends_us))
        if within_a_day.max(initial=0) < least:
            break
        first_us = ends_us[within_a_day.argmax()]
        that_day = is_soon & (left_us >= first_us) & (left_us < first_us + DAY)
        is_soon &= ~that_day
        block = that_day & _bunched(arrived_us, that_day) & _bunched(left_us, that_day)
        if block.sum() < least or np.ptp(arrived_us[block]) > block.sum() * _SCRIPTED_GAP_US:
            continue
        # A sprint's tickets may come and go together too, but they take as long as others do.
        if np.median(lead_us[block]) <= max(DAY, np.median(lead_us[has_left & ~block])):
            blocks.append(block)
    return [] if _is_habit(len(blocks), len(daily)) else blocks


def _bunched(times_us: Integers, among: Mask) -> Mask:
    """Within Tukey's fences of the times `among`."""
    low_us, high_us = np.percentile(times_us[among], (25, 75))
    reach_us = 1.5 * (high_us - low_us) + _WITHIN_A_BLOCK_US
    return np.asarray((times_us >= low_us - reach_us) & (times_us <= high_us + reach_us))


def _is_habit(blocks: int, days: int) -> bool:
    return blocks > max(3, days // 20)

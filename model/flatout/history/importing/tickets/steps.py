"""What the formats with many rows for a ticket share: grouping them, and laying out a line."""

import numpy as np

from flatout.history.importing.table import BLANKS, Integers, Mask
from flatout.history.importing.tickets.sheet import Sheet
from flatout.log.events import NONE
from flatout.spec.durations import HOUR, MINUTE

_ZONES_APART_US, _ZONE_STEP_US = 26 * HOUR, 15 * MINUTE


def named(sheet: Sheet, role: str) -> tuple[list[str], Integers]:
    """The column's values and codes, after skipping the rows where it is empty."""
    values, codes = sheet.column(role).as_names().coded()
    if "" in values:
        sheet.skip(codes == values.index(""), f"{sheet.mapping[role]} is empty")
    return values, codes


def is_shift(us: int) -> bool:
    """Whether one moment may differ by this much in two exports: by zone, or by its seconds."""
    nearest_us = (abs(us) + MINUTE) % _ZONE_STEP_US
    return abs(us) <= _ZONES_APART_US and 0 < nearest_us < 2 * MINUTE


def skip_as_shifted(sheet: Sheet, rows: Integers | Mask) -> None:
    sheet.skip(rows, "it repeats another row's ticket, at shifted times")
    sheet.warnings.append(
        "The same tickets appear twice at shifted times, as if exported in two time zones. "
        "Each counts once."
    )


def skip_shifted(sheet: Sheet, ticket: Integers, t_us: Integers) -> None:
    """Where two files have a ticket's rows in different zones, those of the fuller one stand."""
    if not sheet.file[-1]:
        return
    rows, files = np.flatnonzero(sheet.used), int(sheet.file[-1]) + 1
    key = ticket.astype(np.int64) * files + sheet.file
    rows = rows[by_ticket(key[rows], t_us[rows])]
    heads = np.flatnonzero(changes(key[rows]))
    times: dict[int, list[int]] = {}
    repeats = []
    copies = zip(rows[heads].tolist(), np.split(t_us[rows], heads[1:]), strict=False)
    for row, own_us in sorted(copies, key=lambda copy: -len(copy[1])):
        fullest = times.setdefault(int(ticket[row]), own := own_us.tolist())
        shifts = {one - other for one, other in zip(own[:2], fullest, strict=False)}
        if len(shifts) == 1 and (shift_us := shifts.pop()) and is_shift(shift_us):
            repeats.append(key[row])
    if repeats and 2 * len(repeats) >= len(heads) - len(times):
        skip_as_shifted(sheet, np.isin(key, repeats))


def changes(*keys: Integers) -> Mask:
    """The first of each run of equal keys."""
    changed = np.zeros(len(keys[0]), np.bool_)
    changed[:1] = True
    for key in keys:
        changed[1:] |= key[1:] != key[:-1]
    return changed


def by_ticket(ticket: Integers, t_us: Integers) -> Integers:
    """Sorts by ticket and then time, keeping the order of ties."""
    order = np.argsort(ticket, kind="stable")
    falls = (np.diff(t_us[order]) < 0) & (np.diff(ticket[order]) == 0)
    return np.lexsort([t_us, ticket]) if falls.any() else order


def untied(firsts: Mask, *keys: Integers) -> Integers:
    """Sorts within each run that `firsts` begins, by the first key and then the others."""
    order = np.arange(len(firsts))
    tied = np.flatnonzero(~firsts | np.append(~firsts[1:], False))
    order[tied] = tied[np.lexsort([*(key[tied] for key in keys[::-1]), np.cumsum(firsts[tied])])]
    return order


def in_line(
    stations: list[str], station: Integers, firsts: Mask, moments: Mask
) -> tuple[list[str], Integers]:
    """Orders stations so that most steps go forward; where no order is fixed, by mean position.

    `firsts` marks each ticket's first step, and `moments` each that is later than the one before.
    """
    moment = np.cumsum(moments)
    sizes = np.diff(np.flatnonzero(firsts), append=len(firsts))
    position: Integers = moment - np.repeat(moment[firsts], sizes)
    length = np.repeat(np.maximum.reduceat(position, np.flatnonzero(firsts)), sizes) + 1
    # In whole numbers, so that the order of the rows cannot tip a tie by rounding.
    shares = np.bincount(station, (2 * position + 1) * 1000 // length, len(stations))
    by_position = np.argsort(shares / np.bincount(station), kind="stable").tolist()

    alone = moments & np.append(moments[1:], True)
    steps = ~firsts[1:] & alone[1:] & alone[:-1]
    pairs = station[:-1][steps] * len(stations) + station[1:][steps]
    moves = np.bincount(pairs, minlength=len(stations) ** 2).reshape(len(stations), -1)
    np.fill_diagonal(moves, 0)
    line: list[int] = []
    left = list(by_position)
    while left:
        free = [each for each in left if not moves[left, each].any()]
        if not free:  # a loop
            line = by_position
            break
        line.append(free[0])
        left.remove(free[0])
    return [stations[each] for each in line], np.argsort(line)[station]


def resources(sheet: Sheet) -> Integers:
    """Each row's resource as its rank by name, with 2 before 10, or NONE."""
    values, codes = sheet.column("resource").coded()
    names = [value.removesuffix(".0") for value in values]
    blanks = BLANKS - {"na"}  # which may be somebody's initials
    people = {name for name in names if name.lower() not in blanks}
    ordered = sorted(people, key=lambda name: (len(name), name))
    ranks = {name: rank for rank, name in enumerate(ordered)}
    return np.array([ranks.get(name, NONE) for name in names], np.intp)[codes]


def staffed(
    stations: list[str], station: Integers, resource: Integers, *times_us: Integers
) -> tuple[Integers, dict[str, tuple[Integers, Integers]]]:
    """Numbers each station's resources from 0, and says when each was seen at work there."""
    server, sightings = np.full(len(station), NONE), {}
    has_name = np.flatnonzero(resource != NONE)
    places = station[has_name].astype(np.int8)
    sizes = np.bincount(places, minlength=len(stations))
    groups = np.split(has_name[np.argsort(places, kind="stable")], np.cumsum(sizes)[:-1])
    for name, rows in zip(stations, groups, strict=True):
        who = resource[rows]
        server[rows] = (np.cumsum(np.bincount(who) > 0) - 1)[who]
        seen_us = np.concatenate([each[rows] for each in times_us])
        sightings[name] = seen_us, np.tile(who, len(times_us))
    return server, sightings

"""Makes the routes that tickets took into a line with rework, which is all that a model has."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from flatout import limits
from flatout.history.fitting.visits import End, Flags, Integers, Visits, visits_of
from flatout.history.fitting.window import Window, ci_known_from
from flatout.log.claims import listed
from flatout.log.events import NONE
from flatout.log.log import Log
from flatout.spec.durations import MINUTE

_STRAY_MOVES = 0.03
_FEWEST_REPEATS = 5
_FEWEST_OF_A_KIND = 10
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Stop:
    """A station of the line."""

    name: str
    stage: str
    """The log's name for it."""
    is_aside: bool = False
    """Tickets come to it only when they are sent back."""
    only: frozenset[int] | None = None
    """The kinds that visit it, if not all do."""


@dataclass(frozen=True)
class Line:
    stops: tuple[Stop, ...]
    visits: Visits
    """Their stations are numbered as `stops`, and no ticket skips one that is on its way."""
    is_reordered: bool
    """Whether visits were added up and laid end to end, so that their times are not real."""
    notes: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(stop.name for stop in self.stops)


def line_of(log: Log, window: Window) -> Line:
    visits, notes, tickets = visits_of(log), [], log.tickets
    visits = visits[(tickets.open | (tickets.arrived_us >= ci_known_from(log)))[visits.ticket]]
    stops = [Stop(name, name) for name in log.header.stations]
    is_reordered = _stray_share(visits[window.has_ticket[visits.ticket]]) > _STRAY_MOVES
    if is_reordered:
        visits = _once_each(visits, len(stops))
        notes.append(
            "Activities follow no fixed order. In the model a ticket passes each station once, in "
            "the usual order, for the total of its times there; so it has no rework and no hours."
        )
    for station in reversed(_mostly_for_rework(visits[window.has_ticket[visits.ticket]])):
        name = stops[station].name
        visits = _split(visits, station, ~visits.is_repeat)
        first = Stop(unused(name, "at first", stops), name)
        stops[station : station + 1] = first, Stop(name, name, is_aside=True)
    visits, stops = _renumbered(visits, stops, np.unique(visits.station))
    visits = _with_skips(visits, len(stops))
    is_aside = np.array([stop.is_aside for stop in stops])[visits.station]
    visits = _without(visits, visits.is_skipped & is_aside)
    for station in reversed(range(len(stops))):
        if passing := _kinds_that_pass(log, window, visits, stops, station):
            name, others = stops[station].name, frozenset(range(len(log.header.kinds))) - passing
            visits = _split(visits, station, np.isin(log.tickets.kind[visits.ticket], [*passing]))
            bypass = replace(stops[station], name=unused(name, "bypass", stops), only=passing)
            stops[station : station + 1] = bypass, replace(stops[station], only=others)
            kinds = listed([log.header.kinds[kind] for kind in sorted(passing)])
            notes.append(f"Tickets of {kinds} pass {name} by, and take none of its people's time.")
    visits = _without(visits, ~np.isin(visits.station, _lasting(visits)))
    visits, stops = _renumbered(visits, stops, np.unique(visits.station))
    if aside := [stop.name for stop in stops if stop.is_aside]:
        notes.append(f"Tickets come to {listed(aside)} only when sent back: it is the time to fix.")
    return Line((*stops,), visits, is_reordered, (*notes,))


def unused(name: str, suffix: str, taken: Iterable[Stop | str]) -> str:
    names = {each.name if isinstance(each, Stop) else each for each in taken}
    wanted = f"{name[:80]} {suffix}".strip()
    numbered = (f"{wanted} {n}" if n > 1 else wanted for n in range(1, len(names) + 2))
    return next(each for each in numbered if each not in names)


def rework_target(visits: Visits, station: int) -> int | None:
    """Where this station most often sends tickets back to."""
    targets = visits.station[visits.sent_back_by == station]
    return int(np.bincount(targets).argmax()) if len(targets) else None


def _stray_share(visits: Visits) -> float:
    """Of all moves, those back to somewhere that the one rework of a station cannot reach."""
    strays = 0
    for station in np.unique(visits.sent_back_by[visits.is_repeat]):
        targets = visits.station[visits.sent_back_by == station]
        strays += int(np.count_nonzero(targets != rework_target(visits, station)))
    return float(strays / len(visits))


def _mostly_for_rework(visits: Visits) -> list[int]:
    """The stations that later ones send tickets to, and that most skip on their way."""
    tickets, found = np.count_nonzero(visits.is_first), []
    for station in np.unique(visits.station)[:-1].tolist():
        senders = visits.sent_back_by[visits.station == station]
        on_the_way, repeats = np.count_nonzero(senders == NONE), np.count_nonzero(senders > station)
        is_enough = repeats >= (_FEWEST_REPEATS if on_the_way else 1)
        if is_enough and on_the_way < tickets / 2 and station not in senders:
            found.append(station)
    return found[: max(limits.STATIONS - int(visits.station.max()) - 1, 0)]


def _kinds_that_pass(
    log: Log, window: Window, visits: Visits, stops: list[Stop], station: int
) -> frozenset[int]:
    """Those that nobody attends to at a station where most other tickets are attended to."""
    is_split = stops[station].is_aside or stops[station].name != stops[station].stage
    if len(log.header.kinds) < 2 or is_split or len(stops) >= limits.STATIONS:
        return frozenset()
    is_unattended = visits.left_us - visits.entered_us <= MINUTE
    if [stop.name for stop in stops[station:]][:2] == ["review", "merge"]:
        # A pull request is at review until it is approved, so one merged from there had no review.
        is_unattended |= np.roll(visits.is_skipped & (visits.station == station + 1), -1)
    rows = (visits.station == station) & (visits.end <= End.DEPLOYED)
    rows &= window.has_ticket[visits.ticket]
    kind = log.tickets.kind[visits.ticket[rows]]
    seen, unattended = np.bincount(kind), np.bincount(kind, is_unattended[rows])
    passes = (seen >= _FEWEST_OF_A_KIND) & (unattended >= _NEARLY_ALL * seen)
    if unattended[~passes].sum() >= seen[~passes].sum() / 2:
        return frozenset()
    return frozenset(np.flatnonzero(passes).tolist())


def _split(visits: Visits, station: int, is_earlier: Flags) -> Visits:
    """Makes two stations of one. Its visits go to the first or the second."""

    def moved(stations: Integers, is_earlier: Flags) -> Integers:
        return np.asarray(stations + ((stations > station) | ((stations == station) & ~is_earlier)))

    return replace(
        visits,
        station=moved(visits.station, is_earlier),
        sent_back_by=moved(visits.sent_back_by, np.roll(is_earlier, 1)),
    )


def _renumbered(visits: Visits, stops: list[Stop], kept: Integers) -> tuple[Visits, list[Stop]]:
    senders = np.where(visits.is_repeat, np.searchsorted(kept, visits.sent_back_by), NONE)
    visits = replace(visits, station=np.searchsorted(kept, visits.station), sent_back_by=senders)
    return visits, [stops[each] for each in kept]


def _lasting(visits: Visits) -> Integers:
    """The stations that take time, or that send back, take back, drop or hold a ticket."""
    matters = (visits.left_us > visits.entered_us) | (visits.end > End.DEPLOYED) | visits.is_repeat
    return np.union1d(visits.station[matters], visits.sent_back_by[visits.is_repeat])


def _without(visits: Visits, is_idle: Flags) -> Visits:
    """Leaves out visits that take no time, but for those of a ticket that has no other."""
    has_other = np.bincount(visits.ticket, ~is_idle) > 0
    is_last = np.roll(visits.is_first, -1)
    is_idle = is_idle & (has_other[visits.ticket] | ~is_last)
    if not is_idle.any():
        return visits
    left = visits[~is_idle]
    is_last = np.roll(left.is_first, -1)
    return replace(left, end=np.where(is_last & (left.end == End.MOVED), End.DEPLOYED, left.end))


def _once_each(visits: Visits, stations: int) -> Visits:
    last = visits[visits.end != End.MOVED]
    at_last = np.searchsorted(last.ticket, visits.ticket)
    # An open ticket has yet to pass the stations after the one where it is.
    reach = np.where(last.is_open, last.station, stations)[at_last]
    keys, group = np.unique(
        at_last * stations + np.minimum(visits.station, reach), return_inverse=True
    )
    row, station = np.divmod(keys, stations)

    def total(values: Integers) -> Integers:
        return np.bincount(group, values).astype(np.int64)

    elapsed_us = total(visits.left_us - visits.entered_us)
    work_us = total(np.where(visits.started_us == NONE, 0, visits.left_us - visits.started_us))
    is_last = np.diff(row, append=NONE) != 0
    so_far_us = np.cumsum(elapsed_us)
    left_us = last.left_us[row] - (so_far_us[is_last][row] - so_far_us)
    return Visits(
        ticket=last.ticket[row],
        station=station,
        entered_us=left_us - elapsed_us,
        started_us=np.where(total((visits.started_us != NONE) * 1) > 0, left_us - work_us, NONE),
        left_us=left_us,
        end=np.where(is_last, last.end[row], End.MOVED),
        sent_back_by=np.full(len(keys), NONE),
        is_skipped=np.zeros(len(keys), dtype=np.bool_),
    )


def _with_skips(visits: Visits, stations: int) -> Visits:
    passed = np.where(visits.is_first, NONE, np.roll(visits.station, 1))
    before = np.maximum(visits.station - passed - 1, 0)
    after = np.where(visits.end == End.DEPLOYED, stations - 1 - visits.station, 0)
    counts = before + 1 + after
    rows = np.repeat(np.arange(len(visits)), counts)
    step = np.arange(len(rows)) - (np.cumsum(counts) - counts + before)[rows]
    real, is_skipped = visits[rows], step != 0
    at_us = np.where(step < 0, real.entered_us, real.left_us)
    return Visits(
        ticket=real.ticket,
        station=real.station + step,
        entered_us=np.where(is_skipped, at_us, real.entered_us),
        started_us=np.where(is_skipped, NONE, real.started_us),
        left_us=np.where(is_skipped, at_us, real.left_us),
        end=np.where(step == after[rows], real.end, End.MOVED),
        sent_back_by=np.where(is_skipped, NONE, real.sent_back_by),
        is_skipped=is_skipped,
    )

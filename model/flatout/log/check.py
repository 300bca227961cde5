"""The checker. It reads only the log, so it holds every engine to the same rules."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from flatout.log.check_people import People
from flatout.log.check_service import service_faults
from flatout.log.check_tickets import Fault, first_fault, ticket_faults
from flatout.log.events import NONE, EventType
from flatout.log.fold import waiting_at
from flatout.log.log import Log
from flatout.log.supply import under_way_until
from flatout.spec import network
from flatout.spec.distributions import Shape
from flatout.spec.durations import Duration
from flatout.spec.model import Model
from flatout.spec.settings import eras

MOST_FAULTS = 20


def check(log: Log) -> list[Fault]:
    """The first faults found, or none. Imported history is held only to order and conservation."""
    faults = list(ticket_faults(log))
    model = log.header.model
    # Each stage takes the one before it for granted.
    if model and not faults:
        faults = [*_route_faults(log, model), *_defect_faults(log, model)]
    if model and not faults:
        people = People(log, model)
        faults = list(islice(people.faults(), MOST_FAULTS))
        faults = faults or list(islice(service_faults(log, model, people.is_personal), MOST_FAULTS))
        faults += [*_patience_faults(log, model), *_supply_faults(log, model)]
        faults += _size_faults(log, model)
    return faults


def _route_faults(log: Log, model: Model) -> Iterator[Fault]:
    """Each event must follow from where its ticket was."""
    previous = log.fold.previous
    before, source, station = log.type[previous], log.station[previous], log.station
    served = before == EventType.START
    waited = ~np.isin(before, (EventType.START, EventType.HOLD))
    routes, kind = network.routes_of(model), log.tickets.kind[log.id - 1]
    first = np.array([route.first for route in routes], dtype=np.int8)[kind]
    onward = np.array([route.onward for route in routes], dtype=np.int8)[kind, source]
    back = np.array([route.back for route in routes], dtype=np.int8)[kind, source]
    reworks, batched, impatient = np.array(
        [(bool(s.rework), bool(s.batch or s.departs), bool(s.patience)) for s in model.stations]
    ).T
    interruptible = np.array([s.interruptible is not None for s in model.stations])
    goes_stale = np.array(
        [bool(s.rework and s.rework.per_deploy is not None) for s in model.stations]
    )
    gives_up = waited & impatient[source] & (before != EventType.INTERRUPT)
    moves_on = served & (station == onward)
    # Schema 1 logs no joining of CI's queue.
    skips_queue = moves_on & (log.header.schema_1 is not None)
    allowed = {
        EventType.ARRIVE: (station == first) | (log.t_us == 0),
        EventType.HOLD: (before == EventType.ARRIVE) & (log.t_us == log.t_us[previous]),
        EventType.ADMIT: (before == EventType.HOLD) & (station == first),
        EventType.QUEUE: moves_on,
        EventType.REWORK: served
        & (station == back)
        & reworks[source]
        & (goes_stale[source] | ~log.conflicts),
        EventType.RETRY: served & (station == source) & batched[source],
        EventType.START: ((waited & (station == source)) | skips_queue) & (log.server >= 0),
        EventType.DEPLOY: served & (onward == len(model.stations)),
        EventType.DROP: (served | gives_up) & (station == source),
        EventType.INTERRUPT: served & (station == source) & interruptible[source],
    }
    right = np.zeros(len(log), dtype=np.bool_)
    for event, follows in allowed.items():
        right |= (log.type == event) & follows
    yield from first_fault(log, "route", ~right, "does not follow from where the ticket was")


def _defect_faults(log: Log, model: Model) -> Iterator[Fault]:
    """Each defect is of the right kind, and the only one of an earlier deploy that brings one."""
    names, kinds = [kind.name for kind in model.kinds], log.tickets.kind
    returns_as = np.array(
        [names.index(k.defects.kind) if k.defects else NONE for k in network.kinds_of(model)]
    )
    wrong = log.brings_defect & (returns_as[kinds[log.id - 1]] == NONE)
    yield from first_fault(log, "defects", wrong, "brings a defect, though its kind has none")
    arrivals = np.flatnonzero(log.cause != NONE)
    rows = np.minimum(log.cause[arrivals], log.id[arrivals]) - 1
    is_right = np.isin(rows, log.id[log.brings_defect] - 1)
    is_right &= log.tickets.left_us[rows] < log.t_us[arrivals]
    is_right &= returns_as[kinds[rows]] == log.kind[arrivals]
    _, firsts, which = np.unique(rows, return_index=True, return_inverse=True)
    is_split = np.array([kind.has_own_sizes for kind in network.kinds_of(model)])
    is_a_piece = is_split[log.kind[arrivals]] & (
        log.t_us[arrivals] == log.t_us[arrivals[firsts[which]]]
    )
    is_right &= is_a_piece | (firsts[which] == np.arange(len(rows)))
    wrong = np.zeros(len(log), dtype=np.bool_)
    wrong[arrivals] = ~is_right
    yield from first_fault(log, "defects", wrong, "is a defect that no deploy brought")


def _patience_faults(log: Log, model: Model) -> Iterator[Fault]:
    """Where patience is one fixed time, nobody waits longer, and nobody gives up sooner."""
    for index, station in enumerate(model.stations):
        patience = station.patience
        if patience is None or patience.shape is not Shape.FIXED:
            continue
        if any(era.stations[index].patience != patience for _, era in eras(model)):
            continue
        limit_us, waits = max(patience.mean_us, 1), log.fold.place == waiting_at(index)
        waits &= log.type != EventType.INTERRUPT
        waited_us = np.append(log.t_us, log.header.horizon_us)[log.fold.next] - log.t_us
        gave_up = np.append(log.type == EventType.DROP, False)[log.fold.next]
        wrong = waits & ((waited_us > limit_us) | (gave_up & (waited_us < limit_us)))
        yield from first_fault(
            log, "patience", wrong, "begins a wait that does not fit its patience"
        )


def _supply_faults(log: Log, model: Model) -> Iterator[Fault]:
    """An endless supply keeps `at_once` under way: never fewer, and more only since it was cut."""
    tickets, ends_us = log.tickets, under_way_until(log)
    in_force = [(int(at), era) for at, era in eras(model) if at < log.header.horizon_us]
    steps_us = np.array([at for at, _ in in_force], dtype=np.int64)
    for index, kind in enumerate(model.kinds):
        if kind.at_once is None:
            continue
        own = (tickets.kind == index) & (ends_us != NONE)
        came_us, went_us = tickets.arrived_us[own], np.sort(ends_us[own])
        t_us = np.unique(np.concatenate([steps_us, came_us, went_us]))
        t_us = t_us[t_us < log.header.horizon_us]
        counts = np.searchsorted(came_us, t_us, "right") - np.searchsorted(went_us, t_us, "right")
        wanted = np.array([era.kinds[index].at_once for _, era in in_force])
        wanted = wanted[np.searchsorted(steps_us, t_us, "right") - 1]
        for at in np.flatnonzero((counts < wanted) | ((counts > wanted) & np.isin(t_us, came_us))):
            event = max(int(log.fold.replayed(t_us[at])) - 1, 0)
            problem = f"{counts[at]} of {kind.name} are under way, and at_once is {wanted[at]}"
            yield Fault("supply", event, f"at {Duration(t_us[at])}, {problem}")
            break


def _size_faults(log: Log, model: Model) -> Iterator[Fault]:
    """Nothing arrives larger than the largest `max_size` that its kind ever has."""
    if log.size is None:
        return
    caps = [[kind.max_size or np.inf for kind in era.kinds] for _, era in eras(model)]
    largest = np.max(caps, axis=0)[log.tickets.kind[log.id - 1]] + 1e-6
    wrong = (log.size > largest) & (log.id > sum(model.initial.values()))
    yield from first_fault(log, "sizes", wrong, "is larger than its kind's max_size")

"""vidigi's event log, which any SimPy model can write."""

import re

import numpy as np

from flatout import limits
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.formats.format import Context, Evidence, Format
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.roles import Role
from flatout.history.importing.table import Integers, Mask
from flatout.history.importing.tickets.naming import kinds_of, labels
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.steps import (
    by_ticket,
    changes,
    in_line,
    named,
    resources,
    staffed,
    untied,
)
from flatout.history.importing.tickets.visits import NOT_YET, Journeys, Visits
from flatout.log.events import NONE

_ARRIVAL, _END, _QUEUE, _USE, _DEPART, _OTHER = range(6)  # in the order of ties
_SUFFIX = re.compile(r"(?i)(?<=\w)[_ ](begins?|starts?|started)$")


def _evidence(draft: Draft) -> Evidence:
    is_own = draft.has("event_type") and (draft.has("entity") or draft.has("event", "time"))
    return Evidence.OWN_HEADERS if is_own else Evidence.NONE


def _read(sheet: Sheet, context: Context) -> Journeys:
    clock = context.clock
    entities, entity = named(sheet, "entity")
    events, event = named(sheet, "event")
    t_us = sheet.required(clock.dates_or_numbers([sheet.column("time")], "minutes")[0], "time")
    step = _steps(sheet)
    _keep_one_run(sheet)
    arrived_us, left_us = _lives(sheet, entity, step, t_us)
    rows = sheet.kept()
    rows = rows[by_ticket(entity[rows], t_us[rows])]
    rows = _untied(rows, entity, t_us, step, event)
    rows = rows[(step[rows] != _ARRIVAL) & (step[rows] != _DEPART)]
    ends_use = ~changes(entity[rows]) & (np.roll(step[rows], 1) == _USE)
    rows = rows[(step[rows] != _END) | ends_use]

    firsts = changes(entity[rows])
    before = np.where(firsts, _ARRIVAL, np.roll(step[rows], 1))
    after = np.where(np.roll(firsts, -1), _DEPART, np.roll(step[rows], -1))
    place, is_served = _places(event[rows], step[rows], after, len(events))
    # A wait begins when the work before it ends, so that the work keeps its true length.
    began_us = np.where(before == _END, np.roll(t_us[rows], 1), t_us[rows])
    began_us[firsts] = arrived_us[entity[rows[firsts]]]
    joins = (step[rows] == _USE) & (before == _QUEUE) & (place == np.roll(place, 1))
    began_us[joins] = np.roll(began_us, 1)[joins]
    lingers = (step[rows] == _END) & (after == _DEPART) & (left_us[entity[rows]] != t_us[rows])
    place[lingers] = np.roll(place, 1)[lingers]
    started_us = np.select([step[rows] == _USE, is_served], [t_us[rows], NOT_YET], MISSING)

    kept = ~np.roll(joins, -1) & ((step[rows] != _END) | lingers)
    rows, place, lingers = rows[kept], place[kept], lingers[kept]
    firsts = changes(entity[rows])
    names = [_SUFFIX.sub("", name) for name in events]
    stations, station = labels(sheet, names, place, "steps", limits.STATIONS)
    stations, station = in_line(stations, station, firsts, np.ones(len(rows), np.bool_))
    resource = np.where(step[rows] == _USE, resources(sheet)[rows], NONE)
    server, sightings = staffed(stations, station, resource, t_us[rows])
    kinds, kind = kinds_of(sheet, rows[firsts])
    tickets = entity[rows[firsts]]
    return Journeys(
        stations=stations,
        visits=Visits(
            np.cumsum(firsts) - 1, station, began_us[kept], started_us[kept], server, lingers
        ),
        names=[entities[each] for each in tickets.tolist()],
        left_us=left_us[tickets],
        dropped=np.zeros(len(tickets), np.bool_),
        kinds=kinds,
        kind=kind,
        rows=rows[firsts],
        sightings=sightings,
        last_us=int(t_us[sheet.used].max()),
    )


def _steps(sheet: Sheet) -> Integers:
    kind, event = sheet.column("event_type"), sheet.column("event")
    at_door = kind.among(["arrival_departure"])
    tests = [
        at_door & event.among(["arrival"]),
        kind.among(["resource_use_end"]),
        kind.among(["queue"]),
        kind.among(["resource_use"]),
        at_door & event.among(["depart", "departure"]),
    ]
    step = np.select(tests, [_ARRIVAL, _END, _QUEUE, _USE, _DEPART], _OTHER)
    sheet.skip(step == _OTHER, "it is no arrival, departure, queue or use of a resource")
    return step


def _keep_one_run(sheet: Sheet) -> None:
    runs, run = sheet.column("run").coded()
    if len(runs) > 1:
        first = min(np.unique(run[sheet.kept()]), key=lambda each: (len(runs[each]), runs[each]))
        sheet.skip(run != first, "it is of a later run, and a log holds one")


def _lives(
    sheet: Sheet, entity: Integers, step: Integers, t_us: Integers
) -> tuple[Integers, Integers]:
    """When each entity was first seen and when it left, after skipping what cannot be placed."""
    size = int(entity.max()) + 1

    def earliest(rows: Mask) -> Integers:
        found_us = np.full(size, -MISSING)
        np.minimum.at(found_us, entity[rows & sheet.used], t_us[rows & sheet.used])
        return found_us

    left_us = earliest(step == _DEPART)
    sheet.skip(t_us > left_us[entity], "it comes after its entity has left")
    placed_us = earliest((step == _QUEUE) | (step == _USE))
    sheet.skip(placed_us[entity] == -MISSING, "its entity never queues or uses a resource")
    sheet.skip((step == _END) & (t_us < placed_us[entity]), "it ends a use that never began")
    return earliest(sheet.used), np.where(left_us == -MISSING, MISSING, left_us)


def _untied(
    rows: Integers, entity: Integers, t_us: Integers, step: Integers, event: Integers
) -> Integers:
    """Keeps the file's order within an instant, unless the file is in no order of time."""
    same = np.diff(entity[rows]) == 0
    if not (same & (np.diff(rows) < 0)).any():
        return rows
    return rows[untied(changes(entity[rows], t_us[rows]), step[rows], event[rows])]


def _places(event: Integers, step: Integers, after: Integers, size: int) -> tuple[Integers, Mask]:
    """The event that names each row's station, and which rows are queues for a resource.

    A queue belongs to the use that follows it. Where none does, it belongs to the one that most
    often does, and a queue that mostly leads to no use is a station of its own.
    """
    is_queue = step == _QUEUE
    leads_on = is_queue & (after == _USE)
    following = np.roll(event, -1)
    pairs, counts = np.unique(
        event[leads_on].astype(np.int64) * size + following[leads_on], return_counts=True
    )
    elsewhere = np.bincount(event[is_queue & (after == _QUEUE)], minlength=size)
    served = np.bincount(event[leads_on], minlength=size) > elsewhere
    usual = np.arange(size)
    for pair in pairs[np.argsort(counts, kind="stable")].tolist():
        if served[pair // size]:
            usual[pair // size] = pair % size
    is_served = is_queue & served[event]
    return np.where(is_served, np.where(leads_on, following, usual[event]), event), is_served


VIDIGI = Format(
    "vidigi",
    "a vidigi event log",
    {
        "entity": Role("the entity's name", "entity_id patient entity", needed=True),
        "event_type": Role("arrival_departure, queue or resource use", "event_type", needed=True),
        "event": Role("the step's name", "event", needed=True),
        "time": Role("when it happened", "time timestamp", needed=True),
        "resource": Role("which resource served", "resource_id"),
        "run": Role("which run of the simulation", "run_number run rep replication"),
        "kind": Role("the kind of entity", "pathway type kind"),
    },
    "save vidigi's log with logger.to_csv(path)",
    grouped_by="entity",
    evidence=_evidence,
    read=_read,
)

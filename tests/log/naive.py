"""The fold and the metrics the slow, plain way, from a log's JSON. An oracle for the fast ones."""

import statistics
from collections import defaultdict
from datetime import timedelta
from fractions import Fraction
from itertools import pairwise

import numpy as np

from flatout.spec.durations import DAY, HOUR, MINUTE, WEEK
from flatout.spec.settings import eras
from tests.log.samples import data_of


def place_of(event, first_station):
    if event["type"] in ("hold", "deploy", "drop"):
        return event["type"]
    return "busy" if event["type"] == "start" else "waiting", event.get("station", first_station)


def naive_places(events, first_station, t_us):
    """The tickets in each place after every event up to `t_us`."""
    latest = {event["id"]: event for event in events if event["t_us"] <= t_us}
    places = defaultdict(set)
    for ticket, event in latest.items():
        places[place_of(event, first_station)].add(ticket)
    return places


def _duty(model, owner, start, end):
    """Of a station's or a pool's servers, a day at a time."""
    own = getattr(owner, "holidays", None)
    if (owner.hours is None and own is None) or end <= start:
        return max(end - start, 0)
    holidays = [own, model.holidays if owner.hours else None]
    days_off = [span for each in holidays if each for span in each.ranges]
    total = 0
    for day in range(start // DAY, end // DAY + 1):
        if any(first <= model.start + timedelta(day) <= last for first, last in days_off):
            continue
        monday = (day - (day + (model.start.weekday() if model.start else 0)) % 7) * DAY
        for opens, closes in owner.hours.spans if owner.hours else [(0, WEEK)]:
            until = min(end, (day + 1) * DAY, monday + closes)
            total += max(0, until - max(start, day * DAY, monday + opens))
    return total


def _ratio(top, bottom):
    return top / bottom if bottom else None


def _spread(name, lengths):
    hours = [length / HOUR for length in lengths]
    return {
        f"{name}_mean_hours": statistics.fmean(hours) if hours else None,
        f"{name}_p50_hours": np.percentile(hours, 50) if hours else None,
        f"{name}_p85_hours": np.percentile(hours, 85) if hours else None,
    }


def _ending(journeys, last):
    return [journey for journey in journeys if journey[-1]["type"] == last]


def _lead(journey):
    return journey[-1]["t_us"] - journey[0]["t_us"]


def _group(journeys, horizon):
    deployed, dropped = _ending(journeys, "deploy"), _ending(journeys, "drop")
    counts = {"arrived": len(journeys), "deployed": len(deployed), "dropped": len(dropped)}
    counts["unfinished"] = len(journeys) - len(deployed) - len(dropped)
    leads = [_lead(journey) for journey in deployed]
    ages = [horizon - j[0]["t_us"] for j in journeys if j[-1]["type"] not in ("deploy", "drop")]
    unfinished = {f"lead_time_km_p{p}_hours": _kaplan_meier(leads, ages, p) for p in (50, 85)}
    unfinished["oldest_open_hours"] = max(ages) / HOUR if ages else None
    return counts | _spread("lead_time", leads) | unfinished


def _kaplan_meier(leads, open_ages, percent):
    left = Fraction(1)
    for age in sorted(set(leads)):
        left *= 1 - Fraction(leads.count(age), sum(other >= age for other in leads + open_ages))
        if left <= Fraction(100 - percent, 100):
            return age / HOUR
    return None


def _admitted_us(journey):
    return next((e["t_us"] for e in journey if e["type"] == "admit"), journey[0]["t_us"])


def naive_metrics(log, warmup_us):
    model, events = log.header.model, data_of(log)["events"]
    horizon, first = int(model.horizon), model.stations[0].name
    span = horizon - warmup_us
    by_ticket, sizes = defaultdict(list), {kind.name: kind.size for kind in model.kinds}
    for event in events:
        by_ticket[event["id"]].append(event)
    for journey in by_ticket.values():
        for event, following in pairwise([*journey, {"t_us": horizon}]):
            event["until"], event["place"] = following["t_us"], place_of(event, first)
            event["size"] = journey[0].get("size") or sizes.get(journey[0].get("kind"), 1)
            following["resumes"] = event["type"] == "interrupt"
            event["is_cut_short"] = following.get("type") == "interrupt"
    counted = [journey for journey in by_ticket.values() if journey[0]["t_us"] >= warmup_us]
    deployed = _ending(counted, "deploy")
    leads = [_lead(journey) for journey in deployed]
    shipped = [e for e in events if e["type"] == "deploy" and e["t_us"] >= warmup_us]
    deploys, work = len(shipped), sum(e["size"] for e in shipped)
    has_defects = any(kind.defects for kind in model.kinds)
    owners = _owners(model)

    def open_at(t_us):
        places = naive_places(events, first, t_us)
        return sum(len(ids) for place, ids in places.items() if place not in ("deploy", "drop"))

    def mean_count(chosen):
        return sum(max(e["until"] - max(e["t_us"], warmup_us), 0) for e in chosen) / span

    starts = [event for journey in deployed for event in journey if event["type"] == "start"]
    worked = sum(_duty(model, owners[_owner(e)], e["t_us"], e["until"]) for e in starts)
    metrics = _group(counted, horizon) | {
        "arrivals_per_day": (len(counted) - (0 if warmup_us else sum(model.initial.values())))
        * DAY
        / span,
        "deploys_per_day": deploys * DAY / span,
        "work_per_day": work * DAY / span,
        "change_failure_rate": _ratio(sum("defect" in e for e in shipped), deploys * has_defects),
        "backlog_growth_per_day": (open_at(horizon) - open_at(warmup_us)) * DAY / span,
        "wip_mean": mean_count(e for e in events if isinstance(e["place"], tuple)),
        "flow_efficiency": _ratio(worked, sum(leads)),
    }
    metrics |= _spread("cycle_time", [j[-1]["t_us"] - _admitted_us(j) for j in deployed])
    services = _services(e for e in events if e["type"] == "start")
    staffing = {name: _staffing(model, name, services, warmup_us) for name in owners}
    costs = []

    def utilization_and_cost(name, busy, pools, billed=0):
        duty = sum(staffing[pool][1] for pool in pools)
        is_limited = all(staffing[pool][2] for pool in pools)
        metrics[f"{name}.utilization"] = _ratio(busy, duty) if is_limited else None
        if cost := owners[name].cost:
            by_the_hour = (duty * cost.per_server_hour + busy * cost.per_busy_hour) / HOUR
            metrics[f"{name}.cost"] = by_the_hour + billed * cost.per_visit
            costs.append(metrics[f"{name}.cost"])

    for name in (f"pools.{pool.name}" for pool in model.pools):
        utilization_and_cost(name, staffing[name][0], [name])
    for station in model.stations:
        name = station.name
        steps = (step for journey in counted for step in pairwise(journey))
        waits = [b["t_us"] - a["t_us"] for a, b in steps if b["place"] == ("busy", name)]
        resumed = sum(e["place"] == ("busy", name) and e["resumes"] for j in counted for e in j)
        here = [e for e in events if e["place"] == ("busy", name)]
        visits = [e for e in here if e["t_us"] >= warmup_us and not e["resumes"]]
        own = {service for service in services if service[1] == name}
        pools = [f"pools.{pool}" for pool in station.pools] or [name]
        busy = sum(_staffing(model, pool, own, warmup_us)[0] for pool in pools)
        metrics[f"{name}.wait_minutes"] = _ratio(sum(waits) / MINUTE, len(waits) - resumed)
        queued = (e for e in events if e["place"] == ("waiting", name))
        metrics[f"{name}.queue_mean"] = mean_count(queued)
        utilization_and_cost(
            name, busy, pools, sum(e["size"] ** bool(station.sized) for e in visits)
        )
        if station.batch or station.departs:
            metrics[f"{name}.batches_per_day"] = len(_services(visits)) * DAY / span
        if station.interruptible is not None:
            cut = _services(e for e in here if e["is_cut_short"] and e["until"] >= warmup_us)
            metrics[f"{name}.interruptions_per_day"] = len(cut) * DAY / span
    metrics["cost"] = sum(costs) if costs else None
    metrics["cost_per_deploy"] = _ratio(sum(costs), deploys) if costs else None
    for kind in model.kinds:
        group = _group([each for each in counted if each[0]["kind"] == kind.name], horizon)
        of_kind = (e for e in shipped if by_ticket[e["id"]][0]["kind"] == kind.name)
        group["work_per_day"] = sum(e["size"] for e in of_kind) * DAY / span
        metrics |= {f"kinds.{kind.name}.{key}": value for key, value in group.items()}
    return metrics


def _services(starts):
    return {(_owner(e), e["station"], e["server"], e["t_us"], e["until"]) for e in starts}


def _owners(model):
    return {s.name: s for s in model.stations} | {f"pools.{p.name}": p for p in model.pools}


def _owner(start):
    return f"pools.{start['pool']}" if "pool" in start else start["station"]


def _staffing(model, name, services, warmup_us):
    """Busy time, on-duty time, and whether the servers were always limited."""
    busy, duty, is_limited = 0, 0, True
    for (opens, era), (closes, _) in pairwise([*eras(model), (model.horizon, None)]):
        station, until = _owners(era)[name], min(closes, model.horizon)
        if station.servers == "unlimited" and until > opens:
            is_limited = False
        staff = 0 if station.servers == "unlimited" else station.servers or 0
        since = max(opens, warmup_us)
        duty += staff * _duty(model, station, since, until)
        for _, _, server, start, end in (each for each in services if each[0] == name):
            served = _duty(model, station, max(start, since), min(end, until))
            busy += served
            duty += served if server >= staff else 0
    return busy, duty, is_limited

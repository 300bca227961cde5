"""The notebook's tables: the metrics, and the tickets at a moment. Names in them stay text."""

import html
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from flatout import Log, Replications
from flatout.log.events import EventType
from flatout.log.fold import DOOR, busy_at, waiting_at
from flatout.log.metric_table import (
    LEAD_TIME,
    LEADING,
    METRICS,
    THROUGHPUT,
    UNDEFINED,
    WORK,
    describe,
)
from flatout.log.metrics import Metrics, shown_metrics
from flatout.spec.durations import rounded
from flatout_view.replay.moments import moment_of

MOST_ROWS = 200

# Every other metric is shown, so a new one needs nothing here.
_BESIDE_THE_HEADLINE = (*LEADING, "arrived", "deployed", "arrivals_per_day")
_TOO_FINE = ("lead_time_mean_hours", "cycle_time_mean_hours")
_TOO_FINE_FOR_A_KIND = (
    *(*_TOO_FINE, "arrived", "dropped", "unfinished", "oldest_open_hours"),
    *("lead_time_km_p50_hours", "lead_time_km_p85_hours"),
)
_REPEATS = {
    WORK: THROUGHPUT,
    "lead_time_km_p50_hours": "lead_time_p50_hours",
    "lead_time_km_p85_hours": LEAD_TIME,
    "cycle_time_p50_hours": "lead_time_p50_hours",
    "cycle_time_p85_hours": LEAD_TIME,
}
"""Each is shown only where it differs from the other."""


def result_tables(log: Log, found: Replications | None) -> str:
    """Of the replications where there are some, and otherwise of the log alone."""
    metrics, header = shown_metrics(log.metrics(), log.header), log.header
    found = found and found.shown
    used = found.means if found else metrics

    def own(name: str) -> str:
        return describe(name).text(metrics[name], [used[name]])

    def best(name: str, beside: Sequence[str] = ()) -> str:
        among = [used.get(each) for each in beside]
        if found is None:
            return describe(name).text(metrics[name], among)
        mean = found.metrics[name]
        return " ".join(describe(name).with_margin(mean.mean, mean.half_width, among)).strip()

    def is_news(name: str) -> bool:
        if name in METRICS and name not in (*_BESIDE_THE_HEADLINE, *_TOO_FINE):
            is_idle = used[name] is None or (name == "dropped" and not used[name])
            return not is_idle and used[name] != used.get(_REPEATS.get(name, ""))
        return False

    columns: dict[str, Callable[[str], str]] = {_own_name(log): own}
    if found:
        columns = {"Mean": best, "This run": own}
    rows = [
        (describe(name).column_over(header.horizon_us), *(text(name) for text in columns.values()))
        for name in filter(is_news, used)
    ]
    line = table(["The line", *columns], rows)
    pools = [pool.name for pool in header.pools[len(header.stations) :]]
    groups = [("Station", "", header.stations), ("Pool", "pools.", pools)]
    beside = "".join(
        _breakdown(title, prefix, members, used, best)
        for title, prefix, members in [*groups, ("Kind", "kinds.", header.kinds)]
        if members
    )
    note = f"Means of {found.basis}, ± their 95% intervals." if found else ""
    intro = plain(note) if note else ""
    return f'{intro}<div class="columns">{line}<div>{beside}</div></div>'


def _own_name(log: Log) -> str:
    return "This history" if log.header.history else "This run"


def _breakdown(
    title: str,
    prefix: str,
    members: Sequence[str],
    values: Metrics,
    text: Callable[[str, Sequence[str]], str],
) -> str:
    columns = {}
    for metric in METRICS.values():
        names = [f"{prefix}{member}.{metric.name}" for member in members]
        # A history without starts of work cannot tell waiting from working.
        is_known = any(values.get(name) is not None for name in names)
        if is_known and metric.name not in _TOO_FINE_FOR_A_KIND:
            columns[metric.column] = [text(n, names) if n in values else UNDEFINED for n in names]
    return table([title, *columns], zip(members, *columns.values(), strict=True))


def tickets_told(log: Log, t_us: int) -> str:
    state = log.state(t_us)
    count = state.arrived - state.deployed - state.dropped
    return f"In the system at {moment_of(log.header, t_us)}: {count:,}."


def ticket_table(log: Log, t_us: int) -> str:
    count, rows = tickets_at(log, t_us)
    cut = plain(f"The oldest {len(rows):,} are listed.") if len(rows) < count else ""
    return cut + (table(list(rows[0]), (list(row.values()) for row in rows)) if rows else "")


def tickets_at(log: Log, t_us: int) -> tuple[int, list[dict[str, str]]]:
    """How many there are, and a row for each of the oldest."""
    fold, header = log.fold, log.header
    places = [DOOR, *(at(s) for s in range(len(header.stations)) for at in (waiting_at, busy_at))]
    events = np.concatenate([fold.occupants(place, t_us) for place in places])
    names = header.history.ticket_names if header.history else ()

    sizes = log.tickets.size
    has_sizes = bool((sizes != 1).any())

    def row(event: int) -> dict[str, str]:
        number, origin, station = int(log.id[event]), fold.origin[event], log.station[event]
        kind = {"Kind": header.kinds[log.kind[origin]]} if header.kinds else {}
        hours = header.pools[log.pool[event]].hours
        status = "in service" if hours.next_open(t_us) == t_us else "paused"
        statuses: dict[int, str] = {
            EventType.START: status,
            EventType.ENTER: "start not known",
            EventType.INTERRUPT: "interrupted",
        }
        return {
            "Ticket": names[number - 1] if number <= len(names) else str(number),
            **kind,
            **({"Size": f"{sizes[number - 1]:.3g}"} if has_sizes else {}),
            "Station": header.stations[station] if station >= 0 else "(the door)",
            "Status": statuses.get(int(log.type[event]), "waiting"),
            "Here for": rounded(t_us - log.t_us[event]),
            "Age": rounded(t_us - log.t_us[origin]),
        }

    oldest = events[np.argsort(log.id[events])[:MOST_ROWS]]
    return len(events), [row(event) for event in oldest.tolist()]


def plain(text: str) -> str:
    return f'<p class="plain">{html.escape(text)}</p>'


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Each row starts with its name; the rest are figures."""
    head = "".join(f'<th scope="col">{html.escape(text)}</th>' for text in heads)
    body = "".join(
        f'<tr><th scope="row">{html.escape(name)}</th>'
        + "".join(f"<td>{html.escape(cell)}</td>" for cell in cells)
        + "</tr>"
        for name, *cells in rows
    )
    markup = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="figures" tabindex="0">{markup}</div>'

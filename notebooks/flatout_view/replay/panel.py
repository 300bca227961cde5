"""The words around the replay. They are part of `Panel` in player/contract.ts."""

from dataclasses import dataclass, field
from typing import Literal

from flatout import Log, Model, Replications
from flatout.log.course import course_of
from flatout.log.metric_table import LEADING, THROUGHPUT, describe
from flatout.log.metrics import Metrics, counts_unfinished, shown_metrics
from flatout.log.verdict import headline, is_overloaded
from flatout.spec.words import settings_words
from flatout_view.replay.moments import epoch_ms, period_of

_MOST_CHANGES_SHOWN = 20


@dataclass(frozen=True)
class Notice:
    level: Literal["info", "warning", "error"]
    text: str


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Fork:
    key: str | None
    at_us: int
    text: str


@dataclass(frozen=True)
class Panel:
    title: str
    headline: str
    figures: list[Figure]
    question: str = ""
    forks: list[Fork] = field(default_factory=list)
    epoch_ms: float | None = None
    notices: list[Notice] = field(default_factory=list)


def panel_of(log: Log) -> Panel:
    metrics, model = shown_metrics(log.metrics(), log.header), log.header.model
    if log.header.history and not log.header.is_recorded:
        return Panel(
            "History", _what_happened(log, metrics), _figures(metrics, "of deployed tickets")
        )
    course = course_of(log)
    counted = "counting open tickets" if counts_unfinished(log.header) else "of deployed tickets"
    is_rising = is_overloaded(metrics, log.header, course=course)
    return Panel(
        title=(model.name or "Unnamed model") if model else "Your own model",
        headline=headline(metrics, log.header, course=course),
        figures=_figures(metrics, "and rising" if is_rising else counted),
        question=(model and model.question) or "",
        forks=own_changes(model) if model else [],
        epoch_ms=epoch_ms(log.header),
    )


def figures_of_runs(found: Replications) -> list[Figure]:
    """The replications' counterparts of a panel's figures, in the same order."""

    def figure(name: str) -> Figure:
        metric, ends = describe(name), found.shown.spread(name)
        mean = metric.text(found.shown.metrics[name].mean, ends or ())
        rising = " (still rising)" if found.overloaded and metric.is_time else ""
        return Figure(metric.column + rising, metric.span(ends) if ends else mean, f"mean {mean}")

    return [figure(name) for name in LEADING]


def own_changes(model: Model) -> list[Fork]:
    return [
        Fork(None, int(change.at), settings_words(model, change.set))
        for change in model.changes[:_MOST_CHANGES_SHOWN]
    ]


def _what_happened(log: Log, metrics: Metrics) -> str:
    """A model's headline tells of the long run, which a history cannot."""
    stations = log.header.stations
    counts = [f"{metrics[name]:,}" for name in ("arrived", "deployed", "dropped", "unfinished")]
    told = "Tickets {}: {} arrived, {} deployed, {} dropped and {} still open.".format(
        period_of(log), *counts
    )
    if len(stations) == 1:
        return told
    fullest = max(stations, key=lambda name: metrics[f"{name}.queue_mean"] or 0)
    return f"{told} Work piles up most at {fullest}."


def _figures(metrics: Metrics, of_times: str) -> list[Figure]:
    oldest = describe("oldest_open_hours").text(metrics["oldest_open_hours"])
    notes = {
        THROUGHPUT: f"{metrics['deployed']:,} of {metrics['arrived']:,} tickets",
        "unfinished": f"the oldest for {oldest}" if metrics["unfinished"] else "",
    }
    return [
        Figure(metric.column, metric.text(metrics[metric.name]), notes.get(metric.name, of_times))
        for metric in map(describe, LEADING)
    ]

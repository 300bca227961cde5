"""The fifth step: the model's forecast, drawn against what happened and the no-model baseline."""

from datetime import date, timedelta
from typing import Any

import numpy as np

from flatout.experiments.answers import interval
from flatout.history.backtesting import LABELS, Backtest, range_of
from flatout.history.scores import STEPS, Numbers
from flatout.log.metric_table import LEAD_TIME, describe
from flatout_view.history.forms import box, form, heading, row, submit
from flatout_view.report.markup import card, paragraph, table
from flatout_view.report.plot import Spot, area, line, plot, stretched
from flatout_view.report.scales import Scale, Ticks

_INTRO = (
    "Would the model have foretold what happened? It is fitted to only what was known by a Monday, "
    "with the head counts above, and predicts the next 13 weeks, at up to four cuts. With a cut of "
    "your own, or a short history, it predicts all the rest."
)
_LEGEND = {
    "h-key-actual": "what happened",
    "h-key-model": "model",
    "a-key-band": "its 90% range",
    "h-key-baseline": "no model: the past repeats",
}
_MEASURES = {
    "deploys_per_day": "Deploys a day",
    "wip_mean": "Work in progress, mean",
    "lead_time_p50_hours": "Lead time, p50",
    "lead_time_p85_hours": "Lead time, p85",
    "wasserstein_hours": "Error of lead times (Wasserstein)",
}
_CUT_HEADS = ("Cut", "Outside its 90% range", "Error of lead times", "With no model")
_DATE_TICKS = 3


def cut_html(cut: str, has_dates: bool) -> str:
    kind = 'type="date"' if has_dates else 'type="text" placeholder="such as 8w"'
    field = box("Cut on a Monday (optional)", "cut", cut, kind)
    controls = form("backtest", row(field, submit("Backtest", "primary")))
    return heading("Backtest it") + paragraph(_INTRO) + controls


def backtest_html(test: Backtest, has_dates: bool) -> str:
    days = _days(test, has_dates)
    deploys = _title(test, "deploys_per_day", "the rate of deploys")
    wip = _title(test, "wip_mean", "mean work in progress")
    cards = [
        _over_time(test, "deployed", deploys, "Counted from the cut.", days),
        _over_time(test, "wip", wip, "With what was open at the cut.", days),
        _lead_times(test),
    ]
    heads = ["Measure", "Happened", "Model", "Its 90% range", "No model"]
    return (
        paragraph(test.verdict, "verdict")
        + (table("Each cut", _CUT_HEADS, _cuts(test), words=[1]) if test.earlier else "")
        + f'<div class="a-cards">{"".join(cards)}</div>'
        + table("Backtest", heads, map(_cells, test.rows()))
    )


def _cuts(test: Backtest) -> list[list[str]]:
    cuts = (*test.earlier, test)
    all_hours = [hours for each in cuts for hours in each.distance_hours]

    def cells(each: Backtest) -> list[str]:
        missed = [LABELS[row["measure"]] for row in each.rows()[:-1] if not row["in_range"]]
        errors = (describe(LEAD_TIME).text(hours, all_hours) for hours in each.distance_hours)
        return [each.cut, ", ".join(missed) or "nothing", *errors]

    return [cells(each) for each in cuts]


def _title(test: Backtest, measure: str, name: str) -> str:
    found = next(each for each in test.rows() if each["measure"] == measure)
    if found["model"] is None:
        return f"The model cannot tell {name}"
    if found["in_range"]:
        return f"The model's range holds {name}"
    return f"The model puts {name} too {'high' if found['model'] > found['actual'] else 'low'}"


def _cells(found: dict[str, Any]) -> list[str]:
    name, among = found["measure"], [found[key] for key in ("actual", "model", "baseline")]

    def text(key: str) -> str:
        return describe(name).text(found[key], among)

    if found["actual"] is None:
        return [_MEASURES[name], "", text("model"), "", text("baseline")]
    ends = None if found["model_low"] is None else (found["model_low"], found["model_high"])
    spread = interval(describe(name), ends, among) + ("" if found["in_range"] else " (missed)")
    return [_MEASURES[name], text("actual"), text("model"), spread, text("baseline")]


def _days(test: Backtest, has_dates: bool) -> tuple[str, Ticks]:
    length = test.actual.days
    if not has_dates:
        return "days after the cut", Scale(0, length).ticks()
    cut, unit = date.fromisoformat(test.cut), 7 if length >= 14 else 1
    step = unit * int(np.ceil(length / _DATE_TICKS / unit))
    days = {day: cut + timedelta(day) for day in range(0, int(0.95 * length) + 1, step)}
    ticks = [
        (round(100 * day / length, 2), f"{when:%b %Y}" if length > 365 else f"{when.day} {when:%b}")
        for day, when in days.items()
    ]
    return f"from the cut on {cut.day} {cut:%b %Y}", ticks


def _over_time(test: Backtest, curve: str, title: str, note: str, across: tuple[str, Ticks]) -> str:
    actual, baseline, *runs = (
        getattr(each, curve) for each in (test.actual, test.baseline, *test.predictions)
    )
    top = max(actual.max(), baseline.max(), range_of(np.array(runs)).max(), 1)
    up = Scale.over([0, float(top)])
    marks = _marks(actual, baseline, runs, up)
    chart = plot(marks, f"{title}. {test.verdict}", across, ("tickets", up.ticks(whole=True)))
    return card(title, note, chart, _LEGEND)


def _lead_times(test: Backtest) -> str:
    samples = (test.actual.lead_hours, test.baseline.lead_hours, test.predicted_lead_hours)
    # The last few tickets would squeeze the rest against the axis.
    longest = max(float(np.percentile(each, 97)) for each in samples if len(each))
    across, up = Scale.of_metric(LEAD_TIME, [0, longest]), Scale(0, 100)
    hours = np.linspace(0, across.high, STEPS + 1)
    finishing = [each for each in test.predictions if len(each.lead_hours)] or test.predictions
    actual, baseline, *runs = (
        100 * np.searchsorted(leads, hours, side="right") / max(len(leads), 1)
        for leads in (each.lead_hours for each in (test.actual, test.baseline, *finishing))
    )
    axes = (f"lead time, {across.unit}", across.ticks()), ("% done within it", up.ticks())
    chart = plot(_marks(actual, baseline, runs, up), f"Lead times. {test.verdict}", *axes)
    title = _title(test, "lead_time_p85_hours", "p85 lead time")
    return card(title, "Lead times of tickets that arrived after the cut.", chart, _LEGEND)


def _marks(actual: Numbers, baseline: Numbers, runs: list[Numbers], up: Scale) -> str:
    def spots(values: Numbers) -> list[Spot | None]:
        return [(round(100 * at / STEPS, 2), up.at(v)) for at, v in enumerate(values.tolist())]

    low, middle, high = range_of(np.array(runs))
    return stretched(
        area(spots(low), spots(high))
        + line(spots(middle), "a-curve")
        + line(spots(baseline), "h-baseline")
        + line(spots(actual), "h-actual")
    )

"""Advice: the single changes, ranked by what they gain, and the WIP limit."""

from flatout.experiments.advise.advice import Advice, Suggestion, gain_name, start_note
from flatout.experiments.advise.staffing import Staffing
from flatout.experiments.advise.wip_limit import WipAdvice
from flatout.experiments.answers import OF_THE_MEAN, interval
from flatout.log.metric_table import COST, describe
from flatout_view.report.compare import interval_legend, tolerated, tone_of
from flatout_view.report.markup import (
    actions,
    card,
    load_button,
    option_buttons,
    paragraph,
)
from flatout_view.report.scales import Scale
from flatout_view.report.staffing import staffing_picture
from flatout_view.report.stages import stages_picture
from flatout_view.report.strips import Strip, band, bar, rule, strips, whisker

_MOST_CHARTED = 16


def picture(found: Advice | Staffing, interactive: bool) -> str:
    if isinstance(found, Staffing):
        return staffing_picture(found, interactive)
    more = _for_cost(found) + (_wip(found.wip, interactive) if found.wip else "")
    catches = "".join(map(paragraph, found._catches))
    return (
        stages_picture(found.delays.times if found.delays else [])
        + (_gains(found, interactive) if found.changes else "")
        + catches
        + (f'<div class="a-cards">{more}</div>' if more else "")
    )


def _gains(found: Advice, interactive: bool) -> str:
    comparison, charted = found.comparison, found.changes[:_MOST_CHARTED]
    goal = comparison.goal
    slack = tolerated(comparison, goal)
    differences = [change.option.judged[goal] for change in charted]
    ends = [end for each in differences for end in each.ci95 or (each.mean,)]
    scale = Scale.of_metric(goal, [-1.5 * slack, 1.5 * slack, *ends])

    gains = [change.gain for change in charted]

    def strip(change: Suggestion) -> Strip:
        name, option = change.move.label, change.option
        index = comparison.options.index(option)
        mean, ci95 = option.judged[goal].mean, option.judged[goal].ci95
        ends = interval(describe(goal), ci95, gains, is_change=True)
        hours = f", for {option.extra_hours:,.0f} h a week" * (
            change.is_worth_it and option.extra_hours > 0
        )
        return Strip(
            name,
            bar(scale, 0, mean or 0, "a-faint") + whisker(scale, mean, ci95),
            f"{describe(goal).signed(mean, gains)} ({OF_THE_MEAN} {ends}), {change.judgement}",
            describe(goal).signed(mean, gains),
            change.judgement + hours,
            tone_of(option, goal),
            option_buttons(name, index, option.settings) if interactive else "",
        )

    count, worth = len(found.changes), sum(change.is_worth_it for change in found.changes)
    title = f"{worth or 'None'} of {count} single changes {'are' if worth > 1 else 'is'} worth it"
    today = comparison.baseline.mean(goal)
    level = "undefined" if today is None else describe(goal).phrase(today)
    subtitle = f"As modelled, {describe(goal).label} is {level}."
    subtitle = f"{subtitle} {start_note(found.setup.model)}".strip()
    if len(charted) < count:
        subtitle += f" These are the first {len(charted)}; the table has them all."
    behind = band(scale, -slack, slack) + rule(scale, 0)
    axis = f"Change in {describe(goal).label}, {scale.unit}"
    body = strips(map(strip, charted), scale, axis, behind)
    return card(title, subtitle, body, interval_legend(comparison))


def _per_cost(change: Suggestion) -> str:
    """A change that is not worth it has only noise to divide by its cost."""
    if not change.is_worth_it or change.extra_cost is None:
        return ""
    return (
        describe(change.goal).text(change.gain_per_cost) if change.extra_cost else "no extra cost"
    )


def _for_cost(found: Advice) -> str:
    changes, goal = found.by_cost[:_MOST_CHARTED], found.comparison.goal
    if not changes:
        return ""
    scale = Scale.of_metric(goal, [0, *(change.gain_per_cost for change in changes)])
    rows = (
        Strip(
            change.move.label,
            bar(scale, 0, change.gain_per_cost or 0),
            f"gains {describe(goal).text(change.gain)} "
            f"for {describe(COST).text(change.extra_cost)} more",
            _per_cost(change),
            f"(costs {describe(COST).text(change.extra_cost)} more)" if change.extra_cost else "",
            "good",
        )
        for change in changes
    )
    axis = f"{gain_name(goal)} for each 1,000 of extra cost, {scale.unit}"
    return card(
        f"Most gain for its cost: {changes[0].move.label}",
        f"Of the priced changes that are worth it. Costs are over {found.setup.measured}.",
        strips(rows, scale, axis, rule(scale, 0)),
    )


def _wip(wip: WipAdvice, interactive: bool) -> str:
    button = actions(load_button(f"a WIP limit of {wip.limit:,}", wip.settings, "Load this limit"))
    body = paragraph(wip.verdict, "text") + (button if interactive else "")
    return card(f"If you limit work in progress: {wip.limit:,} at a time", "", body)

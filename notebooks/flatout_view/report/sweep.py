"""A sweep: a curve for one setting, and a heat map for two."""

from dataclasses import replace

from flatout.experiments.sweep.ceiling import Ceiling, Raise
from flatout.experiments.sweep.sweep import Sweep
from flatout.spec.network import called
from flatout_view.report.curve import curve_html
from flatout_view.report.heat_map import heat_map_html
from flatout_view.report.markup import actions, card, load_button, paragraph
from flatout_view.report.scales import Scale
from flatout_view.report.strips import Strip, bar, rule, strips


def picture(sweep: Sweep, interactive: bool) -> str:
    drawn = (curve_html if len(sweep.axes) == 1 else heat_map_html)(sweep, interactive)
    if found := sweep.ceiling:
        against = curve_html(replace(sweep, metric=found.target.metric), interactive)
        beside = drawn * (sweep.metric != found.target.metric)
        drawn = f'<div class="a-cards">{against}{beside}</div>{_raises(found, interactive)}'
    return drawn + ("" if interactive else "".join(map(paragraph, sweep.notes())))


def _raises(found: Ceiling, interactive: bool) -> str:
    if not (found.raises and found.last):
        return ""
    scale = Scale.over([0, 1, *(each.steps for each in found.raises)])

    def strip(each: Raise) -> Strip:
        price = f"for {each.extra_hours:,.0f} h a week" * (each.extra_hours > 0)
        button = actions(load_button(each.label, each.settings)) * bool(each.settings)
        return Strip(
            each.label,
            bar(scale, 0, each.steps),
            f"meets the target up to {each.reach}",
            each.reach,
            ", ".join(filter(None, [price, f"but {each.catch}" * bool(each.catch)])),
            "plain" if each.steps <= 0 else "warning" if each.catch else "good",
            button * interactive,
        )

    best, role = found.best_raise, found.axis.role
    title = f"What raises it most: {best.label}" if best else "No change that was tried raises it"
    subtitle = (
        f"The most that meets the target with each change. As modelled, it is {found.last.said}."
    )
    axis = f"More {called(role)}" if role else "Steps further along the range"
    return card(title, subtitle, strips(map(strip, found.raises), scale, axis, rule(scale, 0)))

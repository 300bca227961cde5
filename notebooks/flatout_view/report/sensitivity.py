"""Sensitivity: a tornado chart, and the values at which the recommendation flips."""

from html import escape

from flatout.experiments.advise.sensitivity import SWING, Flip, Sensitivity, Swing
from flatout.log.metric_table import describe
from flatout_view.report.markup import actions, card, load_button, paragraph, tag, with_interval
from flatout_view.report.scales import Scale
from flatout_view.report.strips import Strip, bar, rule, strips

_MOST_CHARTED = 12
_LOWER, _HIGHER = f"{SWING:.0%} lower", f"{SWING:.0%} higher"


def picture(found: Sensitivity, interactive: bool) -> str:
    if not found.swings:
        return ""
    return _tornado(found) + _flips(found, interactive)


def _tornado(found: Sensitivity) -> str:
    metric, centre, charted = found.metric, found.centre.mean, found.swings[:_MOST_CHARTED]
    name = describe(metric).label
    if centre is None:
        return paragraph(f"There is no chart, since {name} is undefined in this model.")
    means = [end.mean for swing in charted for end in (swing.low, swing.high)]
    scale = Scale.of_metric(metric, [centre, *means])

    def strip(swing: Swing) -> Strip:
        low, high = swing.low.mean, swing.high.mean
        # On the same side of the centre, one bar would hide the other.
        is_split = low is not None and high is not None and (low - centre) * (high - centre) > 0
        bars = (
            bar(scale, centre, mean, kind, lane * is_split)
            for mean, kind, lane in ((low, "a-lower", -1), (high, "a-higher", 1))
            if mean is not None
        )
        return Strip(
            found._label(swing),
            "".join(bars),
            f"{name} is {with_interval(metric, swing.low)} at {swing.said(1 - SWING)}, "
            f"and {with_interval(metric, swing.high)} at {swing.said(1 + SWING)}",
            f"{describe(metric).text(low, means)} → {describe(metric).text(high, means)}",
            f"(input {swing.said(1 - SWING)} → {swing.said(1 + SWING)})",
        )

    widest = charted[0]
    title = (
        f"The {widest.input.label} moves {name} most" if widest.width else f"No input moves {name}"
    )
    where = "the recommended staffing" if found.target else "the model as it is"
    if found.target and all(each.servers == "unlimited" for each in found.varied.stations):
        where = "unlimited servers"
    subtitle = f"One input at a time. The centre is {where}: {describe(metric).text(centre)}."
    if len(charted) < len(found.swings):
        subtitle += f" These are the widest {len(charted)}; the table has them all."
    body = strips(
        map(strip, charted), scale, f"{describe(metric).heading}, {scale.unit}", rule(scale, centre)
    )
    return card(
        title, subtitle, body, {"a-lower": f"input {_LOWER}", "a-higher": f"input {_HIGHER}"}
    )


def _flips(found: Sensitivity, interactive: bool) -> str:
    def item(swing: Swing, flip: Flip) -> str:
        name = swing.input.label
        change = f"{name} from {swing.said()} to about {swing.said(flip.factor)}"
        share = f"{flip.factor - 1:+.0%}".replace("-", "−")
        tone = "warning" if abs(flip.factor - 1) <= SWING else "plain"
        button = actions(load_button(change, flip.settings)) if interactive else ""
        return (
            f"<li><p><strong>{escape(change)}</strong> {tag(share, tone)}<br>"
            f"Then {escape(flip.instead)}.</p>{button}</li>"
        )

    flips = [(swing, flip) for swing in found.swings for flip in swing.flips]
    flips.sort(key=lambda pair: abs(pair[1].factor - 1))
    if not flips:
        return ""
    items = "".join(item(*pair) for pair in flips[:_MOST_CHARTED])
    subtitle = "The nearest first. The table says how far each input was tried."
    return card("Where the recommendation flips", subtitle, f'<ul class="a-list">{items}</ul>')

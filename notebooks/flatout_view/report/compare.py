"""A comparison: each option's paired differences from the baseline."""

from html import escape

from flatout.experiments.answers import OF_THE_MEAN, interval
from flatout.experiments.compare.comparison import Comparison
from flatout.experiments.compare.differences import Finding
from flatout.experiments.compare.judging import Option
from flatout.log.metric_table import Unit, describe
from flatout.spec.words import settings_words
from flatout_view.report.markup import card, option_buttons, paragraph, tag
from flatout_view.report.scales import Scale
from flatout_view.report.strips import Strip, band, rule, strips, whisker

_MOST_PARTS = 4


def picture(found: Comparison, interactive: bool) -> str:
    first = found.options[0]
    # A kind or a line of cost gets a chart of its own only if an option moves it.
    parts = [name for name in first.all_judged if name not in first.judged]
    moved = [name for name in parts if any(o.all_judged[name].matters for o in found.options)]
    charts = "".join(_chart(found, metric) for metric in [*first.weighed, *moved[:_MOST_PARTS]])
    # The page has the options in its form.
    meanings = "" if interactive else "".join(map(paragraph, _meanings(found)))
    return f'<div class="a-cards">{charts}</div>{_sentences(found, interactive)}{meanings}'


def _meanings(found: Comparison) -> list[str]:
    model = found.baseline.header.model
    named = (option for option in found.options if option.settings and not option.words)
    return [f"{o.name}: {settings_words(model, o.settings)}." for o in named] if model else []


def tone_of(option: Option, metric: str) -> str:
    finding = option.all_judged[metric].finding
    if option.helps(metric):
        return "good"
    if finding is Finding.BETTER:
        return "warning"
    return "bad" if finding is Finding.WORSE else "plain"


def tolerated(found: Comparison, metric: str) -> float:
    return found.tolerance * abs(found.options[0].all_judged[metric].baseline or 0)


def interval_legend(found: Comparison) -> dict[str, str]:
    return {
        "a-key-whisker": "mean, and its 95% interval",
        "a-key-tolerance": f"too small to matter (±{100 * found.tolerance:g}%)",
    }


def _chart(found: Comparison, metric: str) -> str:
    slack = tolerated(found, metric)
    ends = [end for option in found.options for end in option.all_judged[metric].ci95 or ()]
    means = [option.all_judged[metric].mean for option in found.options]
    # The band never fills the chart, so that it reads as a band.
    scale = Scale.of_metric(metric, [-1.5 * slack, 1.5 * slack, *ends, *means])

    def strip(option: Option) -> Strip:
        change = option.all_judged[metric]
        finding = option.finding(metric)
        ends = interval(describe(metric), change.ci95, means, is_change=True)
        return Strip(
            option.label,
            whisker(scale, change.mean, change.ci95),
            f"{describe(metric).signed(change.mean, means)} ({OF_THE_MEAN} {ends}), {finding}",
            describe(metric).signed(change.mean, means),
            finding,
            tone_of(option, metric),
        )

    behind = band(scale, -slack, slack) + rule(scale, 0)
    body = strips(map(strip, found.options), scale, f"Difference, {scale.unit}", behind)
    baseline = found.baseline.mean(metric) if metric in found.baseline.values else 0
    against = "undefined" if baseline is None else describe(metric).phrase(baseline)
    against += f" over {found.setup.measured}" * (describe(metric).unit is Unit.MONEY)
    subtitle = f"Against the baseline ({against}), on the same {found.setup.runs:,} seeds."
    return card(_title(found, metric), subtitle, body, interval_legend(found))


def _title(found: Comparison, metric: str) -> str:
    name, changes = describe(metric).label, [option.all_judged[metric] for option in found.options]
    if all(change.finding is Finding.UNDEFINED for change in changes):
        return f"{describe(metric).heading} cannot be compared"
    moved = [c.mean or 0 for c in changes if c.finding in (Finding.BETTER, Finding.WORSE)]
    if not moved:
        return f"No clear change that matters in {name}"
    counts = {"rises": sum(m > 0 for m in moved), "falls": sum(m < 0 for m in moved)}
    if len(changes) == 1:
        return f"{describe(metric).heading} {'rises' if counts['rises'] else 'falls'}"
    ways = " and ".join(f"{way} with {_options(n)}" for way, n in counts.items() if n)
    return f"{describe(metric).heading} {ways}"


def _options(count: int) -> str:
    return f"{count} option{'s' * (count > 1)}"


def _sentences(found: Comparison, interactive: bool) -> str:
    is_alone, best = len(found.options) == 1, found.best
    if is_alone and not interactive:
        return ""
    items = "".join(
        f"<li><p><strong>{escape(option.label)}</strong> "
        + (tag("helps most", "good") if option is best and not is_alone else "")
        + ("" if is_alone else f"<br>{escape(option.verdict)}")
        + f"</p>{option_buttons(option.label, index, option.settings) * interactive}</li>"
        for index, option in enumerate(found.options)
    )
    return f'<ul class="a-list">{items}</ul>'

"""The fourth step: head counts, the fitted model, what-ifs, and consent to share it."""

from collections.abc import Iterable, Mapping
from html import escape

from flatout import limits
from flatout.history.fitting.fit import Fit
from flatout.history.fitting.what_if import WhatIf, is_wide
from flatout.log.metric_table import LEAD_TIME, THROUGHPUT, describe
from flatout_view.history.forms import box, bullets, form, heading, press, row, submit
from flatout_view.report.markup import actions, capital, card, paragraph, shortened, tag
from flatout_view.report.scales import Scale
from flatout_view.report.stages import stages_picture
from flatout_view.report.strips import Strip, rule, strips, whisker

HEADING = heading("Fit a model")
STATION, EFFORT = "station:", "effort:"
"""Before a field's name, which would otherwise hide any property of its form."""

_TONES = {"measured": "good", "inferred": "accent", "assumed": "warning"}
_LONGEST_VALUE = 70
_EMPIRICAL = "{empirical: ["
_PEOPLE = (
    "How many people work at each station? Any count that the data gives is filled in. "
    "If you know how much work a ticket really takes there, say that too, and what-ifs will rest "
    "on it."
)
_RANGES = "The dot is the best fit, and the line spans the fits that match."
_COUNT = f'type="number" min="1" max="{limits.SERVERS}"'
_CONSENT = (
    "This is everything that the model holds. It has your stations' and kinds' names, and times "
    "and rates from your history, the day that it ends and what it cannot show, but no ticket's "
    "name. Once you use it, it goes into this page's address, and so into your browser's history "
    "and any link that you copy."
)


def people_html(
    counts: Mapping[str, int | None], unused: Mapping[str, int], efforts: Mapping[str, str]
) -> str:
    """`unused` has those that the data gave and the fit left out."""

    def count_box(name: str, count: int | None) -> str:
        hint = f"{unused[name]} seen, not used" if name in unused else "not known"
        people = box(
            f"People at {name}", STATION + name, str(count or ""), f'{_COUNT} placeholder="{hint}"'
        )
        hint = 'type="text" placeholder="such as 30m"'
        work = box(f"Hands-on time at {name}", EFFORT + name, efforts.get(name, ""), hint)
        return f'<div class="h-pair">{people}{work}</div>'

    boxes = "".join(count_box(name, count) for name, count in counts.items())
    grid = f'<div class="h-grid h-people">{boxes}</div>'
    return HEADING + paragraph(_PEOPLE) + form("fit", grid, actions(submit("Fit", "primary")))


def fit_html(fit: Fit) -> str:
    heads = ("Value", "Fitted as", "Basis", "Sample", "How")
    body = "".join(
        f'<tr><th scope="row">{escape(each["path"])}</th>'
        f'<td class="a-words" data-head="Fitted as">{escape(_brief(each["value"]))}</td>'
        f'<td data-head="Basis">{tag(each["basis"], _TONES[each["basis"]])}</td>'
        f'<td data-head="Sample">{format(each["samples"], ",") if each["samples"] else ""}</td>'
        f'<td class="a-words" data-head="How">{escape(capital(each["how"]))}</td></tr>'
        for each in fit.rows()
    )
    head = "".join(
        f'<th scope="col" class="{"a-words" * (at in (1, 4))}">{text}</th>'
        for at, text in enumerate(heads)
    )
    return (
        paragraph(fit.verdict, "verdict")
        + stages_picture(fit.time_by_stage)
        + "<details><summary>The fitted values, and what was simplified</summary>"
        + bullets(list(fit.notes))
        + '<div class="a-table" tabindex="0" role="group" aria-label="Fitted values">'
        + f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div></details>"
    )


def option_html(fit: Fit) -> str:
    example = next(iter(fit.likely_options), "wip_limit=10")
    hint = f'type="text" required placeholder="{escape(example)}"'
    return form("ask", row(box("What if, as a setting", "option", "", hint), submit("Ask")))


def refit_html(stage: str, option: str) -> str:
    why = (
        f"“{option}” cannot be answered yet. {stage} was fitted as a delay, so its time includes "
        "waiting, and a head count would turn that waiting into work."
    )
    count = box(f"People at {stage} today", STATION + stage, "", f"{_COUNT} required")
    asked = f'<input type="hidden" name="option" value="{escape(option)}">'
    offer = form("refit", asked, row(count, submit("Fit again, and ask", "primary")))
    return f'<div class="h-consent" role="alert">{paragraph(why, "text")}{offer}</div>'


def what_ifs_html(answers: Iterable[WhatIf]) -> str:
    listed = list(answers)
    if not listed:
        return ""
    titles = {
        LEAD_TIME: "Would p85 lead time fall?",
        THROUGHPUT: "Would more tickets deploy a day?",
    }
    cards = "".join(_ranges(listed, metric, title) for metric, title in titles.items())
    verdicts = bullets([each.verdict for each in listed])
    return f'<div class="a-cards">{cards}</div>{verdicts}{paragraph(listed[0].baseline_note)}'


def use_html() -> str:
    return actions(press("Use this model…", "offer"), press("Download the model", "save_model"))


def consent_html(fit: Fit) -> str:
    text = f'<pre tabindex="0" role="group" aria-label="The fitted model">{escape(fit.text)}</pre>'
    buttons = actions(
        press("Use it, and put it in the link", "use", "primary"), press("Cancel", "decline")
    )
    return f'<div class="h-consent">{paragraph(_CONSENT, "text")}{text}{buttons}</div>'


def _brief(value: str) -> str:
    """A long list of times, which is sorted, is told by its ends and its middle."""
    if len(value) > _LONGEST_VALUE and value.startswith(_EMPIRICAL):
        times = value.removeprefix(_EMPIRICAL).removesuffix("]}").split(", ")
        return f"empirical: {times[0]} to {times[-1]}, median {times[len(times) // 2]}"
    return shortened(value, _LONGEST_VALUE)


def _ranges(answers: list[WhatIf], metric: str, title: str) -> str:
    rows = [row for each in answers for row in each.rows() if row["metric"] == metric]
    unsettled = {each.option for each in answers if each.caution}
    known = [row for row in rows if row["least_change"] is not None]
    ends = [row[end] for row in known for end in ("least_change", "most_change")]
    # Never so narrow that noise looks like an effect.
    scale = Scale.over([-0.1, 0.1, *ends], "%", 100)
    drawn = []
    for each in known:
        low, high, today = each["least_change"], each["most_change"], each["today"]
        best = min(max(each["with_option"] / today - 1, low), high) if today else low
        span = " to ".join(dict.fromkeys(f"{round(100 * end):+}%" for end in (low, high)))
        span = span.replace("-", "−").replace("+0%", "0%")
        pair = (today, each["with_option"])
        remark = " → ".join(describe(metric).text(value, pair) for value in pair)
        marks = whisker(scale, best, (low, high))
        if each["option"] in unsettled:
            marks, remark = (marks, span) if is_wide(each) else ("", "")
            span = "cannot tell"
        drawn.append(Strip(each["option"], marks, span, span, remark, "accent"))
    chart = strips(drawn, scale, "change, %", rule(scale, 0))
    return card(title, _RANGES, chart)

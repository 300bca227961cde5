"""Any study's result as a fragment of HTML: the verdict, then charts, then a table."""

import re
from collections.abc import Sequence
from importlib import import_module
from importlib.resources import files

from flatout import Replications
from flatout.experiments.answers import Answer
from flatout.experiments.theory.beside_runs import TheoryBesideRuns
from flatout.experiments.theory.theory import Theory
from flatout.log.claims import Claim, worded
from flatout_view.report.markup import folded, paragraph, table

Result = Answer | Theory


def as_answer(result: Result, simulated: Replications | None = None) -> Answer:
    return TheoryBesideRuns(result, simulated) if isinstance(result, Theory) else result


def answer_html(
    result: Result,
    *,
    interactive: bool = False,
    simulated: Replications | None = None,
    warnings: Sequence[Claim] = (),
) -> str:
    """The charts are those of `picture`, in the module of this package that has the study's name.

    With `interactive`, what can be loaded has `data-settings`, the JSON of paths and their texts,
    and what can be replayed has `data-option`, an index into the comparison's options.
    """
    answer = as_answer(result, simulated)
    charts = import_module(f"{__package__}.{answer.provenance().study}").picture(
        answer, interactive
    )
    tables = "".join(
        paragraph(f"{each.name}.") * each.is_part
        + table(each.name, each.heads, each.rows, each.words)
        for each in answer.tables()
        if not each.is_drawn
    )
    tables = folded("In figures", tables) if interactive and tables else tables
    details = answer.details() if interactive else []
    first = answer.opening() if interactive else [Claim(answer.verdict)]
    verdict = paragraph(worded([*first, *warnings]), "verdict")
    told = "".join(paragraph(claim.text, "text") for claim in details)
    more = folded("More on this answer", told) if told else ""
    return f'<div class="a-answer">{verdict}{charts}{more}{tables}</div>'


def answers_css() -> str:
    return style_sheet("answers.inline.css")


def style_sheet(name: str) -> str:
    sheet = files("flatout_view.report").joinpath(name).read_text(encoding="utf-8")
    return sheet + _without_light_dark(sheet)


def _without_light_dark(sheet: str) -> str:
    """The colours again, for Safari before 17.5. A `.dark` ancestor then picks the second."""
    pair = re.compile(r"light-dark\(([^(),]+),([^(),]+)\)")
    rules = ""
    for selector, body in re.findall(r"([^{}/]+)\{([^{}]*)\}", sheet):
        if colours := ";".join(filter(pair.search, body.split(";"))):
            light, dark = pair.sub(r"\1", colours), pair.sub(r"\2", colours)
            rules += f"{selector}{{{light}}}.dark :is({selector}){{{dark}}}"
    return rules and f"@supports not (color: light-dark(red, red)) {{{rules}}}"

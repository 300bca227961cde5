"""One page to forward or print: the answers, what they assume, and how to make them again."""

import base64
import hashlib
import json
import re
import shlex
from collections.abc import Sequence
from html import escape

from flatout import InputError, Model, Replications, __version__, load, run
from flatout.experiments.answers import Answer
from flatout.experiments.levers.overrides import warned
from flatout.experiments.registry import STUDIES
from flatout.experiments.runs.settling import may_settle
from flatout.log.claims import Claim
from flatout.spec.durations import Duration
from flatout.spec.examples import example_paths
from flatout.spec.yaml_text import dump_yaml
from flatout.tables import csv_bytes
from flatout_view.report.answer import Result, answer_html, answers_css, as_answer, style_sheet

_FOLLOWABLE = re.compile(r"(https?://|\?)[^\s\x00-\x1f]+", re.IGNORECASE | re.ASCII)
_NOT_MODELLED = (
    "Context switching, meetings and fatigue: a server's pace does not depend on its queue.",
    "Differences in pace between the people of one station or pool.",
    "Parallel paths, and tickets that depend on each other.",
    "Error in the inputs: the intervals cover only the chance in the simulation.",
)


def file_content(
    answers: Sequence[Answer], suffix: str, link: str, warnings: Sequence[Claim] = ()
) -> bytes:
    """As `html`, a report of them all; as `csv` or `json`, the first."""
    if suffix == "html":
        return report_html(answers, link, warnings=warnings).encode()
    if suffix == "csv":
        return csv_bytes(answers[0].rows())
    data = warned(answers[0].to_data(), warnings)
    return f"{json.dumps(data, indent=2, allow_nan=False)}\n".encode()


def report_html(
    given: Sequence[Result],
    link: str,
    *,
    simulated: Replications | None = None,
    warnings: Sequence[Claim] = (),
) -> str:
    """`link` is an address, or only the query to put after that of a Flatout page."""
    if not given:
        raise InputError("a report needs at least one result")
    results = [as_answer(each, simulated) for each in given]
    model = results[0].setup.model
    title = model.question or results[0].provenance().question
    files = _files(results)
    answers = "".join(
        f"<section><h2>{escape(each.provenance().question)}</h2>"
        f"{answer_html(each, warnings=warnings)}</section>"
        for each in results
    )
    about = " · ".join(filter(None, ["Flatout report", model.name, f"{model.horizon} simulated"]))
    return document(
        title,
        f"<header><p>{escape(about)}</p><h1>{escape(title)}</h1>{_origin(model)}</header>\n"
        f"{answers}\n{_assumptions(results, files)}\n{_repeating(results, files, link)}",
    )


def document(title: str, markup: str, more_styles: str = "") -> str:
    """A whole file, which may load nothing and run nothing."""
    styles = style_sheet("report.inline.css") + answers_css() + more_styles
    digest = base64.b64encode(hashlib.sha256(styles.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="referrer" content="no-referrer">'
        f"<title>{escape(title)}</title><style>{styles}</style></head>\n"
        f"<body><main>{markup}</main></body></html>\n"
    )


def _origin(model: Model) -> str:
    if all(load(example).name != model.name for example in example_paths()):
        return ""
    return "<p>This model comes from an example: its inputs are illustrative, not measured.</p>"


def _yaml(result: Answer) -> str:
    return dump_yaml(result.setup.model.to_data())


def _command(result: Answer, file: str) -> str:
    made, setup = result.provenance(), result.setup
    words = ["flatout", made.study, file, *STUDIES[made.study].arguments(made.request)]
    if setup.runs:
        words += ["--runs", str(setup.runs), "--seed", str(setup.seed), "--engine", setup.engine]
        words += ["--warmup", str(Duration(setup.warmup_us))] if setup.warmup_us else []
    return shlex.join(words)


def _files(results: Sequence[Answer]) -> dict[str, str]:
    """A file name for the text of each model."""
    texts = dict.fromkeys(map(_yaml, results))
    return {text: f"model-{n}.yaml" if n > 1 else "model.yaml" for n, text in enumerate(texts, 1)}


def _assumptions(results: Sequence[Answer], files: dict[str, str]) -> str:
    models = "".join(
        f"<h3>The model, {name}</h3><pre>{escape(text)}</pre>" for text, name in files.items()
    )
    methods = {made.question: made.method for made in (each.provenance() for each in results)}
    method = "".join(
        f"<p><b>{escape(name)}</b> {escape(text)}</p>" for name, text in methods.items()
    )
    left_out = "".join(f"<li>{escape(text)}</li>" for text in _NOT_MODELLED)
    return (
        f'<section class="notes"><h2>Assumptions</h2>{models}<h3>Method</h3>{method}'
        f"<h3>Not modelled</h3><ul>{left_out}</ul></section>"
    )


def _repeating(results: Sequence[Answer], files: dict[str, str], link: str) -> str:
    commands, seeds, hashed = [], [], {}
    for result in results:
        made, setup, file = result.provenance(), result.setup, files[_yaml(result)]
        commands.append(_command(result, file))
        if not setup.runs:
            continue
        warmup = f", with a warm-up of {Duration(setup.warmup_us)}" * bool(setup.warmup_us)
        settled = " Where the line settles, the figures are from longer runs of that state."
        span = f"{setup.seed} to {setup.seed + setup.runs - 1}"
        seeds.append(
            f"<li><b>{made.study}:</b> seeds {'; '.join(filter(None, [span, made.other_seeds]))}, "
            f"on the {escape(setup.engine)} engine{warmup}.{settled * may_settle(setup.model)}</li>"
        )
        for name, model in [("Baseline", setup.model), *made.variants]:
            of_file = f" of {file}" if len(files) > 1 else ""
            hashed[f"{name}{of_file}, seed {setup.seed}", setup.seed, setup.engine] = model
    hashes = "".join(
        f"<div><dt>{escape(name)}</dt><dd>{run(model, seed=seed, engine=engine).hash}</dd></div>"
        for (name, seed, engine), model in hashed.items()
    )
    runs = (
        f"<h3>Seeds</h3><ul>{''.join(seeds)}</ul><h3>Run hashes</h3>"
        "<p><code>flatout run</code> prints the same hash for the same model and seed.</p>"
        f"<dl>{hashes}</dl>"
    )
    lines = escape("\n".join(commands))
    return (
        f'<section class="notes"><h2>Make this again</h2>{_link(link)}'
        f"<p>With Flatout {__version__}, and the model saved from above:</p>"
        f"<pre>{lines}</pre>{runs if seeds else ''}</section>"
    )


def _link(link: str) -> str:
    if not link:
        return ""
    text = escape(link)
    shown = f'<a href="{text}">{text}</a>' if _FOLLOWABLE.fullmatch(link) else text
    is_query = link.startswith("?")
    intro = "Put this after the address of a Flatout page:" if is_query else "In the browser:"
    return f'<p>{intro} <span class="link">{shown}</span></p>'

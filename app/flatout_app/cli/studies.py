"""A command for each study of the registry, and the report that gathers several."""

import inspect
import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

import flatout
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import harmless
from flatout.experiments.levers.overrides import warned
from flatout.experiments.registry import STUDIES, Field, Request, Study, Type
from flatout.files import write_atomically
from flatout.log.claims import worded
from flatout.spec.examples import DEFAULT
from flatout_app.cli import forecasting
from flatout_app.cli.invocation import Invocation, check_output
from flatout_app.cli.options import (
    Engine,
    Json,
    ModelName,
    Scheduler,
    Seed,
    Settings,
    VariantRuns,
    Warmup,
    Workers,
)
from flatout_app.cli.output import print_answer, print_json

Output = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="FILE", help="Also save as .csv, .json or .html."),
]
_TYPES = {Type.TEXTS: list[str] | None, Type.FLAG: bool}
_REPORTED = ("compare", "sweep", "advise", "sensitivity")


def _parameter(name: str, annotation: Any, default: object) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


def _option(field: Field) -> inspect.Parameter:
    is_flag = field.type is Type.FLAG
    flag = f"--{field.key}" + f"/--no-{field.key}" * is_flag
    option = typer.Option(flag, metavar=field.metavar, help=field.help)
    default = field.default if is_flag else next(iter(field.texts(field.default)), None)
    return _parameter(field.name, Annotated[_TYPES.get(field.type, str | None), option], default)


def _taking(fields: Iterable[Field], command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command's `**given` the options of these fields, and those of an `Invocation`."""
    own = list(inspect.signature(command).parameters.values())[:-1]
    parameters = [
        _parameter("source", ModelName, DEFAULT),
        *map(_option, fields),
        _parameter("runs", VariantRuns, None),
        _parameter("seed", Seed, DEFAULT_SEED),
        _parameter("settings", Settings, None),
        _parameter("engine", Engine, None),
        _parameter("warmup", Warmup, "0"),
        _parameter("workers", Workers, None),
        _parameter("scheduler", Scheduler, None),
        *own,
    ]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _request(study: Study, given: dict[str, Any]) -> Request:
    request = study.request(given)
    if request.get("options"):
        from flatout.experiments.compare.options import self_contained

        request["options"] = self_contained(request["options"])
    return request


def command_of(study: Study) -> Callable[..., None]:
    def command(*, output: Output = None, as_json: Json = False, **given: Any) -> None:
        check_output(output)
        call, request = Invocation.of(given), _request(study, given)
        answers = [call.answer(study, request)]
        if output:
            from flatout_view.report import file_content

            suffix = output.suffix.lower()[1:]
            others = [STUDIES[name] for name in study.reported_with if suffix == "html"]
            answers += [call.answer(other, other.request(request)) for other in others]
            link = call.link(study.name, study.pairs(request))
            write_atomically(output, [file_content(answers, suffix, link, call.warnings)])
        print_answer(answers[0], as_json=as_json, warnings=call.warnings)

    def example(request: Request) -> str:
        model = [request["model"]] if "model" in request else []
        return shlex.join(["flatout", study.name, *model, *study.arguments(request)])

    command.__name__ = study.name
    command.__doc__ = "\n".join([study.summary, "", "\b", *map(example, study.examples)])
    return _taking(study.fields, command)


def report(
    *,
    page: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where your Flatout page is, for the link.")
    ] = "",
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="Where to write it.")
    ] = Path("report.html"),
    by: forecasting.By = None,
    epic: forecasting.EpicName = None,
    now: forecasting.Now = None,
    since: forecasting.Since = None,
    skip: forecasting.Skip = None,
    as_json: Json = False,
    **given: Any,
) -> None:
    """Write one HTML page to forward: the answer, its charts, and how to make it again.

    It holds a comparison for --option and a sweep for --over. With --target, or with neither
    of those, it holds the advice and how sure that is. Given a history, it is the week's report:
    the forecast, the epics, what to chase, and what changed.

    \b
    flatout report history.json --by 2027-03-31 -o week.html
    flatout report office-hours --target "85% within 2d" -o reviewers.html
    flatout report --option review.servers=2 --page https://example.org/flatout/
    """
    from flatout.experiments.levers.moves import moves_of
    from flatout.history.forecasting import holds_a_log
    from flatout_view.report import file_content

    check_output(output, (".html", ".htm"))
    flags = {"by": by, "epic": epic, "now": now, "since": since, "skip": skip}
    asked = {name: value for name, value in flags.items() if value}
    if holds_a_log(Path(given["source"])):
        if any(given[key] for key in ("settings", *(STUDIES[n].fields[0].name for n in _REPORTED))):
            raise flatout.InputError(
                "this is a log, and those options change a model; make one with `flatout fit`"
            )
        forecasting.report_history(given["source"], output, as_json=as_json, **asked)
        return
    if asked:
        raise flatout.InputError(
            "--by, --epic, --now, --from and --skip are for a history's report"
        )
    if page and not page.startswith(("http://", "https://")):
        raise flatout.InputError("--page: give an address that starts with https:// or http://")
    # A study's first field is what asks for it.
    names = [name for name in _REPORTED if given[STUDIES[name].fields[0].name]]
    call = Invocation.of(given)
    names = names or ["advise", *STUDIES["advise"].reported_with * bool(moves_of(call.model))]
    requests = {name: _request(STUDIES[name], given) for name in names}
    answers = {name: call.answer(STUDIES[name], request) for name, request in requests.items()}
    pairs = (pair for name, request in requests.items() for pair in STUDIES[name].pairs(request))
    link = call.link(names[0], list(dict.fromkeys(pairs)), page)
    write_atomically(output, [file_content(list(answers.values()), "html", link, call.warnings)])
    if as_json:
        data = {name: warned(each.to_data(), call.warnings) for name, each in answers.items()}
        print_json({"link": link} | data)
    else:
        verdicts = [*(each.verdict for each in answers.values()), worded(call.warnings)]
        print(*map(harmless, filter(None, verdicts)), sep="\n\n")
    typer.echo(f"Wrote {output}.", err=True)


# Of fields that share a name, the first study's speaks for all.
_FIELDS = {f.name: f for name in reversed(_REPORTED) for f in reversed(STUDIES[name].fields)}
_taking(sorted(_FIELDS.values(), key=lambda field: field.name), report)

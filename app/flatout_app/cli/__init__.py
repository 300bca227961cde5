"""The `flatout` command."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

import flatout
from flatout.experiments.registry import STUDIES
from flatout_app.cli import (
    api,
    conformance,
    exporting,
    fetching,
    fitting,
    forecasting,
    importing,
    logs,
    runs,
    site,
    studies,
)
from flatout_app.cli.endings import without_tracebacks

# The studies whose commands take or print more than the registry says.
_OWN_COMMANDS = ("replicate", "forecast")

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: tuple[Callable[..., None], ...] = (
    runs.run,
    runs.replicate,
    *(studies.command_of(each) for each in STUDIES.values() if each.name not in _OWN_COMMANDS),
    studies.report,
    fetching.fetch,
    importing.import_,
    forecasting.forecast,
    fitting.fit,
    fitting.backtest,
    logs.stats,
    logs.state,
    logs.check,
    logs.diff,
    exporting.export,
    runs.render,
    conformance.conform,
    site.build,
    site.serve,
    api.api,
)
for command in _COMMANDS:
    # Left to itself, the list of commands cuts each summary short.
    summary = (command.__doc__ or "").partition("\n")[0]
    app.command(command.__name__.rstrip("_"), short_help=summary)(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"flatout {flatout.__version__}")
        raise typer.Exit


@app.callback()
def _flatout(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Simulate a software factory, and see where its work waits.

    \b
    flatout serve                             open the page
    flatout run --set review.servers=2        run the default model once
    flatout advise office-hours               see which change would help most
    flatout import prs.json -o history.json   start from your own history
    """


@without_tracebacks
def main() -> None:
    try:
        app(prog_name="flatout")
    except flatout.InputError as error:
        print(f"flatout: {error}", file=sys.stderr)
        sys.exit(2)

"""The command that saves pull requests from GitHub."""

import asyncio
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import flatout
from flatout import limits
from flatout.errors import harmless
from flatout.files import read_bytes, write_atomically

_INTERRUPTED = 130


def fetch(
    repositories: Annotated[
        list[str], typer.Argument(metavar="OWNER/REPO…", help="Or their addresses.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="An earlier fetch's file takes only what changed.",
        ),
    ],
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only those opened from this day on.")
    ] = None,
    api: Annotated[
        str | None,
        typer.Option(metavar="URL", help="For GitHub Enterprise: https://HOST/api/v3."),
    ] = None,
) -> None:
    """Save pull requests from GitHub, in a file that import reads.

    With a token in GH_TOKEN or GITHUB_TOKEN, it adds reviews, drafts, sizes and CI runs. It exits
    1 if it saved only a part.

    \b
    flatout fetch octo/app -o prs.json --since 2026-01-01
    flatout import prs.json -o history.json
    """
    # Only this command pays for an HTTP client.
    from flatout.history.fetching.addresses import Api
    from flatout.history.fetching.archive import read_archive
    from flatout.history.fetching.fetcher import Fetcher
    from flatout_app.http_client import Sender

    token = os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN") or ""
    if output.is_dir() or not output.parent.is_dir():
        raise flatout.InputError(f"-o: cannot write {output}; give a file in a folder that exists")
    content = read_bytes(output, limits.IMPORT_BYTES) if output.is_file() else b""
    earlier = read_archive(str(output), content) if content else None
    # The address never comes from the file, which could then send the token anywhere.
    sender, is_stopped = Sender(where := Api.at(api)), False
    with _status() as on_progress:
        fetcher = Fetcher(
            repositories,
            sender.send,
            token=token,
            api=where,
            since=since,
            earlier=earlier,
            on_progress=on_progress,
        )
        try:
            asyncio.run(sender.during(fetcher.run()))
        except KeyboardInterrupt:
            is_stopped = True
    if fetcher.has_news:
        write_atomically(output, [fetcher.content()])
        print(f"Saved {fetcher.summary}. Next: flatout import {shlex.quote(str(output))}")
        if not token:
            print("A token in GH_TOKEN would add reviews, drafts, sizes and CI.", file=sys.stderr)
        if partial := fetcher.partial:
            rest = " Run the same command again to fetch the rest." * fetcher.can_go_on
            print(harmless(f"This is partial: {partial}.{rest}"), file=sys.stderr)
    raise typer.Exit(_INTERRUPTED if is_stopped else int(fetcher.partial is not None))


@contextmanager
def _status() -> Iterator[Callable[[str, float | None], None]]:
    from rich.console import Console

    with Console(stderr=True).status("Asking GitHub") as status:
        yield lambda text, _: status.update(text)

"""Fetches a repository in the page. The token lives only as long as the fetch does."""

import asyncio
import importlib
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

import msgspec

from flatout import InputError
from flatout.history.fetching.addresses import GITHUB, Api, repositories_in
from flatout.history.fetching.archive import Archive, read_archive
from flatout.history.fetching.client import TIMEOUT_SECONDS, Request, Response, Send
from flatout.history.fetching.fetcher import Fetcher
from flatout.log.details import Choices
from flatout_view.bridge import IN_BROWSER
from flatout_view.bridge.runner import problem_of, running_loop
from flatout_view.history.reading import File, Reading

Tell = Callable[..., None]
"""Updates some keys of `Fetch` in contract.ts."""


class Repositories:
    def __init__(self, tell: Tell) -> None:
        self._tell = tell
        self.send: Send | None = _send_from_browser if IN_BROWSER else None
        self.file: File | None = None
        self._source: dict[str, str] = {}
        """The link's keys that say what `file` is of."""
        self._linked: Choices | None = None
        self._task: asyncio.Task[None] | None = None
        self._ended = 0

    def start(self, names: str, token: str, since: str, api: str, choices: str) -> None:
        if self.send is None:
            raise InputError("this notebook runs outside the browser, so use flatout fetch")
        if self._task:
            return
        where = Api.at(api)
        repositories = repositories_in([names], where)
        source = {"repo": ",".join(repositories), "opened": since.strip()}
        source["enterprise"] = "yes" * (where.rest != GITHUB)
        self._linked = _choices_in(choices)
        fetcher = Fetcher(
            repositories,
            self.send,
            token=token,
            api=where,
            since=since.strip(),
            earlier=self._earlier(source, where),
            on_progress=lambda text, share: self._tell(text=text, share=share),
        )
        self._tell(is_busy=True, text="Asking GitHub", share=None, problem="")
        if loop := running_loop():
            self._task = loop.create_task(self._run(fetcher, source))
        else:
            asyncio.run(self._run(fetcher, source))

    def stop(self) -> None:
        if self._task:
            # A task that is cancelled before its first step would never tell of its end.
            asyncio.get_running_loop().call_soon(self._task.cancel)

    def forget(self) -> None:
        self.file, self._source = None, {}
        self._tell(text="", problem="", link="")

    def as_linked(self) -> Reading | None:
        """With the choices of the link that the reader came by, the first time."""
        if not (self._linked and self.file):
            return None
        reading, self._linked = Reading.with_choices([self.file], self._linked).read(), None
        return reading

    def follow(self, held: Reading | None) -> None:
        """A link names the repository only while it is the history in hand."""
        if not (held and held.found and held.files == [self.file]):
            self._tell(link="")
            return
        choices = msgspec.json.encode(held.found.choices.to_data()).decode()
        pairs = self._source | {"choices": choices}
        self._tell(link=urlencode({key: value for key, value in pairs.items() if value}))

    def _earlier(self, source: dict[str, str], where: Api) -> Archive | None:
        archive = read_archive(*self.file) if self.file and source == self._source else None
        return archive if archive and archive.api == where.rest else None

    async def _run(self, fetcher: Fetcher, source: dict[str, str]) -> None:
        problem = ""
        try:
            await fetcher.run()
        except asyncio.CancelledError:
            pass  # the reader pressed Stop, and keeps what has come
        except Exception as error:
            problem = problem_of(error)
        self._task, text = None, ""
        if fetcher.has_news:
            self.file, self._source = (source["repo"].replace(",", ", "), fetcher.content()), source
            text, self._ended = f"Fetched {fetcher.summary}.", self._ended + 1
            if partial := fetcher.partial:
                rest = " Press Fetch for the rest." * fetcher.can_go_on
                problem = f"This is partial: {partial}.{rest}"
        self._tell(is_busy=False, text=text, problem=problem, ended=self._ended)


def _choices_in(text: str) -> Choices | None:
    try:
        return msgspec.json.decode(text, type=Choices) if text else None
    except msgspec.DecodeError:
        raise InputError(
            "the link's choices are cut short, or from a newer Flatout; ask for the link again"
        ) from None


async def _send_from_browser(request: Request) -> Response:
    options: dict[str, Any] = {
        "headers": request.headers,
        "cache": "no-store",
        "credentials": "omit",
        "referrerPolicy": "no-referrer",
        # A page cannot see where a redirect leads, so a token follows none.
        "redirect": "error" if "Authorization" in request.headers else "follow",
    }
    options |= {"method": "POST", "body": request.body.decode()} if request.body else {}
    pyfetch = importlib.import_module("pyodide.http").pyfetch
    async with asyncio.timeout(TIMEOUT_SECONDS):
        response = await pyfetch(request.url, **options)
        return Response(response.status, response.headers, await response.bytes())

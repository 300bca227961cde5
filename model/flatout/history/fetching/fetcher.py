"""Brings an archive up to date: first what has changed, and then whatever older is missing."""

from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import dataclass, field

import msgspec

from flatout import limits
from flatout.errors import InputError
from flatout.history.fetching.addresses import Api, repositories_in
from flatout.history.fetching.archive import Archive, Held, Reach
from flatout.history.fetching.client import Client, FetchError, RefusedError, Send
from flatout.history.fetching.listings import Listings, Page, Record
from flatout.log.claims import listed
from flatout.spec.dates import parse_date
from flatout.spec.reader import located

_STOPPED = "the fetch was stopped"
_SHAPE_ERRORS = (KeyError, TypeError, AttributeError)


@dataclass
class _Repository:
    name: str
    listings: Listings
    held: Held
    pulls: dict[int, Record]
    runs: dict[int, Record]
    total: int | None = None
    faults: list[str] = field(default_factory=list)


class Fetcher:
    """`content()` holds all that has come, whether `run()` ended, failed or was cancelled."""

    def __init__(
        self,
        repositories: Iterable[str],
        send: Send,
        *,
        token: str = "",
        api: Api,
        since: str | None = None,
        earlier: Archive | None = None,
        on_progress: Callable[[str, float | None], None] = lambda *_: None,
    ) -> None:
        """`on_progress` hears a sentence, and the share that is done if that is known."""
        self._on_progress = on_progress
        self._client = Client(api, send, token, self._tell_of_wait)
        earlier = earlier or Archive(1, api.rest)
        if earlier.api != api.rest:
            raise InputError(f"the file was fetched from another API, {earlier.api}")
        with located("since"):
            self._since = f"{parse_date(since)}T00:00:00Z" if since else earlier.since
        # A file keeps the repositories that it has, and they must all be of one age.
        names = {name.lower(): name for name in repositories_in(repositories, api)}
        kept = repositories_in(earlier.repositories, api) if earlier.repositories else []
        names |= {name.lower(): name for name in kept}
        self._repositories = [self._resumed(name, earlier) for name in names.values()]
        self._fault: str | None = _STOPPED
        self.has_news = False

    def _resumed(self, name: str, earlier: Archive) -> _Repository:
        held, has_token = earlier.held.get(name, Held()), self._client.has_token
        if held.has_reviews and not has_token:
            raise InputError(
                f"{name} was fetched with a token, and its reviews would go stale without one; "
                "give the token again, or fetch into another file"
            )
        return _Repository(
            name,
            Listings(self._client, name),
            held if held.has_reviews == has_token else Held(has_token),
            {each["number"]: each for each in earlier.pull_requests if each["repository"] == name},
            {each["id"]: each for each in earlier.runs if each["repository"] == name},
        )

    async def run(self) -> None:
        """Raises only if nothing came. Otherwise `partial` says what is missing."""
        try:
            await self._in_turns(self._pulls)
            if self._client.has_token:
                await self._in_turns(self._runs)
            self._fault = None
        except FetchError as error:
            self._fault = str(error)
        if not self.has_news:
            raise FetchError(self._faults)
        if not any(each.pulls for each in self._repositories):
            self.has_news = False
            names = listed([each.name for each in self._repositories])
            since = f" opened from {self._since[:10]} on" * bool(self._since)
            raise FetchError(self._faults or f"there are no pull requests{since} in {names}")

    @property
    def counts(self) -> str:
        pulls = sum(len(each.pulls) for each in self._repositories)
        runs = sum(len(each.runs) for each in self._repositories)
        said = f"{pulls:,} pull request{'s' * (pulls != 1)}"
        return f"{said} and {runs:,} CI run{'s' * (runs != 1)}" if runs else said

    @property
    def summary(self) -> str:
        """A file may hold repositories that this fetch did not name, so several are named."""
        names = [each.name for each in self._repositories if each.pulls]
        return self.counts + f" of {listed(names)}" * (len(self._repositories) > 1)

    @property
    def can_go_on(self) -> bool:
        """Whether fetching again may bring what is missing. It does not mend a refusal."""
        repositories = self._repositories
        return bool(self._fault) or any(
            each.pulls and each.held.pulls == Reach() for each in repositories
        )

    @property
    def partial(self) -> str | None:
        if not self._faults:
            return None
        reaches = (each.held.pulls.back_to or "" for each in self._repositories)
        lacking = max((reach for reach in reaches if reach > self._since), default="")
        return self._faults + f"; pull requests before {lacking[:10]} are missing" * bool(lacking)

    def content(self) -> bytes:
        def records(kept: dict[int, Record]) -> list[Record]:
            return [kept[key] for key in sorted(kept, reverse=True)]

        known = [each for each in self._repositories if each.pulls or not each.faults]
        archive = Archive(
            1,
            self._client.api.rest,
            self._since,
            [each.name for each in known],
            self.partial,
            {each.name: each.held for each in known},
            [record for each in known for record in records(each.pulls)],
            [record for each in known for record in records(each.runs)],
        )
        return msgspec.json.encode(archive)

    @property
    def _faults(self) -> str:
        own = [f"{each.name}: {fault}" for each in self._repositories for fault in each.faults]
        return "; ".join(filter(None, [*dict.fromkeys(own), self._fault]))

    async def _in_turns(self, walk: Callable[[_Repository], AsyncIterator[None]]) -> None:
        """A page of each at a time, so that a limit leaves every repository its latest weeks."""
        waiting = [(each, walk(each)) for each in self._repositories]
        while waiting:
            repository, pages = waiting.pop(0)
            try:
                await anext(pages)
            except StopAsyncIteration:
                continue
            except RefusedError as error:
                repository.faults.append(str(error))
                continue
            except _SHAPE_ERRORS:
                raise FetchError(
                    f"{self._client.api.host} does not answer as GitHub does"
                ) from None
            waiting.append((repository, pages))
            self._tell_of_progress()

    async def _pulls(self, repository: _Repository) -> AsyncIterator[None]:
        reach, pulls, listings = repository.held.pulls, repository.pulls, repository.listings

        def keep(page: Page) -> None:
            wanted = (each for each in page.records if each["createdAt"] >= oldest)
            pulls.update((each["number"], each) for each in wanted)
            self.has_news, repository.total = True, page.total
            if page.missing:
                repository.faults.append(f"GitHub left some parts out: {page.missing}")
                repository.held.pulls = Reach()  # so that the next fetch asks for them again

        if reach.back_to is not None:
            # An old pull request that was just touched is no sample of its time.
            oldest, newest = reach.back_to, reach.changed_until
            async for page in listings.pulls("updated"):
                keep(page)
                times = [each["updatedAt"] for each in page.records]
                newest = max([newest, *times])
                if min(times, default="") < reach.changed_until:
                    break
                yield
            reach.changed_until = newest
            if reach.back_to <= self._since:
                return
        oldest, held = self._since, _count_from(pulls.values(), "createdAt", reach.back_to)
        async for page in listings.pulls("created", held, reach.cursor):
            keep(page)
            if reach.back_to is None:
                reach.changed_until = max((each["updatedAt"] for each in page.records), default="")
            if _moved_back(reach, page, "createdAt", oldest):
                return
            if len(pulls) >= limits.FETCHED_PULLS:
                most = f"only the latest {limits.FETCHED_PULLS:,} pull requests are fetched"
                repository.faults.append(most)
                return
            yield

    async def _runs(self, repository: _Repository) -> AsyncIterator[None]:
        reach, runs, listings = repository.held.runs, repository.runs, repository.listings
        if not repository.pulls:
            return
        oldest = min(each["createdAt"] for each in repository.pulls.values())
        try:
            if reach.back_to is not None:
                async for page in listings.runs():
                    runs.update((each["id"], each) for each in page.records)
                    if (
                        min((r["created_at"] for r in page.records), default="")
                        < reach.changed_until
                    ):
                        break
                    yield
                reach.changed_until = _settled_until(runs.values())
                if reach.back_to <= oldest or len(runs) >= limits.FETCHED_RUNS:
                    return
            async for page in listings.runs(
                _count_from(runs.values(), "created_at", reach.back_to)
            ):
                runs.update((each["id"], each) for each in page.records)
                reach.changed_until = _settled_until(runs.values())
                if (
                    _moved_back(reach, page, "created_at", oldest)
                    or len(runs) >= limits.FETCHED_RUNS
                ):
                    return
                yield
        except RefusedError:
            raise RefusedError("its CI runs cannot be read; the token may lack Actions") from None

    def _tell_of_progress(self) -> None:
        totals = [each.total or 0 for each in self._repositories]
        held = sum(len(each.pulls) for each in self._repositories)
        is_known = all(totals) and not self._since and held < sum(totals)
        self._on_progress(f"{self.counts} so far", held / sum(totals) if is_known else None)

    def _tell_of_wait(self, seconds: float) -> None:
        self._on_progress(f"{self.counts} so far; GitHub asks to wait {seconds:.0f} s", None)


def _moved_back(reach: Reach, page: Page, key: str, oldest: str) -> bool:
    """Notes that a page is held, and says whether it reaches as far back as is wanted."""
    times = [each[key] for each in page.records]
    if times and min(times) < oldest:
        # The cursor stays before this page, whose older part a later fetch may want.
        reach.back_to = oldest
        return True
    reach.back_to = "" if page.is_last else min(times, default=reach.back_to)
    reach.cursor = page.cursor
    return page.is_last


def _count_from(records: Iterable[Record], key: str, back_to: str | None) -> int:
    return 0 if back_to is None else sum(each[key] >= back_to for each in records)


def _settled_until(runs: Iterable[Record]) -> str:
    """When the oldest run that may still change was created, or else the newest run."""
    times = [(run["status"] == "completed", run["created_at"]) for run in runs]
    newest = max((at for _, at in times), default="")
    return min((at for is_over, at in times if not is_over), default=newest)

"""One request to GitHub: within its limits, retried within bounds, and to its origin only."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urljoin

from flatout.errors import InputError
from flatout.history.fetching.addresses import Api

TIMEOUT_SECONDS = 30
_TRIES = 4
_LONGEST_WAIT_SECONDS = 120
_USUAL_WAIT_SECONDS = 60
_REDIRECTS = (301, 302, 307, 308)
_NEXT = re.compile(r'<([^>]+)>\s*;\s*rel="?next"?')


class Request(NamedTuple):
    url: str
    headers: dict[str, str]
    body: bytes | None = None
    """A request with one is a POST."""


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    """By lower-case name."""
    body: bytes


Send = Callable[[Request], Awaitable[Response]]
"""Raises OSError if no answer comes. It never takes a token along to another origin."""


class FetchError(InputError):
    """GitHub did not give what was asked for."""


class RefusedError(FetchError):
    """This reader may not see it, or it does not exist."""


class TooSlowError(FetchError):
    """GitHub gave up on a query. A smaller one may do."""


class Reply(NamedTuple):
    data: Any
    next_url: str | None = None
    missing: str = ""
    """GitHub's reason, if it left a part out."""


class Client:
    def __init__(
        self, api: Api, send: Send, token: str, on_wait: Callable[[float], None] = lambda _: None
    ) -> None:
        token = token.strip()
        if not re.fullmatch("[!-~]*", token):
            raise InputError(
                "the token has a space or another sign that no token has; copy it again"
            )
        self.api, self._send, self._token, self._on_wait = api, send, token, on_wait
        self._spent_until: dict[bool, float] = {}
        """When the hourly limit comes back, for GraphQL and for REST apart."""

    @property
    def has_token(self) -> bool:
        return bool(self._token)

    async def get(self, url: str) -> Reply:
        response, data = await self._ask(url, None)
        following = _NEXT.search(response.headers.get("link", ""))
        return Reply(data, following and urljoin(url, following[1]))

    async def query(self, query: str, **variables: object) -> Reply:
        body = json.dumps({"query": query, "variables": variables}).encode()
        _, answer = await self._ask(self.api.graphql, body)
        data, errors = answer.get("data") or {}, answer.get("errors") or []
        reason = self._message(errors[0]) if errors else ""
        if data.get("repository"):
            return Reply(data["repository"], missing=reason)
        if not errors or errors[0].get("type") == "NOT_FOUND":
            raise RefusedError(self._not_found)
        if re.search("time ?out|went wrong", str(errors[0].get("message")), re.IGNORECASE):
            raise TooSlowError(f"GitHub timed out: {reason}")
        raise RefusedError(f"GitHub refused the query: {reason}")

    async def _ask(self, url: str, body: bytes | None) -> tuple[Response, Any]:
        is_query, problem = body is not None, ""
        for attempt in range(_TRIES):
            await self._wait_for_limit(self._spent_until.pop(is_query, 0) - time.time())
            try:
                response = await self._send(self._request(url, body))
            except OSError as error:
                problem = f"{self.api.host} could not be reached: {self._hidden(str(error))}"
            else:
                data, status = _json_in(response), response.status
                if status in _REDIRECTS:
                    url = urljoin(url, response.headers.get("location", ""))
                    problem = "GitHub keeps redirecting the request"
                    continue
                if self._is_limited(response, data, is_query):
                    problem = "GitHub's rate limit did not lift"
                    continue
                if status == 200 and data is not None:
                    return response, data
                if is_query and status in (502, 504):
                    raise TooSlowError(f"GitHub timed out ({status})")
                if status < 500 and status != 200:
                    raise RefusedError(self._refusal(status, data))
                problem = f"{self.api.host} answered {status}" + " without JSON" * (status == 200)
            if attempt < _TRIES - 1:
                await asyncio.sleep(2**attempt)
        raise FetchError(problem)

    def _request(self, url: str, body: bytes | None) -> Request:
        if not self.api.holds(url):
            raise FetchError(f"GitHub pointed away from {self.api.host}, and that is not followed")
        headers = {"Accept": "application/vnd.github+json"}
        headers |= {"Content-Type": "application/json"} if body else {}
        headers |= {"Authorization": f"Bearer {self._token}"} if self._token else {}
        return Request(url, headers, body)

    def _is_limited(self, response: Response, data: Any, is_query: bool) -> bool:
        """Also notes how long the next request must wait."""
        headers, said = response.headers, data if isinstance(data, dict) else {}
        until = None
        with suppress(KeyError, ValueError):
            if headers["x-ratelimit-remaining"] == "0":
                until = int(headers["x-ratelimit-reset"]) + 1.0
        with suppress(KeyError, ValueError):
            until = time.time() + int(headers["retry-after"])
        words = str(said.get("errors") or said.get("message")).lower().replace("_", " ")
        is_refused = response.status in (403, 429) or (response.status == 200 and "errors" in said)
        is_limited = is_refused and ("rate limit" in words or response.status == 429)
        is_limited |= response.status == 403 and until is not None
        if until or is_limited:
            self._spent_until[is_query] = until or time.time() + _USUAL_WAIT_SECONDS
        return is_limited

    async def _wait_for_limit(self, seconds: float) -> None:
        if seconds > _LONGEST_WAIT_SECONDS:
            more = "" if self._token else ", or give a token, which allows far more"
            raise FetchError(
                f"GitHub's rate limit is used up; fetch again in {seconds / 60:.0f} minutes{more}"
            )
        if seconds > 0:
            self._on_wait(seconds)
            await asyncio.sleep(seconds)

    @property
    def _not_found(self) -> str:
        private = "the token cannot read it" if self._token else "it is private and needs a token"
        return f"GitHub has no such repository; check its name, or {private}"

    def _refusal(self, status: int, data: Any) -> str:
        if status == 404:
            return self._not_found
        if status == 401:
            mend = "the token is wrong or has expired" if self._token else "give a token"
            return f"GitHub did not accept the request (401); {mend}"
        return f"GitHub refused the request ({status}): {self._message(data)}"

    def _message(self, error: Any) -> str:
        text = str(error.get("message", "")) if isinstance(error, dict) else ""
        return self._hidden(text)[:300] or "it gave no reason"

    def _hidden(self, text: str) -> str:
        return text.replace(self._token, "[token]") if self._token else text


def _json_in(response: Response) -> Any:
    try:
        data = json.loads(response.body)
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict | list) else None

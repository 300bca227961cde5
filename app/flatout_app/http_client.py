"""Makes a fetch's requests outside the page."""

from collections.abc import Awaitable

import httpx2

import flatout
from flatout.history.fetching.addresses import Api
from flatout.history.fetching.client import TIMEOUT_SECONDS, Request, Response


class Sender:
    def __init__(self, api: Api) -> None:
        self.client = httpx2.AsyncClient(
            headers={"User-Agent": f"flatout/{flatout.__version__}"},
            timeout=TIMEOUT_SECONDS,
            follow_redirects=False,
            trust_env=not api.is_local,  # a proxy would see a token that is sent without TLS
        )

    async def during(self, work: Awaitable[None]) -> None:
        async with self.client:
            await work

    async def send(self, request: Request) -> Response:
        method = "POST" if request.body else "GET"
        try:
            response = await self.client.request(
                method, request.url, headers=request.headers, content=request.body
            )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise OSError(str(error) or "it did not answer in time") from None
        return Response(response.status_code, response.headers, response.content)

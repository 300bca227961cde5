"""GitHub's three lists, a page at a time and newest first, as the records that `import` reads."""

from collections.abc import AsyncIterator
from typing import Any, NamedTuple

from flatout.history.fetching.client import Client, RefusedError, Reply, TooSlowError

Record = dict[str, Any]

_REST_PAGE = 100
_QUERY_PAGES = (50, 20, 5, 1)
"""Each is tried when the one before it times out."""
_MOST_REVIEW_PAGES = 20
_RUN_KEYS = (
    *("id", "event", "head_branch", "head_sha", "run_attempt", "status", "conclusion"),
    *("created_at", "run_started_at", "updated_at", "workflow_id", "html_url"),
)
_REVIEWS = """
pageInfo { hasNextPage endCursor }
nodes { id state submittedAt author { login __typename } }
"""
_PULLS = """
query($owner: String!, $name: String!, $first: Int!, $after: String, $order: IssueOrderField!) {
  repository(owner: $owner, name: $name) {
    nameWithOwner
    pullRequests(first: $first, after: $after, orderBy: {field: $order, direction: DESC}) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes {
        number url title state isDraft headRefName additions deletions
        createdAt updatedAt closedAt mergedAt
        author { login __typename }
        milestone { title }
        labels(first: 20) { nodes { name } }
        reviews(first: 100) { REVIEWS }
        timelineItems(
          first: 100
          itemTypes: [READY_FOR_REVIEW_EVENT, CONVERT_TO_DRAFT_EVENT, REVIEW_DISMISSED_EVENT]
        ) {
          nodes {
            __typename
            ... on ReadyForReviewEvent { createdAt }
            ... on ConvertToDraftEvent { createdAt }
            ... on ReviewDismissedEvent { createdAt previousReviewState review { id } }
          }
        }
      }
    }
  }
}
""".replace("REVIEWS", _REVIEWS)
_MORE_REVIEWS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) { reviews(first: 100, after: $after) { REVIEWS } }
  }
}
""".replace("REVIEWS", _REVIEWS)


class Page(NamedTuple):
    records: list[Record]
    is_last: bool
    cursor: str | None = None
    total: int | None = None
    missing: str = ""


class Listings:
    """Of one repository. `held` and `cursor` say where an earlier fetch stopped."""

    def __init__(self, client: Client, repository: str) -> None:
        self._client, self._repository = client, repository
        self._name_today = repository
        self._sizes = list(_QUERY_PAGES)

    def pulls(self, order: str, held: int = 0, cursor: str | None = None) -> AsyncIterator[Page]:
        """`order` is "created" or "updated"."""
        if self._client.has_token:
            return self._queried_pulls(order, cursor)
        return self._rest_pulls(order, held)

    async def runs(self, held: int = 0) -> AsyncIterator[Page]:
        # A filter by date or event would not do: GitHub then stops at 1,000.
        async for reply in self._rest("actions/runs?exclude_pull_requests=true", held):
            runs = [{k: run.get(k) for k in _RUN_KEYS} for run in reply.data["workflow_runs"]]
            records = [run | {"repository": self._repository} for run in runs]
            yield Page(records, not reply.next_url, total=reply.data.get("total_count"))

    async def _rest(self, path: str, held: int) -> AsyncIterator[Reply]:
        paging = f"per_page={_REST_PAGE}&page={held // _REST_PAGE + 1}"
        url: str | None = f"{self._client.api.rest}/repos/{self._name_today}/{path}&{paging}"
        asked = set()
        while url and url not in asked:
            asked.add(url)
            reply = await self._client.get(url)
            yield reply
            url = reply.next_url

    async def _rest_pulls(self, order: str, held: int) -> AsyncIterator[Page]:
        async for reply in self._rest(f"pulls?state=all&sort={order}&direction=desc", held):
            yield Page([self._of_rest(pull) for pull in reply.data], not reply.next_url)

    def _of_rest(self, pull: Record) -> Record:
        user = pull.get("user") or {}
        return self._of_query(
            {
                "number": pull["number"],
                "url": pull.get("html_url"),
                "title": pull.get("title"),
                "state": "MERGED" if pull.get("merged_at") else pull["state"].upper(),
                "isDraft": pull.get("draft", False),
                "headRefName": (pull.get("head") or {}).get("ref"),
                "createdAt": pull["created_at"],
                **{f"{n}At": pull.get(f"{n}_at") for n in ("updated", "closed", "merged")},
                "author": {"login": user.get("login"), "__typename": user.get("type")},
                "milestone": pull.get("milestone"),
                "labels": {"nodes": pull.get("labels")},
            }
        )

    async def _queried_pulls(self, order: str, cursor: str | None) -> AsyncIterator[Page]:
        owner, name = self._repository.split("/")
        asked = set()
        while cursor not in asked:
            try:
                reply = await self._client.query(
                    _PULLS,
                    owner=owner,
                    name=name,
                    first=self._sizes[0],
                    after=cursor,
                    order=f"{order.upper()}_AT",
                )
            except TooSlowError:
                if len(self._sizes) == 1:
                    raise
                del self._sizes[0]
                continue
            if not (found := reply.data.get("pullRequests")):
                raise RefusedError(f"GitHub left out its pull requests: {reply.missing}")
            asked.add(cursor)
            self._name_today = reply.data.get("nameWithOwner") or self._repository
            pulls = [self._of_query(await self._with_reviews(each)) for each in _nodes(found)]
            cursor, is_last = found["pageInfo"]["endCursor"], not found["pageInfo"]["hasNextPage"]
            yield Page(pulls, is_last, cursor, found.get("totalCount"), reply.missing)
            if is_last:
                return

    async def _with_reviews(self, pull: Record) -> Record:
        owner, name = self._repository.split("/")
        part = pull.get("reviews") or {}
        reviews = _nodes(part)
        for _ in range(_MOST_REVIEW_PAGES):
            if not (paging := part.get("pageInfo") or {}).get("hasNextPage"):
                break
            reply = await self._client.query(
                _MORE_REVIEWS,
                owner=owner,
                name=name,
                number=pull["number"],
                after=paging["endCursor"],
            )
            part = (reply.data.get("pullRequest") or {}).get("reviews") or {}
            reviews += _nodes(part)
        return pull | {"reviews": reviews, "timelineItems": _nodes(pull.get("timelineItems"))}

    def _of_query(self, pull: Record) -> Record:
        author, milestone = pull.get("author") or {}, pull.get("milestone") or {}
        return pull | {
            "repository": self._repository,
            "author": {"login": author.get("login"), "is_bot": author.get("__typename") == "Bot"},
            "milestone": milestone.get("title"),
            "labels": [{"name": label["name"]} for label in _nodes(pull.get("labels"))],
        }


def _nodes(connection: Record | None) -> list[Record]:
    """GitHub puts null in place of whatever it could not give."""
    return [node for node in (connection or {}).get("nodes") or () if node]

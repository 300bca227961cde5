"""A stand-in for GitHub on loopback. It runs queries against GitHub's published schema."""

import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

import graphql

TOKEN = "ghp_standInSecret0123456789"
_SCHEMA = Path(__file__).parents[2] / "node_modules/@octokit/graphql-schema/schema.json"
_EXPOSED = "Link, Location, Retry-After, X-RateLimit-Remaining, X-RateLimit-Reset"
_FIRST = datetime(2026, 1, 5, 9, tzinfo=UTC)


class Asked(NamedTuple):
    path: str
    headers: dict
    body: dict | None


@cache
def schema():
    published = json.loads(_SCHEMA.read_text())
    return graphql.build_client_schema(published.get("data", published), assume_valid=True)


def at(hours):
    return f"{_FIRST + timedelta(hours=hours):%Y-%m-%dT%H:%M:%SZ}"


def pull(number, **keys):
    """One every 12 hours: a draft for 2 hours, approved after 5 and merged after 6."""
    opened, reviewer = 12 * number, {"__typename": "User", "login": "bob"}
    review = {"id": f"R{number}", "state": "APPROVED", "submittedAt": at(opened + 5)}
    return {
        "number": number,
        "title": f"Change {number}",
        "state": "MERGED",
        "isDraft": False,
        "headRefName": f"change-{number}",
        "additions": 30,
        "deletions": 12,
        "createdAt": at(opened),
        **dict.fromkeys(("updatedAt", "closedAt", "mergedAt"), at(opened + 6)),
        "author": {"__typename": "User", "login": "ann"},
        "milestone": {"title": "Spring"},
        "labels": [{"name": "web"}],
        "reviews": [review | {"author": reviewer}],
        "timelineItems": [{"__typename": "ReadyForReviewEvent", "createdAt": at(opened + 2)}],
    } | keys


def run(number, first_id=0):
    return {
        "id": first_id + number,
        "event": "pull_request",
        "head_branch": f"change-{number}",
        "head_sha": f"{first_id + number:040x}",
        "run_attempt": 1,
        "status": "completed",
        "conclusion": "success",
        **dict.fromkeys(("created_at", "run_started_at"), at(12 * number + 2)),
        "updated_at": at(12 * number + 2.25),
    }


def connection(items):
    def page(_, first, after=None, **__):
        if not 1 <= first <= 100:
            raise graphql.GraphQLError("Requesting over 100 records exceeds the `first` limit")
        start = int(after or 0)
        end = min(start + first, len(items))
        paging = {"hasNextPage": end < len(items), "endCursor": str(end)}
        return {"totalCount": len(items), "pageInfo": paging, "nodes": items[start:end]}

    return page


class GitHub:
    def __init__(self):
        self.pulls, self.runs, self.asked, self.url = {}, {}, [], ""
        self.interfere = lambda asked: None
        """May give a status, headers and a body in place of the usual answer."""

    def add(self, name, count):
        self.pulls[name] = [pull(number) for number in range(1, count + 1)]
        first_id = 1000 * list(self.pulls).index(name)
        self.runs[name] = [run(number, first_id) for number in range(1, count + 1)]

    def answer(self, asked):
        self.asked.append(asked)
        return self.interfere(asked) or self.usual(asked)

    def usual(self, asked):
        url, authority = urlsplit(asked.path), asked.headers.get("authorization")
        if authority not in (None, f"Bearer {TOKEN}") or (asked.body and not authority):
            return 401, {}, {"message": "Bad credentials"}
        if url.path == "/api/graphql":
            return 200, {}, self._query(asked.body)
        parts, query = (
            url.path.removeprefix("/api/v3/repos/").split("/"),
            dict(parse_qsl(url.query)),
        )
        name, listing = "/".join(parts[:2]), "/".join(parts[2:])
        if name not in self.pulls or listing not in ("pulls", "actions/runs"):
            return 404, {}, {"message": "Not Found"}
        if listing == "pulls":
            pulls = self._sorted(name, query.get("sort", "created"), query.get("direction", "desc"))
            is_all = query.get("state") == "all"
            items = [_as_rest(name, each) for each in pulls if is_all or each["state"] == "OPEN"]
        else:
            home = f"https://github.example/{name}/actions/runs"
            items = [each | {"html_url": f"{home}/{each['id']}"} for each in self.runs[name][::-1]]
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        following = (
            f"{self.url.removesuffix('/api/v3')}{url.path}?{urlencode(query | {'page': page + 1})}"
        )
        link = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
        part = items[(page - 1) * size : page * size]
        runs = {"total_count": len(items), "workflow_runs": part}
        return 200, link, part if listing == "pulls" else runs

    def _sorted(self, name, key, direction):
        return sorted(self.pulls[name], key=lambda p: p[f"{key}At"], reverse=direction == "desc")

    def _query(self, body):
        def repository(_, owner, name, **__):
            if (name := f"{owner}/{name}") not in self.pulls:
                raise graphql.GraphQLError("Could not resolve to a Repository")

            def node(each):
                lists = {k: connection(each[k]) for k in ("labels", "reviews", "timelineItems")}
                return each | lists | {"url": _address(name, each)}

            def pulls(info, **asked):
                order = asked["orderBy"]
                key = order["field"].removesuffix("_AT").lower()
                found = self._sorted(name, key, order["direction"].lower())
                return connection([node(each) for each in found])(info, **asked)

            def one(_, number):
                return node(next(each for each in self.pulls[name] if each["number"] == number))

            return {"nameWithOwner": name, "pullRequests": pulls, "pullRequest": one}

        root, variables = {"repository": repository}, body["variables"]
        found = graphql.graphql_sync(schema(), body["query"], root, None, variables).formatted
        for error in found.get("errors", ()):
            error["type"] = "NOT_FOUND" if "not resolve" in error["message"] else "UNPROCESSABLE"
        return found


def _address(name, each):
    return f"https://github.example/{name}/pull/{each['number']}"


def _as_rest(name, each):
    return {
        "number": each["number"],
        "html_url": _address(name, each),
        "title": each["title"],
        "state": "open" if each["state"] == "OPEN" else "closed",
        "draft": each["isDraft"],
        "head": {"ref": each["headRefName"]},
        "user": {"login": each["author"]["login"], "type": each["author"]["__typename"]},
        "milestone": each["milestone"],
        "labels": each["labels"],
        **{f"{key}_at": each[f"{key}At"] for key in ("created", "updated", "closed", "merged")},
    }


@contextmanager
def stand_in():
    """Its `url` is as GitHub Enterprise's."""
    github = GitHub()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name.lower(): value for name, value in self.headers.items()}
            self._reply(*github.answer(Asked(self.path, headers, json.loads(body or "null"))))

        def do_POST(self):
            self.do_GET()

        def do_OPTIONS(self):
            self._reply(200, {"Access-Control-Allow-Headers": "Authorization, Content-Type"}, "")

        def _reply(self, status, headers, data):
            if status is None:
                return  # the connection drops
            body = (data if isinstance(data, str) else json.dumps(data)).encode()
            self.send_response(status)
            shared = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": _EXPOSED}
            for name, value in (shared | headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        github.url = f"http://127.0.0.1:{server.server_port}/api/v3"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
        thread.start()
        try:
            yield github
        finally:
            server.shutdown()
            thread.join()

"""The peak memory of `flatout import`, against the size of its JSON."""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.measuring import Result

BYTES = 100_000_000
Record = dict[str, Any]


def measure() -> Iterator[Result]:
    shapes: dict[str, tuple[Callable[[int], Record], str, str, str]] = {
        "gh's pull requests, with reviews": (gh_pull, "[", ",", "]"),
        "the same, with only the fields that are read": (bare_pull, "[", ",", "]"),
        "GitHub's REST pull requests": (rest_pull, "[", ",", "]"),
        "Jira's issues, with changelogs": (jira_issue, '{"issues":[', ",", "]}"),
        "Beads": (bead, "", "\n", ""),
    }
    with tempfile.TemporaryDirectory() as folder:
        export, log = Path(folder, "export.json"), Path(folder, "log.json")
        for name, shape in shapes.items():
            count = _write(export, *shape)
            peak = _peak_bytes("import", str(export), "-o", str(log))
            detail = f"{peak / 1e6:.0f} MB for {count:,} tickets"
            yield Result(f"{name}, peak against file", peak / BYTES, detail, at_most=3)


def _write(path: Path, make: Callable[[int], Record], head: str, gap: str, tail: str) -> int:
    random.seed(1)
    count = 0
    with path.open("wb") as file:
        while file.tell() < BYTES:
            count += 1
            text = json.dumps(make(count), ensure_ascii=False, separators=(",", ":"))
            file.write(((gap if count > 1 else head) + text).encode())
        file.write(tail.encode())
    return count


def _peak_bytes(*arguments: str) -> int:
    """Of the whole process, Python and NumPy included."""
    command = [sys.executable, "-m", "flatout_app", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _at(number: int, hours: float) -> str:
    start = datetime(2020, 1, 6, tzinfo=UTC) + timedelta(minutes=9 * number, hours=hours)
    return f"{start:%Y-%m-%dT%H:%M:%SZ}"


def _words(most: int) -> str:
    """An emoji makes a Python string take four bytes a character."""
    words = ["cache", "the", "retry", "when", "queue", "fails", "page", "and", "timeout", "test"]
    return " ".join(random.choices(words, k=random.randint(1, most))) + " 🚀" * (most % 2)


def bare_pull(number: int) -> Record:
    verdicts = enumerate(["CHANGES_REQUESTED", "APPROVED"][number % 2 :], 1)
    return {
        "number": number,
        "state": "MERGED",
        "isDraft": False,
        "author": {"id": "MDQ6VXNlcjE=", "is_bot": False, "login": f"u{number % 99}", "name": "U"},
        "createdAt": _at(number, 0),
        "closedAt": _at(number, 30),
        "mergedAt": _at(number, 30),
        "headRefName": f"change-{number}",
        "reviews": [
            {"author": {"login": f"r{number % 7}"}, "state": state, "submittedAt": _at(number, n)}
            for n, state in verdicts
        ],
    }


def gh_pull(number: int) -> Record:
    pull = bare_pull(number)
    for review in pull["reviews"]:
        review |= {"id": f"PRR_kwDO{number:016}", "authorAssociation": "MEMBER", "body": _words(21)}
        review |= {"includesCreatedEdit": False, "reactionGroups": [], "commit": {"oid": "a" * 40}}
    return pull | {
        "title": _words(9),
        "url": f"https://example.com/acme/shop/pull/{number}",
        "updatedAt": _at(number, 31),
        "additions": random.randint(1, 900),
        "deletions": random.randint(0, 90),
        "labels": [{"id": "LA_kwDO", "name": "bug", "description": _words(8), "color": "d73a4a"}],
        "milestone": None,
    }


def rest_pull(number: int) -> Record:
    address = f"https://example.com/acme/shop/pull/{number}"
    links = {f"{name}_url": f"{address}/{name}" for name in "abcdefghijkl"}
    user = {"login": f"u{number % 99}", "type": "User"} | links
    side = {"ref": f"change-{number}", "sha": "a" * 40, "user": user, "repo": links}
    dates = {f"{name}_at": _at(number, 30) for name in ("updated", "closed", "merged")}
    texts = {"html_url": address, "title": _words(9), "body": _words(301), "state": "closed"}
    pull = {"number": number, "created_at": _at(number, 0), "user": user, "head": side}
    return pull | {"base": side} | dates | texts | links


def jira_issue(number: int) -> Record:
    avatars = {size: f"https://example.com/avatar/{size}" for size in ("16", "24", "32", "48")}
    person = {"displayName": f"U{number % 99}", "accountId": "a" * 24, "avatarUrls": avatars}
    moves = [("To Do", "In Progress"), ("In Progress", "In Review"), ("In Review", "Done")]
    histories = [
        {
            "id": str(3 * number + n),
            "author": person,
            "created": _at(number, 10 * n),
            "items": [{"field": "status", "fromString": left, "toString": entered}],
        }
        for n, (left, entered) in enumerate(moves, 1)
    ]
    fields = {
        "summary": _words(9),
        "description": _words(101),
        "created": _at(number, 0),
        "resolutiondate": _at(number, 30),
        "status": {"name": "Done", "statusCategory": {"key": "done"}},
        "issuetype": {"name": "Story", "subtask": False, "hierarchyLevel": 0},
        "parent": {"key": f"EPIC-{number // 20}"},
        "assignee": person,
    }
    changelog = {"total": 3, "histories": histories}
    return {"id": str(number), "key": f"APP-{number}", "fields": fields, "changelog": changelog}


def bead(number: int) -> Record:
    parent = {"depends_on_id": f"epic-{number // 20}", "type": "parent-child"}
    return {
        "id": f"app-{number}",
        "title": _words(9),
        "description": _words(201),
        "status": "closed",
        "priority": 2,
        "issue_type": "task",
        "created_at": _at(number, 0),
        "closed_at": _at(number, 3),
        "close_reason": _words(31),
        "dependencies": [parent],
    }

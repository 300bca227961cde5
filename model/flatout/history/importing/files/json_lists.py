"""Which of the lists in nested JSON holds the tickets."""

import re
from collections import defaultdict
from functools import reduce
from typing import Any

from flatout.errors import InputError, quoted, suggestion
from flatout.history.importing.files.json_stream import Path, Taken
from flatout.history.importing.files.records import FEW_VALUES, Record, Records
from flatout.history.importing.roles import CREATED, ENDED, KNOWN_HEADERS, MERGED, plain

NO_RECORDS = "its JSON lists over a million values that are no records, so it is no export"
_LISTS = frozenset(
    ["items", "issues", "pulls", "pullRequests", "pull_requests", "prs", "workflow_runs", "bugs"]
)
_OPENINGS = frozenset(
    [
        "createdAt",
        "created_at",
        "creationDate",
        "creation_time",
        "created",
        "created_on",
        "changeHistories",
    ]
)
_CREATED, _MERGED, _ENDED = (
    {plain(header) for header in headers.split()}
    for headers in (
        f"Created createdAt {CREATED} creation_time",
        f"{MERGED} headRefName",
        f"{ENDED} conclusion",
    )
)
_PAGES = frozenset(["values", "value", "data", "issueChangeLogs"])
_PAGING = ("nodes", "edges", "node")
_DATE = re.compile(r"\d+[-/.]\w+[-/.]\d\d")


def _name(path: str) -> str:
    return path.rpartition(".")[2]


def _has_more(page: Record) -> bool:
    is_last = page.get("isLast", page.get("isLastBatch", page.get("isLastPage")))
    links = ("nextPageToken", "nextLink", "next", "next_page", "@odata.nextLink")
    return not is_last if isinstance(is_last, bool) else any(map(page.get, links))


def _below(path: str, key: str) -> str:
    return path if key in _PAGING else f"{path}.{key}".removeprefix(".")


def _promise(fields: Record) -> tuple[bool, bool, bool, int]:
    """Pull requests come first, then other tickets, then whatever has dates or known fields."""
    keys = set(map(plain, fields))
    is_created = bool(keys & _CREATED)
    has_dates = any(isinstance(value, str) and _DATE.match(value) for value in fields.values())
    is_event = {"eventtype", "time"} <= keys
    return (
        is_created and bool(keys & _MERGED),
        is_created and bool(keys & _ENDED),
        is_created or has_dates or is_event,
        len(keys & KNOWN_HEADERS),
    )


class Walk:
    """Gathers records by the path of their list. What is no record stays as an empty one."""

    def __init__(self) -> None:
        self.lists: dict[str, Records] = defaultdict(Records)
        self.has_empty_list = self.has_more = False
        self.total = self.strays = 0

    def chosen(self, wanted: str | None) -> tuple[list[str], list[str]]:
        """The paths of the tickets' lists, and of every list with dates. The top's is empty."""
        lists = self.lists
        promise = {path: _promise(records.fields) for path, records in lists.items()}
        dated = [path for path in lists if path and promise[path][2]]
        if wanted and len(dated) > 1:
            if wanted not in dated:
                raise InputError(f"there is no list {quoted(wanted)}; {suggestion(wanted, dated)}")
            return [wanted], dated
        if not lists or (self.has_empty_list and not max(promise.values())[2]):
            return [], dated

        def rank(path: str) -> tuple[object, ...]:
            return *promise[path][:3], _name(path) in _LISTS, promise[path][3], len(lists[path])

        best = max(lists, key=rank)
        return [p for p in lists if promise[p] == promise[best] and self._alike(p, best)], dated

    def _alike(self, one: str, other: str) -> bool:
        """As the aliases of several repositories are, or `open` and `closed`."""
        names = {_name(one), _name(other)}
        is_same_shape = self.lists[one].fields.keys() == self.lists[other].fields.keys()
        return len(names) == 1 or (is_same_shape and not names & _LISTS)

    def take(self, record: Any, keys: Path) -> None:
        self.visit(record, reduce(_below, keys, ""), is_listed=True)

    def visit(self, value: Any, path: str, *, is_listed: bool) -> None:
        if isinstance(value, list):
            self.has_empty_list |= not value and not isinstance(value, Taken)
            for each in value:
                self.visit(each, path, is_listed=True)
        elif not isinstance(value, dict):
            self.lists[path].append({})
            self.strays += 1
            if self.strays > FEW_VALUES:
                raise InputError(NO_RECORDS)
        elif isinstance(value.get("fields"), dict) or (
            is_listed and not _OPENINGS.isdisjoint(value) and _LISTS.isdisjoint(value)
        ):
            self.lists[path].append(value)
            self.has_more |= value.get("_more_changes") is True  # as Gerrit's last one says
        else:
            self._unwrap(value, path)

    def _unwrap(self, value: Record, path: str) -> None:
        inner = {
            str(key): each
            for key, each in value.items()
            if isinstance(each, dict)
            or (
                isinstance(each, list) and (not each or isinstance(each[0], dict) or key in _PAGING)
            )
        }
        if _PAGING[0] in inner or _PAGING[1] in inner or _PAGING[2] in inner:
            page = value.get("pageInfo")
            if _name(path) in _LISTS and isinstance(page, dict):
                self.has_more = page.get("hasNextPage") is True
        elif len(inner) < len(value) or not inner:
            self.lists[path].append(value)
        if not _LISTS.isdisjoint(inner) or not _PAGES.isdisjoint(inner):
            total = value.get("total", value.get("total_count"))
            self.total = max(self.total, total if isinstance(total, int) else 0)
            self.has_more = _has_more(value)
        if value and all(key.isdigit() for key in inner) and len(inner) == len(value):
            self.visit(list(inner.values()), path, is_listed=True)  # keyed by their numbers
            return
        for key, each in inner.items():
            if isinstance(each, dict) and "reviews" in inner and not _OPENINGS.isdisjoint(each):
                each = {"reviews": inner["reviews"]} | each  # noqa: PLW2901 - saved side by side
            self.visit(each, _below(path, key), is_listed=key == "node")

"""The file that a fetch saves: what it has, and how far it got."""

from typing import Any, Literal

import msgspec

from flatout.errors import InputError


class Reach(msgspec.Struct):
    """How much of one list is held. Times are as GitHub writes them, so they sort as text."""

    changed_until: str = ""
    """Every change before this is held. Empty until a page has come."""
    back_to: str | None = None
    """All that was created from this on is held; "" for all time, and None for nothing yet."""
    cursor: str | None = None


class Held(msgspec.Struct):
    has_reviews: bool = False
    pulls: Reach = msgspec.field(default_factory=Reach)
    runs: Reach = msgspec.field(default_factory=Reach)


class Archive(msgspec.Struct):
    flatout_fetch: Literal[1]
    api: str
    since: str = ""
    repositories: list[str] = []
    partial: str | None = None
    """Why it is not whole."""
    held: dict[str, Held] = {}
    pull_requests: list[dict[str, Any]] = []
    runs: list[dict[str, Any]] = []


def read_archive(name: str, content: bytes) -> Archive:
    try:
        return msgspec.json.decode(content, type=Archive)
    except (msgspec.DecodeError, RecursionError):
        raise InputError(
            f"{name} is not a file that this version of fetch wrote, so it is left alone; "
            "give another name"
        ) from None

"""Writes changed values into a model's text, and leaves its comments and other spellings alone."""

import re
from collections.abc import Iterator
from typing import Any

from flatout.errors import InputError
from flatout.spec.distributions import Time
from flatout.spec.hours import Hours
from flatout.spec.rates import exact_rate
from flatout.spec.yaml_nodes import Node, root_of
from flatout.spec.yaml_text import dump_value

_Edit = tuple[int, int, str]
"""From where to where, and the text to put there."""


def with_changes(text: str, before: Any, after: Any) -> str | None:
    """`text`, with whatever differs between two models' data as `after` has it.

    None if it is not YAML. A value that others share through an anchor changes for all of them, so
    read the result to be sure of it.
    """
    if before == after:
        return text
    root = root_of(text)
    return _edited(text, 0, len(text), _edits(text, root, before, after)) if root else None


def _edited(text: str, start: int, end: int, edits: Iterator[_Edit]) -> str:
    pieces = []
    for since, until, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[start:since], new]
        start = max(start, until)
    return "".join([*pieces, text[start:end]])


def _edits(text: str, node: Node, old: Any, new: Any, key: Node | None = None) -> Iterator[_Edit]:
    if old == new:
        return
    both = (type(old), type(new))
    if both == (dict, dict):
        old, new = _as_written(node, old, new)
    if both == (dict, dict) and (
        key is None or node.pairs.keys() & new.keys() or _renamed(old, new)
    ):
        yield from _mapping_edits(text, node, old, new)
    elif both == (list, list) and node.items and _sources(old, new) == list(range(len(old))):
        named = {item.name: item for item in node.items}
        for index, (was, now) in enumerate(zip(old, new, strict=True)):
            # The reader may have put a station before it, or renamed it.
            name = was.get("name", "") if isinstance(was, dict) else ""
            for item in [named[name]] if name in named else node.items[index : index + 1]:
                yield from _edits(text, item, was, now)
    elif both == (list, list) and new and node.is_block and len(node.items) == len(old):
        yield _rearranged(text, node, old, new)
    elif key and (node.is_block or node.start == node.end):
        yield key.end, node.end, f": {dump_value(new)}{_comments_in(text[key.end : node.end])}"
    else:
        yield node.start, node.end, dump_value(new)


def _sources(old: list[Any], new: list[Any]) -> list[int | None]:
    """Which old item each new one was: by its name or its time, or else by its place."""

    def mark(item: Any) -> Any:
        return item.get("name", item.get("at")) if isinstance(item, dict) else item

    marks = [mark(item) for item in old]
    found: list[int | None] = []
    for item in new:
        alike = (at for at, each in enumerate(marks) if each == mark(item) and at not in found)
        found.append(next(alike, None))
    if len(old) != len(new):
        return found
    return [at if was is None and at not in found else was for at, was in enumerate(found)]


def _rearranged(text: str, node: Node, old: list[Any], new: list[Any]) -> _Edit:
    """Each item takes along its lines, and the comments above them."""
    ends = [_line_end(text, item.end) for item in node.items]
    first = text.rfind("\n", 0, node.start)
    while (above := text.rfind("\n", 0, first)) >= 0 and text[above:first].lstrip().startswith("#"):
        first = above
    first -= text[first - 1] == "\r"
    starts = [first, *ends[:-1]]
    indent = re.search(r"( *)- *$|$", text[starts[0] : node.items[0].start].rstrip())
    dash = f"\n{(indent and indent[1]) or ''}- "
    pieces = [
        dash + dump_value(item)
        if at is None
        else _edited(text, starts[at], ends[at], _edits(text, node.items[at], old[at], item))
        for item, at in zip(new, _sources(old, new), strict=True)
    ]
    return first, ends[-1], "".join(pieces)


def _comments_in(replaced: str) -> str:
    return "".join(f"  {found}" for found in re.findall(r"(?<=\s)#[^\r\n]*", replaced))


def _renamed(old: dict[str, Any], new: dict[str, Any]) -> dict[str, str]:
    """The keys that have another name, but the same place and value."""
    if len(old) != len(new):
        return {}
    return {
        was: now
        for was, now in zip(old, new, strict=True)
        if was not in new and now not in old and old[was] == new[now]
    }


def _as_written(node: Node, old: Any, new: Any) -> tuple[Any, Any]:
    """A model holds the gap where its text may give a rate, which stays a rate if it can."""
    if "rate" not in node.pairs or "every" not in old:
        return old, new
    before = {key: value for key, value in old.items() if key != "every"}
    before["rate"] = node.pairs["rate"][1].scalar
    after = {key: value for key, value in new.items() if key != "every"}
    if all(old.get(key) == new.get(key) for key in ("every", "hours")):
        return before, after | {"rate": before["rate"]}
    try:
        hours = Hours.parse(new["hours"]) if "hours" in new else None
        rate = "every" in new and exact_rate(Time.parse(new["every"]), hours)
    except InputError:
        rate = None
    return before, after | {"rate": rate} if rate else new


def _mapping_edits(text: str, node: Node, old: Any, new: Any) -> Iterator[_Edit]:
    pairs = list(node.pairs.values())
    if not pairs:
        return
    renamed = {was: now for was, now in _renamed(old, new).items() if was in node.pairs}
    gone = [name in old and name not in new and name not in renamed for name in node.pairs]
    for index, (key, value) in enumerate(pairs):
        if key.scalar in renamed:
            yield key.start, key.end, dump_value(renamed[key.scalar or ""])
        elif not gone[index]:
            yield from _edits(text, value, old.get(key.scalar), new.get(key.scalar), key)
        elif node.is_block:
            above = len(text[: key.start].rpartition("\n")[0].rstrip("\r"))
            rest = _line_end(text, value.end)
            is_alone = not (text[above : key.start] + text[value.end : rest]).strip()
            yield (above, rest, "") if is_alone else (key.start, value.end, "")
        elif all(gone[:index]) and index + 1 < len(pairs):
            yield key.start, pairs[index + 1][0].start, ""
        else:
            yield pairs[index - 1][1].end, value.end, ""
    key, last = pairs[-1]
    at = _line_end(text, last.end) if node.is_block else last.end
    before = f"\n{' ' * key.column}" if node.is_block else ", "
    for name, value in new.items():
        if name not in node.pairs and name not in renamed.values() and value != old.get(name):
            is_listing = node.is_block and isinstance(value, list) and name in ("kinds", "pools")
            items = (f"{before}  - {dump_value(item)}" for item in value) if is_listing else ()
            written = "".join(items) or f" {dump_value(value)}"
            yield at, at, f"{before}{dump_value(name)}:{written}"


def _line_end(text: str, at: int) -> int:
    return at + len(text[at:].partition("\n")[0].rstrip("\r"))

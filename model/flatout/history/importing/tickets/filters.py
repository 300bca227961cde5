"""Which rows count: `Team=Payments,Search` and `Type!=Bug`, by any column."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from flatout.errors import InputError, quoted, suggestion
from flatout.history.importing.choices import is_veiled, veiled
from flatout.history.importing.recognising.headers import is_note, is_title
from flatout.history.importing.recognising.statuses import is_free_text
from flatout.history.importing.recognising.words import phrases, words_of
from flatout.history.importing.roles import plain
from flatout.history.importing.table import BLANKS, Column, Integers, Mask, keyword, printable
from flatout.history.importing.tickets.links import repositories
from flatout.history.importing.tickets.sheet import Sheet

REPOSITORY = "repository"
_RULE = re.compile(r"(?s)\s*(.+?)\s*(!=|==?)(.*)")
_REPEAT = re.compile(r" \(\d+\)$")  # as in Labels (2)
_WRAPPING = re.compile(r"(?i)^custom field \((.*)\)$|\.(name|title|login|nodes|edges|value)$")
_NAMING_KEYS = ("name", "title", "login", "value", "displayName", "node")
_GROUPS = phrases("epic, parent, milestone, project, version, type, kind")
_PRIVATE = phrases(
    "author, assignee, assignees, assigned, reporter, creator, owner, owners, user, username,"
    "login, by, reviewer, reviewers, reviews, resource, requester, email, watchers, developer,"
    "tester, approver, members, lead, manager, engineer, contact, person,"
    "bearbeiter, autor, responsable, asignada, responsável, 担当者"
)
_ALSO_CALLED = {"type": "kind", "label": "labels", "tag": "tags", "component": "components"}
_MOST_OFFERED = 50
_SAMPLE = 2000


@dataclass(frozen=True)
class Filter:
    column: str
    values: tuple[str, ...]
    """A row matches if it has any of them. An empty one matches an empty cell."""
    excludes: bool = False

    @classmethod
    def parse(cls, text: str) -> "Filter":
        if not (match := _RULE.fullmatch(text)):
            raise InputError(
                f"where: {quoted(text)} is not valid; give one such as Team=Payments or Type!=Bug"
            )
        if match[1].endswith(("<", ">", "~")):
            raise InputError(
                f"where: {quoted(text)} is not valid; a filter has = or != and a list of values, "
                "such as Points=1,2,3"
            )
        values = (each.strip().replace("\\,", ",") for each in re.split(r"(?<!\\),", match[3]))
        return cls(match[1], tuple(values), match[2] == "!=")

    @property
    def sentence(self) -> str:
        shown = dict.fromkeys("as chosen" if is_veiled(v) else v or "empty" for v in self.values)
        return printable(f"{self.column} is {'not ' * self.excludes}{' or '.join(shown)}")[:200]

    def __str__(self) -> str:
        values = ",".join(each.replace(",", "\\,") for each in self.values)
        return f"{self.column}{'!=' if self.excludes else '='}{values}"


def merged(earlier: list[str], given: list[str]) -> list[Filter]:
    """A filter that is given now replaces the earlier ones on its column."""
    filters = list(map(Filter.parse, given))
    columns = {plain(each.column) for each in filters}
    return [f for f in map(Filter.parse, earlier) if plain(f.column) not in columns] + filters


def apply(
    sheet: Sheet, filters: list[Filter], stories: Integers | None
) -> tuple[list[Filter], Mask]:
    """Skips the tickets that do not count. `stories` has the row that each one is part of.

    Gives the filters as a log may keep them, and the rows whose type one asks for by name.
    """
    kept, is_asked_for = [], np.zeros(len(sheet), np.bool_)
    for each in filters:
        headers = _headers(sheet, each.column)
        matches = sheet.whole_tickets(_matches(sheet, each, headers, stories))
        reason = f"its {replace(each, excludes=not each.excludes).sentence}"
        sheet.skip(matches if each.excludes else ~matches, reason)
        if not each.excludes and sheet.header("kind") in headers:
            is_asked_for |= matches
        kept.append(
            replace(each, values=tuple(value and veiled(value) for value in each.values))
            if is_private(sheet, headers)
            else each
        )
    return kept, is_asked_for


def offered(sheet: Sheet) -> dict[str, dict[str, int]]:
    """The columns with few values, and how many of the first rows have each, for a page's menus."""
    names = dict.fromkeys(_REPEAT.sub("", header) for header in sheet.tables[0].headers[:300])
    found = {}
    for name in (*names, *[REPOSITORY] * (REPOSITORY not in map(plain, names))):
        counts: Counter[str] = Counter()
        for column in _columns(sheet, _headers(sheet, name) if name in names else []):
            cells = Counter(Column(column.blocks[:2]))
            for cell, count in cells.items() if len(cells) < 2000 else ():
                counts.update(dict.fromkeys(filter(None, _items(cell)), count))
        is_dated = any(re.search(r"\d[-/.:]\w+[-/.:]\d", value) for value in counts)
        is_repeated = counts.total() > len(counts) or len(counts) == 1 < len(sheet)
        is_telling = any(count < len(sheet) for count in counts.values())
        if len(counts) <= _MOST_OFFERED and is_repeated and is_telling and not is_dated:
            found[name] = {printable(value): count for value, count in counts.most_common()}
    return found


def _headers(sheet: Sheet, name: str) -> list[str]:
    """Several, where the export repeats a header. None stands for the repository in the links."""
    headers = list(dict.fromkeys(header for table in sheet.tables for header in table.headers))
    wanted = plain(name)
    other = _ALSO_CALLED.get(wanted, wanted)
    bases = {header: _REPEAT.sub("", header) for header in headers}
    found = (
        [h for h, base in bases.items() if plain(base) == wanted]
        or [h for h, base in bases.items() if plain(_WRAPPING.sub(r"\1", base)) in (wanted, other)]
        or [sheet.header(other)] * (sheet.has(other) and other != "stages")
    )
    if not found and not (wanted in ("repo", REPOSITORY) and repositories(sheet)):
        mend = suggestion(name, headers[:100])
        raise InputError(f"where: there is no column {quoted(name)}; {mend}")
    return found


def _columns(sheet: Sheet, headers: list[str]) -> list[Column]:
    return list(map(sheet.headed, headers)) or list(filter(None, [repositories(sheet)]))


def _matches(sheet: Sheet, rule: Filter, headers: list[str], stories: Integers | None) -> Mask:
    # A value may have a comma of its own, as in Search, Ads.
    wanted = {*map(keyword, rule.values), keyword(", ".join(rule.values))}
    has_digests = any(map(is_veiled, rule.values))
    matches, is_filled = np.zeros((2, len(sheet)), np.bool_)
    seen: dict[str, None] = {}
    met: set[str] = set()
    for column in _columns(sheet, headers):
        cells, codes = column.coded()
        found, filled = [], []
        for cell in cells:
            items = list(filter(None, _items(cell)))
            seen |= dict.fromkeys(items[:_MOST_OFFERED] if len(seen) < _MOST_OFFERED else ())
            names = {keyword(each) for item in items for each in (cell, item, _last_part(item))}
            met |= (hits := wanted & (names | set(map(veiled, names if has_digests else ()))))
            found.append(bool(hits))
            filled.append(bool(items))
        matches |= np.array(found)[codes]
        is_filled |= np.array(filled)[codes]
    if "" in wanted:
        matches |= ~is_filled
    if stories is not None:  # a team or a label is often set on the story alone
        matches = np.where(is_filled, matches, matches[stories])
        if rule.excludes and sheet.header("kind") in headers:
            matches |= matches[stories]
    is_whole = keyword(", ".join(rule.values)) in met
    for value in rule.values:
        if value and keyword(value) not in met and not is_whole:
            shown = "the value that was chosen" if is_veiled(value) else quoted(value)
            said = f"row has {shown} under {printable(rule.column)}"
            mend = suggestion(value, (printable(each)[:40] for each in seen))
            if not rule.excludes and not matches.any():
                raise InputError(f"where: no {said}; {mend}")
            sheet.warnings.append(f"No {said}; {mend}")
    return matches


def _last_part(item: str) -> str:
    """So that Payments matches the area Shop\\Payments, and api the repository acme/api."""
    return re.split(r"[\\/]", item)[-1] or item


def _items(cell: str) -> list[str]:
    """The values in a cell, which may list several, as one of labels does."""
    if cell.startswith("["):
        with suppress(ValueError, RecursionError):
            return [_name(each) for each in json.loads(cell)]
    return [each.strip(" '\"[]") for each in re.split(r"[,;|]", cell)]


def _name(item: Any) -> str:
    if isinstance(item, dict):
        return next((_name(item[key]) for key in _NAMING_KEYS if item.get(key)), "")
    return str(item)


def is_private(sheet: Sheet, headers: list[str]) -> bool:
    """By their headers, or since they hold notes, addresses, or what a private column holds."""
    of_people = {sheet.header("author"), sheet.header("resource")}

    def is_named_so(header: str) -> bool:
        is_text = is_title(header) or is_note(header)
        return is_text or header in of_people or not _PRIVATE.isdisjoint(words_of(header))

    def sample(of: Iterable[str]) -> list[str]:
        cells = (cell for header in of for cell in islice(sheet.headed(header), _SAMPLE))
        return [item for cell in cells for item in _items(cell) if item.lower() not in BLANKS]

    if any(map(is_named_so, headers)):
        return True
    values = set(own := sample(headers))
    private = set(sample(filter(is_named_so, sheet.tables[0].headers)))
    told = sum(value in private or "@" in value or "://" in value for value in values)
    return 2 * told > len(values) or is_free_text(own)


def is_chosen_and_private(sheet: Sheet, role: str, noun: str) -> bool:
    """Whether the user's column for a role has what a log may not hold. It then says so."""
    if role not in sheet.chosen or not sheet.has(role):
        return False
    words = words_of(header := sheet.header(role))
    is_a_name = not _GROUPS.isdisjoint(words) and _PRIVATE.isdisjoint(words)  # as Epic Name is
    if is_a_name or not is_private(sheet, [header]):
        return False
    sheet.warnings.append(
        f"{header} holds titles or people's names, which a log does not keep, so each {noun} is "
        "named by a code."
    )
    return True

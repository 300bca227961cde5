"""Tickets, kinds and stations put in an order that does not depend on the order of the rows."""

import numpy as np

from flatout import limits
from flatout.errors import InputError
from flatout.history.importing.choices import short_name
from flatout.history.importing.recognising.headers import names_titles
from flatout.history.importing.table import Column, Integers, distinct, keyword, printable
from flatout.history.importing.tickets.filters import is_chosen_and_private
from flatout.history.importing.tickets.links import repositories
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.steps import is_shift, skip_as_shifted

_SORTED_BYTES = 64
_FEW_KINDS = 8


def arrival_order(arrived_us: Integers, names: list[str]) -> Integers:
    """By time, and then by name, with PR-9 before PR-10."""
    order = np.argsort(arrived_us)
    same = np.diff(arrived_us[order]) == 0
    tied = np.append(same, False) | np.append(False, same)
    if tied.any():
        rows = np.sort(order[tied])
        encoded = [names[row].encode(errors="replace") for row in rows.tolist()]
        lengths = np.fromiter(map(len, encoded), np.int64, len(rows))
        width = min(int(lengths.max()) // 8 * 8 + 8, _SORTED_BYTES)
        words = np.array(encoded, f"S{width}").view(">u8").reshape(len(rows), -1)
        order[tied] = rows[np.lexsort([*words.T[::-1], lengths, arrived_us[rows]])]
    return order


def one_row_each(
    sheet: Sheet, arrived_us: Integers, latest_us: Integers, growing: str | None = None
) -> tuple[Integers, list[str]]:
    """The rows in use and their names, skipping repeats such as overlapping exports leave.

    A repeat has the same name and arrival, since two repositories can both have a number 1.
    The row that knows the latest time is kept, or else the one with most in the role `growing`.
    """
    names = sheet.column("id").as_names().stripped()
    if "" in names:
        names = [name or f"row {row}" for name, row in zip(names, sheet.rows.tolist(), strict=True)]
    hashes = np.fromiter(map(hash, names), np.int64, len(names))
    ordered = np.sort(hashes[sheet.kept()])
    suspects = np.flatnonzero(np.isin(hashes, ordered[1:][np.diff(ordered) == 0]) & sheet.used)
    if len(suspects) and sheet.has("id"):
        if len(set(places := (repositories(sheet) or Column()).stripped()) - {""}) > 1:
            pairs = zip(places, names, strict=True)
            names = [f"{place}#{n}" if place and n.isdigit() else n for place, n in pairs]
        if growing:
            lengths = np.fromiter(map(len, sheet.column(growing)), np.int64)
            suspects = suspects[np.argsort(-lengths[suspects], kind="stable")]
        known_us = np.maximum(latest_us - arrived_us, -1)[suspects]
        _skip_repeats(sheet, suspects[np.argsort(-known_us, kind="stable")], names, arrived_us)
    rows = sheet.kept()
    return rows, names if len(rows) == len(names) else [names[row] for row in rows.tolist()]


def _skip_repeats(sheet: Sheet, rows: Integers, names: list[str], arrived_us: Integers) -> None:
    """Of each ticket's `rows`, the first stands."""
    seen: set[tuple[str, int]] = set()
    firsts: dict[str, int] = {}
    repeats, shifted, others = [], [], 0
    for row, at_us in zip(rows.tolist(), arrived_us[rows].tolist(), strict=True):
        name = names[row]
        shift_us = at_us - firsts.setdefault(name, at_us)
        if (name, at_us) in seen:
            repeats.append(row)
        elif shift_us and is_shift(shift_us):
            shifted.append(row)
        elif shift_us:
            others += 1
        seen.add((name, at_us))
    sheet.skip(np.array(repeats, np.intp), "it repeats another row's ticket")
    # Bare numbers may be those of two repositories, so it takes several to tell.
    least = 3 if all(names[row].isdigit() for row in shifted) else 1
    if len(shifted) >= max(least, others):
        skip_as_shifted(sheet, np.array(shifted, np.intp))


def labels(
    sheet: Sheet, values: list[str], codes: Integers, what: str, limit: int
) -> tuple[list[str], Integers]:
    """The values in use, sorted, as valid names. Past `limit`, the rarest become one."""
    counts = np.bincount(codes, minlength=len(values))
    spellings: dict[str, list[int]] = {}
    for code in sorted(
        np.flatnonzero(counts).tolist(), key=lambda c: (-counts[c], values[c].isupper(), values[c])
    ):
        spellings.setdefault(keyword(values[code]), []).append(code)
    groups = sorted(spellings.values(), key=lambda group: -counts[group].sum())
    rare = groups[limit - 1 :] if len(groups) > limit else []
    groups = sorted(groups[: len(groups) - len(rare)], key=lambda group: values[group[0]])
    names = [values[group[0]] for group in groups]
    if rare:
        groups.append([code for group in rare for code in group])
        names.append(f"other {what}")
        sheet.remarks.append(
            f'A log holds {limit} {what}, so the {len(rare):,} rarest are merged as "other {what}".'
        )
    recoded = np.zeros(len(values), np.intp)
    for position, group in enumerate(groups):
        recoded[group] = position
    return valid_names(names), recoded[codes]


def valid_names(names: list[str]) -> list[str]:
    room = limits.NAME_LENGTH - len(" (64)")
    return distinct(printable(name)[:room].strip() or "unnamed" for name in names)


def kinds_of(sheet: Sheet, rows: Integers) -> tuple[list[str], Integers]:
    """The kinds of the tickets in `rows`, from the Type column if there is one."""
    values, codes = sheet.column("kind").coded() if sheet.has("kind") else ([], rows)
    if not any(values):
        return [], np.zeros(len(rows), np.int64)
    header, different = sheet.header("kind"), np.count_nonzero(np.bincount(codes[rows]))
    if different >= 0.8 * len(rows) and (
        different > _FEW_KINDS or (different > 1 and names_titles(header, sheet.column("kind")))
    ):
        problem = f"{header} has {different:,} values for {len(rows):,} tickets, so it is no kind"
        if "kind" in sheet.chosen:
            raise InputError(f"columns: {problem}; choose a column such as Type, or none")
        sheet.remarks.append(f"{problem}, and is left out.")
        sheet.unmap("kind")
        return [], np.zeros(len(rows), np.int64)
    if is_chosen_and_private(sheet, "kind", "kind"):
        values = [value and short_name("kind", value) for value in values]
    return labels(sheet, values, codes[rows], "kinds", limits.KINDS)

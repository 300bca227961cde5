"""Reasons for a drop outside the column of resolutions, such as the label wontfix."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from flatout.history.importing.recognising.statuses import DROPPED, resolution_outcome
from flatout.history.importing.roles import plain
from flatout.history.importing.table import BLANKS, Integers, Mask, Numbering
from flatout.history.importing.tickets.sheet import Sheet

_LABELS = ("labels", "labelsnodes", "tags")
# A whole label, perhaps after a scope such as resolution::, in a list of any spelling.
_DROPPING_LABEL = re.compile(
    r"""(?i)(?:^|[,;|"':/] *)(won['’]?t[ _-]?(?:fix|do)|not[ _-]planned|duplicate|invalid)"""
    r"""(?= *(?:$|[,;|"']))"""
)


def other_reasons(
    sheet: Sheet, is_closed: Mask
) -> Iterator[tuple[str, tuple[list[str], Integers]]]:
    """Each such header, with the closed rows' reasons as `Column.coded` gives values."""
    own = set(map(plain, sheet.tool.reasons.split())) if sheet.tool else set()
    if "resolution" in sheet.chosen:
        return
    for header in sheet.tables[0].headers:
        if plain(header) in own and header != sheet.header("resolution"):
            yield header, _reasons(sheet, header, is_closed, _dropping_reason)
        elif plain(header) in _LABELS and not sheet.has("resolution"):  # which would know better
            yield header, _reasons(sheet, header, is_closed, _dropping_label)


def remark_on_archived(sheet: Sheet, is_open: Mask) -> None:
    """Some teams archive what they drop, and others what they put off."""
    for header in sheet.tables[0].headers:
        if plain(header) in ("archived", "isarchived", "archivedat"):
            is_archived = ~sheet.headed(header).among([*BLANKS, "false", "no", "0"])
            if count := int((is_archived & is_open & sheet.used).sum()):
                sheet.remarks.append(
                    f"Unfinished tickets that are archived ({count:,}) count as open, which may "
                    "swell the work in progress."
                )


def _reasons(
    sheet: Sheet, header: str, is_closed: Mask, reason_in: Callable[[str], str]
) -> tuple[list[str], Integers]:
    values, codes = sheet.headed(header).coded()
    reasons = Numbering({"": 0})
    recoded = np.array([reasons[reason_in(value)] for value in values], np.intp)
    return list(reasons), np.where(is_closed, recoded[codes], 0)


def _dropping_reason(cell: str) -> str:
    return cell if resolution_outcome(cell) == DROPPED else ""


def _dropping_label(cell: str) -> str:
    found = _DROPPING_LABEL.search(cell)
    return found[1] if found else ""

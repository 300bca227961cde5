"""Any file as columns of text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
"""Positions and codes are made as np.intp, the only width that `bincount` takes in the page."""
Mask = NDArray[np.bool_]

APART = "\0"
_JOINERS = "\u200c\u200d"  # part of emoji and of Persian words
BLOCK_ROWS = 8192
BLANKS = frozenset(
    [
        "",
        "-",
        "--",
        "–",
        "—",
        "na",
        "n/a",
        "#n/a",
        "<na>",
        "nan",
        "nat",
        "null",
        "none",
        "nil",
        r"\n",
    ]
)
"""What tools write for a missing value. In a column of names they are names."""
_DRESSED_NAMES = [re.compile(r"(?<![^\0])" + each) for each in (r"(\d+)\.0", r'="([^"\0]*)"')]


@dataclass
class Column:
    """Cells joined in blocks, which take far less memory than a string each."""

    blocks: list[str] = field(default_factory=list)
    zones: list[tuple[slice, str]] = field(default_factory=list)
    """The rows whose header states their zone, and that zone."""

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        left = iter(cells)
        return cls(list(map(APART.join, iter(lambda: list(islice(left, BLOCK_ROWS)), []))))

    @classmethod
    def blank(cls, size: int) -> "Column":
        return cls([APART * (min(BLOCK_ROWS, size - at) - 1) for at in range(0, size, BLOCK_ROWS)])

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block.split(APART) for block in self.blocks)

    def stripped(self) -> list[str]:
        return list(map(str.strip, self))

    def as_names(self) -> "Column":
        """Without the .0 that pandas gives integers, or the ="007" that keeps Excel's zeros."""
        for dressed in _DRESSED_NAMES:
            if all(not dressed.sub("", block).strip(APART) for block in self.blocks):
                return Column([dressed.sub(r"\1", block) for block in self.blocks])
        return self

    def coded(self) -> tuple[list[str], Integers]:
        """The different values without outer spaces, and each cell's position among them."""
        values = Numbering()
        codes = np.fromiter(map(values.__getitem__, map(str.strip, self)), np.intp)
        return list(values), codes

    def among(self, words: Iterable[str]) -> Mask:
        """Which cells are one of `words`, whatever their case."""
        wanted = frozenset(words)
        values, codes = self.coded()
        found = [keyword(value) in wanted for value in values]
        return np.array(found, dtype=np.bool_)[codes]


class Numbering(dict[str, int]):
    """Numbers its keys from 0 as they are first looked up."""

    def __missing__(self, key: str) -> int:
        self[key] = number = len(self)
        return number


@dataclass
class FileTable:
    file: str
    headers: list[str]
    columns: list[Column]
    rows: Integers
    """Each row's number as a spreadsheet shows it, or its position from 1 in a JSON list."""
    ignored: dict[str, list[int]] = field(default_factory=dict)
    """Lines that hold no record, by reason."""
    broken: dict[str, list[int]] = field(default_factory=dict)
    """Rows that are among `rows` and cannot be trusted, by reason."""
    short: list[int] = field(default_factory=list)
    """Rows with fewer cells than the header."""
    worksheet: str | None = None
    worksheets: list[str] = field(default_factory=list)
    encoding: str | None = None
    lists: list[str] = field(default_factory=list)
    """The paths in nested JSON that the rows come from."""
    has_more: bool = False
    """Whether the file says that it holds only some of the pages."""
    other_drops: list[str] = field(default_factory=list)
    """The headers whose dates are drops, beside the one in that role."""
    other_endings: list[str] = field(default_factory=list)
    """The headers whose dates end a ticket that has none in that role."""
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    has_every_state: bool = False
    """Whether open tickets are known to have been asked for."""
    error: str = ""
    """What its service said had gone wrong, beside the rows that it did give."""
    beside: list["FileTable"] = field(default_factory=list)
    """The other lists with dates in the same JSON."""
    unread_lists: list[str] = field(default_factory=list)


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a count after each repeat: Sprint, Sprint (2)."""
    taken: dict[str, int] = {}
    for name in names:
        free = name
        while free in taken:
            taken[name] += 1
            free = f"{name} ({taken[name]})"
        taken[free] = 1
    return list(taken)


def keyword(text: str) -> str:
    """What the ways of typing one word have in common."""
    words = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()
    return " ".join(words).removesuffix(".")


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    if text.isprintable():
        return text
    return " ".join("".join(c if c.isprintable() or c in _JOINERS else " " for c in text).split())

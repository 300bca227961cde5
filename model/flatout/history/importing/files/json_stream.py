"""JSON read a window at a time, since as objects it takes ten times the room of its text."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from flatout.errors import InputError

Path = tuple[str, ...]

_WINDOW = 1_000_000
_FEW_BRACKETS = 200_000
_DEEPEST = 30
_SPACE = re.compile(r"\s*+")
# Between documents there may be commas, comments, Gerrit's guard, and a Markdown fence.
BETWEEN_DOCUMENTS = r"(?:[\s,]|//.*|\)\]\}'|```[a-zA-Z]*)*+"
_BETWEEN_DOCUMENTS = re.compile(BETWEEN_DOCUMENTS)
_OF_RECORDS = re.compile(r"[\[\s]*+\{")
_TOO_LONG = object()


class Taken(list[Any]):
    """In place of a list whose records were handed over one by one."""


class Stream:
    """`take` gets each record of a list that is longer than the window, with the list's path."""

    def __init__(self, pieces: Iterator[str], take: Callable[[Any, Path], None]) -> None:
        self._pieces, self._take = pieces, take
        self._decoder = json.JSONDecoder(strict=False)
        self._text, self._at, self._is_whole = "", 0, False
        self._lines_before = self._columns_before = self._brackets = 0
        self.size = 0
        """The characters read so far."""

    def documents(self) -> Iterator[tuple[Any, bool]]:
        """Each with whether it is one of several, as saved pages and JSON Lines are."""
        is_first = True
        while self._next(_BETWEEN_DOCUMENTS):
            document = self._value(())
            yield document, not is_first or bool(self._next(_BETWEEN_DOCUMENTS))
            is_first = False

    def _next(self, gap: re.Pattern[str] = _SPACE) -> str:
        """The character after the gap, or none at the end."""
        while True:
            self._fill(_WINDOW)
            if found := gap.match(self._text, self._at):
                self._at = found.end()
            if self._at < len(self._text) or self._is_whole:
                return self._text[self._at : self._at + 1]

    def _fill(self, ahead: int) -> None:
        if self._is_whole or len(self._text) - self._at >= ahead:
            return
        self._lines_before, self._columns_before = self._place(self._at)
        parts = [self._text[self._at :]]
        self._text, self._at, size = "", 0, len(parts[0])
        while size < 2 * ahead and not self._is_whole:
            parts.append(piece := next(self._pieces, ""))
            size, self.size, self._is_whole = size + len(piece), self.size + len(piece), not piece
            # An empty record takes 20 times the room of its text.
            self._brackets += piece.count("{") + piece.count("[")
            if self._brackets > _FEW_BRACKETS + self.size // 8:
                raise InputError("its JSON is nearly all brackets, so it is no export")
        self._text = "".join(parts)

    def _place(self, at: int) -> tuple[int, int]:
        """How many lines come before it, and how many columns in its own."""
        lines, last = self._text.count("\n", 0, at), self._text.rfind("\n", 0, at)
        return self._lines_before + lines, at - last - 1 + (0 if lines else self._columns_before)

    def _within_window(self) -> Any:
        try:
            value, end = self._decoder.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            is_cut = error.pos > len(self._text) - 10 or error.msg.startswith("Unterminated")
            if self._is_whole or not is_cut:
                raise self._fault(error.pos, error.msg) from None
            return _TOO_LONG
        except ValueError:
            raise InputError("its JSON holds a number too long to read") from None
        if end > len(self._text) - 3 and not self._is_whole:  # a number may go on
            return _TOO_LONG
        self._at = end
        return value

    def _whole(self) -> Any:
        self._next()
        while (value := self._within_window()) is _TOO_LONG:
            self._fill(len(self._text) - self._at + 1)
        return value

    def _value(self, path: Path) -> Any:
        first = self._next()
        if (value := self._within_window()) is not _TOO_LONG:
            return value
        if len(path) > _DEEPEST:
            raise RecursionError
        if first == "{":
            fields = {}
            for _ in self._items("}"):
                key = str(self._whole())
                self._expect(":")
                fields[key] = self._value((*path, key))
            return fields
        if not _OF_RECORDS.match(self._text, self._at):
            return self._whole()
        for _ in self._items("]"):
            is_page = self._next() == "["
            self._take(self._value(path) if is_page else self._whole(), path)
        return Taken()

    def _items(self, closing: str) -> Iterator[None]:
        self._at += 1
        while self._next() != closing:
            yield
            if self._next() != closing:
                self._expect(",")
        self._at += 1

    def _expect(self, sign: str) -> None:
        if self._next() != sign:
            raise self._fault(self._at, f"Expecting '{sign}' delimiter")
        self._at += 1

    def _fault(self, at: int, message: str) -> InputError:
        is_cut = at >= len(self._text.rstrip()) or message.startswith("Unterminated")
        line, column = self._place(at)
        return InputError(
            f"its JSON is {'cut short' if is_cut else 'not valid'} at line {line + 1}, "
            f"column {column + 1} ({message.lower()}); export it again"
        )

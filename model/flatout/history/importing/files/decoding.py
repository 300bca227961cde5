"""Text from bytes."""

import io
import re
from collections.abc import Iterator
from itertools import islice

from flatout.errors import InputError, quoted
from flatout.history.importing.questions import library

# Single-byte code pages cannot be told from each other, so only one is a candidate.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp932"),
)
_USUAL_NAMES = {"cp932": "shift-jis", "cp1252": "windows-1252", "utf-8-sig": "utf-8"}
# An export is nearly all dates, which would drown the few words that tell encodings apart.
_TELLING = re.compile(rb"(?s)^.{0,200}\0.{0,99999}|[\x80-\xff][@-\xff]*[ -?]?")
_MOST_WORDS = 20_000
_PIECE_CHARACTERS = 1 << 18


def decoded(content: bytes, encoding: str | None) -> tuple[Iterator[str], str]:
    """The text and its encoding's name. It is in pieces, since one emoji quadruples a string."""
    codec = encoding or _detected(content)
    name = _USUAL_NAMES.get(codec, codec)
    # The import says when it guessed, and a title in another code page does no harm.
    errors = "strict" if encoding or codec.startswith("utf") else "replace"

    def pieces() -> Iterator[str]:
        try:
            text = io.TextIOWrapper(io.BytesIO(content), codec, errors, newline="")
            yield from iter(lambda: text.read(_PIECE_CHARACTERS), "")
        except UnicodeError:
            raise InputError(
                f"it is not {name} text; give its encoding, such as windows-1251"
            ) from None
        except (LookupError, ValueError):
            raise InputError(
                f"encoding: {quoted(encoding)} is not known; give one such as utf-8 or windows-1251"
            ) from None

    return pieces(), name


def _detected(content: bytes) -> str:
    words = dict.fromkeys(each[0] for each in islice(_TELLING.finditer(content), _MOST_WORDS))
    found: str | None = library("chardet").detect(
        b" ".join(words), include_encodings=_CANDIDATES, compat_names=False
    )["encoding"]
    if found is None:
        raise InputError("this is not a text file; if it is one, give its encoding")
    return found

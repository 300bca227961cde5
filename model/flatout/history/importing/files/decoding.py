"""Text from bytes."""

import io
from collections.abc import Iterator

from flatout.errors import InputError, quoted
from flatout.history.importing.questions import library

# Each with the name by which it is read. Single-byte code pages cannot be told apart, so there is
# one candidate. It is Latin-1, since Shift JIS passes for Windows-1252's further punctuation.
_CANDIDATES = {
    "utf_8": "utf-8",
    "utf_8_sig": "utf-8",
    "utf_16": "utf-16",
    "utf_16_le": "utf-16-le",
    "utf_16_be": "utf-16-be",
    "utf_32": "utf-32",
    "latin_1": "windows-1252",
    "cp932": "cp932",
}
# From the first word that is not ASCII. In more, an export's dates would drown it.
_SAMPLE_BYTES = 128
_PIECE_CHARACTERS = 1 << 18


def decoded(content: bytes, encoding: str | None) -> tuple[Iterator[str], str]:
    """The text and its encoding's name. It is in pieces, since one emoji quadruples a string."""
    codec = encoding or _detected(content)
    name = "shift-jis" if codec == "cp932" else codec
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
    found = library("bytesense").from_bytes(
        content, cp_isolation=list(_CANDIDATES), sample_size=_SAMPLE_BYTES
    )
    if found.encoding is None:
        raise InputError("this is not a text file; if it is one, give its encoding")
    return _CANDIDATES[found.encoding]

"""Reading files as people save them, and writing them whole or not at all."""

import codecs
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from flatout.errors import InputError

GZIP = b"\x1f\x8b"
_EXPORTS_NAME = re.compile(r"(?i)\.((csv|tsv|xlsx|xes|jsonl)(\.gz)?|zip)$")
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Unmarked UTF-16 shows itself by the zero half of each ASCII character.
    head = data[:200]
    for encoding, halves in (("utf-16-le", head[1::2]), ("utf-16-be", head[0::2])):
        if halves.count(0) > len(head) / 3:
            return encoding
    return "utf-8"


def decode_text(data: bytes) -> str:
    """The text of a file saved as UTF-8, UTF-16, UTF-32 or Windows-1252."""
    if data.startswith(GZIP):
        raise InputError("this is gzip data where text should be; unpack it first")
    encoding = _encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8" or b"\0" in data[:1000]:
            raise InputError(f"this is not a text file: byte {error.start} is invalid") from None
        return data.decode("cp1252", errors="replace")


def without_fence(text: str) -> str:
    """Blanks the Markdown fence around text pasted from a chat or a page, keeping line numbers."""
    if not text.lstrip().startswith("```"):
        return text
    return re.sub(r"(?m)^[ \t]*```[a-zA-Z]*", "", text)


def read_bytes(path: Path, limit: int) -> bytes:
    """At most `limit` + 1 bytes, so that the caller can refuse a file without reading it all."""
    try:
        with path.open("rb") as file:
            chunks: list[bytes] = []
            left = limit + 1
            while left and (chunk := file.read(min(left, 1 << 24))):
                chunks.append(chunk)
                left -= len(chunk)
            return b"".join(chunks)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def is_named_as_export(path: Path) -> bool:
    return bool(_EXPORTS_NAME.search(path.name))


@contextmanager
def exports_sent_to_import(path: Path) -> Iterator[None]:
    """Why an export is no model or log would not tell the user what to do."""
    try:
        yield
    except InputError:
        if not is_named_as_export(path):
            raise
        raise InputError(
            "this is an export; make a log of it with `flatout import` first"
        ) from None


def is_same_file(one: Path, other: Path | str) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """Replaces `path` only once all of the new content is written."""
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device cannot be replaced, and a folder fails here with its own reason.
            with path.open("wb") as file:
                file.writelines(chunks)
            return
        target = Path(os.path.realpath(path))  # Path.resolve raises on a loop of links
        draft = _new_draft(target)
        try:
            with draft.open("wb") as file:
                file.writelines(chunks)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise  # the reader has had enough, which is no fault of the input
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _new_draft(target: Path) -> Path:
    # Not tempfile: that reads the environment and the system's randomness.
    attempts = itertools.count()
    while True:
        draft = target.with_name(f".{target.name[:100]}.{next(attempts)}.part")
        try:
            draft.touch(exist_ok=False)
        except FileExistsError:
            continue
        return draft

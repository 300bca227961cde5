"""A file's bytes, unpacked, or a quick refusal if they are too many."""

import gzip
import io
import os
import zlib
from pathlib import Path
from typing import TypeGuard

from flatout import limits
from flatout.errors import InputError
from flatout.files import GZIP, read_bytes

File = str | os.PathLike[str] | tuple[str, bytes]
"""A path, or a name and the content."""

_TRIAL_BYTES = 50_000_000
_BOMB_RATIO = 200  # exports pack about 10 to 1


class Allowance:
    """The bytes that the files of one import may still take."""

    def __init__(self, limit: int) -> None:
        self.limit = self.left = limit

    def check(self, size: int) -> None:
        if size > self.left:
            limit = f"{self.limit / 1e6:g} MB" if self.limit >= 1e6 else f"{self.limit:,} bytes"
            raise InputError(
                f"the import is over the limit of {limit}, once unpacked; "
                "export a shorter period or fewer columns"
            )

    def check_rows(self, count: int) -> None:
        """The limit on rows is in proportion to that on bytes."""
        most = max(
            self.limit * limits.IMPORT_ROWS // limits.IMPORT_BYTES, limits.IMPORT_ROWS_IN_PAGE
        )
        if count > most:
            raise InputError(
                f"the import is over the limit of {most:,} rows; export a shorter period"
            )

    def spend(self, size: int) -> None:
        self.check(size)
        self.left -= size


def is_file(source: object) -> TypeGuard[File]:
    if isinstance(source, tuple):
        return len(source) == 2 and isinstance(source[1], bytes | bytearray | memoryview)
    return isinstance(source, str | os.PathLike)


def name_of(file: File) -> str:
    return file[0] if isinstance(file, tuple) else os.fspath(file)


def content_of(file: File, allowance: Allowance) -> bytes:
    if isinstance(file, tuple):
        content = bytes(file[1])
    else:
        path = Path(file)
        try:
            allowance.check(path.stat().st_size)
            # A pipe states no size, so it is read only as far as the limit.
            content = path.read_bytes() if path.is_file() else read_bytes(path, allowance.left)
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}") from None
    allowance.check(len(content))
    return _gunzipped(content, allowance) if content.startswith(GZIP) else content


def _gunzipped(content: bytes, allowance: Allowance) -> bytes:
    packed = io.BytesIO(content)
    try:
        with gzip.GzipFile(fileobj=packed) as source:
            size = 0
            while chunk := source.read(1 << 18):  # counted before any is kept
                size += len(chunk)
                allowance.check(size)
                if size > _TRIAL_BYTES:
                    allowance.check(_foreseen(content, size / packed.tell()))
            source.rewind()
            return source.read()
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError("the gzip data is cut short or damaged; save it again") from None


def _foreseen(content: bytes, ratio: float) -> int:
    """The unpacked size of gzip data that has so far swollen by `ratio`, or 0 if in doubt."""
    projected, stated = int(ratio * len(content)), int.from_bytes(content[-4:], "little")
    if ratio > _BOMB_RATIO:
        return projected
    # The last four bytes state the size, but in a file that is cut short they are noise.
    return stated if stated < 2 * projected else 0

"""A table from a file of any kind, which is told by its content."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from flatout.errors import InputError
from flatout.files import GZIP, without_fence
from flatout.history.importing.files.decoding import decoded
from flatout.history.importing.files.delimited import delimited_table
from flatout.history.importing.files.json_records import is_json, json_table
from flatout.history.importing.files.memory import memory_table
from flatout.history.importing.files.unpacking import Allowance, content_of, is_file, name_of
from flatout.history.importing.files.workbook import WORKBOOK, workbook_table
from flatout.history.importing.files.xes import is_xes, xes_table
from flatout.history.importing.questions import MissingLibraryError
from flatout.history.importing.table import APART, FileTable, printable
from flatout.spec.reader import located

_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF": "a PDF",
    b"PAR1": "a Parquet file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_KINDS = "give CSV, TSV, xlsx, JSON or XES"
_COLOURS = r"\x1b\[[0-9;]*m"
_WORD_BEYOND_ASCII = re.compile(r"[A-Za-z]{0,20}+[^\0-\x7f][^\0-@]{0,20}")
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["']((?i:iso|windows)[\w-]+)""")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, ValueError)


@dataclass(frozen=True)
class Opener:
    allowance: Allowance
    worksheet: str | None
    encoding: str | None

    def table(self, source: object) -> FileTable:
        if not is_file(source):
            return memory_table(source, self.worksheet)
        name = printable(name_of(source))
        try:
            return self._file_table(name, content_of(source, self.allowance))
        except MissingLibraryError:  # the page must know it by its class
            raise
        except InputError:
            with located(name):
                raise

    def _file_table(self, name: str, content: bytes) -> FileTable:
        if not content.startswith(b"PK\x03\x04"):
            self.allowance.spend(len(content))
            return self._text_table(name, content)
        try:
            return self._archived_table(name, content)
        except InputError:
            raise
        except _DAMAGE:
            raise InputError("the workbook or zip is cut short or damaged; save it again") from None

    def _archived_table(self, name: str, content: bytes) -> FileTable:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = archive.infolist()
            # zipfile stops at a member's stated size, but only these methods unpack bit by bit.
            self.allowance.spend(sum(member.file_size for member in members))
            if {m.compress_type for m in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise InputError("this zip is packed in an unusual way; unpack it first")
            if WORKBOOK in archive.namelist():
                return workbook_table(name, content, self.allowance, self.worksheet)
            files = [m for m in members if not m.is_dir() and not m.filename.startswith("__MACOSX")]
            if len(files) != 1 and {m.filename.rpartition(".")[2] for m in files} != {"json"}:
                raise InputError(
                    "this is neither an xlsx workbook nor a zip of one file or of JSON files; "
                    "unpack it, or save it as CSV"
                )
            return self._text_table(name, b"\n".join(map(archive.read, files)))

    def _text_table(self, name: str, content: bytes) -> FileTable:
        if content.startswith(GZIP):
            raise InputError("this is gzip data where text should be; unpack it first")
        for mark, what in _OTHER_FILES.items():
            if content.startswith(mark):
                raise InputError(f"this is {what}; {_KINDS}")
        # gh colours its JSON when it believes that a terminal is reading. Those codes look binary.
        if b"\x1b" in content:
            content = re.sub(_COLOURS.encode(), b"", content)
        declared = _DECLARED.match(content)
        pieces, encoding = decoded(content, self.encoding or (declared and declared[1].decode()))
        words: list[str] = []
        table = self._parsed(name, _cleaned(pieces, words))
        table.encoding = encoding
        if not (self.encoding or declared or encoding.startswith("utf")):
            table.warnings.append(
                f"{name} is not Unicode, so {encoding} is a guess. If "
                f'"{printable("".join(words))}" looks garbled, choose the encoding.'
            )
        return table

    def _parsed(self, name: str, pieces: Iterator[str]) -> FileTable:
        start = next(pieces, "")
        if is_json(start):
            return json_table(name, chain([start], pieces), self.worksheet)
        text = without_fence("".join([start, *pieces]))
        if is_xes(text):
            return xes_table(name, text)
        if re.match(r"(?i)\s*<(\?xml|!doctype|html|table|rss)", text):
            raise InputError(f"this is a web page or XML; {_KINDS}")
        if re.match(r"\s*HTTP/[0-9.]+ [0-9]{3}", text):
            raise InputError(
                "it starts with HTTP headers; run `gh api` again without --include (-i)"
            )
        return delimited_table(name, text)


def _cleaned(pieces: Iterator[str], words: list[str]) -> Iterator[str]:
    """Without what no export means. The first word that is not ASCII is added to `words`."""
    held = ""
    for piece, following in pairwise(chain(pieces, [""])):
        # Neither a colour's code nor an accent reaches across a comma or the end of a line.
        end = max(piece.rfind(","), piece.rfind("\n")) + 1 if following else 0
        end = end or len(piece)
        text, held = held + piece[:end], piece[end:]
        if "\x1b" in text:  # as PowerShell saved them, in UTF-16
            text = re.sub(_COLOURS, "", text)
        for stray in (APART, "\ufeff", "\x1a"):
            text = text.replace(stray, "")
        if not (words or text.isascii()) and (word := _WORD_BEYOND_ASCII.search(text)):
            words.append(word[0])
        if text:
            yield unicodedata.normalize("NFC", text)

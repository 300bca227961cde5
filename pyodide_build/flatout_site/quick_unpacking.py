"""The page's `sitecustomize`: Pyodide unpacks wheels with this, and starts half a second sooner.

It takes shutil's function for zips, whose layers of file objects cost more than the inflating. Each
wheel has been checked against its hash, or is the site's own.
"""

import os
import shutil
import struct
import sys
import zipfile
import zlib
from pathlib import Path

# Where a member's own header gives the lengths of its name and extra field, and where they start.
_LENGTHS_AT, _NAME_AT = 26, 30


def unpack_wheel(wheel: str, folder: str | Path) -> None:
    data = memoryview(Path(wheel).read_bytes())
    with zipfile.ZipFile(wheel) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    for parent in {member.filename.rpartition("/")[0] for member in members}:
        Path(folder, parent).mkdir(parents=True, exist_ok=True)
    for member in members:
        lengths = struct.unpack_from("<HH", data, member.header_offset + _LENGTHS_AT)
        start = member.header_offset + _NAME_AT + sum(lengths)
        packed = data[start : start + member.compress_size]
        is_stored = member.compress_type == zipfile.ZIP_STORED
        file = os.open(f"{folder}/{member.filename}", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        os.write(file, packed if is_stored else zlib.decompress(packed, -zlib.MAX_WBITS))
        os.close(file)


if sys.platform == "emscripten":
    shutil._unpack_zipfile = unpack_wheel

"""The page's Python has 32-bit positions and a trimmed standard library."""

import json

from tests.history.exports import PULLS, TABLES, imported, rows_of, run
from tests.history.test_import_files import workbook
from tests.history.test_import_tools import EXPORTS, SAVED


def test_the_page_imports_each_format_to_the_same_log(in_pyodide):
    cases = [[text.encode()] for text in TABLES.values()]
    cases.append([json.dumps(each).encode() for each in (PULLS, [run("b1", "a", 1, 2)])])
    cases += [[workbook(rows_of(TABLES["stages"]))], [TABLES["stages"].encode("cp1252")]]
    cases.append(["ID,レビュー,完了\nA-1,2025/3/17,2025/3/19\n".encode("cp932")])
    cases += [[(EXPORTS / name).read_bytes()] for name in SAVED]
    hashes = in_pyodide(f"""
        import bytesense, flatout, openpyxl, tzdata

        def imported(contents):
            return flatout.import_history(*(("f", each) for each in contents), zone="Europe/Berlin")

        [imported(case).log.hash for case in {cases!r}]
    """)
    assert hashes == [imported(*case, zone="Europe/Berlin").log.hash for case in cases]

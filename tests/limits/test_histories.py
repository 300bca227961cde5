"""Exports that fit the limit in bytes and would not fit in memory, and histories at extremes."""

import gzip
import io
import zipfile

import numpy as np
import pytest

import flatout
from flatout import InputError, limits
from flatout.history.fitting import trace, what_if

BOARD = b"id,created,done\n1,2025-01-01,2025-01-02\n2,2025-01-03,2025-01-05\n"


def workbook(sheet):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("xl/workbook.xml", '<workbook><sheet name="a" id="r"/></workbook>')
        archive.writestr("xl/_rels/workbook.xml.rels", '<a><Relationship Id="r" Target="s"/></a>')
        archive.writestr("xl/s", sheet)
    return packed.getvalue()


WRONG = {
    "limit of 20,000,000 lines": lambda: BOARD + b"\n" * limits.IMPORT_LINES,
    "limit of 16,384 columns": lambda: BOARD + b"," * 6_000_000,
    "nearly all brackets": lambda: b"[" + b"{}," * 2_000_000 + b"{}]",
    "unpack it first": lambda: gzip.compress(gzip.compress(BOARD)),
    "without --include": lambda: b'HTTP/2.0 200 OK\r\nEtag: "a"\r\n\r\n[{"number": 1}]',
    "workbook or zip is cut short or damaged": lambda: workbook(f"<a>{'<b/>' * 1_100_000}</a>"),
}


@pytest.mark.parametrize("words", WRONG)
def test_a_hostile_export_gets_a_message_that_says_why(words):
    with pytest.raises(InputError, match=words):
        flatout.import_history(("export", WRONG[words]()))


def test_a_history_with_no_durations_has_counts_and_no_times():
    instant = b"id,created,done\n1,2025-01-01,2025-01-01\n2,2025-01-03,2025-01-03\n"
    metrics = flatout.import_history(("board.csv", instant)).log.metrics()
    assert (metrics["deployed"], metrics["lead_time_p85_hours"]) == (2, None)


@pytest.mark.parametrize("servers", [1, 7, 2000])
def test_a_queue_starts_work_alike_for_one_team_and_for_many(servers, monkeypatch):
    monkeypatch.setattr(trace, "_MANY_SERVERS", limits.SERVERS)
    ready, work = np.random.default_rng(1).exponential(size=(2, 3, 300))
    alone = [trace.starts(ready[[team]], work[[team]], servers)[0] for team in range(3)]
    assert np.array_equal(trace.starts(ready, work, servers), alone)


@pytest.mark.parametrize(
    ("least", "most", "words"),
    [(-0.001, 0.004, "less than 1%"), (0.099, 0.101, "+10%"), (-0.2, -0.001, "-20% to 0%")],
)
def test_a_range_of_changes_never_repeats_itself(least, most, words):
    assert what_if._change(least, most) == f"changes by {words}"


def test_rows_are_limited_as_well_as_bytes(monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_ROWS_IN_PAGE", 3)
    with pytest.raises(InputError, match="limit of 3 rows"):
        flatout.import_history(("a", BOARD), ("b", BOARD), max_bytes=200)

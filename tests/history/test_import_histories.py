"""Changes of status, nested JSON, XES and encodings, and what an export cannot show."""

import csv
import io
import json
from datetime import date, timedelta
from itertools import pairwise

import pytest

import flatout
from flatout import InputError
from flatout.history.importing import UnclearStatusError
from flatout.log.reading import parse_log
from flatout.log.writing import log_chunks
from tests.history.exports import (
    BOARD,
    PULLS,
    VIDIGI,
    at,
    imported,
    noted,
    pull,
    story,
    text_of,
)
from tests.history.test_import_files import zipped

# A-1 is sent back from review, A-2 is finished and reopened, and A-3 is given up.
MOVES = {
    "A-1": [(1, "To Do"), (2, "Doing"), (3, "Review"), (4, "Doing"), (5, "Review"), (6, "Done")],
    "A-2": [(2, "To Do"), (3, "Doing"), (4, "Done"), (7, "Doing")],
    "A-3": [(3, "To Do"), (8, "Won't Do")],
}
CHANGES = [
    (key, at(moves[0][0]), left, entered, at(hour))
    for key, moves in MOVES.items()
    for (_, left), (hour, entered) in pairwise(moves)
]


def jira_issue(key):
    (created, _), (ended, status) = MOVES[key][0], MOVES[key][-1]
    histories = [
        {"created": when, "items": [{"field": "status", "fromString": left, "toString": entered}]}
        for each, _, left, entered, when in CHANGES
        if each == key
    ]
    histories.append({"created": at(9), "items": [{"field": "assignee", "toString": "Ann"}]})
    resolved = None if status == "Doing" else at(ended)
    fields = {"created": at(created), "resolutiondate": resolved, "status": {"name": status}}
    return {"key": key, "fields": fields, "changelog": {"histories": histories[::-1]}}


ENTRIES = [(key, status, at(hour)) for key, moves in MOVES.items() for hour, status in moves]
SHAPES = {
    "entries": text_of([("Issue key", "Status", "Timestamp"), *ENTRIES]),
    "entries, newest first": text_of([("Ticket", "State", "Date"), *ENTRIES[::-1]]),
    "entries of work items": text_of([("Work Item Id", "State", "Changed Date"), *ENTRIES]),
    "moves of cards": text_of([("Card", "List", "Moved At"), *ENTRIES]),
    "entries as a process log": text_of([("case_id", "activity", "timestamp"), *ENTRIES]),
    "changes": text_of([("key", "created", "from_status", "to_status", "changed_at"), *CHANGES]),
    "changes, tersely": text_of([("Issue", "Created", "From", "To", "When"), *CHANGES]),
    "Jira's changelog": {"issues": list(map(jira_issue, MOVES))},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_changes_of_status_are_stages_with_rework(shape):
    result = imported(SHAPES[shape])
    assert result.log.header.stations == ("To Do", "Doing", "Review")
    assert story(result, "A-1") == [
        *("1 arrive To Do", "1 enter To Do", "2 enter Doing", "3 enter Review"),
        *("4 rework Doing", "4 enter Doing", "5 enter Review", "6 deploy"),
    ]
    assert story(result, "A-2")[-2:] == ["7 rework Doing", "7 enter Doing"]
    assert story(result, "A-3")[-1] == "8 drop To Do"


def test_statuses_of_which_none_is_known_to_mean_done_are_asked_about():
    text = SHAPES["entries"].replace("Done", "Baked")
    with pytest.raises(UnclearStatusError) as raised:
        imported(text)
    assert raised.value.values == ["Baked"]
    assert (
        imported(text, statuses={"Baked": "done"}).log.hash == imported(SHAPES["entries"]).log.hash
    )


def test_nested_json_gives_the_list_with_the_needed_fields_and_says_which():
    issues = [{"number": n, "createdAt": at(1), "closedAt": at(2)} for n in range(10, 20)]
    result = imported({"repo": "shop", "issues": issues, "pulls": PULLS})
    assert (result.log.hash, result.files[0].lists) == (imported(PULLS).log.hash, ["pulls"])
    assert "read from pulls, and not from issues" in result.remarks[0]
    other = imported({"issues": issues, "pulls": PULLS}, worksheet="issues", format="jira")
    assert other.counts.done == 10


def test_a_file_for_each_pull_request_gives_the_same_log():
    expected = imported(PULLS).log.hash
    assert imported(*PULLS).log.hash == expected
    files = {f"{each['number']}.json": json.dumps(each) for each in PULLS}
    assert imported(zipped(**files)).log.hash == expected


XES = """<?xml version="1.0"?>{}<log xmlns="http://www.xes-standard.org/">
<global scope="event"><string key="concept:name" value="unknown"/></global>
<trace><string key="concept:name" value="c&amp;1"/>{}</trace></log>"""
EVENTS = "".join(
    f'<event><string key="concept:name" value="{name}"/><date key="time:timestamp" '
    f'value="{at(hour)}"/><string key="lifecycle:transition" value="{step}"/></event>'
    for hour, name, step in [
        (1, "cut", "start"),
        (2, "cut", "complete"),
        (3, "weld", "START"),
        (5, "weld", "COMPLETE"),
    ]
)


def test_a_case_that_ends_in_a_cancellation_is_dropped():
    steps = [(1, "cut", 1), (1, "Check duplicates", 2), (2, "cut", 1), (2, "Cancelled", 5)]
    text = text_of([("case", "activity", "time"), *((c, a, at(hour)) for c, a, hour in steps)])
    assert imported(text).log.tickets.dropped.tolist() == [False, True]
    assert imported(text, statuses={"Cancelled": "done"}).counts.done == 2


def test_xes_is_a_process_log():
    assert story(imported(XES.format("", EVENTS)), "c&1") == [
        *("1 arrive cut", "1 start cut", "2 queue weld", "3 start weld", "5 deploy")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (XES.format('<!DOCTYPE log [<!ENTITY a "b">]>', EVENTS), "DOCTYPE"),
        (XES.format("", EVENTS)[:-20], "cut short"),
        (XES.format("", ""), "no trace with an event"),
    ],
    ids=["entities", "cut", "empty"],
)
def test_xes_that_cannot_be_read_says_why(text, message):
    with pytest.raises(InputError, match=message):
        imported(text)


@pytest.mark.parametrize(
    ("encoding", "stage"),
    [
        *(("windows-1252", s) for s in ("Révision", "À vérifier", "Diseño", "Prüfung", "Revisão")),
        *(("windows-1252", s) for s in ("Dev – QA", "Ann’s", "Café", "Übergabe", "Étude", "5 €")),
        *(("shift-jis", s) for s in ("レビュー", "確認中", "実装")),
        *(("utf-8", s) for s in ("Révision", "é", "Проверка", "確認中", "👀 Review")),
    ],
)
def test_the_encoding_is_found_and_shown(encoding, stage):
    text = f"ID,Backlog,{stage},Done\nA-1,2025-01-06,2025-01-07,2025-01-08\n"
    result = imported(text.encode(encoding))
    assert (result.files[0].encoding, result.log.header.stations[1]) == (encoding, stage)


@pytest.mark.parametrize(
    ("encoding", "kind"),
    [
        *(("windows-1252", s) for s in ("Análisis", "Créée", "Validação", "Won’t")),
        *(("windows-1252", s) for s in ("don’t won’t can’t", "“Fix” it", "Søren")),
        *(("shift-jis", s) for s in ("バグ", "予定表", "対応中", "田中")),
        *((name, "確認中") for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")),
    ],
)
def test_a_few_words_among_many_dates_are_read_rightly(encoding, kind):
    rows = (f"A-{n};2025-01-06;2025-01-07;{'Bug' if n else kind}\r\n" for n in range(300))
    result = imported(("ID;Doing;Done;Type\r\n" + "".join(rows)).encode(encoding))
    assert set(result.log.header.kinds) == {"Bug", kind}


def test_a_file_that_is_cut_inside_a_character_or_has_one_stray_byte_keeps_its_tickets():
    whole = "ID,Doing,Done,Title\nA-1,2025-01-06,2025-01-07,Révision\nA-2,2025-01-06,,Café".encode()
    for content in (whole[:-1], whole + b"\x81"):
        assert imported(content).counts == imported(whole).counts


def test_a_guessed_encoding_is_shown_by_a_whole_word():
    content = "ID,Doing,Done,Title\nA-1,2025-01-06,2025-01-07,Les données\n".encode("cp1252")
    assert 'If "données" looks garbled' in imported(content).remarks[0]


def test_another_code_page_is_called_a_guess_and_can_be_chosen():
    content = BOARD.replace("Review", "Проверка").encode("cp1251", "replace")
    assert "looks garbled, choose the encoding" in imported(content).remarks[0]
    assert imported(content, encoding="windows-1251").log.header.stations[2] == "Проверка"
    for encoding, message in (("utf-8", "it is not utf-8"), ("rot13", "is not known")):
        with pytest.raises(InputError, match=message):
            imported(content, encoding=encoding)


def issues(days, **others):
    start = date(2025, 1, 6)
    return [
        {"Issue key": f"A-{n}", "Created": f"{start + timedelta(day)} 09:00"}
        | {"Resolved": f"{start + timedelta(day)} 17:00" if n else ""}
        | others
        for n, day in enumerate(days)
    ]


UNTIMED = pull(1, 1, 9, (None, "APPROVED", "bo"))
CANNOT_SHOW = {
    "only_finished": issues(range(20))[1:],
    "capped": issues(n // 10 for n in range(1000)),
    "gaps": issues([*range(20), *range(60, 80)]),
    "pooled": [pr | {"url": f"https://github.com/a/r{pr['number']}/pull/1"} for pr in PULLS],
    "whole_days": BOARD,
    "undated_drops": [*PULLS, pull(4, 1) | {"state": "CLOSED"}],
    "undated_ends": [*PULLS, pull(4, 1) | {"state": "MERGED"}],
    "undated_reviews": [UNTIMED, pull(2, 1)],
}


@pytest.mark.parametrize("topic", CANNOT_SHOW)
def test_what_a_file_cannot_show_is_said_and_saved_with_the_log(topic):
    result = imported(CANNOT_SHOW[topic])
    assert list(result.caveats) == [topic]
    assert result.caveats[topic] in result.remarks
    assert parse_log(b"".join(log_chunks(result.log))).header.caveats == result.caveats


def test_a_whole_export_has_no_caveat():
    assert imported(issues(range(40))).caveats == imported(PULLS).caveats == {}


def test_a_pull_request_closed_with_no_date_is_dropped_when_it_was_last_seen():
    result = imported(
        [pull(1, 1, None, (3, "COMMENTED", "bo")) | {"state": "CLOSED"}, pull(2, 1, 2)]
    )
    assert story(result, "1")[-1] == "3 drop review"
    assert list(noted(result, "mended").values()) == [[1]]


def test_a_review_with_no_submission_is_timed_by_its_creation():
    reviews = [UNTIMED["reviews"][0] | {"createdAt": at(4)}]
    assert "4 enter merge" in story(imported([UNTIMED | {"reviews": reviews}]), "1")


def test_a_vidigi_logger_gives_the_log_that_its_file_does():
    class EventLogger:
        def get_log(self):
            rows = csv.DictReader(io.StringIO(VIDIGI))
            return [row | {"time": float(row["time"])} for row in rows]

    assert flatout.import_history(EventLogger()).log.hash == imported(VIDIGI).log.hash

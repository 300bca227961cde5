"""Exports from tools in other languages, and from tools that reshape GitHub's."""

import json

import pytest

import flatout
from tests.history.exports import PROCESS, PULLS, imported, noted, pull, story, text_of

BOARD = "ID;Doing;Done\nA-1;{};2025-03-20T00:00:00Z\n"


@pytest.mark.parametrize(
    "date",
    [
        "17.03.2025, 14:05 Uhr",
        "Montag, 17. März 2025 um 14:05",
        "Mo. 17.03.2025 15:05 MEZ",
        "2025年3月17日14時05分",
        "2025/03/17(月) 14:05",
        "2025年3月17日 月曜日 午後2時05分00秒",
        "2025. 3. 17 오후 2:05:00",
    ],
)
def test_dates_as_other_countries_write_them(date):
    assert story(imported(BOARD.format(date)), "A-1")[0] == f"{14 + 5 / 60:g} arrive Doing"


def test_dates_in_an_unknown_spelling_are_quoted():
    with pytest.raises(flatout.InputError, match=r"'17 Μαρτίου 2025'; format them as 2025-03-31"):
        imported("ID,Doing,Done\nA-1,17 Μαρτίου 2025,19 Μαρτίου 2025\n")


@pytest.mark.parametrize(
    ("stage", "encoding"), [("予定表", "cp932"), ("レビュー", "cp932"), ("Prüfer\u2019s", "cp1252")]
)
def test_shift_jis_is_told_from_western_text(stage, encoding):
    text = f"ID,{stage},Done\nA-1,2025/3/17,2025/3/19\n"
    assert imported(text.encode(encoding)).log.header.stations == (stage,)


@pytest.mark.parametrize(
    "header",
    [
        "Vorgangsschlüssel,Erstellt,Aktualisiert,Erledigt",
        "Clé de ticket,Création,Mise à jour,Résolu",
        "Clave de incidencia,Creada,Actualizada,Resuelta",
        "課題キー,作成日,更新日,解決日",
        "ID,Created Date,State Change Date,Closed Date",
    ],
)
def test_the_date_of_the_last_edit_is_no_stage_in_any_language(header):
    result = imported(f"{header}\nA-1,2025-01-06,2025-01-07,2025-01-08\n")
    assert story(result, "A-1") == ["0 arrive work", "0 enter work", "48 deploy"]


def test_dates_that_are_not_read_as_a_stage_are_named():
    result = imported("ID,Sprint Backlog,Planned,Done\nA,2025-01-06,2025-01-07,2025-01-08\n")
    assert result.log.header.stations == ("Sprint Backlog",)
    assert "not read as stages: Planned." in result.remarks[0]


def test_a_spreadsheet_that_swapped_day_and_month_is_suspected():
    result = imported("ID,Doing,Done\nA,13/02/2025,14/02/2025\nB,02/12/2025,14/02/2025\n")
    assert "swapped day and month" in result.warnings[0]


def test_pull_requests_that_went_through_pandas_or_powershell():
    as_literals = text_of([PULLS[0], *(each.values() for each in PULLS)])
    assert imported(as_literals).log.hash == imported(PULLS).log.hash
    bot = pull(1, 1, 2) | {"author": "@{is_bot=True; login=app/dependabot; name=}"}
    assert imported(text_of([bot, bot.values()])).log.header.kinds == ("dependency bot",)


def test_a_query_of_several_repositories():
    data = {
        "a": {"pullRequests": {"nodes": PULLS[:1]}},
        "b": {"pullRequests": {"nodes": PULLS[1:]}},
    }
    assert imported({"data": data}).log.hash == imported(PULLS).log.hash


def test_an_error_on_a_later_page_is_not_a_shorter_history():
    error = {"message": "API rate limit exceeded", "documentation_url": ""}
    with pytest.raises(flatout.InputError, match="rate limit"):
        imported(json.dumps(PULLS) + json.dumps(error))


def test_the_export_with_more_reviews_stands_in_either_order():
    older, newer = [pull(1, 1)], [pull(1, 1, None, (3, "APPROVED", "bo"))]
    hashes = {imported(*files).log.hash for files in ([older, newer], [newer, older], [newer])}
    assert len(hashes) == 1


def test_process_logs_that_overlap_make_no_rework():
    result = imported(PROCESS, PROCESS)
    assert result.log.hash == imported(PROCESS).log.hash
    assert noted(result, "skipped") == {"it repeats a row of another file": [2, 3, 4, 5, 6]}


def test_starts_and_completions_pair_up_when_the_start_column_repeats_the_time():
    rows = [("2025-01-06 01:00", "start"), ("2025-01-06 03:00", "complete")]
    text = "case:concept:name,concept:name,start_timestamp,time:timestamp,lifecycle:transition\n"
    text += "".join(f"c,cut,{time},{time},{step}\n" for time, step in rows)
    assert story(imported(text), "c") == ["1 arrive cut", "1 start cut", "3 deploy"]

"""Exports that are easy to misread, each with its right value."""

import json
from datetime import datetime, timedelta

import pytest

from flatout import InputError
from flatout.history.importing.files import json_stream
from flatout.history.importing.github.authors import kind_of
from flatout.log.events import EventType
from tests.history.exports import PULLS, at, imported, noted, pull, run, story, text_of


def fates(result):
    counts = result.counts
    return counts.done, counts.open, counts.dropped, result.log.metrics()["lead_time_mean_hours"]


def table(header, *rows):
    """A number after the first cell is an hour of the first Monday."""
    cells = ([row[0], *(at(c) if isinstance(c, int) else c for c in row[1:])] for row in rows)
    return header + "\n" + text_of(cells)


def records(keys, *rows):
    return [
        {
            k: at(c) if k != "id" and isinstance(c, int) else c
            for k, c in zip(keys.split(), row, strict=True)
        }
        for row in rows
    ]


# In each, one ticket is done after 4 hours and one is open.
TWO_TICKETS = {
    "a share done": table("ID,% Complete,Created,Closed", (1, "100", 1, 5), (2, "0", 2, "")),
    "a planned start": records(
        "id start_date created closed", (1, "2025-01-06", 1, 5), (2, "2025-01-06", 2, None)
    ),
    "the category's change, translated": table(
        "Clé de ticket,État,Création,Résolu,Catégorie d'état,Changement de catégorie d'état",
        ("A-1", "Terminé", 1, "", "Terminé", 5),
        ("A-2", "À faire", 2, "", "À faire", 2),
    ),
    "ready for": table(
        "Vorgangsschlüssel,Status,Erstellt,Erledigt",
        ("A-1", "Fertig", 1, 5),
        ("A-2", "Fertig zum Testen", 2, ""),
    ),
    "a qualified done with no date": table(
        "Key,Status,Created,Resolved", ("A-1", "Done", 1, 5), ("A-2", "Resolved - in QA", 2, "")
    ),
    "an ending under another header": table(
        "Issue key,Status,Created,Resolved,Closed",
        ("A-1", "Done", 1, "", 5),
        ("A-2", "Open", 2, "", ""),
    ),
    "short notes": table(
        "ID,Created,Closed,Resolution", (1, 1, 5, "Duplicate rows removed"), (2, 2, "", "")
    ),
    "epics whose numbers tickets have too": table(
        "id,epic,created,done", (1, "2", 1, 5), (2, "1", 2, "")
    ),
    "a word for no end": table("ID,Created,Resolved", (1, 1, 5), (2, 2, "not yet")),
    "today's status beside the changes": table(
        "Key,Status,When,Old Value,New Value",
        ("A-1", "Done", 1, "", "To Do"),
        ("A-1", "Done", 5, "To Do", "Done"),
        ("A-2", "To Do", 2, "", "To Do"),
    ),
    "notes under a resolution's header": table(
        "ID,Status,Created,Closed,Close Reason",
        (1, "Closed", 1, 5, "Removed the cancelled timer"),
        (2, "Open", 2, "", ""),
    ),
    "a reason with a denial in it": table(
        "ID,Work Item Type,State,Reason,Created Date,Closed Date",
        (1, "Task", "Closed", "Complete and Does Not Require Review/Test", 1, 5),
        (2, "Task", "Active", "New", 2, ""),
    ),
}
# In each, a third is dropped.
THREE_TICKETS = {
    "closed beside merged": table(
        "MR,Estado,Creado,Cerrado",
        (1, "fusionado", 1, 5),
        (2, "abierto", 2, ""),
        (3, "cerrado", 1, 9),
    ),
    "closed with no merge date": table(
        "ID,Erstellt,Merge Datum,Status",
        (1, 1, 5, "closed"),
        (2, 2, "", "open"),
        (3, 1, "", "closed"),
    ),
    "closed beside merged, with stages": table(
        "PR,Status,Created,First Review,Closed",
        (1, "merged", 1, 2, 5),
        (2, "open", 2, "", ""),
        (3, "closed", 1, 2, 9),
    ),
    "Gerrit": ")]}'\n"
    + json.dumps(
        records(
            "_number change_id status created updated submitted",
            ("1", "I1", "MERGED", 1, 6, 5),
            ("2", "I2", "NEW", 2, 2, None),
            ("3", "I3", "ABANDONED", 1, 9, None),
        )
    ),
    "Bitbucket's list of changes": {
        "issues": records(
            "id kind status created_on updated_on",
            (1, "bug", "resolved", 1, 20),
            (2, "bug", "new", 2, 20),
            (3, "bug", "wontfix", 1, 20),
        ),
        "logs": records(
            "issue field changed_from changed_to created_on",
            ("1", "status", "new", "resolved", 5),
            ("1", "title", "a", "b", 7),
            ("3", "status", "new", "wontfix", 9),
        ),
    },
    "Beads": "\n".join(
        json.dumps({"title": "T", "priority": 2, "issue_type": "task"} | each)
        for each in records(
            "id status created_at closed_at deleted_at close_reason issue_type",
            ("a-1", "closed", 1, 5, None, "Duplicate", "task"),
            ("a-2", "hooked", 2, None, None, None, "task"),
            ("a-3", "tombstone", 1, None, 9, None, "bug"),
            ("a-4", "closed", 1, 2, None, None, "message"),
        )
    ),
}


@pytest.mark.parametrize("name", [*TWO_TICKETS, *THREE_TICKETS])
def test_done_open_and_dropped(name):
    export = (TWO_TICKETS | THREE_TICKETS)[name]
    assert fates(imported(export)) == (1, 1, name in THREE_TICKETS, 4)


def test_either_of_two_columns_ends_a_ticket():
    text = table(
        "ID,Backlog,Resolved,Closed", (1, 1, 5, ""), (2, 2, "", 6), (3, 3, 7, 7), (4, 4, "", "")
    )
    assert fates(imported(text)) == (3, 1, 0, 4)


def test_a_bead_keeps_its_epic():
    common = {"title": "T", "priority": 1, "status": "open", "created_at": at(1)}
    child = {"dependencies": [{"depends_on_id": "e", "type": "parent-child"}]}
    beads = [{"id": "e", "issue_type": "epic"}, {"id": "e.1", "issue_type": "task"} | child]
    result = imported([common | each for each in beads])
    assert (result.format, result.counts.open, result.log.details.epics) == ("beads", 1, ("e",))


@pytest.mark.parametrize(
    ("export", "advice"),
    [
        (records("identifier createdAt", ("A-1", 1)), "completedAt"),
        (records("id name createdAt", (1, "x", 1)), "created and finished"),
        ({"errors": [{"message": "Slow down", "extensions": {"code": "RATELIMITED"}}]}, "Linear"),
        ({"errors": [{"message": "No"}]}, "its service, 'No'"),
    ],
)
def test_a_refusal_names_only_the_tool_that_it_saw(export, advice):
    with pytest.raises(InputError, match=advice) as raised:
        imported(export)
    assert not [name for name in ("gh pr", "GitHub", "Jira's") if name in str(raised.value)]


def steady(shift=timedelta(), *more):
    """A ticket a day for 60 days, each taking 30 hours."""
    starts = [datetime(2025, 1, 6, 9, n) + timedelta(n) + shift for n in range(60)]
    rows = [(f"A-{n}", start, start + timedelta(hours=30)) for n, start in enumerate(starts)]
    return text_of([("Issue key", "Created", "Resolved"), *rows, *more])


BLOCK = [(f"B-{n}", f"2025-02-03 14:{n:02}", f"2025-02-03 14:{n:02}:30") for n in range(30)]


def closed_later(hours, minutes_apart=0):
    start = datetime(2025, 2, 3, 14)
    return [
        (
            f"B-{n}",
            start + timedelta(minutes=n),
            start + timedelta(hours=hours + n * minutes_apart / 60),
        )
        for n in range(30)
    ]


@pytest.mark.parametrize(
    "odd",
    [
        [("B-0", "2025-02-03 10:00", "2025-05-03 10:00")],
        [("B-0", "2052-02-03 10:00", ""), ("B-1", "2025-02-03 10:00", "2026-02-03 10:00")],
        [("B-0", "1985-02-03 10:00", "2025-02-04 10:00")],
        BLOCK,
        closed_later(2),
        closed_later(3, 10),
        closed_later(9.5, 2),
        closed_later(26),
    ],
    ids=["months ahead", "two ahead", "decades behind", "a migration", *map(str, range(4))],
)
def test_odd_tickets_are_set_aside_and_named(odd):
    plain, result = imported(steady()), imported(steady(timedelta(), *odd))
    assert (result.log.hash, result.dates) == (plain.log.hash, plain.dates)
    assert "B-0" in result.warnings[0]
    if str(odd[0][1]) > "2000":
        assert imported(steady(timedelta(), *odd), keep_odd=True).counts.tickets == 60 + len(odd)


@pytest.mark.parametrize("block", [closed_later(14 * 24), closed_later(80), closed_later(5, 600)])
def test_tickets_that_are_planned_together_and_take_their_time_are_work(block):
    assert imported(steady(timedelta(), *block)).counts.done == 90


def test_an_old_ticket_and_the_stragglers_of_a_period_stay():
    late = [(f"B-{n}", "2025-02-03", f"2025-{n:02}-01") for n in (4, 5, 12)]
    assert imported(steady(timedelta(), ("B-0", "2022-02-03", ""), *late)).counts.skipped == 0


@pytest.mark.parametrize("hours", [1, -5.5])
def test_the_same_keys_at_shifted_times_count_once(hours):
    result = imported(steady(), steady(timedelta(hours=hours)))
    assert (*fates(result), "two time zones" in result.warnings[0]) == (60, 0, 0, 30, True)


def test_changes_of_status_at_shifted_times_make_no_rework():
    def changes(by):
        steps = enumerate(["To Do", "Doing", "Done"])
        return table("id,status,time", *(("A-1", name, 3 * n + by) for n, name in steps))

    assert imported(changes(1), changes(2)).log.hash == imported(changes(1)).log.hash


def timeline(*items):
    nodes = [{"__typename": f"{name}Event", "createdAt": at(hour)} for name, hour in items]
    return {"timelineItems": {"nodes": nodes}}


def test_a_drafts_time_is_not_review():
    pulls = [
        pull(1, 1, 9, (7, "APPROVED", "bo")) | timeline(("ReadyForReview", 5)),
        pull(2, 1, 9) | timeline(("ConvertToDraft", 2), ("ReadyForReview", 8)),
        pull(3, 1) | {"isDraft": True},
    ]
    result = imported(pulls)
    assert story(result, "1")[1:] == [
        "1 enter draft",
        "5 enter review",
        "7 enter merge",
        "9 deploy",
    ]
    assert story(result, "2")[2:] == [
        "2 rework draft",
        "2 enter draft",
        "8 enter review",
        "9 deploy",
    ]
    assert story(result, "3") == ["1 arrive draft", "1 enter draft"]


def test_a_later_check_on_the_same_commit_is_no_part_of_its_ci():
    pulls, tested = [pull(1, 1, 12, (3, "CHANGES_REQUESTED", "bo"))], run("b1", "a", 1, 1.25)
    labelled = run("b1", "a", 9, 9.1, "failure")
    assert imported(pulls, [tested, labelled]).log.hash == imported(pulls, [tested]).log.hash


def test_a_run_that_was_updated_long_after_its_end_takes_the_usual_time():
    runs = [run("b1", "a", 1, 1.5), run("b2", "b", 2, 3, updatedAt="2026-02-10T00:00:00Z")]
    result = imported([pull(1, 1, 9), pull(2, 2, 9)], runs)
    assert (story(result, "2")[2], str(result.dates[1])) == ("2.5 enter review", "2025-01-06")


def test_a_dismissed_review_is_no_rework_unless_it_had_asked_for_changes():
    def told(was):
        record = pull(1, 1, 9, (2, "DISMISSED", "bo"), (7, "APPROVED", "bo"))
        dismissal = {"previousReviewState": was, "review": {"submittedAt": at(2)}}
        return story(imported([record | {"timelineItems": [dismissal]}]), "1")[2]

    verdicts = [None, "APPROVED", "CHANGES_REQUESTED"]
    assert list(map(told, verdicts)) == ["7 enter merge", "2 enter merge", "2 rework review"]


@pytest.mark.parametrize(
    ("kind", "logins"),
    [
        ("agent", "app/copilot-swe-agent devin-ai-integration[bot] app/google-labs-jules"),
        ("automation", "app/mergify app/release-please imgbot[bot] k8s-ci-robot cubic-dev-ai"),
        (
            "automation",
            "project_12_bot_4ffca2 group_7_bot service_account_group_1_a qodo-merge-pro",
        ),
        ("human", "devin jules mei-ai abbot"),
    ],
)
def test_only_coding_agents_are_agents_and_no_bot_is_a_person(kind, logins):
    assert {kind_of(login) for login in logins.split()} == {kind}


def test_an_error_beside_the_data_means_that_some_is_missing():
    error = {"type": "RESOURCE_LIMITS_EXCEEDED", "message": "Too much"}
    result = imported({"data": {"pullRequests": {"nodes": PULLS}}, "errors": [error]})
    assert "GitHub also said 'Too much'" in result.caveats["partial"]


@pytest.mark.parametrize("is_last", [True, False])
def test_a_batch_that_is_not_the_last_is_cut_short(is_last):
    rows = records("id State CreatedDate ChangedDate", (1, "New", 1, 1), (1, "Closed", 1, 5))
    values = [{"fields": {f"System.{key}": cell for key, cell in row.items()}} for row in rows]
    assert ("capped" in imported({"values": values, "isLastBatch": is_last}).caveats) != is_last


def test_jiras_bulk_changelog_joins_its_issues():
    fields = {"created": at(1), "resolutiondate": at(9), "status": {"name": "Done"}}
    item = {"fieldId": "status", "fromString": "To Do", "toString": "Doing"}
    changes = [{"created": 1_736_132_400_000, "items": [item]}]
    bulk = {"issueChangeLogs": [{"issueId": n, "changeHistories": changes} for n in ("7", "8")]}
    result = imported(bulk, {"issues": [{"id": "7", "key": "A-1", "fields": fields}]})
    assert story(result, "A-1")[1:] == ["1 enter To Do", "3 enter Doing", "9 deploy"]
    assert noted(result, "skipped") == {"its ticket is not among the issues": [2]}
    with pytest.raises(InputError, match="give the issues"):
        imported(bulk)


def test_linears_history_of_states_gives_the_stages():
    stays = [{"startedAt": at(n), "state": {"name": name}} for n, name in ((4, "QA"), (1, "Todo"))]
    issue = {"identifier": "A-1", "createdAt": at(1), "completedAt": at(9)}
    result = imported([issue | {"state": {"name": "Done"}, "stateHistory": {"nodes": stays}}])
    assert story(result, "A-1")[1:] == ["1 enter Todo", "4 enter QA", "9 deploy"]


def test_a_schedule_starts_the_wait_and_an_abort_drops_the_case():
    steps = [("a", "schedule", 1), ("a", "start", 4), ("a", "complete", 5)]
    steps += [("b", "start", 2), ("b", "pi_abort", 3)]
    result = imported(table("case,lifecycle,time,activity", *((*each, "cut") for each in steps)))
    assert story(result, "a") == ["1 arrive cut", "4 start cut", "5 deploy"]
    assert (result.log.type == EventType.DROP).sum() == 1


MANY = [pull(n, 1, 9, (3, "APPROVED", "bo")) | {"body": 'a "}] ' * n} for n in range(1, 60)]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(MANY, indent=1),
        json.dumps([MANY[:30], MANY[30:]]),
        json.dumps(MANY[:30]) + json.dumps(MANY[30:]),
        "\n".join(map(json.dumps, MANY)),
        json.dumps({"data": {"pullRequests": {"edges": [{"node": each} for each in MANY]}}}),
    ],
    ids=range(5),
)
def test_json_that_is_longer_than_the_window_reads_the_same(text, monkeypatch):
    expected = imported(MANY).log.hash
    monkeypatch.setattr(json_stream, "_WINDOW", 1000)
    monkeypatch.setattr("flatout.history.importing.files.decoding._PIECE_CHARACTERS", 101)
    assert imported(text).log.hash == expected
    with pytest.raises(InputError, match=f"cut short at line {text[:-9].count(chr(10)) + 1},"):
        imported(text[:-9])


def test_a_case_whose_last_work_was_aborted_is_dropped_and_one_that_went_on_is_done():
    steps = {"a": ["start", "ate_abort"], "b": ["start", "ate_abort", "start", "complete"]}
    rows = [
        f"{case},Build,{step},2025-01-06T0{hour}:00:00Z\n"
        for case, own in steps.items()
        for hour, step in enumerate(own)
    ]
    counts = imported("case,activity,lifecycle,timestamp\n" + "".join(rows)).counts
    assert (counts.done, counts.open, counts.dropped) == (1, 0, 1)


def test_a_reply_that_is_only_a_message_is_an_error():
    with pytest.raises(InputError, match=r"holds an error.*401 Unauthorized"):
        imported({"message": "401 Unauthorized"})


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("cut:start cut:withdraw", (0, 0, 1)),
        ("cut:schedule cut:withdraw", (0, 0, 1)),
        ("cut:start cut:complete weld:schedule weld:withdraw", (0, 0, 1)),
        ("cut:schedule weld:schedule cut:start cut:complete weld:withdraw", (1, 0, 0)),
        ("cut:start cut:withdraw weld:start weld:complete", (1, 0, 0)),
        ("cut:schedule cut:withdraw weld:start", (0, 1, 0)),
        ("cut:start cut:complete weld:schedule", (0, 1, 0)),
        ("cut:schedule weld:schedule cut:start cut:complete", (1, 0, 0)),
        ("CUT:start cut.:complete weld:schedule Weld:start weld:complete", (1, 0, 0)),
        ("cut:start CUT:complete", (1, 0, 0)),
        ("cut:start cut:manualskip", (1, 0, 0)),
        ("cut:start cut:complete weld:autoskip", (1, 0, 0)),
    ],
)
def test_a_case_waits_for_scheduled_work_and_is_dropped_if_that_is_withdrawn(steps, expected):
    rows = [("a", *step.split(":"), hour) for hour, step in enumerate(steps.split(), 1)]
    assert fates(imported(table("case,activity,lifecycle,time", *rows)))[:3] == expected


NOTES = ["No more crashes", "Removed duplicate rows", "Not flaky anymore", "Cancel button works"]
NOTES += ["not a problem anymore", "Duplicate rows removed", "Closed - no more crashes"]
REASONS = ["Duplicate of A-1", "Won't fix, too old", "Cancelled by customer", "Closed as duplicate"]


@pytest.mark.parametrize("header", ["Resolution", "Status"])
@pytest.mark.parametrize("value", NOTES + REASONS)
def test_a_lone_note_among_real_values_drops_no_ticket(header, value):
    values = ["Done", "Done", "Fixed", "Won't Do", "Won't Do", value]
    rows = [(n, 1, 5, each) for n, each in enumerate(values)]
    result = imported(table(f"ID,Created,Closed,{header}", *rows))
    assert fates(result)[:3] == ((4, 0, 2) if value in NOTES else (3, 0, 3))


def test_a_lone_note_finishes_no_ticket():
    rows = [(1, 1, 5, "Done"), (2, 1, 5, "Done"), (3, 1, "", "Fixed locally, awaiting QA")]
    assert fates(imported(table("ID,Created,Closed,Resolution", *rows))) == (2, 1, 0, 4)


@pytest.mark.parametrize("partial", [None, "it was stopped"])
def test_a_fetch_asks_for_open_pull_requests_too_however_far_it_got(partial):
    fetched = {"flatout_fetch": 1, "partial": partial, "pull_requests": [pull(1, 1, 9)]}
    assert list(imported(fetched).caveats) == ["partial"] * bool(partial)

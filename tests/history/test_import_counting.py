"""Which tickets count, what the log keeps of each, and making the same choices again."""

import json

import numpy as np
import pytest

import flatout
from flatout import InputError
from flatout.history.lead_times import lead_times
from flatout.log.reading import parse_log
from flatout.log.writing import log_chunks
from flatout.spec.durations import HOUR
from tests.history.exports import PULLS, at, imported, pull, run, story, text_of

JIRA = """\
Summary,Issue key,Issue id,Issue Type,Created,Resolved,Parent,Custom field (Team),Labels,Labels,\
Assignee,Custom field (Story Points)
Offline mode,A-1,101,Epic,2025-01-06 01:00,,,Payments,,,ann,
Cache pages,A-2,102,Story,2025-01-06 02:00,2025-01-07 02:00,101,Payments,ui,urgent,ann,3
Queue writes,A-3,103,Bug,2025-01-06 03:00,,101,Search,urgent,,bobby,"0,5"
Write tests,A-4,104,Sub-task,2025-01-06 04:00,2025-01-06 05:00,102,Payments,,,ann,
Write docs,A-5,105,Technical task,2025-01-06 05:00,2025-01-06 07:00,102,Payments,,,ann,
Tidy up,A-6,106,Task,2025-01-06 06:00,2025-01-08 06:00,,Ads,ui,,bobby,8
"""
BOARD = """\
ID,Backlog,Ready,Build,Check,Done
1,2025-01-06 00:30,2025-01-07 00:30,2025-01-10 16:00,2025-01-13 09:00,2025-01-13 10:00
2,2025-01-06 01:30,,,,2025-01-13 10:00
"""


def names(result):
    return result.log.header.history.ticket_names


def epics(result):
    details = result.log.details
    return [details.epics[each] if each >= 0 else None for each in details.epic]


def saved(result):
    return b"".join(log_chunks(result.log))


def test_stories_count_and_keep_their_epic_and_size():
    result = imported(JIRA)
    assert (names(result), epics(result)) == (("A-2", "A-3", "A-6"), ["A-1", "A-1", None])
    details = parse_log(saved(result)).details
    assert (details.size.tolist(), details.size_unit) == ([3, 0.5, 8], "points")


def test_sub_tasks_count_in_their_storys_place_and_take_its_epic():
    result = imported(JIRA, sub_tasks=True)
    assert names(result) == ("A-3", "A-4", "A-5", "A-6")
    assert epics(result) == ["A-1", "A-1", "A-1", None]


@pytest.mark.parametrize(
    ("header", "kinds"),
    [
        (
            "Vorgangsschlüssel,Vorgangstyp,Erstellt,Erledigt,Other",
            ["Epic", "Story", "Unteraufgabe"],
        ),
        ("Clé de ticket,Type de ticket,Création,Résolu,Other", ["Épique", "Tâche", "Sous-tâche"]),
        ("ID,Work Item Type,Created Date,Closed Date,Parent", ["Feature", "Bug", "Task"]),
    ],
)
def test_other_tools_and_languages_have_the_same_levels(header, kinds):
    rows = [(n, kind, at(n), at(9), n - 1 or "") for n, kind in enumerate(kinds, 1)]
    assert names(imported(header + "\n" + text_of(rows))) == ("2",)


def test_jiras_own_word_on_the_level_outranks_the_name_of_the_type():
    def issue(key, level, parent=None):
        kind = {"name": "Thing", "subtask": level < 0, "hierarchyLevel": level}
        fields = {"created": at(1), "resolutiondate": at(2), "issuetype": kind}
        fields |= {"summary": f"About {key}", "parent": parent and {"id": "9", "key": parent}}
        return {"key": key, "self": "https://jira.example/rest/api/3/issue/1", "fields": fields}

    result = imported({"issues": [issue("E-1", 1), issue("S-1", 0, "E-1"), issue("T-1", -1)]})
    captions = result.log.header.captions
    assert (names(result), captions.epics) == (("S-1",), {"E-1": "About E-1"})
    assert captions.links == ("https://jira.example/browse/S-1",)


def test_a_parent_that_is_chosen_as_the_epic_has_no_ticket():
    text = text_of([("id", "created", "done", "Parent"), (1, at(1), "", ""), (2, at(2), at(3), 1)])
    assert names(imported(text)) == ("1",)
    chosen = imported(text, columns={"epic": "Parent"})
    assert (names(chosen), epics(chosen)) == (("2",), ["1"])


def test_a_file_of_sub_tasks_alone_is_about_them():
    header, *rows = JIRA.splitlines()
    assert names(imported(f"{header}\n{rows[3]}")) == ("A-4",)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        (["Team=payments, Search"], ("A-2", "A-3")),
        (["Type!=Bug"], ("A-2", "A-6")),
        (["label=urgent"], ("A-2", "A-3")),
        (["Labels=ui", "Team!=Ads"], ("A-2",)),
        (["Parent="], ("A-6",)),
        (["Issue Type=Epic,Bug"], ("A-1", "A-3")),
    ],
)
def test_filters_choose_rows_by_any_column(where, kept):
    assert names(imported(JIRA, where=where)) == kept


@pytest.mark.parametrize(
    ("where", "message"),
    [("Team=Paymnts", "did you mean Payments"), ("Squad=A", "no column"), ("Team", "not valid")],
)
def test_a_mistyped_filter_is_refused(where, message):
    with pytest.raises(InputError, match=message):
        imported(JIRA, where=[where])


def test_a_filter_keeps_or_skips_a_ticket_of_many_rows_whole():
    rows = [("A", "To Do", at(1), ""), ("A", "Done", at(5), "Ads"), ("B", "To Do", at(2), "")]
    result = imported(text_of([("id", "status", "time", "Team"), *rows]), where=["Team=Ads"])
    assert (names(result), result.log.metrics()["lead_time_mean_hours"]) == (("A",), 4)


def in_repository(name, record, path="pull"):
    return record | {"url": f"https://example.com/acme/{name}/{path}/1"}


def test_repositories_keep_their_own_numbers_and_runs_and_can_be_chosen():
    pulls = [in_repository(name, pull(1, 1, 5)) for name in ("api", "web")]
    pulls[0]["labels"] = [{"name": "bug"}]
    runs = [in_repository("web", run("b1", "a", 1, 2), "actions/runs")]
    both = imported({"flatout_fetch": 1, "pull_requests": pulls, "runs": runs})
    assert names(both) == ("acme/api#1", "acme/web#1")
    assert [story(both, name)[0] for name in names(both)] == ["1 arrive review", "1 arrive ci"]
    for where in ("repository=acme/api", "repo!=web", "label=bug"):
        one = imported(pulls, where=[where])
        assert (one.log.header.captions.links, "pooled" in one.caveats) == (
            (pulls[0]["url"],),
            False,
        )


def test_cycle_time_starts_with_the_work_or_where_the_user_says():
    def cycle(**choices):
        return imported(BOARD, **choices).log.metrics()["cycle_time_mean_hours"]

    assert (cycle(), cycle(start="check"), cycle(columns={"started": "Check"})) == (66, 1, 1)
    assert imported(BOARD).log.hash == imported(BOARD, columns={"started": "Check"}).log.hash
    with pytest.raises(InputError, match="did you mean Build"):
        cycle(start="bild")


def test_a_start_in_an_export_without_stages_points_to_the_column():
    with pytest.raises(InputError, match="choose the column for started"):
        imported(JIRA, start="In Progress")


def test_a_tracker_may_have_a_column_for_the_start():
    text = text_of([("Issue key", "Created", "Resolved", "Started"), ("A-1", at(1), at(9), at(6))])
    assert parse_log(saved(imported(text))).metrics()["cycle_time_p50_hours"] == 3


def test_working_time_leaves_out_nights_and_the_weekend():
    def worked(**choices):
        rows = lead_times(imported(BOARD, **choices).log)
        return next(row.working_p50_hours for row in rows if row.by == "cycle")

    assert (worked(), worked(zone="Asia/Tokyo"), worked(hours=["mon-sat 10:00-17:00"])) == (2, 2, 8)


def test_lead_time_by_size_and_by_author():
    pulls = [pull(1, 1, 2, branch="codex/a"), pull(2, 1, 4), pull(3, 1, 21)]
    sized = [
        each | {"additions": n, "deletions": 2} for each, n in zip(pulls, (3, 5, 500), strict=True)
    ]
    rows = {row.group: (row.done, row.p50_hours) for row in lead_times(imported(sized).log)}
    assert rows == {
        "all": (3, 3),
        "5 to 7 lines": (2, 2),
        "502 lines": (1, 20),
        "human": (2, 11.5),
        "agent": (1, 1),
    }


def test_last_activity_is_the_last_edit_or_review():
    pulls = [pull(1, 1, None, (6, "APPROVED", "bo")), pull(2, 2), pull(3, 3, 9)]
    log = imported([each | {"updatedAt": at(4)} for each in pulls]).log
    assert (log.details.active_us / HOUR).tolist() == [6, 4, 4]


def test_the_log_holds_no_title_and_no_login_even_among_its_choices():
    result = imported(JIRA, where=["Assignee=bobby"])
    assert result.log.header.captions.titles == ("Queue writes", "Tidy up")
    assert not [text for text in (b"bobby", b"Queue", b"Offline") if text in saved(result)]
    assert parse_log(saved(result)).header.captions is None
    assert names(imported(JIRA, like=parse_log(saved(result)))) == ("A-3", "A-6")
    marked = imported(PULLS, logins={"ann": "agent"})
    assert b"ann" not in saved(marked)
    assert imported(PULLS, like=marked.log).log.hash == marked.log.hash != imported(PULLS).log.hash


def test_a_link_that_is_no_web_address_is_left_out():
    log = imported([pull(1, 1) | {"url": "javascript:alert(1)"}]).log
    assert log.header.captions.links == ("",)


def test_like_makes_every_choice_again_and_a_new_one_stands_over_it(tmp_path):
    choices = {"where": ["Team=Payments"], "sub_tasks": True, "zone": "+02:00"}
    first = imported(JIRA, columns={"size": None}, statuses={"Parked": "dropped"}, **choices)
    flatout.save_log(first.log, path := tmp_path / "old.json.gz")
    for like in (path, first.log, json.loads(json.dumps(first.choices.to_data()))):
        assert saved(imported(JIRA, like=like)) == saved(first)
    assert names(imported(JIRA, like=path, where=["team=Ads"], sub_tasks=False)) == ("A-6",)


def test_an_older_log_opens_with_nothing_known_and_has_no_choices_to_repeat():
    data = json.loads(saved(imported(JIRA)))
    del data["header"]["imported"]["details"], data["header"]["imported"]["choices"]
    log = parse_log(json.dumps(data).encode())
    assert (log.details.epic.tolist(), np.isnan(log.details.size).all()) == ([-1] * 3, True)
    with pytest.raises(InputError, match="before choices were saved"):
        imported(JIRA, like=log)


def test_a_log_whose_epic_is_not_listed_is_refused():
    with pytest.raises(InputError, match=r"details\.epic"):
        parse_log(saved(imported(JIRA)).replace(b'"epic":[0', b'"epic":[7'))


@pytest.mark.parametrize("parent", [(), ("Parent", "", "", 99)])
def test_azures_tasks_are_sub_tasks_though_the_query_leaves_out_their_story(parent):
    rows = [("ID", "Work Item Type", "Created Date", "Closed Date")]
    rows += [(n, kind, at(n), at(9)) for n, kind in enumerate(["User Story", "Bug", "Task"], 1)]
    text = text_of([(*row, *parent[n : n + 1]) for n, row in enumerate(rows)])
    assert names(imported(text)) == ("1", "2")


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("label=ui", ("A-4", "A-5", "A-6")),
        ("label!=ui", ("A-3",)),
        ("Type!=Story", ("A-3", "A-6")),
    ],
)
def test_sub_tasks_are_filtered_with_their_story(where, kept):
    assert names(imported(JIRA, where=[where], sub_tasks=True)) == kept


@pytest.mark.parametrize("where", ["Story Points>=3", "Story Points <= 3", "Team~=Ads"])
def test_a_comparison_is_not_read_as_equality(where):
    with pytest.raises(InputError, match="has = or !="):
        imported(JIRA, where=[where])


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Checked", ("bobby", "ann")),
        ("Raiser", ("bobby@example.com", "cy@example.com")),
        ("Notes", ("bobby", "")),
        ("Why", ("bobby asked for it", "found in the audit")),
    ],
)
def test_a_filter_on_people_or_notes_under_any_header_is_not_in_the_log(header, cells):
    rows = [(1, at(1), at(2), "ann", cells[0]), (2, at(1), at(3), "bobby", cells[1])]
    text = text_of([("id", "created", "done", "Assignee", header), *rows])
    result = imported(text, where=[f"{header}={cells[0]}"])
    assert b"bobby" not in saved(result)
    assert names(imported(text, like=result.log)) == ("1",)


def test_a_note_that_is_given_a_meaning_is_not_in_the_log():
    note = "bobby took this one elsewhere"
    rows = [(n, at(1), at(2), each) for n, each in enumerate(["Done", "Fixed", note])]
    text = text_of([("id", "created", "resolved", "resolution"), *rows])
    result = imported(text, statuses={note: "dropped"})
    assert b"bobby" not in saved(result)
    again = imported(text, like=result.log)
    assert (again.counts.dropped, again.warnings) == (1, [])
    changed = imported(text, like=result.log, statuses={note: "done"})
    assert changed.counts.dropped == imported(text, like=changed.log).counts.dropped == 0


def test_short_notes_that_sound_like_refusals_are_no_resolutions():
    notes = ["Removed duplicate rows", "No more crashes", "Not flaky anymore"]
    rows = [(n, "closed", at(1), at(2), note) for n, note in enumerate(notes)]
    text = text_of([("ID", "Status", "Created", "Closed", "Close reason"), *rows])
    assert imported(text).counts.done == 3


def test_several_endings_far_ahead_are_set_aside():
    days = np.datetime64("2025-01-06T09:00") + np.arange(63) * np.timedelta64(1, "D")
    rows = [(n, days[n], days[n + 3]) for n in range(60)]
    rows += [(100 + n, at(24), f"205{n}-02-03T09:00:00Z") for n in range(5)]
    result = imported(text_of([("Key", "Created", "Resolved"), *rows]))
    assert result.log.metrics()["lead_time_mean_hours"] == 72
    assert "5 tickets dated 2050-02-03" in result.warnings[0]


@pytest.mark.parametrize("raised", ["Date Raised", "Opened"])
def test_a_start_before_the_ticket_was_raised_is_a_plan(raised):
    rows = [(1, "2025-01-02", at(1), at(4)), (2, "2025-01-03", at(2), at(5))]
    result = imported(text_of([("ID", "Start Date", raised, "Date Closed"), *rows]))
    assert result.log.metrics()["lead_time_mean_hours"] == 3


@pytest.mark.parametrize(
    ("role", "header"),
    [
        ("epic", "Title"),
        ("epic", "Assignee"),
        ("epic", "Lead"),
        ("parent", "Assignee"),
        ("kind", "Assignee"),
    ],
)
def test_tickets_are_grouped_by_titles_or_people_and_the_log_holds_neither(role, header):
    who = ["bobby", "carla"] * 3
    rows = [(n, at(1), at(2), f"Ask {each}", each, each) for n, each in enumerate(who)]
    text = text_of([("ID", "Created", "Closed", "Title", "Assignee", "Lead"), *rows])
    result = imported(text, columns={role: header})
    log = result.log
    assert len(log.header.kinds if role == "kind" else log.details.epics) == 2
    assert b"bobby" not in saved(result)
    assert imported(text, like=log).log.details.epics == log.details.epics


def test_an_epic_that_goes_by_a_login_can_be_asked_about_by_that_login():
    days = [f"2025-{month:02}-{day:02}" for month in range(1, 6) for day in range(1, 28, 2)]
    rows = [(n, days[n], days[n + 1], "carla") for n in range(len(days) - 1)]
    text = text_of([("ID", "Created", "Closed", "Owner"), *rows, (99, days[-2], "", "bobby")])
    log = parse_log(saved(imported(text, columns={"epic": "Owner"})))
    assert len(flatout.forecast(log, epic="Bobby").epic.open) == 1


@pytest.mark.parametrize(
    ("header", "epic"),
    [
        ("課題キー,課題タイプ,作成日,解決日,親", "エピック"),
        ("Vorgangsschlüssel,Vorgangstyp,Erstellt,Erledigt,Übergeordnet", "Epic"),
    ],
)
def test_a_parent_in_another_language_gives_the_epic(header, epic):
    rows = f"A-1,{epic},2025-01-06,,\nA-2,Story,2025-01-07,2025-01-09,A-1\nA-3,Bug,2025-01-08,,A-1"
    assert epics(imported(f"{header}\n{rows}")) == ["A-1", "A-1"]

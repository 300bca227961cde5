"""Each tool's export gives the history that it holds, whatever other dates it has."""

from pathlib import Path

import pytest

import flatout
from flatout import InputError
from flatout.history.importing import MissingFieldsError, UnclearStatusError
from flatout.log.writing import log_chunks
from tests.history.exports import imported
from tests.history.five_tickets import (
    AFTERWARDS,
    CANCELLED,
    CLOSED,
    CREATED,
    DONE,
    DUE,
    JIRA_DATE,
    KEY,
    LONG_AGO,
    MOVED,
    REVIEWED,
    RIGHT,
    STARTED,
    STATUS,
    TITLE,
    TOUCHED,
    outcome,
    records,
    table,
)

EXPORTS = Path(__file__).parents[1] / "fixtures" / "exports"
NO_DROP = (2, 2, 0, 156)
SAVED = {
    "ado-removed.csv": ("Azure DevOps", RIGHT),
    "asana-planned-start.csv": ("Asana", NO_DROP),
    "azure-prs.json": ("Azure Repos", RIGHT),
    "blank-end.csv": (None, (2, 0, 0, 4)),
    "board-json-rows.json": (None, NO_DROP),
    "board-status-cancelled.csv": (None, RIGHT),
    "cancelled-date.csv": (None, RIGHT),
    "date-after-done.csv": (None, NO_DROP),
    "enabled-time.csv": (None, (2, 0, 0, 156)),
    "gh-issues.json": ("GitHub issues", RIGHT),
    "jira-no-resolution.csv": ("Jira", NO_DROP),
    "jira-other-resolutions.csv": ("Jira", RIGHT),
    "jira-portuguese.csv": ("Jira", NO_DROP),
    "jira-reopened.csv": ("Jira", NO_DROP),
    "jira-rest-changelog.json": ("Jira's REST API", RIGHT),
    "jira-rest-cloud.json": ("Jira's REST API", NO_DROP),
    "jira-rest-trimmed.json": ("Jira's REST API", NO_DROP),
    "jira-status-wontdo.csv": ("Jira", RIGHT),
    "lifecycle-column.csv": (None, (3, 0, 0, 156)),
    "lifecycle-end.csv": (None, (2, 0, 0, 156)),
    "linear-archived.csv": ("Linear", RIGHT),
    "linear-cycles.csv": ("Linear", RIGHT),
    "same-day.csv": (None, (3, 0, 0, 16)),
    "shortcut-epic.csv": ("Shortcut", NO_DROP),
    "shortcut-moved.csv": ("Shortcut", NO_DROP),
    "status-history.csv": (None, NO_DROP),
    "title-in-log.tsv": (None, NO_DROP),
    "utc-header.csv": ("GitLab issues", NO_DROP),
    "xes.xes": (None, (2, 0, 0, 156)),
}


def saved(name, **choices):
    return imported((EXPORTS / name).read_bytes(), **choices)


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_export_is_recognised_and_read_rightly(name):
    result = saved(name)
    assert (result.files[0].tool, outcome(result)) == SAVED[name]


@pytest.mark.parametrize(
    ("name", "words"),
    [("jira-due-date.csv", "lacks Resolved.*all fields"), ("trello.csv", "lacks.*Done")],
)
def test_an_export_with_no_ending_is_refused_with_the_way_to_get_one(name, words):
    with pytest.raises(MissingFieldsError, match=words):
        saved(name)


def test_a_header_that_states_its_zone_outranks_the_team_zone():
    assert outcome(saved("utc-header.csv", zone="America/New_York")) == NO_DROP


BOARD = {"ID": KEY, "Status": STATUS, "Created": CREATED, "Started": STARTED, "Done": DONE}
OTHER_DATES = {
    "LastCommentDate": TOUCHED,
    "Blocked Since": TOUCHED,
    "Date of First Response": AFTERWARDS,
    "Invoiced": AFTERWARDS,
    "Archived At": AFTERWARDS,
    "Customer Notified": TOUCHED,
    "Zuletzt bearbeitet": TOUCHED,
    "Planned Finish": DUE,
    "Hoped for": DUE,
    "Sprint End": TOUCHED,
    "Sprint Start": LONG_AGO,
    "Epic Created": LONG_AGO,
    "Epic Completed": AFTERWARDS,
    "Parent Resolved": AFTERWARDS,
    "Milestone Date": TOUCHED,
    "Release Date": AFTERWARDS,
    "Fix Version Released": AFTERWARDS,
    "Reporter Joined": LONG_AGO,
}


@pytest.mark.parametrize("header", OTHER_DATES)
def test_no_other_date_is_a_stage_or_the_ending(header):
    other = {header: OTHER_DATES[header]}
    for columns in (BOARD | other, {"ID": KEY} | other | BOARD):
        result = imported(table(columns))
        assert (result.log.header.stations, outcome(result)) == (("Created", "Started"), RIGHT)
        assert header in " ".join(result.remarks)


def jira(headers, statuses, resolutions):
    values = (TITLE, KEY, statuses, resolutions, CREATED, TOUCHED, CLOSED, DUE)
    return table(dict(zip(headers.split(","), values, strict=True)), JIRA_DATE)


def named(values, key="name"):
    return [{key: each} if each else None for each in values.split(",")]


WRITTEN = {
    "Jira in German": jira(
        "Zusammenfassung,Vorgangsschlüssel,Status,Lösung,Erstellt,Aktualisiert,Erledigt,"
        "Fälligkeitsdatum",
        "Fertig,Fertig,In Arbeit,Zu erledigen,Fertig",
        "Fertig,Fertig,,,Wird nicht gemacht",
    ),
    "Jira in French": jira(
        "Résumé,Clé de ticket,État,Résolution,Création,Mise à jour,Résolue,Date d'échéance",
        "Terminé(e),Terminé(e),En cours,À faire,Terminé(e)",
        "Terminé,Terminé,,,Ne sera pas fait",
    ),
    "Jira in Italian": jira(
        "Riepilogo,Chiave di ticket,Stato,Risoluzione,Creati,Aggiornato,Risolti,Data di scadenza",
        "Completata,Completata,In corso,Da completare,Completata",
        "Fatto,Fatto,,,Duplicato",
    ),
    "Jira in Dutch": jira(
        "Samenvatting,Issue-sleutel,Status,Oplossing,Aangemaakt,Bijgewerkt,Opgelost,Einddatum",
        "Gereed,Gereed,Actief,Nog doen,Gereed",
        "Gereed,Gereed,,,Wordt niet gedaan",
    ),
    "Jira in Russian": jira(
        "Тема,Ключ проблемы,Статус,Решение,Создано,Обновлено,Дата решения,Срок исполнения",
        "Готово,Готово,В работе,К выполнению,Готово",
        "Готово,Готово,,,Не будет выполнено",
    )
    .replace("Mar", "мар")
    .replace("Apr", "апр"),
    "Jira in Swedish": jira(
        "Sammanfattning,Ärendenyckel,Status,Lösning,Skapad,Uppdaterad,Löst,Förfallodatum",
        "Klart,Klart,Pågående,Att göra,Klart",
        "Klart,Klart,,,Dubblett",
    ),
    "Apache's Jira": table(
        {"Key": KEY, "Status": "Closed,Resolved,Patch Available,Open,Resolved"}
        | {"Resolution": "Fixed,Fixed,,,Not A Problem", "CreatedDate": CREATED}
        | {"ResolvedDate": CLOSED, "LastCommentDate": TOUCHED}
    ),
    "a stale date under Closed": table(
        {"ID": KEY, "State": "Closed,Closed,Active,New,Removed", "Opened": CREATED}
        | {"Closed": MOVED}
    ),
    "an ending with no known header": table(
        {"Ref": KEY, "Status": STATUS, "Logged": CREATED, "Handed Over": DONE, "Seen": TOUCHED}
    ),
    "Bugzilla's CSV": table(
        {"Bug ID": "1,2,3,4,5", "Status": "RESOLVED,VERIFIED,ASSIGNED,NEW,RESOLVED"}
        | {"Resolution": "FIXED,FIXED, ---, ---,WORKSFORME", "Opened": CREATED}
        | {"Changed": TOUCHED, "Last Resolved": CLOSED}
    ),
    "Bugzilla's REST API": {
        "bugs": records(
            {"id": range(5), "status": "RESOLVED,VERIFIED,REOPENED,NEW,RESOLVED"}
            | {"resolution": "FIXED,FIXED,,,INVALID", "creation_time": CREATED}
            | {"last_change_time": TOUCHED, "cf_last_resolved": [*MOVED[:3], None, MOVED[4]]}
        )
    },
    "Linear's API": {
        "data": {
            "issues": {
                "nodes": records(
                    {"identifier": KEY, "number": range(5), "createdAt": CREATED}
                    | {"startedAt": STARTED, "completedAt": DONE, "canceledAt": CANCELLED}
                    | {"archivedAt": AFTERWARDS, "updatedAt": TOUCHED}
                    | {"cycle": records({"startsAt": LONG_AGO, "endsAt": TOUCHED})}
                    | {"state": named("Shipped,Shipped,Baking,Icebox,Nope")}
                )
            }
        }
    },
    "Azure DevOps's API": {
        "count": 5,
        "value": records(
            {
                "id": range(1, 6),
                "fields": records(
                    {"System.WorkItemType": ["Bug"] * 5, "System.Title": TITLE}
                    | {"System.State": "Closed,Closed,Resolved,New,Removed"}
                    | {"System.CreatedDate": CREATED, "System.ChangedDate": TOUCHED}
                    | {"Microsoft.VSTS.Common.StateChangeDate": MOVED}
                    | {"Microsoft.VSTS.Common.ClosedDate": DONE}
                ),
            }
        ),
    },
    "Azure DevOps's reasons": table(
        {"ID": "1,2,3,4,5", "Work Item Type": ["Bug"] * 5, "Created Date": CREATED}
        | {"State": "Closed,Closed,Active,New,Closed", "Closed Date": CLOSED}
        | {"Reason": "Verified,Fixed and verified,Approved,New,Cannot Reproduce"}
    ),
    "GitHub's REST issues": records(
        {"number": range(1, 6), "user": named("a,b,c,d,e", "login"), "title": TITLE}
        | {"state": "closed,closed,open,open,closed", "created_at": CREATED, "closed_at": CLOSED}
        | {"state_reason": "completed,completed,reopened,,not_planned", "updated_at": TOUCHED}
        | {"milestone": records({"created_at": LONG_AGO, "due_on": DUE, "closed_at": AFTERWARDS})}
    ),
    "GitLab's merge requests": records(
        {"id": range(100, 105), "iid": range(1, 6), "source_branch": "a,b,c,d,e"}
        | {"state": "merged,merged,opened,opened,closed", "created_at": CREATED}
        | {"merged_at": DONE, "closed_at": CANCELLED, "updated_at": TOUCHED}
    ),
    "Bitbucket's pull requests": {
        "values": records(
            {"id": range(1, 6), "type": ["pullrequest"] * 5, "close_source_branch": [True] * 5}
            | {"state": "MERGED,MERGED,OPEN,OPEN,DECLINED", "created_on": CREATED}
            | {"updated_on": TOUCHED, "closed_on": CLOSED}
        )
    },
    "Redmine": table(
        {"#": "1,2,3,4,5", "Status": "Closed,Closed,In Progress,New,Rejected", "Subject": TITLE}
        | {"Updated": TOUCHED, "Start date": DUE, "Due date": DUE, "Created": CREATED}
        | {"Closed": CLOSED}
    ),
    "ServiceNow": table(
        {
            "number": KEY,
            "state": "Closed Complete,Closed Complete,Work in Progress,Open,Closed Incomplete",
            "opened_at": CREATED,
            "sys_updated_on": TOUCHED,
            "closed_at": CLOSED,
        }
    ),
    "statuses under another header": table(
        {"Nr": KEY, "Zustand": "Fertig,Fertig,In Arbeit,Offen,Abgebrochen", "Angelegt": CREATED}
        | {"Epic Phase": ["Done"] * 5, "Fertig": CLOSED}
    ),
    "a status that denies something": table(
        {"Issue Id": KEY, "State": "Fixed,Verified,In Progress,Submitted,Not Our Problem"}
        | {"Created": CREATED, "Resolved": CLOSED}
    ),
    "a date of reopening": table(
        {"ID": KEY, "Created": CREATED, "Closed": [*DONE[:2], CREATED[2], None, None]}
        | {"Reopened": [None, None, MOVED[2], None, None], "Rejected": CANCELLED}
    ),
    "pull requests with a flag for merged": table(
        {"number": "1,2,3,4,5", "state": "closed,closed,open,open,closed", "created_at": CREATED}
        | {"merged": "true,true,false,false,false", "closed_at": CLOSED}
    ),
    "a status that says when it was entered": table(
        {"Key": KEY, "Status": STATUS, "Created": CREATED, "Status Changed": MOVED}
    ),
    "a board with a stage called Resolved": table(
        {"ID": KEY, "Open": CREATED, "Resolved": REVIEWED, "Closed": DONE, "Won't Fix": CANCELLED}
    ),
    "a board with two kinds of drop": table(
        {"ID": KEY, "Backlog": CREATED, "Doing": STARTED, "Done": DONE, "Cancelled": [None] * 5}
        | {"Duplicate": CANCELLED}
    ),
}


@pytest.mark.parametrize("name", WRITTEN)
def test_one_history_reads_the_same_from_any_tool(name):
    result = imported(WRITTEN[name])
    assert outcome(result) == RIGHT
    assert b"Secret" not in b"".join(log_chunks(result.log))


@pytest.mark.parametrize(
    "columns",
    [
        {"Clé de ticket": KEY, "Création": CREATED, "Mise à jour": TOUCHED, "Échéance": DUE},
        {"ID": KEY, "Status": STATUS, "Start": CREATED, "Last Activity": TOUCHED},
        {"ID": KEY, "Status": STATUS, "Logged": CREATED, "Seen": TOUCHED},
        {"ID": KEY, "Status": STATUS, "Created": CREATED, "Started": STARTED},
        {
            "Lykill": KEY,
            "Heiti": TITLE,
            "Staða": "a,a,b,c,d",
            "Stofnað": CREATED,
            "Uppfært": TOUCHED,
        },
        {"ID": KEY, "Stofnað": CREATED, "Leyst": DONE, "Skiladagur": [*AFTERWARDS[:2], *DUE[2:]]},
        {"ID": KEY, "Status": STATUS, "Created": CREATED, "Hoped for": DUE},
        {"Issue key": KEY, "Status": STATUS, "Created": CREATED, "First Response": REVIEWED},
    ],
    ids=lambda columns: list(columns)[-1],
)
def test_no_date_stands_in_for_a_missing_ending(columns):
    with pytest.raises(MissingFieldsError):
        imported(table(columns))


@pytest.mark.parametrize(
    "headers",
    [
        "Idee,Bau,Prüfung,Abnahme",
        "Backlog,Doing,Update Docs,Done",
        "Open,Assigned,Resolved,Verified",
        "Requested,Created,Dev Done,Test Done",
        "Backlog,Changes Requested,Done,Deployed",
        "Backlog,Doing,Last Check,Done",
        "Backlog,Build,Deploy,Verify",
        "Backlog,Dev,QA,Release",
        "Started,Finished,Delivered,Accepted",
    ],
)
def test_a_board_keeps_its_own_stages(headers):
    names = headers.split(",")
    dates = dict(zip(names, (CREATED, STARTED, REVIEWED, DONE), strict=True))
    result = imported(table({"ID": KEY} | dates))
    assert (list(result.log.header.stations), outcome(result)) == (names[:3], (2, 3, 0, 156))


def test_issues_from_gh_are_told_from_pull_requests_by_their_states():
    columns = {"number": range(5), "createdAt": CREATED, "closedAt": DONE}
    assert imported(records(columns | {"state": "CLOSED,CLOSED,OPEN,OPEN,OPEN"})).format == "jira"
    assert imported(records(columns | {"state": "MERGED,CLOSED,OPEN,OPEN,OPEN"})).format == "github"


def test_an_ending_that_the_data_does_not_show_is_asked_for():
    text = table({"ID": KEY, "Logged": CREATED, "Handed Over": DONE, "Seen": TOUCHED})
    with pytest.raises(MissingFieldsError) as raised:
        imported(text)
    assert raised.value.candidates == ["Handed Over", "Seen"]
    result = imported(text, columns={"done": "Handed Over"})
    assert (result.log.header.stations, outcome(result)) == (("Logged",), (2, 3, 0, 156))


def test_each_status_is_listed_as_it_was_read_and_can_be_changed():
    statuses = "Done,Signed Off,In Progress,To Do,Parked"
    text = table({"Key": KEY, "Status": statuses, "Created": CREATED, "Resolved": CLOSED})
    first = imported(text)
    assert {each.value: (each.read_as, each.basis) for each in first.statuses} == {
        "Done": ("done", "known"),
        "Signed Off": ("done", "assumed"),
        "Parked": ("done", "assumed"),
        "In Progress": ("open", "known"),
        "To Do": ("open", "known"),
    }
    assert "Parked, Signed Off" in " ".join(first.remarks)
    assert outcome(imported(text, statuses={"parked": "dropped"})) == RIGHT
    assert outcome(imported(text, statuses={"Parked": "open"})) == (2, 3, 0, 156)
    assert "No status or resolution is" in imported(text, statuses={"x": "open"}).warnings[-1]
    with pytest.raises(InputError, match="give done, dropped or open"):
        imported(text, statuses={"Parked": "gone"})


def test_a_status_that_calls_every_finished_ticket_open_is_asked_about():
    text = table({"Key": KEY, "State": ["Active"] * 5, "Created": CREATED, "Resolved": DONE})
    with pytest.raises(UnclearStatusError):
        imported(text)
    assert outcome(imported(text, columns={"status": None})) == (2, 3, 0, 156)


@pytest.mark.parametrize("header", ["Title", "Name", "Card", "Item", "Issue", "Type", "Aufgabe"])
def test_titles_never_reach_the_log(header):
    result = imported(table({header: TITLE, "Started": CREATED, "Done": DONE}))
    assert b"Secret" not in b"".join(log_chunks(result.log))


def test_a_column_with_a_value_a_ticket_is_refused_as_the_kind():
    with pytest.raises(InputError, match="Summary has 5 values for 5 tickets"):
        imported(table(BOARD | {"Summary": TITLE}), columns={"kind": "Summary"})


def test_a_name_in_the_language_of_the_file_names_the_tickets():
    assert saved("jira-portuguese.csv").columns["id"] == "Chave da item"


def test_data_in_memory_gives_the_log_that_its_file_does():
    import pandas as pd

    expected = imported(table(BOARD)).log.hash
    rows = [dict(zip(BOARD, row, strict=True)) for row in zip(*BOARD.values(), strict=True)]
    frame = pd.DataFrame(BOARD)
    for data in (rows, iter(rows), BOARD, frame, frame.set_index("ID")):
        assert flatout.import_history(data).log.hash == expected
    with pytest.raises(InputError, match="a data frame"):
        flatout.import_history(42)

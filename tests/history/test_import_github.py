import json
from datetime import datetime

import numpy as np
import pytest

import flatout
from flatout.history.importing import (
    GH_PR_LIST,
    GH_RUN_LIST,
    MissingFieldsError,
    as_github,
    as_github_runs,
)
from flatout.history.importing.github.authors import kind_of
from flatout.log.events import EventType
from flatout.log.reading import parse_log
from flatout.log.writing import log_chunks
from tests.history.exports import PULLS, at, imported, noted, pull, rows_of, run, story, text_of


def test_a_request_for_changes_is_rework_and_an_approval_moves_on_to_merge():
    result = imported(PULLS)
    assert story(result, "1") == [
        *("1 arrive review", "1 enter review", "3 rework review", "3 enter review"),
        *("7 enter merge", "9 deploy"),
    ]
    assert story(result, "2") == ["2 arrive review", "2 enter review", "4 drop review"]
    history = result.log.header.history
    assert history.epoch.isoformat() == "2025-01-06T00:00:00+00:00"
    assert history.horizon_us == 9 * 3_600_000_000 + 1
    assert history.people == {"review": (2,)}
    kinds = [history.kinds[kind] for kind in result.log.tickets.kind]
    assert kinds == ["human", "dependency bot", "agent"]
    assert (result.counts.done, result.counts.dropped, result.counts.open) == (1, 1, 1)


def test_the_saved_log_reads_back_the_same_and_holds_no_login():
    log = imported(PULLS, zone="Europe/Berlin").log
    saved = b"".join(log_chunks(log))
    assert (parse_log(saved).hash, parse_log(saved).header) == (log.hash, log.header)
    assert not [login for login in (b"ann", b"copilot", b'"bo"', b'"cy"') if login in saved]


@pytest.mark.parametrize(
    ("reviews", "rounds"),
    [
        ([(2, "COMMENTED", "bo"), (4, "APPROVED", "bo")], 0),
        ([(2, "COMMENTED", "bo")], 0),
        ([(2, "COMMENTED", "ann"), (4, "APPROVED", "bo")], 0),
        ([(2, "CHANGES_REQUESTED", "coderabbitai"), (4, "APPROVED", "bo")], 0),
        ([(2, "COMMENTED", "bo"), (2.1, "APPROVED", "bo")], 0),
        ([(2, "CHANGES_REQUESTED", "bo"), (2.1, "COMMENTED", "bo"), (4, "APPROVED", "bo")], 1),
        ([(None, "PENDING", "bo"), (10, "CHANGES_REQUESTED", "bo")], 0),
        ([(2, "APPROVED", "bo"), (3, "CHANGES_REQUESTED", "cy")], 1),
    ],
)
def test_which_reviews_send_a_pull_request_back(reviews, rounds):
    log = imported([pull(1, 1, 9, *reviews)]).log
    assert np.count_nonzero(log.type == EventType.REWORK) == rounds


def test_runs_add_code_and_ci_with_their_rework():
    runs = [
        run("b1", "a", 1, 1.25),
        run("b1", "a", 1, 1.5, "failure"),
        run("b1", "b", 2, 2.5, startedAt=at(2.25)),
        run("b1", "c", 5, 6),
        run("b1", "c", 5, 8, "skipped"),
        run("main", "d", 9, 10, event="push"),
        run("other", "e", 1, 2),
    ]
    result = imported(runs, PULLS)
    assert story(result, "1") == [
        *("1 arrive ci", "1 enter ci", "1.5 rework code", "1.5 enter code"),
        *("2 queue ci", "2.25 start ci", "2.5 enter review", "3 rework code", "3 enter code"),
        *("5 enter ci", "6 enter review", "7 enter merge", "9 deploy"),
    ]
    assert sorted(noted(result, "skipped").values()) == [[5], [6], [7]]
    assert [source.format for source in result.files] == ["github", "github-runs"]


def test_a_branch_that_is_used_again_gives_each_pull_request_its_own_runs():
    pulls = [pull(1, 1, 3, branch="fix"), pull(2, 5, 8, branch="fix")]
    result = imported(pulls, [run("fix", "a", 1, 2), run("fix", "b", 4.5, 6)])
    assert story(result, "1") == ["1 arrive ci", "1 enter ci", "2 enter review", "3 deploy"]
    assert story(result, "2") == ["5 arrive ci", "5 enter ci", "6 enter review", "8 deploy"]


def test_a_failure_that_was_overruled_is_no_rework_but_an_open_one_is():
    runs = [run(branch, branch, 1, 2, "failure", startedAt=at(1.5)) for branch in ("b1", "b2")]
    result = imported([pull(1, 1, 3), pull(2, 1)], runs)
    assert story(result, "1")[2:] == ["2 enter review", "3 deploy"]
    assert story(result, "2")[2:] == ["2 rework code", "2 enter code"]
    assert result.log.server[result.log.type == EventType.START].tolist() == [0, 1]


def test_runs_alone_give_their_failure_share():
    conclusions = ["success", "failure", "success", "skipped", "action_required", "success", ""]
    result = imported([run("b", f"c{n}", 1, 2, each) for n, each in enumerate(conclusions)])
    assert (result.ci.failures, result.ci.successes, result.ci.failure_share) == (1, 3, 0.25)
    assert (result.counts.open, result.counts.skipped) == (1, 2)


def test_a_push_fails_if_any_of_its_workflows_does():
    runs = [
        run(f"b{n}", f"c{n}", 1, 2, "failure" if n == workflow == 0 else "success")
        for n in range(4)
        for workflow in range(6)
    ]
    assert imported(runs).ci.failure_share == 0.25


def test_a_run_that_starts_as_it_is_queued_has_an_unknown_start():
    log = imported([pull(1, 1, 3)], [run("b1", "a", 1, 2, attempt=1)]).log
    assert EventType.START not in log.type
    assert log.metrics()["flow_efficiency"] is None


def test_the_idle_time_before_a_run_is_tried_again_is_not_ci():
    again = run("b1", "a", 1, 7.5, attempt=2, startedAt=at(7))
    result = imported([pull(1, 1, 9)], [run("b1", "a", 1, 1.5), again])
    assert story(result, "1")[2:] == [
        *("1.5 rework code", "1.5 enter code", "7 enter ci", "7.5 enter review", "9 deploy")
    ]
    assert "7 enter ci" in story(imported([pull(1, 1, 9)], [again]), "1")


def test_a_failure_in_the_merge_queue_is_rework():
    queued = "gh-readonly-queue/main/pr-1-abc"
    runs = [run("b1", "a", 1, 2), run("b1", "b", 6, 7)]
    runs += [run(queued, "m", 4, 5, "failure", event="merge_group")]
    runs += [run(queued, "n", 8, 9, event="merge_group")]
    result = imported([pull(1, 1, 9, (3, "APPROVED", "bo"))], runs)
    assert story(result, "1")[3:] == [
        *("3 enter merge", "5 rework code", "5 enter code", "6 enter ci", "7 enter merge"),
        "9 deploy",
    ]
    assert (result.ci.failures, result.ci.successes) == (1, 3)


def test_pull_requests_from_before_the_runs_count_with_their_ci_unknown():
    earlier = json.dumps([pull(n, 1, 2) for n in (8, 9)]).replace("2025-01", "2024-12")
    result = imported(earlier, [pull(1, 1, 3), pull(2, 1)], [run("b1", "a", 1, 2)])
    assert result.log.header.history.ticket_names == ("8", "9", "1", "2")
    assert "enter ci" not in " ".join(story(result, "8"))
    assert "the 2 of 4 pull requests" in result.caveats["partial_ci"]


def kinds(pulls, **choices):
    log = imported(pulls, **choices).log
    return [log.header.kinds[kind] for kind in log.tickets.kind]


def test_agents_are_told_by_their_branches_and_by_the_user():
    pulls = [pull(1, 1, branch="codex/x"), pull(2, 2, branch="ai/x"), pull(3, 3, author="robo")]
    assert kinds(pulls) == ["agent", "human", "human"]
    assert kinds(pulls, agent_prefixes=["ai/"], logins={"Robo": "agent"}) == ["agent"] * 3


def test_deleted_users_and_github_actions_are_not_agents():
    logins = ["app/", "ghost", "app/github-actions"]
    pulls = [pull(n, n, author=login) for n, login in enumerate(logins, 1)]
    assert kinds(pulls) == ["human", "human", "automation"]


def test_reviewers_are_listed_and_one_that_is_marked_as_a_bot_does_not_count():
    pulls = [pull(1, 1, 9, (2, "CHANGES_REQUESTED", "linty"), (4, "APPROVED", "bo"))]
    first, marked = imported(pulls), imported(pulls, logins={"linty": "bot"})
    assert [(each.login, each.is_bot) for each in first.reviewers] == [
        ("bo", False),
        ("linty", False),
    ]
    assert [each.is_bot for each in marked.reviewers] == [False, True]
    assert [EventType.REWORK in each.log.type for each in (first, marked)] == [True, False]


def rest(pr):
    return {
        "id": 1000 + pr["number"],
        "number": pr["number"],
        "state": "open" if pr["state"] == "OPEN" else "closed",
        "user": {"login": pr["author"]["login"].replace("app/", "") + "[bot]" * (pr["number"] > 1)},
        "labels": [{"name": "x"}],
        "created_at": pr["createdAt"],
        "closed_at": pr["closedAt"],
        "merged_at": pr["mergedAt"],
    }


def searched(pr):
    item = rest(pr)
    return item | {"pull_request": {"url": "u", "merged_at": item.pop("merged_at")}}


def test_rest_shapes_give_the_same_log():
    expected = imported([pr | {"reviews": []} for pr in PULLS]).log.hash
    pages = [rest(pr) for pr in PULLS]
    issue = {"number": 4, "created_at": at(1), "closed_at": at(2)}
    for shape in (
        pages,
        {"total_count": 4, "items": [*map(searched, PULLS), issue]},
        json.dumps(pages[:1]) + json.dumps(pages[1:]),
        "\n".join(map(json.dumps, pages)),
    ):
        assert imported(shape).log.hash == expected


def test_graphql_csv_and_powershell_give_the_same_log():
    edges = [{"cursor": "c", "node": pr | {"reviews": {"nodes": pr["reviews"]}}} for pr in PULLS]
    graph = {"data": {"repository": {"name": "r", "pullRequests": {"edges": edges}}}}
    flat = [
        pr | {"author": pr["author"]["login"], "reviews": json.dumps(pr["reviews"])} for pr in PULLS
    ]
    table = text_of([flat[0], *(pr.values() for pr in flat)])
    assert len(rows_of(table)) == 4
    for shape in (graph, table, json.dumps(PULLS).encode("utf-16"), "// prs\n" + json.dumps(PULLS)):
        assert imported(shape).log.hash == imported(PULLS).log.hash


def test_overlapping_exports_keep_the_later_word_on_each_pull_request():
    result = imported([pull(1, 1), pull(2, 2)], [pull(1, 1, 5), pull(2, 3)])
    assert (result.counts.tickets, result.counts.done) == (3, 1)
    assert [(note.file, note.rows) for note in result.notes] == [("f1", [1])]


def test_a_file_without_end_times_names_the_fields_and_the_command():
    with pytest.raises(MissingFieldsError, match=r"mergedAt.*closedAt") as raised:
        imported([{"number": 1, "createdAt": at(1)}])
    asked = json.loads(json.dumps(raised.value.to_data()))
    assert GH_PR_LIST in asked["message"]
    assert (asked["missing"], asked["headers"]) == (["merged", "closed"], ["number", "createdAt"])


def test_closed_is_not_taken_for_merged():
    with pytest.raises(MissingFieldsError, match="mergedAt"):
        imported([{"number": 1, "createdAt": at(1), "closedAt": at(2)}])


def test_runs_cannot_join_without_their_ends():
    with pytest.raises(MissingFieldsError, match="updatedAt") as raised:
        imported(PULLS, [{"conclusion": "success", "createdAt": at(1), "headBranch": "b1"}])
    assert raised.value.command == GH_RUN_LIST


@pytest.mark.parametrize(
    ("login", "kind"),
    [
        ("renovate[bot]", "dependency bot"),
        ("app/dependabot", "dependency bot"),
        ("Copilot", "agent"),
        ("app/anything", "automation"),
        ("app/acme-coding-agent", "agent"),
        ("jules", "human"),
        ("talbot", "human"),
        ("renovateur", "human"),
    ],
)
def test_kinds_of_author(login, kind):
    assert kind_of(login) == kind


def test_a_simulated_run_comes_back_from_its_export():
    log, epoch = flatout.run(), datetime(2025, 1, 6)
    back = imported(as_github(log, epoch), as_github_runs(log, epoch)).log
    for name in ("arrived", "deployed", "lead_time_p85_hours"):
        assert back.metrics()[name] == pytest.approx(log.metrics()[name], rel=1e-3)
    assert (back.type == EventType.REWORK).sum() == (log.type == EventType.REWORK).sum() > 100
    is_visit = np.isin(back.type, [EventType.START, EventType.ENTER]) & (back.station == 1)
    assert is_visit.sum() == len(as_github_runs(log, epoch))
    assert not ((back.type == EventType.START) & (back.station != 1)).any()

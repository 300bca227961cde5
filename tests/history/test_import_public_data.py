"""Real exports and their stand-ins, with results that were worked out apart from Flatout."""

import pytest

import flatout
from flatout.history.importing import GH_PR_LIST, MissingFieldsError
from flatout.log.check import check
from tests.history.stand_ins import P50_HOURS, P85_HOURS, stand_in
from tests.log.samples import public_data


@pytest.mark.parametrize(
    ("find", "name", "counts", "p50", "p85"),
    [
        (public_data, "pull-requests-devlake.csv", (26, 19, 4, 0), 18.74, 127.05),
        (public_data, "kanban-stages.csv", (118, 0, 82, 0), 480, 1512),
        (public_data, "jira-created-finished.csv", (2461, 0, 0, 1662), 120, 456),
        (public_data, "process-log-production.csv", (225, 0, 0, 0), 333.63, 1011.51),
        (stand_in, "pull-requests-devlake.csv", (80, 10, 10, 0), P50_HOURS, P85_HOURS),
        (stand_in, "kanban-stages.csv", (80, 0, 10, 0), P50_HOURS, P85_HOURS),
        (stand_in, "jira-created-finished.csv", (80, 0, 0, 10), P50_HOURS, P85_HOURS),
        (stand_in, "process-log-production.csv", (80, 0, 0, 0), P50_HOURS, P85_HOURS),
    ],
)
def test_counts_and_lead_times(find, name, counts, p50, p85):
    result = flatout.import_history(find(name))
    found, metrics = result.counts, result.log.metrics()
    assert (found.done, found.dropped, found.open, found.skipped) == counts
    assert [round(metrics[f"lead_time_p{p}_hours"], 2) for p in (50, 85)] == [p50, p85]
    assert check(result.log) == []


@pytest.mark.parametrize(
    ("find", "name", "counts", "p50"),
    [
        (public_data, "bugzilla-seamonkey.csv.gz", (271, 238, 567), 1270.64),
        (public_data, "pull-requests-zod.json.gz", (281, 86, 61), 24.12),
        (stand_in, "bugzilla-seamonkey.csv.gz", (80, 10, 10), P50_HOURS),
        (stand_in, "pull-requests-zod.json.gz", (80, 10, 10), P50_HOURS),
    ],
)
def test_a_status_outranks_a_date_that_is_stale_or_missing(find, name, counts, p50):
    result = flatout.import_history(find(name))
    assert (result.counts.done, result.counts.dropped, result.counts.open) == counts
    assert round(result.log.metrics()["lead_time_p50_hours"], 2) == p50


@pytest.mark.parametrize(
    ("find", "p50", "skipping"),
    [(public_data, 1200, "86 of the 118"), (stand_in, 120, "40 of the 80")],
)
def test_the_board_counts_its_open_tickets_and_its_skipped_stages(find, p50, skipping):
    result = flatout.import_history(find("kanban-stages.csv"))
    assert result.log.metrics()["lead_time_km_p50_hours"] == p50
    assert skipping in " ".join(result.remarks)


@pytest.mark.parametrize(("find", "activities"), [(public_data, 24), (stand_in, 3)])
def test_the_process_log_has_a_station_for_each_activity(find, activities):
    log = flatout.import_history(find("process-log-production.csv")).log
    assert len(log.header.stations) == activities


@pytest.mark.parametrize(("find", "arrived"), [(public_data, (31, 36)), (stand_in, (9, 12))])
def test_pull_requests_without_end_times_are_refused_and_their_authors_are_known(find, arrived):
    export = find("gh-pr-list-no-end-times.json")
    with pytest.raises(MissingFieldsError, match=r"mergedAt.*closedAt") as raised:
        flatout.import_history(export)
    assert GH_PR_LIST in str(raised.value)
    metrics = flatout.import_history(export, columns={"merged": "body"}).log.metrics()
    assert (metrics["kinds.agent.arrived"], metrics["arrived"]) == arrived


@pytest.mark.parametrize(("find", "runs"), [(public_data, (8, 19, 0.3)), (stand_in, (3, 9, 0.25))])
def test_runs_without_durations_give_their_failure_share(find, runs):
    ci = flatout.import_history(find("gh-run-list-no-durations.json")).ci
    assert (ci.failures, ci.successes, round(ci.failure_share, 2)) == runs
    assert not ci.has_durations

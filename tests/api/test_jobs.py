import json

import pytest

import flatout
from tests.limits.capped import LONG_LINE
from tests.support.api import ENDLESS, artifact, detail, ended, is_gone, submit, under_way, until

SETTINGS = ["horizon=1d"]
MODEL = flatout.load(settings=SETTINGS)


@pytest.mark.parametrize(
    ("kind", "question"),
    [
        ("replicate", {"runs": 8, "warmup": "2h"}),
        ("replicate", {"runs": 3, "engine": "published"}),
        ("replicate", {"precision": 0.05, "metric": "arrived"}),
        ("compare", {"runs": 4, "options": ["review.servers=2"], "tolerance": 0.1}),
        ("sweep", {"runs": 3, "over": ["code.servers=1..3"], "metric": "deployed"}),
        ("advise", {"runs": 3}),
        ("advise", {"runs": 3, "target": "20 deploys a day"}),
        ("sensitivity", {"runs": 2, "target": "20 deploys a day"}),
        ("forecast", {"runs": 19, "tickets": 30, "share": 0.5}),
    ],
)
def test_an_artifact_holds_the_commands_json_and_a_request_that_makes_it_again(
    client, kind, question
):
    job = submit(client, {"kind": kind, "set": SETTINGS, "seed": 7} | question)
    found = artifact(client, job).json()
    expected = getattr(flatout, kind)(MODEL, seed=7, **question).to_data()
    assert found["result"] == json.loads(json.dumps(expected))
    assert flatout.load(found["request"]["model"]) == MODEL
    assert set(found) == {"version", "request", "runtime", "result"}
    assert submit(client, found["request"])["id"] == job["id"]


def test_a_setting_that_the_model_overrides_is_told_of_in_a_run_and_in_an_artifact(client):
    asked = {"model": "agent-flood", "set": {"horizon": "8d", "code.servers": 3}}
    (warning,) = client.post("/api/run/simpy", json=asked).json()["warnings"]
    assert warning.endswith("also set code.servers@7d=3.")
    job = submit(client, asked | {"kind": "compare", "options": ["review.servers=2"], "runs": 2})
    found = artifact(client, job).json()
    assert found["result"]["verdict"].endswith(warning)
    assert found["result"]["claims"][-1]["about"] == ["code.servers"]
    assert flatout.load(found["request"]["model"]) == flatout.load("agent-flood", asked["set"])
    assert submit(client, found["request"])["id"] == job["id"]


def test_a_job_has_an_address_and_ends_in_a_download(client):
    response = client.post("/api/jobs", json={"kind": "replicate", "runs": 2, "seed": 1})
    job = response.json()
    assert response.headers["location"] == job["url"] == f"/api/jobs/{job['id']}"
    assert (job["state"], job["progress"], job["artifact"]) == ("queued", 0, None)
    done = ended(client, job)
    assert (done["state"], done["progress"], done["problem"]) == ("done", 1, None)
    assert done["seconds"] > 0
    zipped = client.get(done["artifact"])
    plain = client.get(done["artifact"], headers={"Accept-Encoding": "identity"})
    assert zipped.headers["content-encoding"] == "gzip"
    assert "content-encoding" not in plain.headers
    assert zipped.content == plain.content
    assert plain.headers["content-disposition"].startswith('attachment; filename="replicate-')
    assert "cannot be cancelled" in detail(client.delete(job["url"]), 409)


def test_the_same_question_in_other_words_reuses_the_result(client):
    asked = {"kind": "compare", "options": ["review.servers=2"], "runs": 2}
    first = ended(client, submit(client, asked | {"set": SETTINGS}))
    same = asked | {"model": MODEL.to_data(), "seed": 42, "tolerance": "2%", "warmup": "0h"}
    assert submit(client, same) == first
    others = [
        {"seed": 43},
        {"runs": 3},
        {"warmup": "1h"},
        {"tolerance": 0.1},
        {"set": ["horizon=2d"]},
    ]
    others += [{"options": ["review.servers=3"]}, {"engine": "published"}]
    ids = {ended(client, submit(client, same | other))["id"] for other in others}
    assert len(ids - {first["id"]}) == len(others)


@pytest.mark.parametrize(
    ("body", "part"),
    [
        ({}, "kind: give replicate"),
        ({"kind": "guess"}, "kind: give replicate"),
        ({"kind": "compare"}, "options: missing"),
        ({"kind": "sweep", "tolerance": 0.1}, "tolerance: unknown key"),
        ({"kind": "sweep", "options": ["review.servers=2"]}, "give a target too"),
        ({"kind": "replicate", "runs": 0}, "runs: 0 is not valid"),
        ({"kind": "replicate", "precision": "lots"}, "precision: 'lots' is not valid"),
        ({"kind": "replicate", "precision": 2}, "precision: 2.0 is not valid"),
        ({"kind": "replicate", "metric": "arrived"}, "give both, or neither"),
        ({"kind": "replicate", "engine": "simpi"}, "did you mean simpy?"),
        ({"kind": "replicate", "engine": "published", "model": "wip-limit"}, "cannot run"),
        ({"kind": "advise", "seed": 2**53 - 1}, "leaves no room"),
        ({"kind": "compare", "options": ["reveiw.servers=2"]}, "did you mean review?"),
        ({"kind": "sweep", "over": ["ci.rework.chance=0,7,0.5"]}, "at ci.rework.chance=7"),
        ({"kind": "advise", "target": "soon"}, "soon"),
        ({"kind": "replicate", "runs": 1_000_000}, "over the limit of 5,000,000,000 a job"),
        ({"kind": "replicate", "runs": 1_000_000, "model": LONG_LINE}, "GB, since a run of this"),
        ({"kind": "sweep", "runs": 100_000}, "over the limit of 5,000,000,000 a job"),
    ],
)
def test_a_bad_question_is_refused_before_it_is_queued(client, body, part):
    assert part in detail(client.post("/api/jobs", json=body), 422)


def test_a_fault_that_only_the_runs_show_fails_the_job_with_the_librarys_message(client):
    job = submit(client, {"kind": "sweep", "set": SETTINGS, "runs": 2, "metric": "deploid"})
    problem = ended(client, job)["problem"]
    assert problem["status"] == 422
    assert problem["detail"] == "unknown metric 'deploid'; did you mean deployed?"
    assert "its state is failed" in detail(client.get(f"{job['url']}/artifact"), 409)


def test_a_cancelled_job_stops_with_all_its_processes_and_can_be_asked_for_again(server, client):
    job = submit(client, ENDLESS)
    under_way(client, job)
    assert submit(client, ENDLESS)["state"] == "running"
    before = server.process.children(recursive=True)
    families = [[each, *each.children()] for each in server.job_workers()]
    assert client.delete(job["url"]).json()["state"] == "cancelled"
    (stopped,) = [family for family in families if is_gone(family[0])]
    until(lambda: all(map(is_gone, stopped)))
    assert sum(map(is_gone, before)) == len(stopped)
    assert client.get(job["url"]).json() == client.delete(job["url"]).json()
    assert submit(client, ENDLESS)["state"] == "queued"
    client.delete(job["url"])


def test_an_unknown_job_is_not_found(client):
    for response in (client.get("/api/jobs/x"), client.delete("/api/jobs/x")):
        assert "there is no job 'x'" in detail(response, 404)

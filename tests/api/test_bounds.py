import asyncio
import gzip
import socket
from types import SimpleNamespace

import httpx2
import psutil
import pytest

import flatout
from flatout.spec.run_size import expected_events
from flatout_app.api.guard import RateLimit
from tests.support.api import ENDLESS, QUICK, artifact, detail, ended, is_gone, submit, until

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def clock(monkeypatch):
    """What the store and the rate limit take for the time. It stands still unless it is set."""
    still = SimpleNamespace(now=0.0)
    still.time = still.monotonic = lambda: still.now
    for module in ("store", "guard"):
        monkeypatch.setattr(f"flatout_app.api.{module}.time", still)
    return still


def workers():
    """Of an app in this process."""
    children = psutil.Process().children()
    return [c for c in children if not is_gone(c) and "flatout_app.api.worker" in c.cmdline()]


def test_a_run_with_too_many_events_is_pointed_to_jobs(app):
    expected = round(expected_events(flatout.load()))
    seed = next(seed for seed in range(99) if len(flatout.run(seed=seed)) > expected)
    client = app(run_events=expected)
    foreseen = detail(client.post("/api/run/simpy", json={"set": ["horizon=500w"]}), 422)
    met = detail(client.post("/api/run/simpy", json={"seed": seed}), 422)
    assert "would log about" in foreseen
    assert "passed the limit" in met
    assert all("/api/jobs" in message for message in (foreseen, met))


def test_a_slow_run_is_stopped_and_one_with_no_place_is_refused_at_once(app):
    client = app(workers=1, queue=0, run_seconds=1, run_events=20_000_000)
    body = {"set": ["horizon=500w"]}

    async def ask_twice():
        """On the app's own loop, where no load on the machine can part the two."""
        transport = httpx2.ASGITransport(client.app)
        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as inner:
            asked = [inner.post("/api/run/simpy", json=body) for _ in range(2)]
            return [await each for each in asyncio.as_completed(asked)]

    refused, slow = client.portal.call(ask_twice)
    assert "busy" in detail(refused, 429)
    assert refused.headers["retry-after"] == "1"
    assert "limit of 1 s; for the metrics of a larger run" in detail(slow, 422)
    assert workers() == []


def test_a_full_queue_refuses_new_jobs_until_one_leaves(app):
    client = app(workers=1, queue=1)
    running, waiting = (submit(client, ENDLESS | {"seed": seed}) for seed in (1, 2))
    response = client.post("/api/jobs", json=QUICK)
    assert "the queue is full" in detail(response, 429)
    assert int(response.headers["retry-after"]) > 0
    assert submit(client, ENDLESS | {"seed": 2}) == waiting
    assert client.get(running["url"]).json()["state"] == "running"
    client.delete(waiting["url"])
    last = submit(client, QUICK)
    client.delete(running["url"])
    assert ended(client, last)["state"] == "done"
    assert client.get(waiting["url"]).json()["state"] == "cancelled"


def test_a_job_past_its_time_is_stopped(app):
    client = app(job_seconds=1)
    job = submit(client, ENDLESS)
    assert ended(client, job)["problem"]["detail"] == "the work passed the limit of 1 s"
    assert len(workers()) == 1  # the one that checks requests


def test_a_search_stops_at_the_events_of_a_job_and_ended_jobs_expire(app, clock):
    client = app(job_events=100_000, keep_seconds=0.4)
    job = submit(client, {"kind": "replicate", "set": ["horizon=1d"], "precision": 0.001})
    assert "over the limit of 100,000 a job" in ended(client, job)["problem"]["detail"]

    job = submit(client, QUICK)
    first = artifact(client, job).content
    clock.now = 0.5
    until(lambda: client.get(job["url"]).status_code == 404)
    assert submit(client, QUICK)["state"] == "queued"
    assert artifact(client, job).content == first


def test_a_client_past_its_rate_is_told_when_to_retry(app, clock):
    client = app(rate=1)
    first, second = (client.get("/api/jobs/x", headers={"X-Forwarded-For": n}) for n in "12")
    assert first.status_code == 404
    assert "1 requests a second" in detail(second, 429)
    assert second.headers["retry-after"] == "1"
    assert client.get("/api/docs").status_code == 200
    clock.now = 1
    assert client.get("/api/jobs/x").status_code == 404


def test_each_client_has_a_rate_of_its_own_which_refills():
    limit = RateLimit(2)
    assert [limit.admits("a", 0) for _ in range(3)] == [True, True, False]
    assert limit.admits("b", 0)
    assert [limit.admits("a", 0.5) for _ in range(2)] == [True, False]
    assert [limit.admits("a", 60) for _ in range(3)] == [True, True, False]


def test_a_body_may_reach_the_limit_but_not_pass_it_even_in_chunks(client):
    fits = b'{"set": ["horizon=1h"]}'.ljust(1_000_000)
    assert client.post("/api/run/simpy", content=fits, headers=JSON).status_code == 200
    for content in (fits + b" ", iter([fits, b" "])):
        response = client.post("/api/run/simpy", content=content, headers=JSON)
        assert "1,000,000 bytes" in detail(response, 413)


def test_a_body_declared_too_large_is_refused_unread(client):
    with socket.create_connection((client.base_url.host, client.base_url.port), 120) as raw:
        raw.sendall(
            b"POST /api/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\n\r\n"
        )
        assert raw.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    ("content", "headers", "status", "part"),
    [
        (b"seed=7", JSON, 400, "not JSON"),
        (b'{"seed": NaN}', JSON, 400, "not JSON"),
        (b'{"model": "\\ud800"}', JSON, 400, "not JSON"),
        (b"\0\xff\x81abcdef", JSON, 400, "not JSON"),
        (b"[" * 15 + b"]" * 15, JSON, 422, "nested over"),
        (b"[" * 100_000 + b"]" * 100_000, JSON, 422, "nested over"),
        (b"{}", {"Content-Type": "text/plain"}, 415, "application/json"),
        (gzip.compress(b"{}"), JSON | {"Content-Encoding": "gzip"}, 415, "uncompressed"),
    ],
    ids=["form", "nan", "surrogate", "binary", "deep", "very deep", "text", "gzip"],
)
def test_a_body_that_is_not_plain_json_is_refused(client, content, headers, status, part):
    assert part in detail(client.post("/api/jobs", content=content, headers=headers), status)

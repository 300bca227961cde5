import asyncio
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import flatout
from flatout.spec.validation import model_from_data
from flatout_app.api import database as schema
from flatout_app.api.bounds import Bounds
from flatout_app.api.jobs import Jobs
from flatout_app.api.store import StorageError, Store
from flatout_app.release import digest_of, exact_version
from tests.support.api import artifact, submit

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "jobs-1.sql"
REQUEST = {"kind": "replicate"}


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def rows(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


@pytest.mark.parametrize("version", range(1, len(schema.MIGRATIONS) + 1))
def test_a_database_of_any_version_is_served_and_its_queued_job_finished(app, database, version):
    execute(database, VERSION_1.with_name(f"jobs-{version}.sql").read_text())
    stored = rows(database, "SELECT state, id, artifact FROM jobs JOIN documents USING (id)")
    jobs = {state: {"url": f"/api/jobs/{job}", "text": text} for state, job, text in stored}
    queued = "SELECT request FROM jobs JOIN documents USING (id) WHERE state = 'queued'"
    ((request,),) = rows(database, queued)
    client = app(keep_seconds=1e12)
    assert artifact(client, jobs["done"]).text == jobs["done"]["text"]
    assert client.get(jobs["failed"]["url"]).json()["problem"]["status"] == 422
    assert client.get(jobs["cancelled"]["url"]).json()["state"] == "cancelled"
    model = model_from_data(json.loads(request)["model"])
    expected = flatout.compare(model, ["review.servers=2"], runs=2, engine="simpy").to_data()
    assert artifact(client, jobs["queued"]).json()["result"] == json.loads(json.dumps(expected))
    assert list(database.parent.glob("*.damaged-*")) == []


def test_a_released_answer_of_each_kind_is_served_as_it_was_stored(app, database):
    execute(database, VERSION_1.with_name("jobs-2-studies.sql").read_text())
    stored = rows(database, "SELECT id, artifact FROM documents")
    client = app(keep_seconds=1e12)
    assert len(stored) == 6
    for job, text in stored:
        assert artifact(client, {"url": f"/api/jobs/{job}"}).text == text


def test_a_request_that_a_release_answered_is_answered_afresh(app, database):
    execute(database, VERSION_1.with_name("jobs-2-studies.sql").read_text())
    stored = {job for (job,) in rows(database, "SELECT id FROM jobs")}
    client = app(keep_seconds=1e12)
    job = submit(client, {"kind": "replicate", "runs": 20, "set": ["horizon=2d"]})
    assert job["id"] not in stored
    assert artifact(client, job).json()["runtime"]["flatout"] == exact_version()


def test_any_change_to_the_code_is_another_version(tmp_path):
    for name, code in {"one": "a = 1", "same": "a = 1", "other": "a = 2"}.items():
        (tmp_path / name / "deep").mkdir(parents=True)
        (tmp_path / name / "deep/module.py").write_text(code)
    one, same, other = (digest_of(tmp_path / name) for name in ("one", "same", "other"))
    assert one == same != other


def test_a_result_is_reused_only_by_the_runtime_that_made_it(database):
    old, new = {"flatout": "1"}, {"flatout": "2"}

    async def ask(store):
        jobs = Jobs(store, Bounds(), None)
        job = jobs.accept(REQUEST, old)
        assert jobs.accept(REQUEST, new) != job
        for made_by, state in [(old, "done"), (new, "queued")]:
            await jobs.cancel(job)
            store.end(job, "done", artifact=json.dumps({"runtime": made_by}))
            assert jobs.find(jobs.accept(REQUEST, old)).state == state

    with closing(Store(database)) as store:
        asyncio.run(ask(store))


def test_a_migration_is_applied_whole_or_not_at_all(database, monkeypatch):
    execute(database, VERSION_1.read_text())
    Store(database).close()
    known, adding = schema.MIGRATIONS, "ALTER TABLE jobs ADD COLUMN note TEXT"
    monkeypatch.setattr(schema, "MIGRATIONS", [*known, f"{adding}; SELECT nonsense"])
    with pytest.raises(flatout.InputError, match="cannot open"):
        Store(database)
    assert rows(database, "PRAGMA user_version") == [(len(known),)]
    monkeypatch.setattr(schema, "MIGRATIONS", [*known, adding])
    Store(database).close()
    assert rows(database, "PRAGMA user_version") == [(len(known) + 1,)]
    assert rows(database, "SELECT note FROM jobs") == [(None,)] * 4


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (VERSION_1.read_text() + "PRAGMA user_version = 99;", "version 99, newer than this"),
        ("CREATE TABLE recipes (name)", "not a Flatout job database"),
        (None, "file is not a database"),
    ],
    ids=["newer", "foreign", "text"],
)
def test_a_file_that_is_not_ours_to_use_is_refused_and_left_alone(database, script, message):
    if script:
        execute(database, script)
    else:
        database.write_text("Some notes.\n" * 50)
    before = database.read_bytes()
    with pytest.raises(flatout.InputError, match=message):
        Store(database)
    assert database.read_bytes() == before


def test_an_artifact_that_does_not_fit_leaves_its_job_queued(database):
    with closing(Store(database)) as store:
        store.add("a", REQUEST)
        store._database.execute("PRAGMA max_page_count = 20")
        with pytest.raises(StorageError, match="disk is full"):
            store.end("a", "done", artifact="x" * 200_000)
        assert store.queued() == ["a"]


def test_the_jobs_least_lately_wanted_make_room_but_never_the_newest_or_a_queued_one(database):
    with closing(Store(database)) as store:
        for job in "qabc":
            store.add(job, REQUEST)
        for job in "abc":
            store.end(job, "done", artifact="x" * 1000)
        store.touch("a")
        for keep_bytes, kept in [(4000, "qabc"), (2500, "qac"), (1, "qa")]:
            store.forget(60, keep_bytes)
            assert "".join(filter(store.find, "qabc")) == kept
        store.forget(-1, 4000)
    assert rows(database, "SELECT id FROM documents") == [("q",)]

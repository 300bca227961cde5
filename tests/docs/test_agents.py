"""public/agents.md: its self-test passes, and what it states is so."""

import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path

from fastapi import FastAPI

import flatout
from flatout.log.events import EVENT_NAMES
from flatout.log.writing import log_chunks
from flatout.spec.examples import example_paths
from flatout.spec.loading import parse_model
from flatout_app.api.app import ROUTERS
from flatout_app.api.questions import JOB_REQUESTS

PUBLIC = Path(__file__).resolve().parents[2] / "public"
PAGE = (PUBLIC / "agents.md").read_text(encoding="utf-8")


def table(first_heading, page=PAGE):
    rows = re.search(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)[1]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows.splitlines()]


def quoted(cell):
    return re.findall("`([^`]+)`", cell)


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_self_test_passes_without_flatout_and_fails_another_run(tmp_path):
    def self_test(seed):
        flatout.save_log(flatout.run(seed=seed), tmp_path / "log.json")
        command = [sys.executable, "-I", "-S", "-c", block("python"), tmp_path / "log.json"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    right, wrong = self_test(42), self_test(43)
    assert (right.returncode, right.stdout.count("the right hash")) == (0, 2)
    assert wrong.returncode == 1
    assert flatout.run(seed=43).hash in wrong.stderr


def test_the_numbers_are_the_librarys():
    model = parse_model(block("yaml"))
    log, published, theory = (
        flatout.run(model),
        flatout.run(model, engine="published"),
        flatout.theory(model),
    )
    means = (
        flatout.replicate(flatout.load(model, each)).means["deploys_per_day"]
        for each in ([], ["review.servers=2"], ["code.servers=6"])
    )
    assert [value.strip("`") for _, value in table("What")] == [
        f"{len(log):,}",
        str(log.metrics()["deployed"]),
        flatout.run().hash,
        *(f"{mean:.2f}" for mean in means),
        f"{theory.demand_per_day:g}",
        f"{theory.limit_per_day:g}",
        f"{len(published):,}",
        hashlib.sha256(b"".join(log_chunks(published))).hexdigest(),
    ]


def test_the_event_types_files_and_examples_are_all_there():
    assert [(int(row[0]), *quoted(row[1])) for row in table("Code")] == list(enumerate(EVENT_NAMES))
    named = {name for row in table("File") for name in quoted(row[0])}
    assert named == {f"schemas/{p.name}" for p in PUBLIC.glob("schemas/*")} | {
        "examples/factory.yaml"
    }
    assert all(name in PAGE for name in example_paths())


def test_the_metrics_that_it_names_exist():
    named = quoted(re.search(r"Among the `metrics` are (.*?) An undefined", PAGE, re.DOTALL)[1])
    assert {name.replace("STATION", "ci") for name in named} <= set(flatout.run().metrics())


def test_the_routes_and_their_keys_are_those_of_the_openapi_document():
    app = FastAPI()
    for router in ROUTERS:
        app.include_router(router, prefix="/api")
    document = app.openapi()
    routes = {
        re.sub(r"\{\w*id\}", "{id}", f"{method.upper()} {path}")
        for path, methods in document["paths"].items()
        for method in methods
    }
    manual = (PUBLIC.parent / "docs" / "reference.md").read_text(encoding="utf-8")
    for page in (PAGE, manual):
        assert {quoted(row[0])[0] for row in table("Route", page)} == routes

    keys = {
        name: set(schema.get("properties", ()))
        for name, schema in document["components"]["schemas"].items()
    }
    rows = {quoted(row[0])[0]: [set(quoted(cell)) for cell in row[1:]] for row in table("Route")}
    assert rows["GET /api/engines"][1] == keys["Engines"]
    assert rows["POST /api/run/{engine}"] == [keys["Run"], keys["RunResult"]]
    assert rows["POST /api/render"][0] == keys["Scenario"]
    assert rows["GET /api/jobs/{id}"][1] == keys["Job"]
    assert rows["GET /api/jobs/{id}/artifact"][1] == keys["Artifact"]

    kinds = set()
    for names, own, example in table("Kind"):
        given = json.loads(example.strip("`"))
        JOB_REQUESTS[given["kind"]].model_validate(given)
        for kind in quoted(names):
            assert rows["POST /api/jobs"][0] | set(quoted(own)) == keys[kind.capitalize()]
        kinds.update(quoted(names))
    assert kinds == set(JOB_REQUESTS)

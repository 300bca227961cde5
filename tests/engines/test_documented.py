"""The reference pages' vectors, tables and examples, read from the pages themselves."""

import json
import re
from pathlib import Path

import flatout
from flatout.engines.draws import Stream, stream_key, whole_us
from flatout.log.events import EVENT_NAMES
from flatout.spec import portable_math
from flatout.spec.distributions import Time
from flatout.spec.loading import parse_model
from flatout.spec.model import Kind, Model, Station
from flatout.spec.yaml_text import parse_yaml

DOCS = Path(__file__).resolve().parents[2] / "docs"
MODEL, REFERENCE, SEMANTICS = (
    (DOCS / f"{name}.md").read_text(encoding="utf-8")
    for name in ("model", "reference", "semantics")
)


def table(page, first_heading):
    rows = re.search(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)[1]
    return [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in rows.splitlines()]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_the_generators_vectors_hold_to_the_bit():
    for seed, label, ticket, visit, key, u in table(SEMANTICS, "Seed"):
        assert stream_key(*label.split(":")) == int(key, 16)
        assert Stream(int(seed), int(key, 16)).uniform(int(ticket), int(visit)) == float(u)


def test_the_functions_vectors_and_coefficients_hold_to_the_bit():
    for name, x, expected in table(SEMANTICS, "Function"):
        assert getattr(portable_math, name)(float(x)) == float(expected)
    names = ["_CENTRE_TOP", "_CENTRE_BOTTOM", "_TAIL_TOP", "_TAIL_BOTTOM"]
    listed = re.findall(r"^    [A-D] = (.*)", SEMANTICS, re.MULTILINE)
    assert [json.loads(text) for text in listed] == [getattr(portable_math, n) for n in names]


def test_the_distributions_vectors_hold():
    for text, *expected in table(SEMANTICS, "Distribution"):
        time = Time.parse(parse_yaml(text))
        assert [str(whole_us(time.quantile(u))) for u in (0.01, 0.6)] == expected


def test_the_documented_run_is_the_default_run():
    log = flatout.run(parse_model(example(MODEL, "yaml")))
    assert log.header.model == flatout.load()
    assert f"logs {len(log):,} events, and its run hash is\n`{log.hash}`" in SEMANTICS


def test_the_runtime_example_runs():
    names = {}
    exec(example(SEMANTICS, "python"), names)
    assert names["log"].server[names["log"].station == 2].max() == 1


def test_every_documented_setting_changes_a_model():
    for settings, _ in table(MODEL, "Setting"):
        for setting in settings.split("`, `"):
            is_organised = "agent" in setting or "pools" in setting
            base = flatout.load(
                "shared-engineers" if is_organised else "factory", ["start=2027-01-04"]
            )
            assert flatout.load(base, [setting]) != base


def test_every_key_event_type_and_metric_is_documented():
    for part, heading in ((Model, "Key"), (Station, "Station key"), (Kind, "Kind key")):
        cells = " ".join(row[0] for row in table(MODEL, heading))
        assert set(part.__struct_fields__) <= set(re.findall(r"\w+", cells))
    assert [(int(row[0]), row[1]) for row in table(SEMANTICS, "Code")] == list(
        enumerate(EVENT_NAMES)
    )
    model = flatout.load(
        "factory", ["ci.batch.size=2", "ci.interruptible=0", "ci.cost.per_visit=1"]
    )
    model = flatout.load(model, ["pools=[{name: POOL, servers: 1, cost: {per_busy_hour: 1}}]"])
    metrics = {re.sub(r"^(code|ci|review)\.", "STATION.", n) for n in flatout.run(model).metrics()}
    tables = "".join(re.findall(r"^\| Metric \|.*\n(?:\|.*\n)+", REFERENCE, re.MULTILINE))
    rows = re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE)
    assert sorted(re.findall(r"`(.*?)`", " ".join(rows))) == sorted(metrics)

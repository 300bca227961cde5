"""A key that somebody has yet to teach an engine, and a summary that only one side has changed."""

import re

import msgspec
import pytest

import flatout
from flatout.engines import batches
from flatout.engines.batches import Batch, run_batch
from flatout.log import summary
from flatout.spec import features
from flatout.spec.features import KNOWN_TO
from flatout.spec.keys import Reader
from flatout.spec.model import Kind, Rework, Station
from model.kernels import build

ONE_DAY = flatout.load("factory", ["horizon=1d", "kinds=[{name: x, share: 1}]"])


def batch_of(model, engine="rust"):
    return Batch(model, engine, 0, 2, 0, (), 100_000)


def with_a_new_key(part):
    """The model as it would be read once `part` had gained the key `luck`, and the key's path."""
    newer = msgspec.defstruct("Newer", [("luck", int, 0)], bases=(part,), kw_only=True)

    def given(old):
        return newer(**msgspec.structs.asdict(old), luck=1)

    code, ci, review = ONE_DAY.stations
    if part is Kind:
        return msgspec.structs.replace(ONE_DAY, kinds=(given(ONE_DAY.kinds[0]),)), "kinds.x.luck"
    ci = given(ci) if part is Station else msgspec.structs.replace(ci, rework=given(ci.rework))
    path = "ci.luck" if part is Station else "ci.rework.luck"
    return msgspec.structs.replace(ONE_DAY, stations=(code, ci, review)), path


@pytest.mark.parametrize("part", [Station, Kind, Rework])
def test_an_engine_refuses_a_new_key_by_name_in_a_run_and_in_a_batch(engine, part):
    model, path = with_a_new_key(part)
    with pytest.raises(flatout.InputError, match=f"the {engine} engine cannot run {path}"):
        flatout.run(model, engine=engine)
    with pytest.raises(flatout.InputError, match=f"the {engine} engine cannot run {path}"):
        run_batch(batch_of(model, engine))


@pytest.mark.parametrize("part", [Station, Kind, Rework])
def test_theory_gives_no_figure_for_a_new_key(part):
    model, path = with_a_new_key(part)
    found = flatout.theory(model)
    assert (found.metrics, found.limit_per_day, found.bottleneck) == ({}, None, None)
    assert not any(station.load or station.wait_minutes for station in found.stations)
    assert path in found.verdict


def test_each_key_of_todays_model_has_its_row():
    assert [place for place, readers in KNOWN_TO.items() if readers is Reader.NOBODY] == []
    assert "stations.by_kind.rework.chance" in KNOWN_TO


def test_teaching_one_engine_a_key_teaches_nobody_else(monkeypatch):
    model, _ = with_a_new_key(Station)
    monkeypatch.setitem(KNOWN_TO, "stations.luck", Reader.SIMPY)
    monkeypatch.setattr(features, "_known_to", features._known_to.__wrapped__)
    assert len(flatout.run(model, engine="simpy"))
    assert flatout.theory(model).is_silent
    with pytest.raises(flatout.InputError, match="the rust engine cannot run ci"):
        flatout.run(model, engine="rust")


def test_the_kernel_names_every_field_of_a_plan_where_it_chooses_a_short_cut():
    """With no `..` in its patterns, the compiler refuses a field that is not named."""
    sources = build.CRATE / "src"
    needs = re.sub(r"//.*", "", (sources / "needs.rs").read_text())
    assert not re.search(r"\.\.\s*}", needs)
    plans = set(re.findall(r"pub struct (\w+)", (sources / "plan.rs").read_text()))
    assert plans - set(re.findall(r"(\w+) \{\s*\w+[:,]", needs)) == {"Change", "Route"}


@pytest.mark.parametrize(
    "setting",
    [
        "review.same_as=code",
        "code.same_as=code",
        "ci.rework.per_deploy=0.2",
        "ci.cost.per_visit=2",
        "kinds.x.size={empirical: [0.5, 1.5]}",
        "kinds.x.max_size=0.5",
    ],
)
def test_one_new_key_takes_a_plain_model_off_the_short_cut(setting):
    pooled = ["pools=[{name: p, servers: 4}]"]
    pooled += [
        f"{name}.{key}" for name in ("code", "review") for key in ("servers=none", "pools=p")
    ]
    base = flatout.load(ONE_DAY, pooled * setting.startswith("review"))
    model = flatout.load(base, [setting])
    ours, theirs, without = (
        run_batch(each).summaries.tobytes()
        for each in (batch_of(model), batch_of(model, "simpy"), batch_of(base))
    )
    assert ours == theirs != without


def test_a_percentile_added_only_in_python_is_an_error_and_not_a_figure(monkeypatch):
    monkeypatch.setattr(batches, "PERCENTILES", (50, 95))
    with pytest.raises(RuntimeError, match="not laid out as"):
        run_batch(batch_of(ONE_DAY))


@pytest.mark.parametrize(
    ("name", "altered"),
    [
        ("_SPREAD", lambda fields: [fields[0], ("around", "f8", (3, 2))]),
        ("_POOL", lambda fields: fields[::-1]),
        ("_STATION", lambda fields: [*fields, ("naps", "f8")]),
    ],
    ids=["longer", "reordered", "a new field"],
)
def test_a_summary_that_is_laid_out_otherwise_is_an_error(monkeypatch, name, altered):
    monkeypatch.setattr(summary, name, altered(getattr(summary, name)))
    with pytest.raises(RuntimeError, match="not laid out as"):
        run_batch(batch_of(ONE_DAY))

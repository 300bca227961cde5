import shutil
from dataclasses import replace

import pytest

import flatout
from flatout.conformance import published_match
from flatout.conformance.agreement import compare_paths
from flatout.conformance.corpus import corpus, tie_cases
from flatout.conformance.paths import LocalPath
from flatout.spec.examples import example_paths
from flatout_app.cli import conformance
from model.kernels import build

pytestmark = pytest.mark.slow


@pytest.fixture
def ties_only(monkeypatch):
    monkeypatch.setattr(conformance, "corpus", lambda models: tie_cases())


def test_the_corpus_is_whole():
    cases = list(corpus())
    assert {case.name for case in cases} >= set(example_paths())
    assert len({str(case.model.to_data()) for case in cases if case.group == "random"}) >= 500
    sweep = [case.model.stations[1].rework.chance for case in cases if case.group == "CI failures"]
    assert sweep == pytest.approx([0.1 * step for step in range(10)])


@pytest.mark.usefixtures("ties_only")
def test_every_engine_agrees_natively_and_in_pyodide(cli):
    done = cli("conform --runs 0 --json")
    assert (done.code, done.json["passed"], done.json["skipped"]) == (0, True, [])
    agreed = {path["path"]: path["agreed"] for path in done.json["paths"]}
    complete = dict.fromkeys(["rust", "simpy in Pyodide", "rust in Pyodide"], done.json["cases"])
    assert agreed == complete | {"ts": {"ties": 2}, "simscript": {"ties": 2}}
    refused = {path["path"]: path["refused"] for path in done.json["paths"] if path["refused"]}
    assert refused == {"ts": {"ties": 3}, "simscript": {"ties": 3}}


@pytest.mark.usefixtures("ties_only")
def test_a_kernel_with_the_wrong_order_of_ties_fails(cli, tmp_path, monkeypatch):
    # Optimising would take far longer than these few runs do.
    monkeypatch.setenv("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
    monkeypatch.setenv("CARGO_PROFILE_RELEASE_LTO", "false")
    crate = shutil.copytree(build.CRATE, tmp_path / "copy", ignore=shutil.ignore_patterns("target"))
    build.build("native", tmp_path / "wrong.native", crate, features=["wrong-ties"])
    command = "conform --runs 0 --no-pyodide --kernel wrong.native"
    done = cli(command)
    assert done.code == 1
    assert "rust (wrong.native) first differs on" in done.out
    assert "The first differing event" in done.out

    right, *_, wrong = cli(f"{command} --json").json["paths"]
    assert right["first_mismatch"] is None
    assert wrong["agreed"].get("ties", 0) < right["agreed"]["ties"]
    difference = wrong["first_mismatch"]["difference"]
    assert difference["left"][0] != difference["right"][0]


def test_a_wrong_summary_of_the_right_events_is_a_mismatch():
    class IgnoresWarmup(LocalPath):
        def fingerprint(self, case):
            return super().fingerprint(replace(case, warmup_us=0))

    case = replace(next(tie_cases()), warmup_us=10**10)
    (result,) = compare_paths(LocalPath("simpy"), [IgnoresWarmup("rust")], [case])
    assert "of the summary" in result.first_mismatch.reason


@pytest.mark.usefixtures("ties_only")
def test_a_biased_engine_fails_the_match_with_published(cli, monkeypatch):
    def biased(model, *, engine, **options):
        slower = ["review.time.mean=45m"] if engine == "simpy" else []
        return flatout.replicate(flatout.load(model, slower), engine=engine, **options)

    monkeypatch.setattr(published_match, "replicate", biased)
    monkeypatch.setattr(published_match, "FAILURE_CHANCES", (0.2,))
    done = cli("conform --runs 20 --no-pyodide --json")
    assert done.code == 1
    assert {each["engine"] for each in done.json["published"] if not each["holds"]} == {"simpy"}


@pytest.mark.parametrize("options", ["--runs 2", "--models -1", "--kernel log.json", "--kernel x"])
def test_bad_options_exit_2(cli, options):
    done = cli(f"conform {options}")
    assert (done.code, done.out) == (2, "")

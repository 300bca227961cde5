"""salabim's film: the run in it is ours, and the file is what the docs say."""

import io
import json
import random
import subprocess
import sys

import pytest
from PIL import Image

import flatout
from flatout.errors import InputError
from flatout_site import built_film
from flatout_site.progress import silent
from flatout_view.explain import film
from flatout_view.explain.film.factory import Factory
from flatout_view.explain.six_hours import first_six_hours

TIED = {
    "version": 1,
    "horizon": "1d",
    "arrivals": {"every": "5m"},
    "stations": [
        {"name": "a", "servers": 3, "time": "10m"},
        {"name": "b", "servers": "unlimited", "time": "5m", "rework": {"chance": 0.4, "to": "a"}},
        {
            "name": "c",
            "servers": 2,
            "time": "10m",
            "rework": {"chance": 0.3, "to": "c", "effort": 0.5},
        },
    ],
}
WITHOUT = "import sys; sys.modules[{!r}] = None; from flatout_app.cli import main; main()"


def command(*arguments, without, cwd):
    code = WITHOUT.format(without)
    return subprocess.run(
        [sys.executable, "-c", code, "render", *arguments],
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.parametrize("source", ["factory", "flaky-ci", TIED], ids=["factory", "flaky", "tied"])
def test_salabim_makes_the_run_that_our_engines_make(source):
    model, untouched = first_six_hours(flatout.load(source)), random.getstate()
    for seed in range(5):
        factory = Factory(model, seed)
        factory.env.run(till=int(model.horizon))
        assert factory.log().hash == flatout.run(model, seed=seed).hash
    assert random.getstate() == untouched


def test_the_command_writes_61_frames_at_10_a_second_and_needs_no_tk(tmp_path):
    model = {**TIED, "stations": [{"name": "<é> {0} $x", "servers": 1, "time": "7m"}]}
    (tmp_path / "m.json").write_text(json.dumps(model))
    done = command("m.json", "-o", "m.webp", "--json", without="tkinter", cwd=tmp_path)
    assert json.loads(done.stdout)["hash"] == flatout.run(flatout.load(model, ["horizon=6h"])).hash
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.json", "m.webp"]
    image, durations = Image.open(io.BytesIO((tmp_path / "m.webp").read_bytes())), []
    for frame in range(image.n_frames):
        image.seek(frame)
        image.load()
        durations.append(image.info["duration"])
    assert durations == [100] * 61


@pytest.mark.parametrize(
    ("output", "without", "said"),
    [("f.webp", "salabim", "pip install 'pillow>="), ("f.gif", "tkinter", "ends in .webp")],
)
def test_the_command_says_what_to_mend(tmp_path, output, without, said):
    done = command("-o", output, without=without, cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert said in done.stderr


@pytest.mark.parametrize(
    ("source", "settings", "named"),
    [
        ("merge-queue", [], "merge.batch, initial"),
        ("office-hours", [], "review.hours"),
        ("factory", ["wip_limit=5"], "wip_limit"),
        ("factory", ["ci.drop=0.1", "ci.rework.limit=0"], "ci.rework.limit, ci.drop"),
        ("factory", ["review.servers@1h=2"], "changes"),
        ("factory", ["arrivals.every=0.1s"], "20,000 events"),
        (
            {
                **TIED,
                "stations": [{"name": name, "servers": 1, "time": "1m"} for name in "abcdefghi"],
            },
            [],
            "9 stations",
        ),
    ],
)
def test_what_it_cannot_draw_is_refused_by_name(source, settings, named):
    with pytest.raises(InputError, match=f"cannot draw .*{named}"):
        film.render(flatout.load(source, settings))


def test_a_change_after_the_six_hours_is_no_obstacle():
    assert first_six_hours(flatout.load("factory", ["review.servers@7d=2"])).changes == ()


def test_a_build_draws_once_and_not_at_all_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.setenv("FLATOUT_CACHE_DIR", str(tmp_path))
    films = iter([film.Film(b"first", None)])
    monkeypatch.setattr(film, "render", lambda _: next(films))
    assert [built_film.built_film(silent) for _ in range(2)] == [{"salabim.webp": b"first"}] * 2
    monkeypatch.setitem(sys.modules, "salabim", None)
    assert built_film.built_film(silent) == {}

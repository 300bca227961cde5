"""One visit to all that is under the hood: on a static host, and then with an API behind it."""

import base64
import io
import re

from PIL import Image, ImageChops
from playwright.sync_api import expect

import flatout
from flatout.spec.loading import parse_model
from flatout_site.archives import read_zip
from tests.browser.bench import Bench
from tests.browser.test_opening import AXE
from tests.support.reader import WAIT_MS, Reader

NAME = '<img src=x> "q" &amp; \\N'
MODEL = f"""\
version: 1
horizon: 1d
wip_limit: 3
arrivals: {{every: 9m}}
stations: [{{name: '{NAME}', servers: 1, time: {{exponential: 10m}}}}]
"""
ROUNDING = 8  # of 255, for decoders that differ; a misplaced or stale patch is far more


class Learner(Reader):
    def __init__(self, opened):
        super().__init__(opened)
        self.explainer = self.page.get_by_role("region", name="Under the hood")
        self.page.evaluate(AXE.read_text())

    def press(self, name):
        """With the keyboard."""
        self.explainer.get_by_role("button", name=name, exact=True).press("Enter")

    def sees(self, text):
        expect(self.explainer.get_by_text(text).first).to_be_visible(timeout=WAIT_MS)

    def meets_no_serious_fault(self):
        found = self.explainer.evaluate("part => axe.run(part, {resultTypes: ['violations']})")
        assert found["passes"], "axe looked at nothing"
        faults = [each for each in found["violations"] if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in faults] == []


def step_through_the_tie(reader):
    reader.press("Ties")
    for clock in ("jumps to 09:00", "jumps to 09:10", "jumps to 09:30", "stays at 09:30"):
        reader.press("Step")
        reader.sees(f"The clock {clock}")
    reader.press("Step")
    reader.sees("the hotfix starts at 10:00, or at 09:30")
    reader.explainer.get_by_role("checkbox").press("Space")
    reader.sees("the hotfix starts at 09:30 in either order")
    reader.meets_no_serious_fault()


def leak(reader):
    reader.press("Leaks")
    hashes = reader.explainer.get_by_test_id("lab-hash")
    clean = flatout.run(flatout.load("factory", ["horizon=2d"])).hash[:16]
    for name, source in (("An unseeded draw", "random.random()"), ("A clock read", "time_ns")):
        reader.press(name)
        reader.sees(source)
        assert len({clean, *hashes.all_inner_texts()}) == 3
    reader.meets_no_serious_fault()
    reader.press("No leak")
    reader.sees("One hash")
    expect(hashes).to_have_text([clean, clean])


def take_the_quiz(reader):
    reader.press("Quiz")
    reader.press("It runs backwards")
    reader.sees("Not quite")
    reader.meets_no_serious_fault()
    for answer in (
        "Next to nothing",
        "A rule of the model",
        "Something leaked in",
        "Little, so far",
    ):
        reader.press("Next question")
        reader.press(answer)
    reader.sees("You got 4 of 5")


def draw_diagrams(reader):
    reader.press("Diagrams")
    diagram = reader.explainer.get_by_test_id("model-diagram")
    expect(diagram).to_contain_text("25% rework", timeout=WAIT_MS)
    expect(reader.explainer.get_by_test_id("tool-tree").locator("svg")).to_contain_text("SimPy")


def see_the_name_as_text(reader):
    reader.press("How it works")
    expect(reader.explainer.get_by_test_id("model-diagram")).to_contain_text(NAME, timeout=WAIT_MS)
    reader.sees("digraph")
    reader.meets_no_serious_fault()


def scrub_the_film(reader, film):
    """The page's own cutting of the file must give the frames that Pillow reads from it."""
    screen, frames = reader.explainer.get_by_test_id("film"), Image.open(film)
    for frame in (33, 34, 9, 0, 60):
        reader.explainer.get_by_role("slider", name="Time in the six hours").fill(str(frame * 360))
        expect(screen).to_have_attribute("data-frame", str(frame), timeout=WAIT_MS)
        png = base64.b64decode(screen.evaluate("canvas => canvas.toDataURL()").partition(",")[2])
        frames.seek(frame)
        apart = ImageChops.difference(Image.open(io.BytesIO(png)), frames.convert("RGBA"))
        assert max(most for _, most in apart.getextrema()) <= ROUNDING


def watch_the_film(reader, film):
    reader.press("salabim, the other architecture")
    reader.press("Show six hours in both")
    reader.sees("Drawn at build time")
    reader.sees("Play both again")
    # It has played to its end with the replay.
    screen = reader.explainer.get_by_test_id("film")
    expect(screen).to_have_attribute("data-frame", "60", timeout=WAIT_MS)
    scrub_the_film(reader, film)
    deployed = flatout.run(flatout.load("factory", ["horizon=6h"])).metrics()["deployed"]
    expect(reader.explainer.get_by_test_id("flatout-deployed")).to_have_text(str(deployed))
    reader.meets_no_serious_fault()


def watch_a_fresh_film(reader, film):
    """The API is mocked: tests/api/test_film.py has the real one draw."""
    page, asked = reader.page, []

    def draw(route):
        asked.append(route.request.post_data_json)
        route.fulfill(path=film)

    def change_the_seed_and_play(seed):
        reader.view("Simulate")
        reader.set("Seed", seed)
        reader.view("How it works")
        expect(reader.explainer.get_by_role("button", name="Show six hours in both")).to_be_visible(
            timeout=WAIT_MS
        )
        expect(reader.explainer.get_by_test_id("film")).to_be_hidden()
        reader.press("Show six hours in both")

    page.route("**/api/engines", lambda route: route.fulfill(json={"engines": []}))
    page.route("**/api/render", draw)
    change_the_seed_and_play(7)
    reader.sees("Drawn on request by the API")
    assert [(each["seed"], each["model"]["stations"][0]["name"]) for each in asked] == [(7, NAME)]
    page.route(
        "**/api/render", lambda route: route.fulfill(status=422, json={"detail": "no kinds"})
    )
    change_the_seed_and_play(8)
    reader.sees(re.compile("Drawn at build time.* The API drew none: no kinds"))


def test_the_panels_load_when_opened_and_six_paths_give_one_hash(
    open_page, site, site_url, tmp_path
):
    opened = open_page(site_url, service_workers="allow")
    page, urls = opened.page, []
    page.on("request", lambda request: urls.append(request.url))
    reader, bench = Learner(opened), Bench(opened)
    default, edited = flatout.run(), flatout.run(parse_model(MODEL))
    (film,) = site.glob("on-demand/salabim-*.webp")

    def fetched():
        return re.findall(r"/(?:on-demand|api)/(\w+)", " ".join(urls))

    def kept():
        return re.findall(r"/on-demand/([a-z]+)", " ".join(opened.wait_for_offline_copy()))

    expect(page.get_by_text("Engine bench")).to_be_attached(timeout=WAIT_MS)
    # The worker takes charge only of later visits, but what it copies shows now.
    assert kept() == fetched() == []

    reader.view("How it works")
    reader.sees(default.hash[:8])
    reader.meets_no_serious_fault()
    step_through_the_tie(reader)
    leak(reader)
    take_the_quiz(reader)
    assert fetched() == ["how"]
    draw_diagrams(reader)
    assert fetched() == ["how", "graphviz"]
    assert opened.errors == []

    bench.gives_one_hash_on_six_paths(default)
    bench.replays_its_rows(default)
    bench.edit_model(MODEL)
    bench.sees_run(edited)
    bench.view("How it works")
    bench.says_what_cannot_run_a_wip_limit()
    see_the_name_as_text(reader)
    watch_the_film(reader, film)
    # Two panels have each asked once whether an API serves the page. Only that may fail, and the
    # console repeats it.
    assert [url for url in urls if "/api/" in url] == [f"{site_url}api/engines"] * 2
    assert opened.errors.count(f"404 {site_url}api/engines") == 2
    assert len(opened.errors) == 4

    watch_a_fresh_film(reader, film)
    reseeded = flatout.run(parse_model(MODEL), seed=8)
    bench.runs_the_native_rows_through_the_api(reseeded, site_url, tmp_path / "jobs.sqlite")
    assert opened.outside_requests == []

    page.goto(f"{site_url}favicon.svg")
    # The bench's own worker is a later client, so its script has been kept.
    assert kept() == ["bench"]
    (script,) = site.glob("on-demand/how-*.js")
    assert page.evaluate("path => fetch(path).then(({ok}) => ok)", f"on-demand/{script.name}")
    assert kept() == ["bench", "how"]


def test_the_wheel_holds_nothing_that_is_fetched_on_demand(site):
    (wheel,) = site.glob("pyodide/flatout-*.whl")
    assert [name for name in read_zip(wheel) if "on-demand" in name] == []
    assert list(site.glob("on-demand/graphviz-*.js"))
    assert "wasm-graphviz" in (site / "licences/widget/widget.licenses.txt").read_text()

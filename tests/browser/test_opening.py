"""The page before Python, the handover to it, and the page without a network."""

import random
import re
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from playwright.sync_api import expect

import flatout
from flatout.scenario import Scenario
from flatout.spec.examples import example_paths
from flatout.spec.loading import example_text
from flatout_site import build
from tests.support.hosting import hosted
from tests.support.reader import WAIT_MS, Reader

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
DAY = 86_400
# A notebook that shows "ran here", as marimo's own links carry one.
MARIMO_PACKED_CODE = (
    "JYWwDg9gTgLgBCAhlUEBQixjgXgc1AOgEEsAKASjQAFMxCBj"
    "AUwBsW0ATJgMzgH1KALjRxRcAERREAOwlwA1BIAWTKE3FogA"
)
NOTE_CHANGES = """(element) => {
  globalThis.changes = [];
  const note = () => changes.push(element.textContent);
  const all = { subtree: true, childList: true, characterData: true };
  new MutationObserver(note).observe(element, all);
}"""


@pytest.fixture
def held_back(open_page):
    """Opens a page whose Python cannot start until the function that it also gives is called."""

    def start(url, **options):
        opened = open_page(url.partition("?")[0] + "favicon.svg", **options)
        opened.page.route("**/assets/**", lambda _: None)  # unanswered until the route is removed
        opened.page.goto(url, wait_until="commit")
        return opened, lambda: opened.page.unroute("**/assets/**")

    return start


def serious_faults(page):
    page.evaluate(AXE.read_text())
    ours = {"include": ["#first", "#loading"]}
    found = page.evaluate("context => axe.run(context)", ours)
    assert found["passes"], "axe looked at nothing"
    return [
        (fault["id"], [node["html"][:120] for node in fault["nodes"][:3]])
        for fault in found["violations"]
        if fault["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize(("theme", "width"), [("light", 1440), ("dark", 400)])
def test_the_default_run_replays_before_python_and_nothing_jumps_when_it_comes(
    held_back, site_url, theme, width
):
    log, size = flatout.run(), {"width": width, "height": 900}
    opened, release = held_back(site_url + "?t=3d", color_scheme=theme, viewport=size)
    reader = Reader(opened, ready="chart-queues")
    reader.sees("The bottleneck is review")
    reader.sees("Step 1 of 2")
    reader.sees_state(asdict(log.state("3d")))
    reader.scrub(9 * DAY)
    reader.sees_state(asdict(log.state("9d")))
    assert reader.page.get_by_test_id("notebook-ready").count() == 0
    before = reader.slider.bounding_box()

    release()
    reader.sees_run(log)
    reader.sees("In the system at 9d")
    assert (reader.slider.bounding_box(), reader.seconds) == (before, 9 * DAY)
    assert "Flatout" in reader.page.title()
    expect(reader.page.locator("body")).to_have_attribute("data-theme", theme)
    assert serious_faults(reader.page) == []
    assert opened.errors == opened.outside_requests == []


def test_every_example_replays_without_any_python(held_back, site_url):
    opened, _ = held_back(site_url)
    opened.page.context.route("**/pyodide/**", lambda route: route.abort())
    for name in example_paths():
        opened.page.goto(f"{site_url}?example={name}", wait_until="commit")
        shown = opened.page.get_by_test_id("run-hash")
        expect(shown).to_contain_text(flatout.run(name).hash[:8], timeout=WAIT_MS)


def test_any_link_replays_before_marimo_and_is_kept_when_that_takes_over(held_back, site_url):
    """Its model is too long for a query, its hash is wrong, and its code must not run."""
    times = ", ".join(f"{seconds}s" for seconds in random.Random(1).sample(range(3600), 3000))
    text = example_text("factory").replace("{exponential: 30m}", f"{{empirical: [{times}]}}")
    scenario = Scenario(edited=text, settings={"review.servers@7d": "2"})
    log = flatout.run(scenario.model)
    link = scenario.link(site_url) + "&t=3d&hash=ffff"
    assert link.startswith(f"{site_url}?#model=")
    opened, release = held_back(link.replace("?", f"?code={MARIMO_PACKED_CODE}"))
    reader = Reader(opened, ready="chart-queues")
    expect(reader.page.get_by_test_id("run-hash")).to_contain_text(log.hash[:8])
    reader.sees_state(asdict(log.state("3d")))
    reader.sees("the link names ffff")
    reader.scrub(9 * DAY)
    # The replications add a line to the headline, and on a busy machine they come after marimo.
    reader.page.get_by_test_id("headline").evaluate("(line) => (line.style.height = '70px')")
    before = reader.slider.bounding_box()
    reader.page.get_by_test_id("run-hash").evaluate(NOTE_CHANGES)
    asked = []
    opened.page.context.on("request", lambda request: asked.append(request.url))

    release()
    opened.wait_for()
    # The Python that ran the link goes on to run the notebook.
    assert any("/assets/worker-" in url for url in asked)
    assert len(reader.page.workers) == 1
    reader.sees("In the system at 9d")
    reader.sees("the link names ffff")
    assert (reader.slider.bounding_box(), reader.seconds) == (before, 9 * DAY)
    assert reader.page.evaluate("changes") == []
    assert opened.errors == opened.outside_requests == []
    reader.set("Seed", 3)
    reader.sees_run(flatout.run(scenario.model, seed=3))
    expect(reader.page.get_by_text("the link names")).to_have_count(0)


def test_the_app_runs_no_code_from_its_address_and_needs_no_answer_to_head(open_page, site_url):
    opened, asked = open_page(site_url + "favicon.svg"), []
    opened.page.context.on("request", lambda request: asked.append(request.url))
    opened.page.route(
        "**/pyodide/**",
        lambda route: (
            route.fulfill(status=404) if route.request.method == "HEAD" else route.fallback()
        ),
    )
    opened.page.goto(f"{site_url}#code/{MARIMO_PACKED_CODE}")
    Reader(opened, ready="chart-queues").sees("Step 2 of 2")
    opened.page.locator("#loading").evaluate(NOTE_CHANGES)
    Reader(opened).sees("In the system at 7d")
    expect(opened.page.get_by_text("ran here")).to_have_count(0)
    assert any(error.startswith("404") for error in opened.errors)
    assert [text for text in opened.page.evaluate("changes") if "cannot start" in text] == []
    assert [url for url in asked if re.search(r"/editor/|edit-page|loro|jedi", url)] == []


def test_a_change_made_before_python_is_run_and_a_second_visit_needs_no_network(open_page, site):
    changed = flatout.run(flatout.load("factory", ["review.servers=2"]))
    with hosted(site) as url:
        opened, asked = open_page(url + "favicon.svg", service_workers="allow"), set()
        opened.page.on("request", lambda request: asked.add(request.url))
        opened.page.goto(url)
        reader = Reader(opened, ready="chart-queues")
        reader.set("review Reviewers", 2)
        reader.opened.wait_for("notebook-ready")
        reader.sees_run(changed)
        kept = set(opened.wait_for_offline_copy())
    # The browser's own cache would hide a file that the copy lacks.
    assert {each for each in asked if each.startswith(f"{url}assets/")} - kept == set()
    reader.page.context.set_offline(True)
    reader.page.goto(url + "?seed=7")
    reader.opened.wait_for("notebook-ready")
    reader.sees_run(flatout.run(seed=7))
    # The editor was never visited.
    reader.page.goto(url + "notebook.html?seed=8")
    reader.opened.wait_for("notebook-ready")
    reader.sees_run(flatout.run(seed=8))


def test_a_teams_own_model_is_the_default_and_replaces_a_kept_build(open_page, site, tmp_path):
    model = tmp_path / "team.yaml"
    model.write_text(example_text("flaky-ci").replace("name: review", "name: </script>qa"))
    folder = shutil.copytree(site, tmp_path / "host" / "site")
    with hosted(folder) as url:
        # The earlier build is kept as after a visit, but without waiting for its Python.
        opened = open_page(url + "favicon.svg", service_workers="allow")
        opened.page.evaluate("navigator.serviceWorker.register('offline.js').then(() => true)")
        opened.wait_for_offline_copy()
        build(folder, model=model)
        opened.page.goto(url)
        reader = Reader(opened)
        reader.sees_run(flatout.run(model))
        reader.page.get_by_role("combobox", name="Example").select_option("factory")
        reader.sees_run(flatout.run())
        reader.set("Seed", 3)
        reader.sees_run(flatout.run(seed=3))


def test_a_page_that_cannot_start_says_why(open_page, site, site_url):
    page = open_page(site_url + "favicon.svg").page

    def says(url, cause):
        page.goto(url)
        expect(page.locator("#loading[role=alert]")).to_contain_text(cause, timeout=WAIT_MS)

    says((site / "index.html").as_uri(), "will not run this page from a file")
    page.context.route(re.compile(r"numpy-.*\.whl"), lambda route: route.fulfill(status=404))
    says(site_url, "The site lacks pyodide/numpy-")
    page.add_init_script("delete globalThis.WebAssembly")
    says(site_url, "WebAssembly turned off")
    expect(page.get_by_test_id("run-hash")).to_contain_text(flatout.run().hash[:8])

"""An analyst's trips: from a link to a published notebook, and to packages that the site lacks."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import flatout
from flatout_site import build
from tests.support.distribution import with_stand_ins
from tests.support.editor import (
    PATIENCE_MS,
    add_cell,
    cell,
    downloaded,
    link_to,
    replays,
    rewrite,
    settles,
    shows,
)
from tests.support.hosting import hosted
from tests.support.reader import Reader

pytestmark = pytest.mark.usefixtures("patience")

OWN_CHART = """\
floor = mo.ui.number(0, value=1, label="My floor", debounce=True)
mine = mo.ui.altair_chart(
    alt.Chart(log.table("deploys"), width=600).mark_point().encode(x="time_hours:Q", y="deployed:Q")
)
mo.vstack([floor, mine])"""
OWN_COUNT = 'mo.md(f"Floor {floor.value}, brushed {len(mine.value)} rows.")'
# Just what marimo uses as pandas is imported.
PANDAS = b"""
from six import WORDS
class DataFrame: pass
class Series: pass
def set_option(*given): pass
"""
# Just what salabim calls. Once it is handed every frame, it saves a film that was drawn earlier.
PILLOW = b"""
import pathlib, shutil, types

class Picture:
    def __init__(self, mode, size, colour=None):
        self.size = self.width, self.height = size
    def save(self, path, append_images, **options):
        assert len(append_images) == 60
        shutil.copy(pathlib.Path(__file__).with_name("film.webp"), path)
    def __getattr__(self, name):
        return lambda *given, **options: self

def truetype(font, size):
    assert pathlib.Path(font).is_file()
    return types.SimpleNamespace(getbbox=lambda text: (0, 0, size * len(text), size))

Image = types.SimpleNamespace(new=Picture, Image=Picture)
ImageDraw = types.SimpleNamespace(Draw=lambda picture: picture)
ImageFont = types.SimpleNamespace(truetype=truetype)
"""


def notebook_of(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return f"import marimo\napp = marimo.App()\n@app.cell\ndef _():\n{body}"


def editor_at(open_page, url, **options):
    opened = open_page(url, **options)
    opened.page.set_default_timeout(PATIENCE_MS)
    if "#code=" in url:
        opened.page.get_by_role("button", name="Run this notebook").click()
    return opened, opened.page


def brush(page, chart):
    chart.scroll_into_view_if_needed()
    box = chart.bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + box["height"] - 60, steps=3)
    page.mouse.up()


def is_error(message):
    return message.type == "error"


def test_a_links_scenario_is_edited_brushed_downloaded_and_published(open_page, site_url, tmp_path):
    opened, page = editor_at(open_page, site_url + "notebook.html?review.servers=3&seed=7&v=1")
    replays(page, flatout.run(flatout.load("factory", ["review.servers=3"]), seed=7))
    expect(cell(page, "FACTORY = ")).to_contain_text("name: review, servers: 3")
    expect(page.get_by_test_id("editor-status")).to_have_text("Edit any cell.")
    settles(page)
    Reader(opened).set("code Agents", 4)
    page.set_default_timeout(PATIENCE_MS)
    code = cell(page, "FACTORY = ").locator(".cm-content").first.inner_text()
    rewrite(page, "FACTORY = ", code.replace("horizon: 14d", "horizon: 9d"))
    settings = ["review.servers=3", "code.servers=4", "horizon=9d"]
    log = flatout.run(flatout.load("factory", settings), seed=7)
    replays(page, log)

    add_cell(page, OWN_CHART)
    add_cell(page, OWN_COUNT)
    shows(page, "Floor 1, brushed 0 rows.")
    brush(page, cell(page, "My floor").locator("canvas.marks, svg.marks"))
    some = page.get_by_text(re.compile(r"brushed [1-9]\d* rows")).locator("visible=true").first
    assert int(some.inner_text().split()[-2]) < log.metrics()["deployed"] / 2
    # The press comes straight after the typing.
    page.get_by_role("textbox", name="My floor").fill("5")
    (tmp_path / "mine.py").write_text(downloaded(page))
    expect(page.get_by_test_id("editor-status")).to_contain_text("cannot hold mine.")

    # The saved model is not the app's, so the reader is asked, and the link is not blamed.
    page.goto(f"{site_url}notebook.html?seed=8&v=1&hash={flatout.run(seed=8).hash[:16]}")
    page.get_by_role("button", name="The one that I came with").click()
    replays(page, flatout.run(seed=8))
    shows(page, "Floor 1, brushed 0 rows.")
    expect(page.get_by_text("a different run")).to_have_count(0)
    assert opened.errors == opened.outside_requests == []
    page.close()

    with hosted(build(tmp_path / "host/site", notebook=tmp_path / "mine.py")) as url:
        opened, page = editor_at(open_page, url)
        replays(page, log)
        shows(page, "Floor 5, brushed 0 rows.")
        expect(page.locator("marimo-vega .marks")).to_be_visible()
        expect(page.locator(".colophon")).to_have_css("font-size", "12px")
        page.get_by_role("link", name="How it works").click()
        panels = page.get_by_role("region", name="Under the hood")
        panels.get_by_role("button", name="salabim, the").click()
        expect(panels.get_by_role("button", name="Show six hours in both").first).to_be_visible()
        # The bench asks whether an API serves the page, and the console repeats the answer.
        with page.expect_response(f"{url}api/engines"), page.expect_console_message(is_error):
            panels.get_by_role("button", name="Engine bench").click()
        expect(panels.get_by_role("button", name="Run").first).to_be_visible()
        assert (f"404 {url}api/engines" in opened.errors, len(opened.errors)) == (True, 2)
        assert opened.outside_requests == []


def test_a_package_is_fetched_only_on_a_press_and_only_with_its_own_hash(open_page, site, tmp_path):
    sources = {
        "pandas": {"pandas/__init__.py": PANDAS},
        "six": {"six.py": b"WORDS = 'stood ' + 'in'"},
    }
    code = notebook_of("import pandas", "pandas.WORDS")
    with with_stand_ins(site, tmp_path, sources) as url:
        opened, page = editor_at(open_page, f"{url}notebook.html{link_to(code)}")
        asked = []
        page.context.on("request", lambda request: asked.append(request.url))
        offer = page.get_by_test_id("install-packages-button")
        expect(offer).to_be_visible()
        assert [each for each in asked if "/distribution/" in each] == []

        (six,) = tmp_path.glob("distribution/six-*")
        whole = six.read_bytes()
        six.write_bytes(whole + b"\0")
        offer.click()
        shows(page, "six could not be fetched")
        six.write_bytes(whole)
        rewrite(page, "pandas", "import six, pandas\npandas.WORDS")
        offer.click()
        expect(page.locator(".output-area").first).to_contain_text("stood in")
        assert opened.outside_requests == []


def test_salabim_films_the_scenario_in_the_page_or_else_the_built_film_is_shown(
    open_page, site, tmp_path
):
    (film,) = site.glob("on-demand/salabim-*.webp")
    sources = {"pillow": {"PIL/__init__.py": PILLOW, "PIL/film.webp": film.read_bytes()}}
    with with_stand_ins(site, tmp_path, sources) as url:
        opened, page = editor_at(open_page, url + "?view=how&seed=7")
        (pillow,) = tmp_path.glob("distribution/pillow-*")
        pillow.rename(tmp_path / "away")
        page.get_by_role("button", name="salabim, the other architecture").click()
        draw, label = page.get_by_role("button", name="Draw my"), page.get_by_test_id("film-label")
        draw.click()
        expect(label).to_contain_text(re.compile("Drawn at build time.* pillow could not be"))
        (tmp_path / "away").rename(pillow)
        draw.click()
        expect(label).to_contain_text("Drawn just now")
        deployed = flatout.run(flatout.load("factory", ["horizon=6h"]), seed=7).metrics()[
            "deployed"
        ]
        expect(page.get_by_test_id("flatout-deployed")).to_have_text(str(deployed))
        assert opened.outside_requests == []


def test_an_earlier_releases_link_runs_and_a_visit_to_the_editor_keeps_it_offline(open_page, site):
    link = (Path(__file__).parents[1] / "fixtures/code-link-1.txt").read_text().strip()
    log = flatout.run(flatout.load("factory", ["review.servers=2"]))
    with hosted(site) as url:
        opened, page = editor_at(open_page, f"{url}notebook.html{link}", service_workers="allow")
        replays(page, log)
        opened.wait_for_offline_copy()
    page.context.set_offline(True)
    page.reload()
    replays(page, log)
    expect(cell(page, 'title="Queues"').locator(".marks")).to_be_visible()


def test_a_published_app_fetches_what_it_imports_once_its_visitor_agrees(open_page, tmp_path):
    (tmp_path / "mine.py").write_text(notebook_of("import scipy", "scipy.WORDS"))
    site = build(tmp_path / "built", notebook=tmp_path / "mine.py")
    sources = {"scipy": {"scipy/__init__.py": b"WORDS = 'stood ' + 'in'"}}
    with with_stand_ins(site, tmp_path, sources) as url:
        opened, page = editor_at(open_page, url)
        expect(page.get_by_role("status")).to_contain_text("This notebook needs scipy")
        assert page.workers == []
        page.get_by_role("button", name="Fetch and run").click()
        shows(page, "stood in")
        assert opened.errors == opened.outside_requests == []


def test_a_cell_that_never_ends_can_be_mended_after_a_reload(open_page, site_url):
    _, page = editor_at(open_page, f"{site_url}notebook.html{link_to(notebook_of('6 * 7'))}")
    shows(page, "42")
    rewrite(page, "6 * 7", "while True: pass", run=False)
    expect(page.get_by_test_id("editor-status")).to_contain_text("edits are saved")
    page.keyboard.press("ControlOrMeta+Enter")
    page.wait_for_timeout(8000)
    page.reload()
    expect(page.get_by_test_id("editor-status")).to_contain_text("none has been run")
    rewrite(page, "while True", "7 * 7")
    shows(page, "49")

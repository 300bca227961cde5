"""Cells that own the run and set the scenario, under marimo's own dataflow."""

import re
from pathlib import Path
from textwrap import indent

from playwright.sync_api import expect

import flatout
from flatout_site.sources import own_notebook
from tests.browser.test_answers import open_tab
from tests.support.editor import PATIENCE_MS, link_to, rewrite, settles, shows, write
from tests.support.reader import Reader

DOCS = Path(__file__).parents[2] / "docs/guides/notebook.md"
END = 'if __name__ == "__main__":'
CSV = b"pull_request,minutes\n1,20\n2,35\n3,\n4,8\n"


def test_a_csv_reaches_the_model_in_one_change_and_a_changed_simulate_is_followed(
    open_page, site_url
):
    section = DOCS.read_text().partition("## Your own figures")[2]
    cells = re.findall(r"```py\n(.*?)```", section, re.DOTALL)[:2]
    added = "".join(
        f"@app.cell\ndef _():\n{indent(code, '    ')}    return\n\n\n" for code in cells
    )
    code = own_notebook("factory.py").read_text().replace(END, added + END)
    opened = open_page(f"{site_url}notebook.html?horizon=1d{link_to(code)}")
    page = opened.page
    page.get_by_role("button", name="Run this notebook").click()
    expect(page.get_by_test_id("notebook-ready")).to_be_attached(timeout=PATIENCE_MS)
    reader = Reader(opened)
    page.set_default_timeout(PATIENCE_MS)
    file = {"name": "reviews.csv", "mimeType": "text/csv", "buffer": CSV}
    page.locator("marimo-file input").set_input_files(file)
    model = flatout.load("factory", ["horizon=1d", "review.time.mean=21m"])
    reader.sees_run(flatout.run(model))
    settles(page)

    changed = "def simulate(scenario):\n    return flatout.run(scenario.model, seed=7)"
    rewrite(page, "def simulate", changed)
    reader.sees_run(flatout.run(model, seed=7))
    reader.set("code Agents", 2)
    reader.sees_run(flatout.run(flatout.load(model, ["code.servers=2"]), seed=7))
    expect(page.get_by_test_id("headline")).to_contain_text("Every seed gave the same run")
    open_tab(reader, "Advise")
    shows(page, "This needs a model")
    assert "#code=" in reader.copy_link()

    endless = "_more = scenario.model.stations[0].servers + 1\n"
    endless += "set_scenario(scenario.with_settings({'code.servers': _more}))"
    last = page.locator(".marimo-cell").last
    last.scroll_into_view_if_needed()
    write(page, last.locator(".cm-content").first, endless)
    shows(page, "it would never end")
    settles(page)

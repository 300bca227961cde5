"""The app's three views, and what stays in sight in each."""

import pytest
from playwright.sync_api import expect

import flatout
from flatout.log.writing import log_chunks
from flatout.spec.loading import example_text
from tests.browser.test_answers import open_tab, sees_answer
from tests.support.made_up import team

TWO_SCREENS = 2 * 900


def height_of(reader):
    return reader.page.evaluate("document.documentElement.scrollHeight")


def is_in(reader, view):
    page = reader.page
    expect(page.locator("nav [aria-current=page]")).to_have_text(view)
    parts = {
        "Simulate": page.get_by_role("textbox", name="Model YAML"),
        "Your team": page.get_by_role("button", name="Try a simulated sample"),
        "How it works": page.get_by_role("button", name="Engine bench"),
    }
    for name, part in parts.items():
        expect(part).to_be_visible(visible=name == view)


def test_each_view_fits_two_screens_and_is_kept_in_the_link_and_in_back(warm, read):
    for view in ("Your team", "How it works", "Simulate"):
        warm.view(view)
        is_in(warm, view)
    assert "view=" not in warm.page.url
    warm.page.go_back()
    is_in(warm, "How it works")
    colleague = read(warm.copy_link())
    is_in(colleague, "How it works")
    expect(colleague.page.get_by_text("does not know")).to_have_count(0)
    # Not on the shared page, which holds what other tests have opened.
    for view in ("How it works", "Your team", "Simulate"):
        colleague.view(view)
        is_in(colleague, view)
        assert height_of(colleague) <= TWO_SCREENS
    colleague.sees_state({"deployed": flatout.run().state("7d").deployed, "stations": {}})
    plot = colleague.page.get_by_test_id("chart-queues").locator("canvas").first
    colleague.page.wait_for_function("plot => plot.width > 200", arg=plot.element_handle())


def test_undo_passes_over_changes_of_view(warm):
    warm.set("review Reviewers", 2)
    warm.sees_run(flatout.run(flatout.load("factory", ["review.servers=2"])))
    for view in ("How it works", "Simulate", "Your team"):
        warm.view(view)
    warm.press("Undo the last change")
    warm.sees_run(flatout.run())
    is_in(warm, "Simulate")


@pytest.mark.parametrize("width", [660, 1000, 1100])
def test_nothing_in_the_top_bar_overlaps(warm, width):
    warm.edit_model(example_text("factory").replace("Software factory", "A long name " * 6))
    warm.sees("A long name")
    warm.page.set_viewport_size({"width": width, "height": 900})
    link = warm.page.get_by_role("link", name="Open as a notebook").bounding_box()
    undo = warm.page.get_by_role("button", name="Undo the last change").bounding_box()
    assert link["x"] + link["width"] <= undo["x"]
    assert warm.page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_controls_and_the_text_stay_beside_an_answer_and_the_replay(warm):
    page = warm.page
    open_tab(warm, "Advise")
    sees_answer(warm, flatout.advise())
    assert height_of(warm) <= TWO_SCREENS
    for part in (page.get_by_test_id("answer"), warm.slider, page.get_by_text("Download the log")):
        part.scroll_into_view_if_needed()
        expect(page.get_by_role("slider", name="review Reviewers")).to_be_in_viewport()
        expect(page.get_by_role("textbox", name="Model YAML")).to_be_in_viewport()
    warm.press("Show the charts")
    expect(page.get_by_test_id("chart-queues")).to_be_visible()
    warm.press("Hide the charts")


def test_simulate_shows_the_model_and_your_team_its_history(warm):
    history = team(1, 12)
    content = b"".join(log_chunks(history))
    warm.open_log({"name": "team.json", "mimeType": "application/json", "buffer": content})
    warm.sees_run(history)
    for view, log in (("Your team", history), ("Simulate", flatout.run())) * 2:
        warm.view(view)
        warm.sees_run(log)
        expect(warm.slider).to_be_visible()


@pytest.mark.parametrize("name", ["factory", "shared-engineers", "release-train"])
def test_a_phone_sees_every_station_with_the_time_slider(warm, name):
    warm.go_to(f"example={name}")
    warm.page.set_viewport_size({"width": 400, "height": 800})
    floor = warm.page.get_by_role("group", name="Floor", exact=True)
    floor.evaluate("floor => floor.scrollIntoView()")
    for part in (floor, warm.slider):
        expect(part).to_be_in_viewport(ratio=0.99)
    box = floor.bounding_box()
    assert box["y"] + box["height"] <= warm.slider.bounding_box()["y"]

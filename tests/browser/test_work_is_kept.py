"""What a reader typed, edited or opened is never lost or misreported, and the page stays calm."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import flatout
from flatout.scenario import Scenario
from flatout.spec.examples import example_paths
from flatout.spec.loading import example_text, parse_model
from tests.browser.test_answers import downloaded, open_tab
from tests.support.reader import WAIT_MS, Reader

OWN = example_text("factory").replace("servers: 3", "servers: 4") + "# Ours\n"
PHONE = {"width": 400, "height": 800}


def run(*settings, model="factory"):
    return flatout.run(flatout.load(model, settings))


def scenario_of(link):
    return Scenario.from_link(urlsplit(link).query)


def test_a_press_first_commits_what_was_typed(warm):
    warm.type("review Reviewers", 6)
    link = warm.copy_link()
    assert "review.servers=6" in link
    assert run("review.servers=6").hash[:16] in link
    warm.edit_model(OWN)
    assert scenario_of(warm.copy_link()).edited == OWN
    warm.type("Horizon", 2)
    model = flatout.load(parse_model(OWN), ["horizon=2d"])
    assert json.loads(downloaded(warm, "Download the log"))["header"]["model"] == model.to_data()

    open_tab(warm, "Compare")
    warm.page.get_by_role("textbox", name="Option 4").fill("wip_limit=9")
    warm.press("+ 20% less time at review")
    expect(warm.page.get_by_role("button", name="Remove option 5")).to_have_accessible_description(
        "20% less time at review", timeout=WAIT_MS
    )
    warm.page.get_by_role("textbox", name="Option 6").fill("wip_limit=7")
    assert len(json.loads(downloaded(warm, "Download JSON"))["options"]) == 6

    warm.type("review Reviewers", -1)
    warm.press("Copy link")
    warm.sees("Not copied")


def test_an_edited_model_outlives_an_example_a_log_and_back(warm, tmp_path):
    page, own = warm.page, flatout.run(parse_model(OWN))
    warm.edit_model(OWN)
    warm.sees_run(own)
    warm.pick("flaky-ci")
    warm.sees_run(flatout.run("flaky-ci"))
    warm.press("Undo the last change")
    warm.sees_run(own)
    warm.sees_model(OWN)
    page.go_forward()
    warm.sees_run(flatout.run("flaky-ci"))
    warm.pick("Software factory (edited)")
    warm.sees_run(own)

    flatout.save_log(saved := flatout.run(seed=3), tmp_path / "saved.json")
    for leave in (lambda: warm.press("Back to the model"), page.go_back):
        warm.open_log(tmp_path / "saved.json")
        warm.sees_run(saved)
        expect(page.get_by_role("button", name="Back to the model")).to_be_in_viewport()
        assert scenario_of(page.url).edited == OWN
        leave()
        warm.sees_run(own)


def test_a_draft_with_an_error_follows_the_controls_and_outlives_an_example(warm):
    draft = OWN.replace("horizon", "horizn")
    warm.go_to("review.servers@7d=3")
    warm.edit_model(draft)
    warm.sees("horizn: unknown key")
    warm.press("Copy link")
    warm.sees("Not copied: mend the text")
    warm.set("review Reviewers", 2)
    draft = draft.replace("servers: 1", "servers: 2")
    warm.sees_model(draft)
    warm.pick("wip-limit")
    warm.sees_model(example_text("wip-limit"))
    expect(warm.page.get_by_text("unknown key")).to_have_count(0)
    warm.press("Restore my draft")
    warm.sees_model(draft)
    warm.edit_model(draft.replace("horizn", "horizon"))
    warm.sees_run(run("code.servers=4", "review.servers=2", "review.servers@7d=3"))


def test_an_error_stands_by_its_cause_in_its_units_and_goes_with_it(warm):
    warm.page.set_viewport_size(PHONE)
    box = warm.type("ci Rework chance", 150)
    box.press("Enter")
    error = warm.page.get_by_role("alert").filter(has_text="Give 0 to 100%")
    assert 0 < error.bounding_box()["y"] - box.bounding_box()["y"] < 80
    expect(box).to_have_value("150")
    warm.set("ci Rework chance", 25)
    expect(error).to_have_count(0, timeout=WAIT_MS)

    warm.go_to("example=office-hours")
    warm.page.get_by_role("slider", name="review Time, median").press("End")
    warm.sees_run(run("review.time.median=60m", model="office-hours"))
    expect(warm.page.get_by_role("spinbutton", name="review Time, p90")).to_be_hidden()
    warm.page.get_by_role("button", name="more controls of review").click()
    expect(warm.page.get_by_role("spinbutton", name="review Time, p90")).to_have_value("60")


@pytest.mark.parametrize("name", example_paths())
def test_the_headline_floor_timeline_and_first_charts_share_one_screen(warm, name):
    warm.go_to(f"example={name}")
    warm.page.evaluate("scrollTo(0, 0)")
    for mark in ("headline", "chart-queues", "chart-flow"):
        expect(warm.page.get_by_test_id(mark)).to_be_in_viewport(ratio=1)


def test_a_phone_sees_both_floors(warm):
    page = warm.page
    page.set_viewport_size(PHONE)
    open_tab(warm, "Compare")
    page.locator('[data-option="0"]').first.click()
    for side in ("Baseline", "Option"):
        expect(page.get_by_role("group", name=side, exact=True)).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("slider", name="Time in both runs")).to_be_in_viewport()


def test_the_altair_cells_run_behind_their_switch_and_follow_the_playhead(warm):
    switch = warm.page.get_by_role("switch")
    switch.click()
    for days in (3, 12):
        warm.scrub(days * 86_400)
        deployed = flatout.run().state(f"{days}d").deployed
        expect(warm.page.get_by_label(f"{deployed} tickets deployed")).to_be_visible(
            timeout=WAIT_MS
        )
    charts = warm.page.locator(".output-area > .vega-embed canvas")
    expect(charts).to_have_count(2)
    switch.click()
    expect(charts).to_have_count(0, timeout=WAIT_MS)


def test_before_python_the_link_has_the_change_and_the_last_example_stands(open_page, site_url):
    opened = open_page(site_url + "favicon.svg")
    opened.page.route("**/*.whl*", lambda _: None)  # unanswered until the route is removed
    opened.page.goto(site_url, wait_until="commit")
    reader = Reader(opened, ready="chart-queues")
    reader.type("review Reviewers", 6)
    link = reader.copy_link()
    assert "review.servers=6" in link
    assert flatout.run().hash[:16] not in link
    reader.pick("flaky-ci")
    reader.pick("wip-limit")
    expect(reader.page.get_by_test_id("headline")).to_have_css("opacity", "0.45")
    opened.page.unroute("**/*.whl*")
    opened.wait_for()
    reader.sees_run(flatout.run("wip-limit"))

    times = ", ".join(f"{second * 7919 % 1201}s" for second in range(3000))
    long = example_text("factory").replace("10m", f"{{empirical: [{times}]}}")
    reader.edit_model(long)
    link = reader.copy_link()
    assert len(link.partition("#")[0]) < 200
    opened.page.reload()
    opened.wait_for()
    reader.sees_run(flatout.run(parse_model(long)))
    assert opened.errors == []

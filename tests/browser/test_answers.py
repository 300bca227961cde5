"""The tabs below the replay, in the built site."""

import json

import pytest
from playwright.sync_api import expect

import flatout
from flatout.log.exporting import export_chunks
from flatout_view.report import report_html
from tests.support.reader import WAIT_MS


def open_tab(reader, name):
    reader.page.get_by_role("tab", name=name).click()


def sees_answer(reader, result):
    expect(reader.page.get_by_test_id("answer")).to_contain_text(result.verdict, timeout=WAIT_MS)
    expect(reader.page.get_by_role("tabpanel")).to_have_attribute(
        "aria-busy", "false", timeout=WAIT_MS
    )


def nearly(text):
    """An interval's t quantile rests on the platform's maths library, down to its last bits."""
    return pytest.approx(float(text), rel=1e-11)


def downloaded(reader, label):
    with reader.page.expect_download() as download:
        reader.page.get_by_text(label, exact=True).click()
    return download.value.path().read_bytes()


def test_a_question_is_asked_answered_replayed_downloaded_and_shared(warm, read):
    sender = warm
    page = sender.page
    tickets = b"".join(export_chunks(flatout.run(), "tickets.csv"))
    assert downloaded(sender, "Tickets, CSV") == tickets

    open_tab(sender, "Advise")
    sees_answer(sender, flatout.advise())
    target = page.get_by_role("textbox", name="Target")
    target.fill("soon")
    target.press("Enter")
    sender.sees("target: 'soon' is not valid")
    target.fill("")  # the question outlives the scenario, and so this test
    target.press("Enter")
    sees_answer(sender, flatout.advise())

    open_tab(sender, "Sweep")
    sees_answer(sender, flatout.sweep())
    page.locator("""[data-settings='{"ci.rework.chance": "0.6"}']""").first.click()
    sender.sees_run(flatout.run(flatout.load("factory", ["ci.rework.chance=0.6"])))
    sender.press("Undo")
    sender.sees_run(flatout.run())

    open_tab(sender, "Compare")
    sender.press("+ 20% less time at review")
    options = [
        "one more agent: code.servers=4",
        "half the rework at ci: ci.rework.chance=0.125",
        "one more reviewer: review.servers=2",
        "20% less time at review: review.time.mean=24m",
    ]
    sees_answer(sender, flatout.compare(options=options))
    sender.set("Seed", 7)
    found = flatout.compare(options=options, seed=7)
    sees_answer(sender, found)
    data = json.loads(downloaded(sender, "Download JSON"))
    assert data == json.loads(json.dumps(found.to_data()), parse_float=nearly)

    page.locator('[data-option="2"]').first.click()
    page.get_by_role("slider", name="Time in both runs").press("End")
    for side, settings in (("baseline", []), ("option", ["review.servers=2"])):
        deployed = flatout.run(flatout.load("factory", settings), seed=7).metrics()["deployed"]
        expect(page.get_by_test_id(f"{side}-deployed")).to_have_text(str(deployed))

    link = sender.copy_link()
    reader = read(link)
    sees_answer(reader, found)
    remove = reader.page.get_by_role("button", name="Remove option 4")
    expect(remove).to_have_accessible_description("20% less time at review")


def test_on_a_phone_an_answers_table_hides_no_column(browser):
    with browser.new_page(viewport={"width": 400, "height": 800}) as page:
        page.set_content(report_html([flatout.advise("office-hours", runs=4)], ""))
        table = page.get_by_role("group", name="The changes")
        assert table.evaluate("(table) => table.scrollWidth <= table.clientWidth")
        judgement = table.get_by_text("worth it").first.bounding_box()
        assert judgement["x"] + judgement["width"] <= 400

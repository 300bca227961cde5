"""The section "Forecast", in the built site."""

from html import escape
from pathlib import Path

from playwright.sync_api import expect

import flatout
from flatout.log.writing import log_chunks
from tests.support.made_up import epics_export, team

TEAM = team(1, 40, abandoned=0.3)


def test_a_history_is_forecast_looked_back_on_and_split_at_a_dragged_marker(warm):
    page = warm.page
    content = b"".join(log_chunks(TEAM))
    warm.open_log({"name": "team.json", "mimeType": "application/json", "buffer": content})
    warm.sees("Back to the model")
    warm.sees(flatout.forecast(TEAM, by="4w").verdict)

    warm.unfold("Every open ticket")
    page.get_by_role("textbox", name="By (").fill("2w")
    page.set_viewport_size({"width": 400, "height": 800})  # a phone too can sort
    warm.press("Chance")  # straight after typing
    page.set_viewport_size({"width": 1440, "height": 900})
    page.get_by_label("Look back from").fill("2024-05-20")
    found = flatout.forecast(TEAM, now="20w", by="2w")
    warm.sees(found.verdict)
    least_likely = min(found.open, key=lambda each: each.chance)
    rows = page.get_by_role("group", name="Open tickets").get_by_role("rowheader")
    expect(rows.first).to_contain_text(least_likely.ticket)

    warm.press("Did it help?")
    warm.sees(flatout.split(TEAM, "20w").verdict)
    marker = page.get_by_role("slider", name="Split marker")
    marker.hover()
    page.mouse.down()
    marker.hover(position={"x": marker.bounding_box()["width"] * 0.75, "y": 40})
    page.mouse.up()
    expect(page.get_by_role("textbox", name="Day of the change")).to_have_value("2024-07-29")
    warm.sees(flatout.split(TEAM, "2024-07-29").verdict)
    page.get_by_role("textbox", name="Day of the change").fill("")
    warm.press("When will it be done?")
    warm.press("To the end")
    page.get_by_role("textbox", name="By (").fill("")


def test_a_kept_history_and_its_question_outlive_a_reload_until_they_are_forgotten(read):
    reader = read("?view=team")
    page, databases = reader.page, "indexedDB.databases().then((all) => all.map((d) => d.name))"

    def give(weeks):
        content = epics_export(0, 50, until_week=weeks)
        file = {"name": "board.csv", "mimeType": "text/csv", "buffer": content}
        page.get_by_test_id("history-files").set_input_files(file)
        return flatout.import_history(("board.csv", content)).log

    log = give(44)
    reader.sees(flatout.forecast(log, by="4w").verdict)
    epic = flatout.forecast(log, by="4w").epics.each[-1].name
    assert not any("flatout" in name for name in page.evaluate(databases))
    reader.press("Keep this on this device")
    reader.press(epic)
    page.get_by_role("textbox", name="By (").fill("3m")
    with page.expect_download() as report:
        reader.press("Download the week's report")  # straight after typing
    verdict = flatout.forecast(log, by="3m", epic=epic).verdict
    assert escape(verdict) in Path(report.value.path()).read_text()

    page.reload()
    reader.sees(verdict)
    reader.sees(flatout.forecast(give(45), by="3m", epic=epic).verdict)
    reader.press("Forget it")
    reader.sees("Keep this on this device")
    assert not any("flatout" in name for name in page.evaluate(databases))

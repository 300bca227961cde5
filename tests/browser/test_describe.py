"""A team is described, edited and kept through the page alone."""

from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

import flatout
from flatout.scenario import Scenario
from flatout.spec.loading import example_text, parse_model
from flatout_view.describe.interview.questions import Answers
from flatout_view.describe.interview.writing import model_text

RELEASED_TEAM = Path(__file__).parents[1] / "fixtures/browser-edited-model-1.txt"
_KEEP_AS_THE_RELEASE_DID = (
    "(query) => sessionStorage.setItem(`flatout edited model 1 ${location.pathname}`, query)"
)


def sees_team(reader, **given):
    reader.sees_run(flatout.run(parse_model(model_text(Answers(given)))))


def test_the_run_follows_each_answer_by_keyboard_and_the_team_is_kept(warm):
    page, keys = warm.page, warm.page.keyboard
    warm.press("Describe your team")
    expect(page.get_by_label("The team's name")).to_be_focused()
    keys.type("Search")
    keys.press("Tab")
    keys.type("5\n")
    warm.sees("Where and when do they work?")
    keys.press("Shift+Tab")  # to Monday at nine, on the picture of the week
    keys.press("Space")
    given = {"name": "Search", "engineers": 5, "hours": ["mon 10:00-17:00", "tue-fri 09:00-17:00"]}
    sees_team(warm, **given)
    warm.press("Next")
    warm.type("Changes in a week", 90)
    warm.sees("5 people cannot ship 90 a week")
    warm.press("Undo the last change")
    expect(page.get_by_role("spinbutton", name="Changes in a week")).to_have_value("13")
    warm.press("6. How is CI?")
    keys.press("Enter")
    expect(page.get_by_role("button", name="Add a step")).to_be_focused()  # and is not pressed
    warm.press("Close")

    warm.pick("flaky-ci")
    warm.sees_run(flatout.run("flaky-ci"))
    warm.edit_model(mine := example_text("flaky-ci").replace("14d", "9d"))
    warm.sees_run(flatout.run(parse_model(mine)))
    warm.pick("Search")
    sees_team(warm, **given)
    warm.press("Describe your team")
    expect(page.get_by_label("The team's name")).to_have_value("Search")


def test_a_station_is_added_named_and_undone_and_the_text_is_completed(warm):
    page = warm.page
    warm.press("New station")
    expect(page.get_by_role("textbox", name="Name", exact=True)).to_have_value("new station")
    page.get_by_role("textbox", name="Name", exact=True).fill("QA")
    warm.press("Move earlier")
    qa = "  - {name: QA, servers: 1, time: {exponential: 15m}}\n"
    text = example_text("factory").replace("  - {name: review", f"{qa}  - {{name: review")
    warm.sees_model(text)
    warm.press("Undo the last change")
    warm.sees_model(text := example_text("factory") + qa)

    page.locator(".cm-content").press("Control+End")
    page.keyboard.type("wip_l")
    page.get_by_role("option", name="wip_limit").click()
    page.keyboard.type("0")
    expect(page.locator(".cm-lintRange-error").first).to_contain_text("wip_limit")
    warm.sees_model(f"{text}wip_limit: 0")


def test_a_team_is_uploaded_deleted_and_brought_back(warm, tmp_path):
    page, text = warm.page, example_text("factory").replace("Software factory", "Ours")
    (file := tmp_path / "ours.yaml").write_text(text)
    listed = page.get_by_role("combobox", name="Example")
    warm.press("Saved teams")
    page.get_by_label("A team's file").set_input_files(file)
    warm.sees_model(text)
    warm.press("Delete Ours")
    expect(listed.locator("optgroup[label='Your teams']")).to_have_count(0)
    warm.press("Bring it back")
    expect(listed.locator("optgroup[label='Your teams']")).to_have_text("Ours")


def test_an_option_is_made_without_its_path(warm):
    page = warm.page
    page.get_by_role("tab", name="Compare").click()
    page.get_by_label("What to change").select_option(label="number of reviewers")
    page.get_by_label("Its new value").fill("5")
    page.keyboard.press("Enter")
    warm.sees("having 5 reviewers")


def test_a_reload_keeps_the_team_its_draft_and_undo(read):
    reader = read("?review.servers@7d=2")
    page, own = reader.page, example_text("factory").replace("Software factory", "Ours")
    reader.edit_model(own)
    expect(page.get_by_role("combobox", name="Example")).to_contain_text("Ours")
    reader.edit_model(draft := own.replace("horizon", "horizn"))
    reader.sees("horizn: unknown key")
    page.evaluate(_KEEP_AS_THE_RELEASE_DID, RELEASED_TEAM.read_text().strip())
    page.reload()
    reader.opened.wait_for()
    expect(page.get_by_role("combobox", name="Example")).to_contain_text("Edited model")
    reader.sees("horizn: unknown key")
    reader.sees_model(draft)
    reader.press("Undo the last change")
    reader.sees_model(example_text("factory"))
    reader.press("Restore my draft")
    reader.sees_model(draft)
    assert Scenario.from_link(urlsplit(page.url).query).settings == {"review.servers@7d": "2"}

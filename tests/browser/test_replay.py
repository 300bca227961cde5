"""The built site, as a reader uses it. A cold start is slow, so each test tells a whole story."""

import json
import re
import subprocess
import sys
from dataclasses import asdict

from playwright.sync_api import expect

import flatout
from flatout.spec.loading import example_text, parse_model

DAY = 86_400
MARKUP = "<img src=x onerror=alert(1)> **b** $x$"


def state_from_the_command(log_path, at):
    command = [sys.executable, "-m", "flatout_app", "state", log_path, "--at", at, "--json"]
    return json.loads(subprocess.check_output(command))


def scrub_either_way_and_play(reader, log, saved):
    flatout.save_log(log, saved)
    reader.sees("The bottleneck is review")
    for seconds in (10 * DAY, 3 * DAY + 1234, 14 * DAY, 0, 9 * DAY):
        reader.scrub(seconds)
        reader.sees_state(state_from_the_command(saved, f"{seconds}s"))

    state = log.state("9d")
    reader.sees(f"In the system at 9d: {state.arrived - state.deployed}.")

    reader.press("1 day/s")
    reader.press("Play")
    expect(reader.slider).to_have_value(str(14 * DAY), timeout=60_000)
    reader.sees_state(asdict(log.state("14d")))
    reader.press("Previous event")
    assert reader.seconds == log.t_us[-1] / 1e6


def download_and_open_logs(reader, tmp_path):
    reader.scrub(7 * DAY)
    with reader.page.expect_download() as download:
        reader.page.get_by_text("Download the log").click()
    assert flatout.open_log(download.value.path()).hash == flatout.run().hash

    for engine in ("published", "simpy"):
        log, saved = flatout.run(seed=3, engine=engine), tmp_path / f"{engine}.json.gz"
        flatout.save_log(log, saved)
        reader.open_log(saved)
        reader.sees_run(log)
        reader.sees_state(asdict(log.state("7d")))

    (tmp_path / "cut.json").write_text('{"events":[{"id":1')
    reader.open_log(tmp_path / "cut.json")
    reader.sees("cut.json: the log is cut short")
    reader.sees_run(log)


def test_a_damaged_link_gives_the_default_run_to_scrub_play_save_and_replace(read, tmp_path):
    log, reader = flatout.run(), read("?seed=7&model=eJxLy8")
    reader.sees("This link is damaged")
    reader.sees_run(log)
    assert reader.seconds == 7 * DAY
    scrub_either_way_and_play(reader, log, tmp_path / "log.json")
    download_and_open_logs(reader, tmp_path)


def test_a_changed_parameter_keeps_the_playhead_and_travels_in_the_link(warm, read):
    changed = flatout.run(flatout.load("factory", ["review.servers=2"]), seed=7)
    sender = warm
    sender.scrub(5 * DAY + 90)
    sender.set("review Reviewers", 2)
    sender.set("Seed", 7)
    sender.sees_run(changed)
    assert sender.seconds == 5 * DAY + 90

    sender.set("review Reviewers", -1)
    box = sender.page.get_by_role("spinbutton", name="review Reviewers", exact=True)
    refusal = sender.page.get_by_role("alert").filter(has_text=re.compile("^-1 is not valid"))
    assert 0 < refusal.bounding_box()["y"] - box.bounding_box()["y"] < 80
    sender.sees_run(changed)
    link = sender.copy_link()
    assert {"seed=7", "review.servers=2", "t=5d1m30s"} <= set(re.split("[?&]", link))

    colleague = read(link, viewport={"width": 400, "height": 800})
    colleague.sees_run(changed)
    colleague.sees_state(asdict(changed.state("5d1m30s")))
    assert colleague.page.evaluate("document.documentElement.scrollWidth") <= 400
    expect(colleague.page.get_by_text("different run")).to_have_count(0)


def test_an_edited_model_runs_or_says_why_not_and_its_names_stay_text(warm, read):
    text = example_text("factory").replace("name: review", f'name: "{MARKUP}"')
    edited = flatout.run(parse_model(text))
    sender = warm
    sender.edit_model(text)
    sender.sees_run(edited)
    sender.sees(f"The bottleneck is the reviewers at {MARKUP}")

    sender.edit_model(text.replace("servers: 3", "severs: 3"))
    sender.sees('station "code", severs: unknown key; did you mean servers?')
    sender.sees_run(edited)
    sender.edit_model(text.replace("to: code", f'to: "{MARKUP}"'))
    sender.sees(f"'{MARKUP}' is a later station")
    assert sender.page.locator("img[src=x]").count() == 0
    sender.edit_model(text)  # a text with an error gives no link
    link = sender.copy_link()

    colleague = read(link)
    colleague.sees_run(edited)
    colleague.unfold("Tickets at the playhead")
    expect(colleague.page.get_by_role("cell", name=MARKUP).first).to_be_visible(timeout=60_000)
    assert colleague.page.locator("img[src=x]").count() == 0

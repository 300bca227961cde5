"""Forks and examples in the built site."""

from dataclasses import asdict

from playwright.sync_api import expect

import flatout
from flatout.spec.examples import example_paths

DAY = 86_400


def test_a_fork_changes_only_the_future_travels_in_the_link_and_can_be_removed(warm, read):
    forked = flatout.run(flatout.load("factory", ["review.servers@7d=2"]))
    sender = warm
    sender.press("Fork from here")
    sender.set("review Reviewers", 2)
    sender.sees_run(forked)
    expect(sender.page.get_by_role("button", name="Done", exact=True)).to_be_in_viewport(ratio=1)
    sender.press("Done")
    sender.sees("Without forks")
    sender.scrub(6 * DAY)
    sender.sees_state(asdict(flatout.run().state("6d")))
    sender.scrub(12 * DAY)
    sender.press("When will it be done?")
    deadline = sender.page.get_by_role("textbox", name="By (")
    deadline.fill("9d")
    link = sender.copy_link()
    deadline.clear()  # the page is shared with later tests
    sender.press("When will it be done?")

    colleague = read(link)
    colleague.sees_run(forked)
    colleague.sees_state(asdict(forked.state("12d")))
    colleague.sees(flatout.forecast(forked.header.model, by="9d").verdict)
    colleague.press("Remove fork 2 reviewers from day 7")
    colleague.sees_run(flatout.run())
    expect(colleague.page.get_by_text("Without forks")).to_have_count(0)


def test_each_example_and_the_door_can_be_replayed(warm):
    reader = warm
    reader.go_to("wip_limit=5")
    reader.scrub(int(5.5 * DAY))
    state = flatout.run(flatout.load("factory", ["wip_limit=5"])).state("5d12h")
    expect(reader.page.get_by_test_id("at-door")).to_have_text(str(state.at_door))
    reader.sees("Sat")
    for name in reversed(example_paths()):
        log = flatout.run(name)
        reader.page.get_by_role("combobox", name="Example").select_option(name)
        reader.sees_run(log)
        reader.sees(log.header.model.question)
        reader.sees_state(asdict(log.state("5d12h")))

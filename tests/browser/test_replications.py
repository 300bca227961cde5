"""Replications in the built site."""

import numpy as np
from playwright.sync_api import expect

import flatout
from tests.support.reader import WAIT_MS


def sees_intervals(reader, found):
    low, high = np.quantile(found.values["deploys_per_day"], [0.05, 0.95])
    expect(reader.page.get_by_test_id("headline")).to_have_text(found.headline, timeout=WAIT_MS)
    expect(reader.page.get_by_test_id("runs-done")).to_have_text("200")
    expect(reader.page.get_by_test_id("headline")).to_have_attribute("data-opening", "")
    reader.sees(f"{low:.1f} to {high:.1f}")
    reader.unfold("In figures")
    reader.sees(f"Means of {found.basis}")


def test_200_runs_give_intervals_any_can_be_replayed_and_long_work_gives_way(warm, read):
    found = flatout.replicate()
    sender = warm
    sees_intervals(sender, found)
    expect(sender.page.get_by_text("5–95% of 200 runs")).to_have_count(2)

    worst, next_worst = np.argsort(found.values["deploys_per_day"], kind="stable")[:2].tolist()
    histogram = sender.page.get_by_role("slider", name="Replayed run")
    histogram.press("End")
    histogram.press("Home")
    histogram.press("ArrowRight")
    sender.sees_run(flatout.run(seed=42 + next_worst))
    sender.press("Worst")
    sender.sees_run(flatout.run(seed=42 + worst))
    link = sender.copy_link()
    assert f"run={worst}&" in link

    reader = read(link)
    reader.sees_run(flatout.run(seed=42 + worst))
    reader.sees(f"Replaying run {worst}, seed {42 + worst}")
    expect(reader.page.get_by_text("different run")).to_have_count(0)
    sees_intervals(reader, found)

    reader.set("Horizon", 1000)
    reader.sees_run(flatout.run(flatout.load("factory", ["horizon=1000d"]), seed=42 + worst))
    progress = reader.page.get_by_role("progressbar", name="Replications done")
    expect(progress).not_to_have_attribute("value", "0", timeout=WAIT_MS)
    expect(progress).to_be_visible()
    reader.set("Horizon", 28)
    sees_intervals(reader, flatout.replicate(flatout.load("factory", ["horizon=28d"])))
    expect(progress).to_be_hidden()

    best = int(np.argmax(found.values["deploys_per_day"]))
    reader.set("Horizon", 14)
    sees_intervals(reader, found)
    histogram = reader.page.get_by_role("slider", name="Replayed run")
    histogram.click(position={"x": histogram.bounding_box()["width"] - 2, "y": 20})
    reader.sees_run(flatout.run(seed=42 + best))

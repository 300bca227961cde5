"""Pools, routes, dates, trains and defects on the page: what Python sends, and the whole view."""

import base64
import json
import math
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import flatout
from flatout.scenario import Scenario
from flatout.spec.durations import DAY, HOUR
from flatout.spec.examples import example_paths
from flatout.spec.random_models import random_model
from flatout.spec.yaml_text import dump_yaml
from flatout_view.controls.parameters import controls
from flatout_view.explain.how import network_of
from flatout_view.player.shown import first_view
from flatout_view.replay.charts import chart_specs
from flatout_view.replay.charts.series import chart_tables
from flatout_view.replay.tables import result_tables, tickets_at

# One ticket at each midnight but the first. It starts on a Wednesday, and Friday is a holiday.
TEAM = """
version: 1
start: 2027-12-22
horizon: 7d
holidays: [2027-12-24]
kinds:
  - {name: <b>work, every: 1d, defects: {chance: 0, kind: fix, after: 1h}}
  - {name: fix, share: 0}
pools:
  - {name: <i>east, servers: 2, hours: [mon-fri 09:00-17:00], role: <u>person}
stations:
  - {name: <s>code, pools: [<i>east], time: 9h, by_kind: {fix: {time: 1h, drop: 0.1}}}
  - {name: audit, servers: 1, only: [fix], time: 1h, order: newest, patience: 1d}
  - {name: ship, servers: 1, departs: [mon-fri 15:00], time: 1h}
"""
HARNESS = """
import { mountCharts } from "./notebooks/flatout_view/replay/charts/index.ts";
import { Replay } from "./notebooks/flatout_view/player/replay.ts";

const bytesOf = (base64) =>
  new DataView(Uint8Array.from(atob(base64), (char) => char.charCodeAt(0)).buffer);
const nothing = async () => {};
window.run = async (query) => {
  const { scene, ghost, runs, panel } = JSON.parse(await viewOf(query));
  replay.setScene(bytesOf(scene), bytesOf(ghost));
  replay.setPanel(panel);
  await replay.setRuns(bytesOf(runs));
};
window.mount = (specs) => {
  const onReady = (ready) => (window.ready = ready);
  const options = { run, onReady, ready: nothing, caughtUp: nothing, onSettle: nothing };
  window.replay = new Replay(document.querySelector("div"), options);
  replay.setCharts(mountCharts, JSON.parse(specs));
};
"""


def team(**settings):
    return Scenario(edited=TEAM, settings=settings)


def view_of(query):
    return json.dumps(
        first_view(query, math.inf), default=lambda data: base64.b64encode(data).decode()
    )


@pytest.fixture(scope="module")
def mounted(browser):
    command = ["node_modules/.bin/esbuild", "--bundle", "--minify", "--loader:.css=text"]
    root = Path(__file__).parents[2]
    bundle = subprocess.check_output(command, input=HARNESS, encoding="utf-8", cwd=root)
    complaints = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        # The built page's margins.
        page.set_content('<body style="margin: 12px 16px"><div></div>')
        page.expose_function("viewOf", view_of)
        page.add_script_tag(content=bundle)
        page.evaluate("specs => mount(specs)", json.dumps(chart_specs()))
        yield page
    assert complaints == []


def show(page, query, t_us, width=1440):
    page.set_viewport_size({"width": width, "height": 900})
    page.evaluate("query => run(query)", query)
    page.wait_for_function("ready")
    page.evaluate("t_us => replay.seek(t_us)", t_us)


def test_peoples_time_leaves_out_nights_and_holidays():
    log = flatout.run(team().model)
    people = chart_tables(log)["people"]
    # Wednesday, Thursday, Monday and Tuesday. Both people are busy from Monday on.
    assert people["0"][-1] == pytest.approx(2 * 4 * 8 * HOUR)
    assert people["0:0"][-1] == pytest.approx((8 + 2 * 16) * HOUR)
    assert [row["Status"] for row in tickets_at(log, 2 * DAY + 12 * HOUR)[1]] == [
        "paused",
        "waiting",
    ]
    assert chart_tables(log)["time_spent"]["working:0"][-1] == 9 * HOUR
    assert "&lt;i&gt;east" in result_tables(log, None)


@pytest.mark.parametrize("seed", range(40))
def test_the_series_agree_with_the_metrics(seed):
    log = flatout.run(random_model(seed), seed=seed)
    tables, metrics, header = chart_tables(log), log.metrics(), log.header
    for at, pool in enumerate(header.shared_pools if header.horizon_us <= 7 * DAY else []):
        worked = sum(
            times[-1] for name, times in tables["people"].items() if name.startswith(f"{at}:")
        )
        if (share := metrics[f"pools.{pool.name}.utilization"]) is not None:
            assert worked / tables["people"][f"{at}"][-1] == pytest.approx(share, rel=1e-4)
    for at, kind in enumerate(header.kinds if len(header.kinds) > 1 else []):
        last = tables[f"lead_percentiles:{at}"]["p85_us"][-1:] / HOUR
        expected = metrics[f"kinds.{kind}.lead_time_p85_hours"]
        assert np.allclose(last, [] if expected is None else [expected])


def test_every_new_value_has_a_control_and_those_that_can_change_have_forks():
    model = team().model
    found = {control.path: control for control in controls(model, model, 1)}
    changing = {"pools.<i>east.servers", "kinds.<b>work.every.mean", "audit.patience.mean"}
    changing |= {"kinds.<b>work.defects.chance", "kinds.<b>work.defects.after.mean"}
    changing |= {"<s>code.by_kind.fix.time.mean", "<s>code.by_kind.fix.drop"}
    fixed = {"start", "holidays", "pools.<i>east.hours", "pools.<i>east.role", "ship.departs"}
    fixed |= {"<s>code.pools", "<s>code.priority", "audit.only", "audit.order"}
    assert all(found[path].steps for path in changing)
    assert not any(found[path].steps for path in fixed)
    assert found["pools.<i>east.servers"].label == "<u>people"
    assert "<s>code.servers" not in found


@pytest.mark.parametrize("seed", range(40))
def test_a_text_or_a_choice_sent_back_as_it_is_shown_changes_nothing(seed):
    model = random_model(seed)
    shown = [control for control in controls(model, model, 1) if control.text is not None]
    settings = {c.path: json.dumps(c.ticked) if c.ticked else c.text or "none" for c in shown}
    query = Scenario(edited=dump_yaml(model.to_data()), settings=settings).query
    scenario = Scenario.from_link(query)
    assert scenario.settings == settings
    assert flatout.run(scenario.model).hash == flatout.run(model).hash


def test_the_diagrams_arrows_follow_each_kind():
    arrows = {(a["from"], a["to"]): a["kinds"] for a in network_of(team().model)["arrows"]}
    assert arrows == {
        (-1, 0): [],
        (0, 2): ["<b>work"],
        (0, 1): ["fix"],
        (1, 2): ["fix"],
        (2, 3): [],
    }


def test_the_view_has_dates_pools_and_a_train_and_keeps_names_as_text(mounted):
    show(mounted, team().query, DAY + 16 * HOUR)
    expect(mounted.locator("dd", has=mounted.get_by_test_id("clock"))).to_have_text(
        "23 Dec 2027 Thu 16:00"
    )
    expect(mounted.get_by_test_id("pool-<i>east")).to_have_text("1 at <s>code, 1 free")
    expect(mounted.locator(".station .duty").last).to_have_text("next Mon 15:00")
    expect(mounted.locator(".loop text")).to_have_text(["defects", "<b>work passes by"])
    expect(mounted.locator(".scale .holiday")).to_have_count(1)
    expect(mounted.get_by_test_id("chart-queues")).to_contain_text("Holiday")
    expect(mounted.get_by_test_id("chart-people")).to_contain_text("Free77%")
    mounted.get_by_label("Lead time of").select_option("By kind")
    expect(mounted.get_by_test_id("chart-lead_time")).to_contain_text("<b>work p85")
    expect(mounted.locator("u, s, b:not(.value), i:not(.holiday, .people > i)")).to_have_count(0)


def test_a_fork_has_a_date_and_a_tick_changes_a_route(mounted):
    show(mounted, team().query, 5 * DAY)
    mounted.get_by_role("button", name="Fork from here").click()
    box = mounted.get_by_role("spinbutton", name="Pool <i>east <u>people")
    box.fill("3")
    box.press("Enter")
    expect(mounted.locator(".forks li")).to_have_text("From 27 Dec 2027, 3 <u>people")
    expect(mounted.locator(".pools")).to_contain_text("3 <u>people")
    mounted.get_by_role("button", name="Done").click()
    mounted.get_by_role("button", name="more controls of audit").click()
    mounted.get_by_role("group", name="audit Visited by").get_by_label("<b>work").check()
    expect(mounted.locator(".loop.bypass")).to_have_count(0)


@pytest.mark.parametrize("name", example_paths())
def test_an_example_fits_one_screen_and_a_phone(mounted, name):
    show(mounted, f"example={name}", 9 * DAY + 16 * HOUR)
    mounted.evaluate("scrollTo(0, 0)")
    for chart in ("queues", "flow"):
        box = mounted.get_by_test_id(f"chart-{chart}").bounding_box()
        assert box["y"] + box["height"] <= 900
    expect(mounted.get_by_test_id("chart-people")).to_have_count(len(flatout.load(name).pools[:1]))
    mounted.set_viewport_size({"width": 400, "height": 900})
    mounted.wait_for_function("document.documentElement.scrollWidth <= 400")


def test_the_kinds_lead_times_have_one_unit(mounted):
    show(mounted, "example=shared-engineers", 70 * DAY)
    mounted.get_by_label("Lead time of").select_option("By kind")
    legend = re.compile(r"feature p85\D*[\d.]+ d\D*agent p85\D*[\d.]+ d")
    expect(mounted.get_by_test_id("chart-lead_time")).to_contain_text(legend)

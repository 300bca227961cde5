"""The model's text and the controls, each of which keeps what the other did."""

import pytest

import flatout
from flatout.scenario import Scenario
from flatout.spec.examples import example_paths
from flatout.spec.loading import example_text, parse_model
from flatout_view.controls.parameters import controls
from tests.support.calls import call
from tests.support.controls import setting_text
from tests.support.notebook import Notebook

OWN = """\
# Our team
horizon: 48 hours   # two days
arrivals:
  every:
    exponential: 90m  # measured
stations:
- name: code   # the agents
  servers: 3
  time: {lognormal: {median: 0.5h, p90: 90m}}
  drop: 0.10
  hours:
  - mon-fri 09:00-17:00
- {hours: [mon 09:00-10:00], name: review, servers: 1, time: 60m}  # Ann
# The end
"""


class Page:
    def __init__(self, text=OWN, **settings):
        page = Notebook(Scenario(edited=text, settings=settings).query)
        self.player, self.editor = page.player, page.model_text
        self.text, self.since = self.editor.offer["text"], self.editor.offer["query"]

    def type(self, old="", new=""):
        sent = {"text": self.text.replace(old, new), "since": self.since}
        reply = call(self.editor, "type", **sent).data
        self.text, self.since = reply["text"], reply["since"]
        return reply["problem"]

    def slide(self, setting):
        assert not call(
            self.player, "edit", query=f"{self.player.scenario.query}&{setting}"
        ).problem


@pytest.mark.parametrize(
    ("path", "value", "old", "new"),
    [
        ("code.servers", "5", "servers: 3", "servers: 5"),
        ("code.time.p90", "2h", "p90: 90m", "p90: 2h"),
        ("arrivals.every.mean", "2h", "90m  #", "2h  #"),
        ("arrivals.every", "2h", "every:\n    exponential: 90m", "every: 2h"),
        ("code.drop", "0", "0.10", "0.0"),
        ("review.hours", "none", "hours: [mon 09:00-10:00], ", ""),
        ("review.batch.size", "2", "60m}", "60m, batch: {size: 2}}"),
        ("code.hours", "none", "  hours:\n  - mon-fri 09:00-17:00\n", ""),
        ("wip_limit", "4", "# Ann\n", "# Ann\nwip_limit: 4\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_setting_changes_its_own_value_and_no_other_character(path, value, old, new, newline):
    text = Scenario(edited=OWN.replace("\n", newline), settings={path: value}).text
    assert text.replace("\r\n", "\n") == OWN.replace(old, new)


@pytest.mark.parametrize("name", example_paths())
def test_every_control_of_an_example_is_written_into_its_text(name):
    model = flatout.load(name)
    for control in controls(model, model, 1)[:-1]:
        if control.value is not None and not control.at_most:
            value = setting_text(control, control.value + control.step)
            scenario = Scenario(name, settings={control.path: value})
            assert parse_model(scenario.text) == scenario.model, control.path
            assert scenario.text.count("#") == example_text(name).count("#")


def test_a_value_that_an_anchor_shares_stays_a_setting_and_says_so():
    shared = OWN.replace("servers: 3", "servers: &n 3").replace("servers: 1", "servers: *n")
    page = Page(shared, **{"code.servers": "5"})
    assert (page.text, page.type("Our", "My")) == (shared, "")
    assert "5 servers at code" in page.editor.offer["note"]
    assert [each.servers for each in page.player.scenario.model.stations] == [5, 3]


@pytest.mark.parametrize(("right", "typo"), [("time: 60m", "tme: 60m"), ("60m}", "60m")])
def test_mending_a_typo_keeps_what_the_controls_changed_meanwhile(right, typo):
    page = Page()
    before = page.player.shown.log.hash
    assert "The last good run is still shown" in page.type(right, typo)
    assert page.player.shown.log.hash == before
    page.slide("code.servers=5")
    page.type()  # as the view does when it hears of the change
    page.slide("horizon=3d")
    assert page.type(typo, right.replace("60", "50")) == ""
    expected = OWN.replace("servers: 3", "servers: 5").replace("48 hours", "3d")
    assert page.text == page.player.scenario.text == expected.replace("60m", "50m")


def test_a_fork_follows_its_station_to_a_new_name_and_is_named_if_it_cannot():
    page = Page(**{"review.servers@1d": "2"})
    assert page.type("review", "qa") == ""
    assert page.player.scenario.settings == {"qa.servers@1d": "2"}
    problem = page.type("- {hours", "#")
    assert problem.startswith("the fork at 1d: qa.servers: unknown station")
    call(page.player, "edit", query=Scenario(edited=page.player.scenario.edited).query)
    assert page.type() == ""
    assert page.player.scenario.model.station_names == ("code",)


def test_forks_at_one_moment_are_checked_together_and_outlive_an_edit():
    page = Page(**{"code.time.median@1d": "2h", "code.time.p90@1d": "4h"})
    forked = page.player.shown.log.hash
    assert page.type("Our", "My") == ""
    assert page.player.shown.log.hash == forked
    assert [bool(fork["key"]) for fork in page.player.panel["forks"]] == [True, True]

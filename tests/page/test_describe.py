"""The interview, the team's form and the saved teams, through the calls that their views make."""

import json
from pathlib import Path
from urllib.parse import parse_qs

import pytest

import flatout
from flatout import InputError
from flatout.experiments.levers.crews import crews_of
from flatout.scenario import Scenario
from flatout.spec.durations import HOUR, MINUTE, WEEK
from flatout.spec.hours import Hours
from flatout.spec.loading import example_text, parse_model
from flatout.spec.model import Model
from flatout.spec.random_models import random_model
from flatout.spec.reader import fields_of
from flatout.spec.words import is_assumed, setting_words
from flatout_view.describe.forms import form_of
from flatout_view.describe.interview.checks import doubts
from flatout_view.describe.interview.measuring import measured_in
from flatout_view.describe.interview.pages import pages_of
from flatout_view.describe.interview.questions import Answers
from flatout_view.describe.interview.writing import model_text
from flatout_view.history.sample import sample_files
from flatout_view.model_text.keys_help import keys_help
from tests.support.notebook import Notebook


def described(**given):
    return parse_model(model_text(Answers(given)))


def doubted(**given):
    return doubts(Answers(given), described(**given))


def call(widget, name, /, **details):
    """The reply's data, or its problem as an error."""
    replies = []
    widget.send = lambda reply, buffers=None: replies.append((reply, buffers))
    widget.receive({"id": "1", "name": name, "details": details})
    ((reply, buffers),) = replies
    if reply["problem"]:
        raise InputError(reply["problem"])
    return buffers[0] if buffers else json.loads(json.dumps(reply["data"]))


def test_the_answers_are_the_models_values():
    qa = {"name": "QA", "people": 2, "minutes": 50, "back": 5}
    model = described(
        engineers=11, shipped=20, code_hours=6.5, agents=4, rounds=4, steps=[qa], release="weekly"
    )
    code, _, steer, _, _, step, release = model.stations
    assert (model.pools[0].servers, model.kinds[1].at_once) == (11, 4)
    assert (model.kinds[0].every.mean_us, code.time.mean_us) == (2 * HOUR, 6.5 * HOUR)
    assert steer.rework.chance == 0.75
    assert (step.servers, step.time.mean_us, step.rework.chance) == (2, 50 * MINUTE, 0.05)
    assert len(release.departs.spans) == 1


def test_a_steps_people_are_named_by_their_step():
    model = described(steps=[{"name": "QA"}])
    assert setting_words(model, "QA.servers", "3") == "3 people at QA"
    assert [crew.name() for crew in crews_of(model)] == ["people at QA", "engineers"]


def test_untouched_agents_do_not_swamp_a_small_team():
    assert [described(engineers=count).kinds[1].at_once for count in (2, 8, 40)] == [0, 2, 10]


def test_only_what_was_never_touched_is_assumed():
    model = described(review_minutes=30, shipped=20)
    paths = ["review.time.mean", "kinds.feature.every.mean", "review.rework.chance", "ci.time.mean"]
    assert [is_assumed(model, path) for path in paths] == [False, False, True, True]
    assert len(model_text(Answers({})).splitlines()) < 25
    steps = described(steps=[{"name": "QA"}, {"name": "Audit", "people": 1}])
    assert [is_assumed(steps, f"{name}.servers") for name in ("QA", "Audit")] == [True, False]


@pytest.mark.parametrize(
    "hours", [["mon-fri 09:00-17:00"], ["sat-wed 20:00-04:30"], ["mon-sun 00:00-24:00"]]
)
@pytest.mark.parametrize("later", [6, -9.5, 15])
def test_another_time_zone_has_the_same_week_later(hours, later):
    away = described(hours=hours, elsewhere=3, later=later).pools[1].hours
    for t_us in range(0, WEEK, 30 * MINUTE):
        then_us = (t_us + int(later * HOUR)) % WEEK
        assert (Hours(hours).next_open(t_us) == t_us) == (away.next_open(then_us) == then_us)


def test_answers_that_cannot_all_be_true_are_questioned_with_what_the_people_can_do():
    # Without rework, a change is 8 h of writing and 0.5 h of review: 320 / 8.5 = 37.6 a week.
    (doubt,) = doubted(shipped=90, review_back=0, ci_fails=0)
    assert (
        doubt.text == "At these times, 8 people cannot ship 90 a week, only about 38. Which is off?"
    )
    assert doubted() == []


def test_the_agents_changes_count_in_the_load():
    # Each agent makes 40 changes of an hour a week, and QA takes 30 min for any: 60 / 40 hours.
    qa = {"name": "QA", "minutes": 30, "back": 0}
    agents = {"agents": 2, "rounds": 1, "agent_minutes": 55, "steer_minutes": 5}
    (doubt,) = doubted(engineers=20, shipped=40, steps=[qa], **agents)
    assert "QA could need 150% of the week" in doubt.text
    # Their own changes take 20 x 8 h of 320. Each of 400 more takes 5 + 10 min, and 0 + 10 min.
    quick = {"review_minutes": 0, "review_back": 0, "ci_fails": 0}
    (doubt,) = doubted(shipped=20, **quick, **agents | {"agents": 10})
    assert "the engineers could need 102% of the week" in doubt.text


def test_those_whom_a_history_sees_are_not_taken_for_the_whole_team():
    answers = Answers({}, {"shipped": 20, "people_seen": 2})
    first = pages_of(answers)[0]
    assert (answers["engineers"], first.is_measured, first.fields[1].mark) == (8, False, "assumed")
    assert Answers({}, {"shipped": 20, "people_seen": 12})["engineers"] == 12


@pytest.mark.parametrize(
    "given",
    [
        {"shipped": 90},
        {"engineers": 30, "shipped": 5},
        {"engineers": 3, "shipped": 12},
        {"steps": [{"name": "QA", "minutes": 180}]},
        {"release": "weekly", "target_days": 2},
        {"agents": 20},
        {"agents": 4, "steps": [{"name": "QA"}]},
    ],
)
def test_each_mend_that_is_offered_settles_its_doubt(given):
    (doubt,) = doubted(**given)
    assert doubt.mends
    for mend in doubt.mends:
        left = doubted(**given | mend.answers)
        assert not [each for each in left if each.keys == doubt.keys], mend.label


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"engineers": 2.5}, "Engineers: give a whole number"),
        ({"engineers": 4, "elsewhere": 4}, "leaves none of the 4"),
        ({"steps": [{"name": "Review"}]}, "a step called Review already"),
        ({"hours": ["9 to 5"]}, "Working hours: '9 to 5' is not a span"),
    ],
)
def test_a_wrong_answer_is_refused_in_its_own_words(given, said):
    with pytest.raises(InputError, match=said):
        Answers(given)


def test_the_interview_runs_the_team_and_ends_on_the_question_that_fits():
    notebook = Notebook("seed=7")
    given = {"name": "Pay: <b>#1", "target_days": 4}
    reply = call(notebook.describe, "describe", given=given, measured={})
    assert (notebook.scenario.model.name, notebook.scenario.seed) == ("Pay: <b>#1", 7)
    assert parse_qs(reply["question"])["target"] == ["85% of feature tickets within 4 days"]
    assert len(reply["pages"]) == 10
    behind = call(notebook.describe, "describe", given={"shipped": 60}, measured={})
    assert behind["question"] == "ask=advise"


@pytest.mark.slow
def test_a_history_answers_what_it_can_show(tmp_path):
    for name, content in sample_files():
        (tmp_path / name).write_bytes(content)
    log = flatout.import_history(*sorted(tmp_path.iterdir())).log
    measured = measured_in(log)
    own = log.tickets.deployed & (log.tickets.kind == log.header.kinds.index("human"))
    assert measured["shipped"] == pytest.approx(own.sum() / 13, rel=0.1)
    assert measured["ci_minutes"] == pytest.approx(10, abs=1)
    assert measured["ci_fails"] == pytest.approx(20, abs=4)
    model = parse_model(model_text(Answers({}, measured)))
    assert [is_assumed(model, f"{name}.time.mean") for name in ("ci", "code")] == [False, True]


def reshape(notebook, action, listing, name, value=None, path=()):
    details = {"listing": listing, "name": name, "value": value, "path": list(path)}
    return call(notebook.describe, "reshape", action=action, **details)


FORKED = "example=shared-engineers&kinds.agent.every.mean@7d=1h&review.time.mean=40m"


def test_a_rename_carries_forks_settings_and_the_open_question():
    notebook = Notebook(FORKED)
    option = "Fewer: kinds.agent.every.mean=9h,generate.only=[agent]"
    call(notebook.questions, "ask", query=f"ask=compare&runs=2&option={option}")
    reshape(notebook, "set", "kinds", "agent", "bot", ["name"])
    assert notebook.scenario.settings == {"kinds.bot.every.mean@7d": "1h"}
    assert notebook.scenario.model.stations[3].time.mean_us == 40 * MINUTE
    assert notebook.scenario.edited.startswith("# The inputs are illustrative")
    assert parse_qs(notebook.questions.form["query"])["option"] == [option.replace("agent", "bot")]


def test_a_kind_with_a_fork_can_be_renamed_in_the_text():
    scenario = Scenario.from_link(FORKED)
    typed = scenario.with_text(scenario.text.replace("agent", "bot"))
    assert typed.model.changes[-1].set == {"kinds.bot.every.mean": "1h"}


def test_a_fork_goes_with_its_part_and_the_reader_is_told():
    notebook = Notebook(FORKED)
    reply = reshape(notebook, "remove", "kinds", "agent")
    assert "“from day 7, 24 agent tickets a day” went with it" in reply["note"]
    assert notebook.scenario.settings == {}


def test_a_refused_edit_changes_nothing():
    notebook = Notebook()
    with pytest.raises(InputError, match="give a chance from 0 to 1"):
        reshape(notebook, "set", "stations", "ci", "150%", ["rework", "chance"])
    assert notebook.scenario == Scenario()


def test_a_qa_step_is_added_named_staffed_and_given_rework():
    notebook = Notebook()
    name = reshape(notebook, "add", "stations", "review")["subject"][1]
    reshape(notebook, "set", "stations", name, "QA", ["name"])
    fields = reshape(notebook, "set", "stations", "QA", 2, ["servers"])["fields"]
    rework = next(each for each in fields if each["path"] == ["rework"])
    reshape(notebook, "set", "stations", "QA", rework["first"], ["rework"])
    reshape(notebook, "set", "stations", "QA", "ci", ["rework", "to"])
    reshape(notebook, "set", "arrivals", "", "24 a day", ["every"])
    qa = notebook.scenario.model.stations[-1]
    assert (qa.name, qa.servers, qa.rework.chance, qa.rework.to) == ("QA", 2, 0.1, "ci")
    assert notebook.scenario.model.arrivals.every.mean_us == HOUR


def test_a_pool_takes_over_the_stations_that_are_ticked():
    notebook = Notebook()
    pool = reshape(notebook, "add", "pools", "")["subject"][1]
    reshape(notebook, "set", "pools", pool, ["code", "review"], ["works_at"])
    reshape(notebook, "set", "pools", pool, ["review"], ["works_at"])
    staff = [(each.servers, each.pools) for each in notebook.scenario.model.stations]
    assert staff == [(1, ()), ("unlimited", ()), (None, (pool,))]


def test_a_download_holds_the_settings_and_forks_and_uploads_as_the_same_team():
    notebook = Notebook(FORKED)
    content = call(notebook.describe, "download", query=notebook.scenario.query)
    for index, file in enumerate([content.decode().encode("utf-16"), b"a,b\n1,2\n"]):
        notebook.describe.do_chunk(index, f"{index}.yaml", 0, file)
    team, wrong = call(notebook.describe, "upload")
    assert Scenario.from_link(team["query"]).model == notebook.scenario.model
    assert wrong["problem"].startswith("1.yaml: ")


@pytest.mark.parametrize("seed", range(20))
def test_every_key_that_a_model_uses_is_in_its_parts_form(seed):
    model = random_model(seed)
    for part in (model.arrivals, *model.stations, *model.pools, *model.kinds):
        in_form = {field.path[0] for field in form_of(model, part)}
        assert set(part.to_data()) - {"assumed"} <= in_form


def test_the_editor_has_help_for_every_key():
    types = keys_help()
    assert all(key["help"] for keys in types.values() for key in keys.values())
    assert set(fields_of(Model)) == set(types["Model"])


@pytest.mark.slow
def test_how_sure_points_first_at_the_assumed_input_that_matters_most():
    text = example_text("factory").replace("time: 10m", "time: 10m, assumed: [time, rework]")
    found = flatout.sensitivity(flatout.load(parse_model(text), ["horizon=2d"]), runs=4)
    widest = next(swing.input for swing in found.swings if swing.input.station == "ci")
    assert found.verdict.startswith(f"Measure the {widest.label} first: of 2 inputs")
    assert found.tables()[0].rows[0][0] == f"{widest.label} (assumed)"


def test_a_team_and_its_answers_as_a_browser_keeps_them_still_open():
    stored = Path(__file__).parents[1] / "fixtures/browser-teams-1.json"
    team, kept = json.loads(stored.read_text()).values()
    assert Scenario.from_link(team["query"]).model.name == "Payments"
    answers = Answers(kept["given"], kept["measured"])
    assert not any(map(answers.are_assumed, kept["given"]))


def test_the_edited_model_that_the_release_kept_gives_its_run():
    stored = Path(__file__).parents[1] / "fixtures/browser-edited-model-1.txt"
    scenario = Scenario.from_link(stored.read_text().strip())
    assert flatout.run(scenario.model).hash.startswith("df1d7e6f40d09253")


@pytest.mark.parametrize(("release", "days"), [("fortnightly", 14), ("monthly", 30)])
def test_a_release_rarer_than_weekly_makes_a_change_wait_half_its_period(release, days):
    last = parse_model(model_text(Answers({"release": release}))).stations[-1]
    assert (last.name, last.servers) == ("release", "unlimited")
    assert last.time.mean_us == days / 2 * 86_400e6


@pytest.mark.parametrize(("away", "later"), [(6, -8), (2, 8), (11, 6)])
def test_two_time_zones_share_the_work_and_the_headline_counts_both(away, later):
    given = {"engineers": 15, "elsewhere": away, "later": later, "agents": 1}
    found = flatout.replicate(parse_model(model_text(Answers(given))), runs=2)
    busy = [found.settled[f"pools.zone-{n}.utilization"].mean for n in (1, 2)]
    assert abs(busy[0] - busy[1]) < 0.25
    together = (busy[0] * (15 - away) + busy[1] * away) / 15
    assert f"the engineers {together:.0%} busy" in found.headline

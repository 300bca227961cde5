"""The most that meets a target, on loops of agents that can be worked out by hand."""

import json

import pytest

import flatout
from flatout.experiments.levers.inputs import with_texts
from flatout.experiments.levers.moves import moves_of
from flatout.experiments.runs.trials import Simulator
from flatout.experiments.sweep.absorb import absorbing
from flatout.experiments.targets import Target
from flatout.spec.durations import DAY
from flatout_view.report import answer_html

AGENTS = "kinds.agent.at_once"
# Up to 4 agents nobody waits. Past that the reviewer is full, and a ticket takes an hour an agent.
LOOP = flatout.load(
    {
        "horizon": "20d",
        "kinds": [{"name": "agent", "at_once": 2, "role": "agent"}],
        "stations": [
            {"name": "write", "servers": "unlimited", "time": "3h", "cost": {"per_visit": 2}},
            {
                "name": "review",
                "servers": 1,
                "role": "reviewer",
                "time": "1h",
                "cost": {"per_server_hour": 100},
            },
        ],
    }
)
TARGET = "85% within 630m"


def absorbed(model, **request):
    simulator = Simulator()
    return simulator.finish(absorbing(simulator, flatout.load(model), runs=2, **request))


@pytest.fixture(scope="module")
def found():
    return flatout.sweep(LOOP, [f"{AGENTS}=1..40:4"], target=TARGET, runs=2)


def test_a_range_gives_the_exact_count_though_its_steps_pass_over_it(found):
    data = json.loads(json.dumps(found.to_data()))
    assert (data["meets_up_to"], data["meets_up_to_ci95"], found.meets_up_to) == (10, [10, 10], 10)
    outcomes = {int(point["settings"][AGENTS]): point["meets"] for point in data["points"]}
    assert all(meets == (count <= 10) for count, meets in outcomes.items())
    assert {10, 11} <= set(outcomes)


def test_the_answer_gives_the_number_its_doubt_its_limit_its_cost_and_what_raises_it(found):
    assert found.verdict == (
        "This team can take 10 agents and still ship 85% of tickets within 10.5 h. "
        "Past that, too many tickets take over 10.5 h, "
        "and each further agent ships almost nothing. "
        "What limits it is the time of the reviewers, who are then 100% busy. "
        "The single change that raises the limit most, to 20, is one more reviewer, "
        "for 168 more hours of people's time a week. "
        "The limit is 9 if the reviewers take 10% longer than modelled, and 11 if 10% less. "
        "With 10 agents, the team costs 2,448 a day: "
        "2,400 for reviewers and 48.0 for tokens at write."
    )
    before, after = answer_html(found, interactive=True).split("More on this answer")
    assert ("one more reviewer" in before, "the team costs" in after) == (True, True)
    raised = {each["change"]: each["meets_up_to"] for each in found.to_data()["changes"]}
    assert (raised["20% less time at review"], raised["20% less time at write"]) == (13, 10)


def test_its_picture_has_the_target_and_a_button_for_each_change(found):
    markup = answer_html(found, interactive=True)
    assert "up to 10</text>" in markup
    assert "Load: one more reviewer" in markup


@pytest.mark.parametrize(
    ("over", "value", "words"),
    [
        (f"{AGENTS}=2,8,16", 8, "At 16, the next value tried"),
        (f"{AGENTS}=2,3", 3, "at least 3 agents"),
        (f"{AGENTS}=12,20", None, "No number of agents from 12 to 20 meets"),
        ("write.time.mean=3h,9h,10h", "9h", "where the write mean time is up to 9 h"),
    ],
)
def test_a_list_is_answered_from_its_own_values(over, value, words):
    answer = flatout.sweep(LOOP, [over], target=TARGET, runs=2)
    assert answer.to_data()["meets_up_to"] == value
    assert words in answer.verdict
    assert len(answer.points) == over.count(",") + 1


def test_a_target_that_takes_enough_of_something_says_from_where():
    answer = flatout.sweep(LOOP, [f"{AGENTS}=1..9:3"], target="17 deploys a day", runs=2)
    assert "number of agents is from 3 to 9" in answer.verdict


def test_a_map_counts_the_points_that_meet_it():
    over = [f"{AGENTS}=4,16", "review.servers=1,2"]
    answer = flatout.sweep(LOOP, over, target=TARGET, runs=2)
    assert answer.verdict.endswith("is met at 3 of the 4 points.")
    assert answer.to_data()["meets_up_to"] is None


def test_absorb_finds_its_own_range_and_target_and_tries_the_options_given():
    answer = absorbed(LOOP, options=["Three: review.servers=3"])
    assert (str(answer.target), answer.meets_up_to) == ("85% within 6h", 6)
    assert "raises the limit most, to 18, is Three" in answer.verdict


def test_absorb_drafts_its_number_before_the_points_past_it():
    simulator, drafts = Simulator(), []
    for _ in absorbing(simulator, LOOP, target=TARGET, runs=2):
        drafts += [simulator.draft()] if simulator.draft else []
    first = next(each for each in drafts if each.ceiling)
    assert not first.is_complete
    assert "can take 10 agents" in answer_html(first, interactive=True)
    assert {each.meets_up_to for each in drafts} == {None, 10}


def test_a_ceiling_below_every_value_tried_is_not_called_none():
    verdict = flatout.sweep(LOOP, [f"{AGENTS}=10,11"], target=TARGET, runs=2).verdict
    assert "The limit is under 10 if the reviewers take 10% longer" in verdict
    assert "each further" not in verdict


def test_busy_people_are_no_bottleneck_while_only_more_agents_would_ship_more():
    kinds = "[{name: agent, at_once: 1, role: agent}, {name: feature, every: 70m}]"
    model = flatout.load(LOOP, [f"kinds={kinds}", "write.time=20h"])
    point, _ = flatout.sweep(model, [f"{AGENTS}=1,2"], runs=2).points.values()
    assert point.trial.mean("review.utilization") > 0.88
    assert point.bottleneck == "the number of agents"


def test_agents_are_not_called_the_bottleneck_of_a_target_that_more_of_them_would_miss():
    answer = flatout.sweep(LOOP, [f"{AGENTS}=1,2"], target=TARGET, runs=2)
    assert "What limits output" in answer_html(answer, interactive=False)
    verdict = flatout.sweep(LOOP, [f"{AGENTS}=1,2"], runs=2).verdict
    assert "Output grows with the number of agents throughout." in verdict


def test_an_overloaded_point_shows_no_share_on_time_and_no_settled_wait():
    kinds = "[{name: agent, at_once: 1, role: agent, priority: -1}, {name: feature, every: 2h}]"
    model = flatout.load(LOOP, [f"kinds={kinds}"])
    answer = flatout.sweep(model, [f"{AGENTS}=1,9"], target="85% of feature within 2d", runs=2)
    met, overloaded = answer.tables()[-1].rows
    assert (met[-2], overloaded[-2]) == ("100.0%, met", "missed")
    assert overloaded[-3].endswith(" so far")


def test_absorb_says_that_agents_who_only_take_work_make_none():
    verdict = absorbed(flatout.load("factory", ["horizon=4d"])).verdict
    assert "the bottleneck is review" in verdict
    assert "agents only take the work that arrives" in verdict


@pytest.mark.parametrize("words", ["feature", "Features", "feature tickets"])
def test_a_target_names_a_kind_as_people_would(words):
    setup = Simulator().setup(flatout.load("agent-team"), 2, 2)
    target = Target.parse(f"85% of {words} within 3 days").fitted_to(setup)
    assert target == Target(0.85, 3 * DAY, "feature") == Target.parse(str(target))
    assert target.metric == "kinds.feature.on_time_share"


def test_a_kind_that_the_model_lacks_is_refused():
    with pytest.raises(flatout.InputError, match=r"unknown kind .featur.*feature"):
        flatout.sweep("agent-team", target="85% of featur within 3d")


def loop(seed, agents=1, reviewers=1):
    return flatout.run(flatout.load(LOOP, {AGENTS: agents, "review.servers": reviewers}), seed=seed)


def test_sweep_takes_a_function():
    answer = flatout.sweep(loop, ["agents=1..16:4"], target=TARGET, runs=2)
    assert answer.meets_up_to == 10
    assert "<svg" in answer_html(answer)
    grid = flatout.sweep(loop, ["agents=2,8", "reviewers=1,2"], runs=2)
    rates = [row["deploys_per_day"] for row in grid.rows()]
    assert rates == pytest.approx([12, 12, 24, 48], rel=0.02)
    with pytest.raises(flatout.InputError, match="cannot take a seed and people"):
        flatout.sweep(loop, ["people=1..3"])


def test_advice_tries_what_can_be_changed_about_agents():
    model = flatout.load("agent-team", [f"{AGENTS}=8", f"{AGENTS}@30d=12"])
    moves = {move.label: move.settings for move in moves_of(model)}
    assert moves["3 more agents"] == {AGENTS: "11", f"{AGENTS}@30d": "15"}
    assert moves["3 fewer agents"] == {AGENTS: "5", f"{AGENTS}@30d": "9"}
    assert moves["a cap of 2 on the size of agent tickets"] == {"kinds.agent.max_size": "2"}
    assert moves["protecting focus at code"] == {"code.interruptible": "none"}
    sooner = with_texts(model, moves["answering agents sooner at steer"])
    steer, review = (s for s in sooner.stations if s.name in ("steer", "review"))
    assert (steer.priority < review.priority, str(review.interruptible)) == (True, "10m")


def test_more_agents_are_advised_only_while_they_ship_more():
    best = flatout.advise(LOOP, runs=2).best
    assert best.move.label == "one more agent"
    assert best.extra_cost == pytest.approx(2 * 20 * 24 / 4, rel=0.02)  # tokens, every 4 hours
    full = flatout.advise(flatout.load(LOOP, {AGENTS: 12}), runs=2)
    assert full.best.move.label == "one more reviewer"
    assert "With 3 fewer agents, though, p85 lead time falls by 3.0 h" in full.verdict


def test_a_line_of_cost_that_doubles_is_told_of_beside_payroll():
    rich = flatout.load(LOOP, {"review.cost.per_server_hour": 10_000})
    (option,) = flatout.compare(rich, [f"{AGENTS}=4"], runs=2).options
    assert "cost at write rises by 480 over 20d (100%)" in option.verdict
    assert "too small" not in option.verdict
    assert option.to_data([])["findings"]["cost"] == "worse"


def test_large_changes_that_fail_more_take_more_off_the_sound_work():
    defects = {"chance": 0.2, "sized": True, "kind": "fix", "after": "1m"}
    kinds = [
        {"name": "agent", "at_once": 4, "size": {"empirical": [1, 5]}, "defects": defects},
        {"name": "fix", "share": 0},
    ]
    stations = [{"name": "write", "servers": "unlimited", "time": "1h"}]
    model = flatout.load({"horizon": "60d", "kinds": kinds, "stations": stations})
    log = flatout.run(model)
    simulator = Simulator()
    trial = simulator.finish(simulator.trial(model, 4))
    sizes = log.tickets.size[log.tickets.kind == 0]
    assert trial.mean("sound_work_per_day") == pytest.approx(
        96 * (sizes * 0.8**sizes).mean(), rel=0.03
    )

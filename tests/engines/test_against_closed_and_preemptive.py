"""Endless supplies against mean-value analysis, and interruptions against formulas and Ciw."""

from itertools import pairwise
from math import inf

import ciw
import pytest

import flatout
from flatout.log.events import EventType
from flatout.spec.durations import DAY
from tests.engines.scenes import sharing
from tests.engines.test_against_formulas import SEEDS, exponential, holds_only
from tests.engines.worked import line

pytestmark = pytest.mark.slow

ONE_PERSON = [{"name": "p", "servers": 1}]


def mean_value_analysis(tickets, delay, demands):
    """Tickets a minute and the mean queues of a closed network. Demands are minutes a ticket."""
    queues = [0.0] * len(demands)
    for count in range(1, tickets + 1):
        stays = [demand * (1 + queue) for demand, queue in zip(demands, queues, strict=True)]
        rate = count / (delay + sum(stays))
        queues = [rate * stay for stay in stays]
    return rate, queues


@pytest.mark.parametrize("agents", [2, 6])
def test_a_closed_loop_ships_and_queues_as_mean_value_analysis_says(agents):
    stations = (
        ("generate", "unlimited", {"uniform": ["5m", "25m"]}),
        ("steer", 1, exponential(3), {"rework": {"chance": 0.5, "to": "generate"}}),
        ("review", 1, exponential(8)),
    )
    model = line(*stations, every=None, horizon="60d", kinds=[{"name": "x", "at_once": agents}])
    runs = [flatout.run(model, seed=seed).metrics() for seed in SEEDS]
    rates, queues = zip(
        *(mean_value_analysis(n, 2 * 15, [2 * 3, 8]) for n in (agents, agents - 1, agents + 1)),
        strict=True,
    )
    assert holds_only([run["deploys_per_day"] / 1440 for run in runs], rates[0], rates[1:])
    at_review = [run["review.queue_mean"] + run["review.utilization"] for run in runs]
    assert holds_only(at_review, queues[0][1], [each[1] for each in queues[1:]])


def two_classes(cost, horizon, slow="4m"):
    """Urgent work of a minute every 4, and calm work every 10, for one person."""
    kinds = [
        {"name": "urgent", "every": exponential(4)},
        {"name": "calm", "every": exponential(10)},
    ]
    stations = (
        sharing("a", exponential(1), "p", only="urgent"),
        sharing("b", slow, "p", only="calm", priority=1, interruptible=cost),
    )
    return line(*stations, every=None, horizon=horizon, kinds=kinds, pools=ONE_PERSON)


def test_each_class_stays_as_long_as_the_preemptive_resume_formula_says():
    runs = [flatout.run(two_classes("0", "60d"), seed=seed).metrics() for seed in SEEDS]
    urgent_load, load = 0.25, 0.65
    urgent_residual, residual = 2 / 4 / 2, (2 / 4 + 4**2 / 10) / 2
    calm_wait = residual / ((1 - urgent_load) * (1 - load))
    # Each beside what Cobham's formula gives without interruptions.
    stays = {
        "urgent": (1 + urgent_residual / (1 - urgent_load), 1 + residual / (1 - urgent_load)),
        "calm": (4 / (1 - urgent_load) + calm_wait, 4 + calm_wait),
    }
    for kind, (stay, undisturbed) in stays.items():
        minutes = [60 * run[f"kinds.{kind}.lead_time_mean_hours"] for run in runs]
        assert holds_only(minutes, stay, [undisturbed])


def test_picking_work_up_again_can_itself_be_interrupted():
    runs = [flatout.run(two_classes("1m", "60d"), seed=seed).metrics() for seed in SEEDS]
    # A minute of work brings a quarter of an interruption, whose minute brings a quarter more.
    work = 4 / (1 - 1 / 4)
    assert holds_only([run["b.utilization"] for run in runs], work / 10, [4 / 10, 5 / 10])


def ciw_departures(log, undisturbed, preemption):
    """Given the log's arrivals, and each ticket's work from a run that interrupts nobody."""
    started = undisturbed.type == EventType.START
    work_us = undisturbed.tickets.left_us[undisturbed.id[started] - 1] - undisturbed.t_us[started]
    work_us = dict(zip(undisturbed.id[started].tolist(), work_us.tolist(), strict=True))

    class Work(ciw.dists.Distribution):
        def sample(self, t=None, ind=None):
            return float(work_us.get(ind.id_number, DAY))

    def gaps(kind):
        moments = [0, *log.tickets.arrived_us[log.tickets.kind == kind].tolist(), inf]
        return [ciw.dists.Sequential([float(b - a) for a, b in pairwise(moments)])]

    network = ciw.create_network(
        arrival_distributions={"urgent": gaps(0), "calm": gaps(1)},
        service_distributions={"urgent": [Work()], "calm": [Work()]},
        priority_classes=({"urgent": 0, "calm": 1}, [preemption]),
        number_of_servers=[1],
    )
    simulation = ciw.Simulation(network)
    simulation.simulate_until_max_time(float(DAY))
    records = simulation.get_all_records()
    ends = {"service": [], "interrupted service": []}
    for record in records:
        ends[record.record_type].append((record.exit_date, record.id_number))
    return [sorted(each) for each in ends.values()]


def test_given_the_same_times_ciw_interrupts_and_finishes_each_ticket_to_the_microsecond(run):
    log, undisturbed = (run(two_classes(cost, "2d", exponential(4)), 3) for cost in ("0", None))
    ours = [
        list(zip(log.t_us[chosen].tolist(), log.id[chosen].tolist(), strict=True))
        for event in (EventType.DEPLOY, EventType.INTERRUPT)
        for chosen in [(log.type == event) & (log.t_us < DAY)]
    ]
    assert len(ours[1]) > 100
    assert ours == ciw_departures(log, undisturbed, "resume")
    assert ours != ciw_departures(log, undisturbed, "restart")

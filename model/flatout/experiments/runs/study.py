"""Replications as a study, which a page or a job can pace."""

from flatout.errors import InputError
from flatout.experiments.runs.replications import Replications
from flatout.experiments.runs.replicator import DEFAULT_RUNS, check_runs, rounds
from flatout.experiments.runs.trials import Simulator, Work
from flatout.log.metric_table import THROUGHPUT
from flatout.spec.model import Model


def replicating(
    simulator: Simulator,
    model: Model,
    *,
    runs: int | None = None,
    precision: float | None = None,
    metric: str = THROUGHPUT,
) -> Work[Replications]:
    if precision is None:
        if metric != THROUGHPUT:
            raise InputError("metric says what precision is about; give both, or neither")
        simulator.runs = check_runs(runs, DEFAULT_RUNS)
    replicator = simulator.replicator(model, finds_warmup=True)
    for up_to in rounds(replicator, runs, precision, metric):
        simulator.expect(up_to - replicator.runs)
        yield from simulator.advanced([replicator], up_to)
    return replicator.result()

"""Queueing theory beside a model's replications."""

from dataclasses import dataclass
from typing import Any

from flatout.experiments.answers import OF_THE_MEAN, Answer, Provenance, Table, interval
from flatout.experiments.runs.intervals import Estimate
from flatout.experiments.runs.replications import Replications
from flatout.experiments.runs.study import replicating
from flatout.experiments.runs.trials import Setup, Simulator, Work
from flatout.experiments.theory.theory import WIP_LIMIT, StationTheory, Theory, theory
from flatout.log.claims import Claim
from flatout.log.metric_table import THROUGHPUT, UNDEFINED, describe
from flatout.spec.model import Model
from flatout.spec.network import limit_name
from flatout.spec.traffic import final_era, traffic

_METHOD = (
    "Loads and capacities come from the traffic equations, with rework. Waits are by Erlang C "
    "or mean-value analysis where that is exact, and otherwise by Allen–Cunneen. "
    "They hold in the long run."
)
_OF_THE_LINE = (THROUGHPUT, "lead_time_mean_hours", "wip_mean")


@dataclass(frozen=True, eq=False, repr=False)
class TheoryBesideRuns(Answer):
    theory: Theory
    simulated: Replications | None = None

    @property
    def setup(self) -> Setup:
        """With no runs, for theory alone."""
        if (found := self.simulated) is None:
            return Setup(self.theory.model, "", 0, 0, 0)
        return Setup(self.theory.model, found.engine, found.seed, found.runs, found.warmup_us)

    def estimate(self, metric: str) -> Estimate:
        metrics = self.simulated.shown.metrics if self.simulated else {}
        return metrics.get(metric) or Estimate(None, None, None, 0)

    def claims(self) -> list[Claim]:
        runs = self.simulated if self.theory.is_silent else None
        return [Claim(self.theory.verdict), *(runs.claims() if runs else [])]

    def tables(self) -> list[Table]:
        return [self._stations(), *([self._metrics()] if self.simulated else [])]

    def notes(self) -> list[str]:
        if self.simulated is None:
            return list(self.theory.notes)
        return [*self.theory.notes, self.basis]

    @property
    def basis(self) -> str:
        if self.simulated is None:
            return "Theory is for the long run."
        shown = self.simulated.shown
        slow = f" That takes {shown.slow_to_settle}." * bool(shown.slow_to_settle)
        return f"Theory is for the long run. The simulated figures are from {shown.basis}.{slow}"

    def provenance(self) -> Provenance:
        return Provenance("theory", {}, "What does queueing theory say?", _METHOD)

    def rows(self) -> list[dict[str, Any]]:
        return self.theory.rows()

    def to_data(self) -> dict[str, Any]:
        beside = {"simulation": self.simulated.to_data()} if self.simulated else {}
        return self.theory.to_data() | beside

    def _stations(self) -> Table:
        stations, wait = self.theory.stations, describe("wait_minutes")
        seen = [self.estimate(f"{each.name}.{wait.name}").mean for each in stations]
        waits = [*seen, *(each.wait_minutes for each in stations)]
        rows = [
            [
                station.name,
                UNDEFINED if station.visits is None else f"{station.visits:,.2f}",
                UNDEFINED if station.load is None else f"{station.load:,.0%}",
                describe(THROUGHPUT).text(station.capacity_per_day),
                wait.text(station.wait_minutes, waits),
                *[wait.text(simulated, waits)] * bool(self.simulated),
                method_of(station),
            ]
            for station, simulated in zip(stations, seen, strict=True)
        ]
        heads = ["Station", "Visits", "Load", "Capacity a day", f"{wait.heading} in theory"]
        heads += ["Simulated"] * bool(self.simulated)
        return Table("The stations", [*heads, "Method"], rows, {len(heads)})

    def _metrics(self) -> Table:
        def cells(name: str) -> list[str]:
            metric, run = describe(name), self.estimate(name)
            values = [self.theory.metrics.get(name), run.mean]
            texts = (metric.text(value, values) for value in values)
            return [metric.column, *texts, interval(metric, run.ci95, values)]

        names = dict.fromkeys([*_OF_THE_LINE, *self.theory.metrics])
        heads = ["Metric", "Theory", "Simulated", OF_THE_MEAN]
        return Table("The metrics", heads, [cells(name) for name in names])


def bottleneck_name(found: Theory) -> str | None:
    """In words."""
    name = found.bottleneck
    if name is None or name in found.model.station_names:
        return name
    if name == WIP_LIMIT:
        return "the WIP limit"
    tightest = traffic(final_era(found.model)).tightest
    return limit_name(found.model, tightest.stations, tightest.pools)


def method_of(station: StationTheory) -> str:
    if station.method:
        return station.method
    return str(station.reason) if station.wait_minutes == 0 else f"no formula: {station.reason}"


def theorising(
    simulator: Simulator, model: Model, *, runs: int | None = None
) -> Work[TheoryBesideRuns]:
    found = theory(model)
    simulator.draft = lambda: TheoryBesideRuns(found)
    return TheoryBesideRuns(found, (yield from replicating(simulator, model, runs=runs)))

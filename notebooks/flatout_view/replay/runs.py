"""A scenario's replications, made a chunk at a time, and packed for runs.ts to read."""

from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flatout import InputError, Model, Replications, limits
from flatout.experiments.runs.outlook import looking_ahead
from flatout.experiments.runs.replications import Outlook
from flatout.experiments.runs.replicator import DEFAULT_RUNS, Replicator, Source, make
from flatout.experiments.runs.trials import Simulator, Work
from flatout.log.course import (
    SAMPLED_DEPLOYED,
    SAMPLED_DOOR,
    SAMPLED_QUEUES,
    is_sure_to_fall_behind,
)
from flatout.log.metrics import counting_unfinished
from flatout.spec.durations import HOUR
from flatout_view.replay.charts.series import DOOR_STATION
from flatout_view.replay.packing import Table, pack
from flatout_view.replay.panel import figures_of_runs


class Ensemble:
    """The runs to the horizon, which give the bands, and a model's `Outlook`."""

    def __init__(
        self, source: Source, seed: int, unforked: Model | None = None, *, only_bands: bool = False
    ) -> None:
        self.seed = None if callable(source) else seed
        """That of the first run; None where a function may make other seeds of it."""
        self.total = min(DEFAULT_RUNS, limits.SEED - seed + 1)
        self.problem = ""
        self._simulator = Simulator(seed=seed, max_events=limits.EVENTS_IN_PAGE)
        self._replicator: Replicator = self._simulator.plain_replicator(source, always_sample=True)
        self._samples: list[NDArray[Any]] = []
        self._outlook = Outlook()
        self._looking: Work[Outlook] | None = None
        self.found: Replications | None = None
        if callable(source) or only_bands:
            return
        self._looking = looking_ahead(self._simulator, source, self.total, unforked=unforked)
        # Quick work joins the first answer. Anything longer must not hold up the replayed run.
        if not source.changes and is_sure_to_fall_behind(source):
            self._look_ahead(self._looking)
        if next(self._replicator.batches(self.total)).runs == self.total:
            self._run_to_the_horizon()

    @property
    def times_us(self) -> tuple[int, ...]:
        return self._replicator.sample_times_us

    @property
    def has_figures(self) -> bool:
        """Not before the outlook, which could change them by a third."""
        return self.found is not None and self._looking is None

    @property
    def done(self) -> int:
        """How many seeds have had all their runs."""
        share = min(self._simulator.progress, 0.999) if self._looking else 1
        return min(self._replicator.runs, int(share * self.total))

    def advance(self) -> None:
        """Makes the next chunk of runs, if any are left."""
        if self._looking is None or self._replicator.runs <= self.done:
            self._run_to_the_horizon()
        else:
            self._look_ahead(self._looking)

    def _look_ahead(self, looking: Work[Outlook]) -> None:
        try:
            next(looking)
            return
        except StopIteration as end:
            self._outlook = end.value
        except InputError as error:
            self.problem = f"These figures are only for the horizon: {error}."
        self._looking, self.found = None, self.found and self.found.with_outlook(self._outlook)

    def _run_to_the_horizon(self) -> None:
        batch = next(self._replicator.batches(self.total), None)
        if batch is None:
            return
        try:
            outcome = make(batch)
            if self._samples and outcome.samples.shape[2] != len(self._samples[0]):
                raise InputError("simulate() gave a run with other stations")
        except InputError as error:
            self.total = self._replicator.runs
            self.problem = f"The replications stopped after {self.total} runs: {error}."
            self._looking = None
            return
        self._replicator.add(outcome)
        # The narrowest type, because NumPy sorts up to 16 bits by radix, several times as fast.
        narrowest = np.min_scalar_type(int(outcome.samples.max()))
        self._samples.append(outcome.samples.T.astype(narrowest, order="C"))
        self.found = self._replicator.result().with_outlook(self._outlook)

    def band(self) -> NDArray[np.float32]:
        """The runs' 5th and 95th percentiles, each by a sample's column and then by time."""
        ordered = np.sort(np.concatenate(self._samples, axis=2), kind="stable")
        position = np.array([0.05, 0.95]) * (self._replicator.runs - 1)
        below, above = (ordered[:, :, whole(position).astype(int)] for whole in (np.floor, np.ceil))
        edges: NDArray[np.float32] = (below + (above - below) * (position % 1)).astype(np.float32)
        return edges.transpose(2, 0, 1)


def pack_runs(ensemble: Ensemble) -> bytes:
    found = ensemble.found
    told = found if ensemble.has_figures else None
    meta: dict[str, Any] = {
        "seed": ensemble.seed,
        "done": ensemble.done,
        "total": ensemble.total,
        "banded": found.runs if found else 0,
        "problem": ensemble.problem,
        "headline": told.headline if told else "",
        "figures": [asdict(each) for each in figures_of_runs(told)] if told else [],
        "basis": told.shown.length if told else "",
    }
    if found is None:
        return pack(meta, {})
    lead_times = counting_unfinished(found.values, found.header)
    values = {
        "deploys_per_day": found.values["deploys_per_day"],
        "lead_time_p85_us": lead_times["lead_time_p85_hours"] * HOUR,
    }
    return pack(meta, {"values": values, **_bands(ensemble)})


def _bands(ensemble: Ensemble) -> dict[str, Table]:
    columns = {"deployed": SAMPLED_DEPLOYED, f"queue:{DOOR_STATION}": SAMPLED_DOOR}
    band = ensemble.band()
    columns |= {f"queue:{at - SAMPLED_QUEUES}": at for at in range(SAMPLED_QUEUES, band.shape[1])}
    low, high = ({name: edge[at] for name, at in columns.items()} for edge in band)
    return {"samples": {"t_us": np.array(ensemble.times_us, np.int64)}, "low": low, "high": high}

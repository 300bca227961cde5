"""A scenario's replications, made a chunk at a time, and packed for runs.ts to read."""

from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flatout import InputError, Log, Model, Replications, limits
from flatout.engines.batches import run_batch
from flatout.experiments.runs.programs import Program, ProgramReplicator
from flatout.experiments.runs.replicator import DEFAULT_RUNS, SAMPLE_STEPS, Replicator
from flatout.log.course import SAMPLED_DEPLOYED, SAMPLED_DOOR, SAMPLED_QUEUES, samples
from flatout.spec.durations import HOUR
from flatout_view.replay.charts.series import DOOR_STATION
from flatout_view.replay.packing import Table, pack
from flatout_view.replay.panel import mean_figures


class Ensemble:
    def __init__(self, model: Model, seed: int) -> None:
        self.seed: int | None = seed
        """That of the first run; None where a function may make other seeds of it."""
        self.total = min(DEFAULT_RUNS, limits.SEED - seed + 1)
        self.found: Replications | None = None
        self.problem = ""
        self._replicator = Replicator(
            model, seed=seed, max_events=limits.EVENTS_IN_PAGE, always_sample=True
        )
        self.times_us = self._replicator.sample_times_us
        self._samples: list[NDArray[Any]] = []
        # Quick work joins the first answer. Anything longer must not hold up the replayed run.
        if next(self._replicator.batches(self.total)).runs == self.total:
            self.advance()

    @staticmethod
    def of(subject: Model | Program, seed: int) -> "Ensemble":
        return _Called(subject, seed) if callable(subject) else Ensemble(subject, seed)

    @property
    def done(self) -> int:
        return self._replicator.runs

    def advance(self) -> None:
        """Makes the next chunk of runs, if any are left."""
        batch = next(self._replicator.batches(self.total), None)
        if batch is None:
            return
        try:
            outcome = run_batch(batch)
        except InputError as error:
            self.problem = f"The replications stopped after {self.done} runs: {error}."
            self.total = self.done
            return
        self._replicator.add(outcome)
        # The narrowest type, because NumPy sorts up to 16 bits by radix, several times as fast.
        narrowest = np.min_scalar_type(int(outcome.samples.max()))
        self._samples.append(outcome.samples.T.astype(narrowest, order="C"))
        self.found = self._replicator.result()

    def band(self) -> NDArray[np.float32]:
        """The runs' 5th and 95th percentiles, each by a sample's column and then by time."""
        ordered = np.sort(np.concatenate(self._samples, axis=2), kind="stable")
        position = np.array([0.05, 0.95]) * (self.done - 1)
        below, above = (ordered[:, :, whole(position).astype(int)] for whole in (np.floor, np.ceil))
        edges: NDArray[np.float32] = (below + (above - below) * (position % 1)).astype(np.float32)
        return edges.transpose(2, 0, 1)


class _Called(Ensemble):
    """Of a function, whose logs are sampled here."""

    def __init__(self, program: Program, seed: int) -> None:
        self.seed, self.total = None, min(DEFAULT_RUNS, limits.SEED - seed + 1)
        self.found, self.problem, self._samples = None, "", []
        self._program = program
        self._calls = ProgramReplicator(self._sampled, seed=seed, engine=None, warmup="0")

    @property
    def done(self) -> int:
        return self._calls.runs

    def advance(self) -> None:
        try:
            self.found = self._calls.run(self.done + 1, None, None)
        except InputError as error:
            self.problem = f"The replications stopped after {self.done} runs: {error}."
            self.total = self.done

    def _sampled(self, seed: int) -> Log:
        log = self._program(seed)
        if not self._samples:
            end_us, self._stations = log.header.horizon_us, log.header.stations
            self.times_us = tuple(end_us * at // SAMPLE_STEPS for at in range(SAMPLE_STEPS + 1))
        if log.header.stations != self._stations:
            raise InputError("simulate() gave a run with other stations")
        self._samples.append(samples(log, np.array(self.times_us)).T[:, :, None])
        return log


def pack_runs(ensemble: Ensemble) -> bytes:
    found = ensemble.found
    meta: dict[str, Any] = {
        "seed": ensemble.seed,
        "done": ensemble.done,
        "total": ensemble.total,
        "problem": ensemble.problem,
        "headline": found.headline if found else "",
        "figures": [asdict(each) for each in mean_figures(found)] if found else [],
    }
    if found is None:
        return pack(meta, {})
    values = {
        "deploys_per_day": found.values["deploys_per_day"],
        "lead_time_p85_us": found.values["lead_time_p85_hours"] * HOUR,
    }
    return pack(meta, {"values": values, **_bands(ensemble)})


def _bands(ensemble: Ensemble) -> dict[str, Table]:
    columns = {"deployed": SAMPLED_DEPLOYED, f"queue:{DOOR_STATION}": SAMPLED_DOOR}
    band = ensemble.band()
    columns |= {f"queue:{at - SAMPLED_QUEUES}": at for at in range(SAMPLED_QUEUES, band.shape[1])}
    low, high = ({name: edge[at] for name, at in columns.items()} for edge in band)
    return {"samples": {"t_us": np.array(ensemble.times_us, np.int64)}, "low": low, "high": high}

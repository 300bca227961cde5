"""Finds the cheapest staffing. docs/methods.md gives the method, and what it assumes."""

import math
from collections.abc import Sequence

import numpy as np

from flatout import limits
from flatout.experiments.advise.bisection import Counts, least, lightest, replaced
from flatout.experiments.advise.staffing import Staffing, Team
from flatout.experiments.levers.crews import crews_of
from flatout.experiments.levers.inputs import with_texts
from flatout.experiments.levers.overrides import held
from flatout.experiments.runs.replicator import Replicator
from flatout.experiments.runs.trials import Setup, Simulator, Trial, Work
from flatout.experiments.targets import Target
from flatout.spec.durations import HOUR
from flatout.spec.hours import ALWAYS
from flatout.spec.model import Model, Pool
from flatout.spec.network import on_calendar
from flatout.spec.traffic import demand_per_us, final_era, outgrows_capacity, traffic

_UNLIMITED = limits.SERVERS + 1
_MOST_TRIES = 150
_MOST_CONFIRMATIONS = 4
_FEW_STATIONS = 6
"""Up to here, the staffings above the floor are few enough to try in order."""
_MOST_TRIES_FOR_MANY = 20
_MOST_TRIMS = 4
_MOST_SHOWN = 24
_MOST_SHOWN_FOR_MANY = 10
_FEW_RUNS = 8


class StaffingSearch:
    def __init__(self, simulator: Simulator, setup: Setup, target: Target) -> None:
        target = target.fitted_to(setup)
        self._simulator, self._setup, self._target = simulator, setup, target
        self._last = final_era(setup.model)
        self._crews = crews_of(self._last)
        self._prices = [_price(crew.pool, setup) for crew in self._crews]
        self._trials: dict[Counts, Trial] = {}
        self._refuted: set[Counts] = set()
        self._is_exhaustive = True
        self._is_few = len(self._crews) <= _FEW_STATIONS
        count = len(self._crews)
        simulator.expect(setup.runs * (6 + 5 * min(count, _FEW_STATIONS)) + 3 * _FEW_RUNS * count)

    def work(self) -> Work[Staffing]:
        now = tuple(crew.size for crew in self._crews)
        plenty = (_UNLIMITED,) * len(now)
        yield from self._run([now, plenty])
        self._target.check_counts(self._trials[plenty])
        best = confirmation = None
        if (yield from self._passes(plenty)) and (
            floor := (yield from self._floor(plenty))
        ) is not None:
            best, confirmation = yield from self._confirmed(floor)
        shown = [now, *self._near(now if best is None else best)]
        yield from self._run(shown)
        teams = {counts: self._team(counts, self._trials[counts]) for counts in shown}
        return Staffing(
            self._setup,
            self._target,
            teams[now],
            self._trials[plenty],
            None if best is None else teams[best],
            confirmation,
            tuple(sorted(teams.values(), key=lambda team: (team.cost, *team.servers.values()))),
            self._is_exhaustive,
        )

    def _near(self, centre: Counts) -> list[Counts]:
        """It and its neighbours, to show what a little more or less would buy."""
        varied = self._by_wait(centre)[: _FEW_STATIONS if self._is_few else 2]
        steps = [replaced(centre, at, centre[at] + by) for at in varied for by in (-1, 1, 2)]
        steps += [tuple(count + by for count in centre) for by in (1, 2)]
        valid = [each for each in steps if all(1 <= count <= limits.SERVERS for count in each)]
        tried = sorted(
            (counts for counts in self._trials if _UNLIMITED not in counts),
            key=lambda counts: math.dist(counts, centre),
        )
        most = _MOST_SHOWN if self._is_few else _MOST_SHOWN_FOR_MANY
        return list(dict.fromkeys([centre, *sorted(self._refuted), *valid, *tried]))[:most]

    def _by_wait(self, counts: Counts) -> list[int]:
        """The indices, from where the most work waits for what a server costs."""
        trial, least_price = self._trials[counts], min(filter(None, self._prices), default=1)

        def waiting(index: int) -> float:
            names = (self._last.station_names[at] for at in self._crews[index].stations)
            queue = sum(trial.mean(f"{name}.queue_mean") or 0 for name in names)
            unpriced = least_price / (10 if self._crews[index].are_people else 100)
            return queue / (self._prices[index] or unpriced)

        return sorted(range(len(counts)), key=waiting, reverse=True)

    def _floor(self, plenty: Counts) -> Work[Counts | None]:
        """The fewest that each crew can do with when no other holds the work up."""
        floor = []
        for index, guess in enumerate(self._guesses()):

            def passes(count: int, index: int = index) -> Work[bool]:
                return self._passes(replaced(plenty, index, count))

            if (count := (yield from least(passes, guess, limits.SERVERS))) is None:
                return None
            floor.append(count)
        return tuple(floor)

    def _guesses(self) -> list[int]:
        flow, model = traffic(self._last), self._last
        rate = demand_per_us(model)
        if not self._target.within_us:
            rate = min(rate, self._target.at_least / (24 * HOUR))
        capacities = (min(flow.capacity_per_us[at] for at in c.stations) for c in self._crews)
        return [
            math.ceil(min(crew.size * rate / capacity, limits.SERVERS))
            if math.isfinite(rate) and capacity
            else 1
            for crew, capacity in zip(self._crews, capacities, strict=True)
        ]

    def _confirmed(self, floor: Counts) -> Work[tuple[Counts | None, Team | None]]:
        """A search picks what was lucky on its seeds, so a winner must win again on new ones."""
        runs, within_us = self._setup.runs, self._target.within_us
        best = again = None
        for attempt in range(_MOST_CONFIRMATIONS):
            if (found := (yield from self._cheapest(floor))) is None:
                break
            skip = runs * (1 + 2 * attempt)
            model = self._model(found)
            trial = yield from self._simulator.trial(
                model, 2 * runs, skip=skip, within_us=within_us
            )
            best, again = found, self._team(found, trial)
            if again.meets:
                break
            self._refuted.add(found)
        return best, again

    def _cheapest(self, floor: Counts) -> Work[Counts | None]:
        """By price, then by the people who have none, and then by such agents and machines."""
        grown = None
        if not self._is_few:
            grown = yield from self._grown(floor)
            extra = sum(grown or floor) - sum(floor)
            if grown and math.comb(len(floor) + extra, extra) > _MOST_TRIES_FOR_MANY:
                self._is_exhaustive = False
                return grown
        free = [not price for price in self._prices]
        people = [float(f and crew.are_people) for f, crew in zip(free, self._crews, strict=True)]
        machines = [is_free - person for is_free, person in zip(free, people, strict=True)]
        # Each round has plenty of whatever a later round counts.
        found: list[Counts] = [(_UNLIMITED,) * len(floor)]
        for weights in filter(any, (self._prices, people, machines)):
            starts, found = found, []
            for start in starts:
                lean = tuple(f if w else n for n, f, w in zip(start, floor, weights, strict=True))
                found += yield from lightest(self._passes, lean, weights, _MOST_TRIES)
        if found:
            yield from self._run(found)
            reached = {c: self._trials[c].mean(self._target.metric) or 0 for c in found}
            return min(found, key=lambda c: (self._heads(c), sum(c), -reached[c]))
        self._is_exhaustive = False
        return grown or (yield from self._trimmed(floor))

    def _grown(self, floor: Counts) -> Work[Counts | None]:
        """For many stations: adds where most waits until it passes, then tries without a few."""
        counts = floor
        for _ in range(_MOST_TRIES + 4 * len(floor)):
            if (yield from self._passes(counts)):
                break
            if counts not in self._trials:
                yield from self._run([counts], _FEW_RUNS)
            index = self._by_wait(counts)[0]
            counts = replaced(counts, index, min(counts[index] + 1, limits.SERVERS))
        else:
            return None
        added = [index for index in reversed(self._by_wait(counts)) if counts[index] > floor[index]]
        for index in added[:_MOST_TRIMS]:
            if (yield from self._passes(fewer := replaced(counts, index, counts[index] - 1))):
                counts = fewer
        return counts

    def _trimmed(self, floor: Counts) -> Work[Counts | None]:
        """When there are too many to try: adds to every station, then cuts the dearest first."""

        def raised(extra: int) -> Counts:
            return tuple(min(count + extra, limits.SERVERS) for count in floor)

        extra = yield from least(lambda n: self._passes(raised(n)), 1, limits.SERVERS)
        if extra is None:
            return None
        counts = raised(extra)
        for index in sorted(range(len(floor)), key=lambda index: -self._prices[index]):

            def passes(count: int, index: int = index, counts: Counts = counts) -> Work[bool]:
                return self._passes(replaced(counts, index, count))

            fewest = yield from least(passes, counts[index], counts[index])
            counts = replaced(counts, index, fewest or counts[index])
        return counts

    def _passes(self, counts: Counts) -> Work[bool]:
        if counts in self._refuted or any(count > _UNLIMITED for count in counts):
            return False
        if self._target.within_us and outgrows_capacity(self._model(counts)):
            return False
        settling = self._target.settled(self._simulator, self._replicator(counts), self._setup.runs)
        self._trials[counts] = yield from settling
        return self._target.is_met(self._trials[counts])

    def _run(self, wanted: Sequence[Counts], runs: int = limits.RUNS) -> Work[None]:
        """Takes each up to `runs`, or to all of the study's."""
        distinct = list(dict.fromkeys(wanted))
        replicators = [self._replicator(counts) for counts in distinct]
        trials = yield from self._simulator.advanced(replicators, min(runs, self._setup.runs))
        self._trials.update(zip(distinct, trials, strict=True))

    def _replicator(self, counts: Counts) -> Replicator:
        if counts in self._trials:
            return self._trials[counts].replicator
        return self._simulator.replicator(self._model(counts), within_us=self._target.within_us)

    def _settings(self, counts: Counts) -> dict[str, str]:
        texts = ("unlimited" if count == _UNLIMITED else str(count) for count in counts)
        paths = (f"{crew.key}.servers" for crew in self._crews)
        return held(self._setup.model, dict(zip(paths, texts, strict=True)))

    def _model(self, counts: Counts) -> Model:
        return with_texts(self._setup.model, self._settings(counts))

    def _team(self, counts: Counts, trial: Trial) -> Team:
        pairs = list(zip(self._crews, counts, strict=True))
        meets = self._target.is_met(trial) and counts not in self._refuted
        words = {crew.key: crew.counted(count) for crew, count in pairs}
        return Team(
            {c.key: n for c, n in pairs},
            self._settings(counts),
            trial,
            meets,
            words,
            self._heads(counts),
        )

    def _heads(self, counts: Counts) -> int:
        people = [n for crew, n in zip(self._crews, counts, strict=True) if crew.are_people]
        return sum(people or counts)


def _price(pool: Pool, setup: Setup) -> float:
    """Of one more server. Busy hours are left out: the work is the same whoever does it."""
    window = np.array([setup.warmup_us, setup.model.horizon])
    start, end = (on_calendar(setup.model, pool.hours, pool.holidays) or ALWAYS).duty_before(window)
    return pool.cost.per_server_hour * float(end - start) / HOUR if pool.cost else 0.0

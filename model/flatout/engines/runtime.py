"""The one interface that every engine stands behind."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flatout import limits
from flatout.engines.plan import Plan, compile_plan
from flatout.errors import InputError, quoted
from flatout.log.columns import instant_numbers
from flatout.log.events import EventType
from flatout.log.header import Header
from flatout.log.log import Log
from flatout.spec.dates import parse_moment
from flatout.spec.durations import Duration
from flatout.spec.features import unknown_to
from flatout.spec.keys import Reader
from flatout.spec.loops import timeless_loop
from flatout.spec.model import Change, Model
from flatout.spec.network import is_endless
from flatout.spec.reader import located, read_part
from flatout.spec.run_size import expected_events
from flatout.spec.settings import spans
from flatout.spec.validation import add_change

DEFAULT_SEED = 42

_PHASE = np.zeros(len(EventType), dtype=np.int64)
_PHASE[[EventType.HOLD, EventType.ADMIT]] = 1
_PHASE[EventType.START] = 2
_TOO_MANY_MEND = "shorten the horizon or have tickets arrive less often"
_ENDLESS_MEND = (
    "each ticket that makes room brings another, so check the times and sizes of the work, "
    "have fewer under way, or shorten the horizon"
)


def check_seed(seed: object) -> int:
    if (
        isinstance(seed, bool)
        or not isinstance(seed, int | np.integer)
        or not 0 <= seed <= limits.SEED
    ):
        raise InputError(
            f"seed: {quoted(seed)} is not valid; give a whole number from 0 to 2^53 - 1"
        )
    return int(seed)


def check_size(model: Model, max_events: int) -> float:
    """Gives the events that a run is expected to log."""
    its_spans = spans(model)
    if loop := timeless_loop(its_spans, max_events):
        raise InputError(loop)
    expected = expected_events(model, its_spans)
    # Near the limit only the run itself can tell.
    if expected > max_events * 1.01:
        raise InputError(
            f"this model would log about {expected:,.0f} events, over the limit of "
            f"{max_events:,} a run; {_ENDLESS_MEND if is_endless(model) else _TOO_MANY_MEND}"
        )
    return expected


def check_keys(model: Model, reader: Reader) -> None:
    """An engine that went on would give the answer for another model."""
    if unknown := unknown_to(model, reader):
        raise InputError(f"the {str(reader.name).lower()} engine cannot run {', '.join(unknown)}")


def too_many_events(max_events: int) -> InputError:
    return InputError(f"the run passed the limit of {max_events:,} events; {_TOO_MANY_MEND}")


def ordered_log(header: Header, records: NDArray[np.void]) -> Log:
    """Engines may handle a phase in any order; their files should not show it."""
    key = instant_numbers(records["t_us"]) << 34 | _PHASE[records["type"]] << 32 | records["id"]
    # Indexing would copy a record field by field, which is several times slower.
    return Log.from_records(header, records.take(np.argsort(key, kind="stable")))


class SimulationRuntime(ABC):
    """Runs a model an instant at a time. Times are microseconds, or moments such as "7d"."""

    engine: str
    """The engine's name and version, as a log's header gives them."""
    reader: Reader

    def __init__(
        self, model: Model, seed: int = DEFAULT_SEED, *, max_events: int = limits.EVENTS
    ) -> None:
        self.check_keys(model)
        check_size(model, max_events)
        self._given = model
        self._max_events = max_events
        self.reset(seed)

    def check_keys(self, model: Model) -> None:
        check_keys(model, self.reader)

    def reset(self, seed: int) -> None:
        """Back to before time 0, without the changes that were dispatched."""
        self._seed = check_seed(seed)
        self._model = self._given
        self._handled_us = -1
        self._begin(compile_plan(self._model), self._seed)

    def dispatch(self, change: Change | Mapping[str, Any]) -> None:
        """Adds a change, such as {"at": "7d", "set": {"review.servers": 2}}, to the model's own."""
        data = change.to_data() if isinstance(change, Change) else dict(change)
        checked = read_part(data, Change, "change")
        with located("change.at"):
            checked = Change(checked.at.counted_from(self._model.start), checked.set)
        if checked.at <= self._handled_us:
            raise InputError(
                f"change.at: {checked.at} has passed; the run has handled every instant "
                f"up to {Duration(self._handled_us)}, so give a later time"
            )
        self._model = add_change(self._model, checked)
        self._replan(compile_plan(self._model), self._handled_us)

    def step(self) -> int | None:
        """Handles the next instant that logs an event. Returns its time, or None at the horizon."""
        instant = self._step(self._model.horizon)
        self._handled_us = self._model.horizon - 1 if instant is None else instant
        return instant

    def run_until(self, t: int | str) -> None:
        """Handles every instant before `t`, and none from the horizon on."""
        t_us = parse_moment(t, self._model.start) if isinstance(t, str) else t
        end_us = int(min(t_us, self._model.horizon))
        if end_us - 1 > self._handled_us:
            self._run_until(end_us)
            self._handled_us = end_us - 1

    def log(self) -> Log:
        """The events so far. Its header regenerates them."""
        until_us = self._handled_us + 1
        is_partial = until_us < self._model.horizon
        header = Header(self.engine, self._seed, self._model, until_us if is_partial else None)
        return ordered_log(header, self._records())

    @abstractmethod
    def _begin(self, plan: Plan, seed: int) -> None: ...

    @abstractmethod
    def _replan(self, plan: Plan, handled_us: int) -> None:
        """Takes from `plan` the changes after `handled_us`, in place of those pending."""

    @abstractmethod
    def _step(self, end_us: int) -> int | None: ...

    @abstractmethod
    def _run_until(self, end_us: int) -> None: ...

    @abstractmethod
    def _records(self) -> NDArray[np.void]:
        """The events so far in time order, as `events.record_type`."""

"""A forecast from what a log knew at one moment."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flatout.errors import InputError
from flatout.experiments.forecast.result import (
    FURTHEST_US,
    Ask,
    Forecast,
    counting_note,
    deadline_of,
    fan_times,
    span_words,
)
from flatout.history.forecasting.open_work import open_tickets
from flatout.history.forecasting.pace import FEWEST_DONE, Pace
from flatout.history.forecasting.record import record_of
from flatout.history.forecasting.weeks import Lives
from flatout.history.forecasting.working_days import YEAR_END
from flatout.log.calendar import Calendar, When
from flatout.log.log import Log
from flatout.spec.durations import DAY
from flatout.spec.reader import located

_FEWEST_DAYS = 6
_AMPLE_DAYS = 182
_AMPLE_DONE = 30
_MISSED_EVENTS = 10
_LONG_WEEKEND_DAYS = 4
_NOTABLE_LOSS = 0.02


def forecast_history(
    log: Log, now: When | None, by: When | None, tickets: int | None, share: float
) -> Forecast:
    calendar = Calendar.of(log.header)
    with located("now"):
        now_us = end_of(log) if now is None else calendar.time_of(now)
    ask = Ask.checked(calendar, now_us, by, tickets, share)
    # A model has only the holidays that it names.
    noon = None if log.header.model else calendar.moment(now_us + DAY // 2)
    pace = Pace(_enough(Lives.before(log.tickets, now_us), ask), noon.date() if noon else None)

    def counts(times_us: ArrayLike) -> NDArray[np.int64]:
        return pace.promises(-1, (np.asarray(times_us) - now_us) / DAY, share)

    until_us = ask.by_us or now_us + FURTHEST_US
    answers: tuple[int | None, ...]
    if ask.tickets is None:
        answers = tuple(counts([until_us])[:, 0].tolist())
    else:
        days = reversed(pace.days_until(ask.tickets, share))
        answers = tuple(
            None if d is None else ask.promised(now_us + int(d * DAY) + 1) for d in days
        )
    by_us, fan_us = deadline_of(ask, answers, until_us), fan_times(ask, answers, until_us)
    days_ahead = (by_us - now_us) / DAY
    return Forecast(
        ask,
        answers,
        until_us,
        by_us,
        open_tickets(log, pace, now_us, by_us),
        fan_us,
        counts(fan_us),
        (*_notes(log, pace, days_ahead), *log.header.caveats.values(), counting_note(share)),
        record_of(pace, now_us, days_ahead),
        _doubts=(*_doubts(pace, days_ahead),),
    )


def end_of(log: Log) -> int:
    """A history of bare dates ends at its last day's midnight, and has all of that day's work."""
    calendar, end_us = Calendar.of(log.header), log.header.horizon_us
    return calendar.end_of_day(end_us) if calendar.end_of_day(end_us - 1) < end_us else end_us


def _enough(lives: Lives, ask: Ask) -> Lives:
    done = int(lives.deployed.sum())
    if done < FEWEST_DONE or lives.span_days < _FEWEST_DAYS:
        raise InputError(
            f"there is too little history before {ask.calendar.words(ask.now_us)}: {done:,} "
            f"finished ticket{'s' * (done != 1)} in {lives.span_days:.0f} days, where a forecast "
            f"needs {FEWEST_DONE} and {_FEWEST_DAYS} days; use a longer history, or a model"
        )
    return lives


def _doubts(pace: Pace, days_ahead: float) -> Iterator[str]:
    lives, done = pace.lives, len(pace.done_days)
    quiet_days = -max(lives.arrived[-1], lives.left[lives.deployed | lives.dropped].max())
    usual_gap_days = (lives.span_days - quiet_days) / (len(lives.arrived) + done)
    if quiet_days > max(_LONG_WEEKEND_DAYS, _MISSED_EVENTS * usual_gap_days):
        yield (
            f"Nothing happened in the last {quiet_days:,.0f} days, and the forecast takes that as "
            "a halt. If the export is only old, export it again or forecast from its end."
        )
    if days_ahead > lives.span_days:
        span = span_words(int(lives.span_days) * DAY)
        yield f"It looks further ahead than the history goes back ({span}): take it as a guess."


def _notes(log: Log, pace: Pace, days_ahead: float) -> Iterator[str]:
    lives, done = pace.lives, len(pace.done_days)
    if lives.span_days < _AMPLE_DAYS or done < _AMPLE_DONE:
        span = span_words(int(lives.span_days) * DAY)
        yield (
            f"There is little history ({done:,} finished tickets in {span}), "
            "so the range is widened."
        )
    if pace.lacks_open_work[-1]:
        yield (
            "No ticket is open, which is unusual for this history, as in an export of finished "
            "work only. The forecast rests on throughput alone."
        )
    if swept := round((pace.daily - pace.ordinary)[-52:].sum()):
        yield (
            f"{swept:,} ticket{'s' * (swept > 1)} closed in bulk in the last year "
            f"{'are' if swept > 1 else 'is'} left out of the pace."
        )
    if pace.days.lost(np.array([days_ahead]))[-1, 0] > _NOTABLE_LOSS * days_ahead:
        yield f"It takes {YEAR_END} at {1 - pace.days.lull[-1]:.0%} of the usual pace."
    if log.header.model:
        yield "It knows only this one run. A forecast from the model itself is narrower."

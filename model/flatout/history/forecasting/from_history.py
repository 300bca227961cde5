"""A forecast from what a log knew at one moment."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flatout.errors import InputError, quoted
from flatout.experiments.forecast.ask import FURTHEST_US, Ask, counted, moment_of, span_words
from flatout.experiments.forecast.result import Forecast, counting_note, deadline_of, fan_times
from flatout.history.forecasting.chasing import to_chase
from flatout.history.forecasting.named_epics import chosen_epic, epics_of
from flatout.history.forecasting.open_work import open_tickets
from flatout.history.forecasting.pace import FEWEST_DONE, Pace
from flatout.history.forecasting.record import record_of
from flatout.history.forecasting.weeks import Lives
from flatout.history.forecasting.working_days import YEAR_END
from flatout.history.oddities import Sifted, caveats_within, regular_end, said_of_strays
from flatout.log.calendar import Calendar, When
from flatout.log.claims import Claim, Says, listed
from flatout.log.log import Log
from flatout.spec.durations import DAY
from flatout.spec.reader import located

USUAL_SPAN = "4w"
_FEWEST_DAYS = 6
_AMPLE_DAYS = 182
_YEAR_DAYS = 365
_AMPLE_DONE = 30
_MISSED_EVENTS = 10
_LONG_WEEKEND_DAYS = 4
_NOTABLE_LOSS = 0.02


def forecast_history(
    log: Log,
    now: When | None = None,
    by: When | None = None,
    tickets: int | None = None,
    share: float = 1,
    *,
    since: When | None = None,
    skip: str | Iterable[str] = (),
    epic: str | None = None,
) -> Forecast:
    calendar = Calendar.of(log.header)
    with located("now"):
        now_us = end_of(log) if now is None else moment_of(calendar, now)
    if epic is not None and (tickets is not None or share != 1):
        raise InputError("epic: it has tickets of its own, so give neither tickets nor a share")
    by = USUAL_SPAN if by is None and epic is not None else by
    ask = Ask.checked(calendar, now_us, by, tickets, share)
    with located("from"):
        since_us = 0 if since is None else moment_of(calendar, since)
    with located("skip"):
        skipped_us = [_span(calendar, each) for each in ([skip] if isinstance(skip, str) else skip)]
    found = answered(log, replace(ask, since_us=since_us, skipped_us=(*skipped_us,)), epic)
    strays = map(Claim, said_of_strays(log) if now is None else ())
    return replace(found, is_as_of=now is not None, _doubts=(*found._doubts, *strays))


def answered(log: Log, ask: Ask, epic: str | None = None) -> Forecast:
    now_us, share, sifted = ask.now_us, ask.share, Sifted.of(log, ask.now_us)
    pace = pace_of(log, _enough(Lives.of(sifted, ask.since_us, ask.skipped_us), ask), now_us)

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
    notes = (
        *_chosen_weeks(ask),
        *sifted.notes,
        *_notes(log, pace, days_ahead),
        *caveats_within(log, now_us - round(min(pace.lives.span_days, _YEAR_DAYS) * DAY), now_us),
        counting_note(share),
    )
    still_open = open_tickets(log, sifted, pace, by_us, is_today=now_us == end_of(log))
    epics = epics_of(log, sifted, pace, ask, by_us)
    with located("epic"):
        chosen = None if epic is None else chosen_epic(log, sifted, epics, epic)
    return Forecast(
        ask,
        answers,
        until_us,
        by_us,
        still_open,
        fan_us,
        counts(fan_us),
        notes if chosen is None else notes[:-1],
        record_of(pace, now_us, days_ahead),
        epics=epics,
        epic=chosen,
        chase=to_chase(log, pace.lives, now_us, still_open, epics),
        _doubts=(*_doubts(pace, days_ahead, can_promise=answers[1] != 0),),
    )


def end_of(log: Log) -> int:
    """A history of bare dates ends at its last day's midnight, and has all of that day's work."""
    calendar, end_us = Calendar.of(log.header), regular_end(log)
    return calendar.end_of_day(end_us) if calendar.end_of_day(end_us - 1) < end_us else end_us


def pace_of(log: Log, lives: Lives, now_us: int) -> Pace:
    # A model has only the holidays that it names.
    noon = None if log.header.model else Calendar.of(log.header).moment(now_us + DAY // 2)
    return Pace(lives, noon.date() if noon else None)


def stalled(log: Log) -> list[Claim]:
    """Whether an imported history ends in a stall."""
    if not log.header.history or log.header.is_recorded or log.header.until_us:
        return []
    lives = Lives.of(Sifted.of(log, now_us := end_of(log)))
    return (
        _stall_claims(pace_of(log, lives, now_us))
        if len(lives.done_days) >= FEWEST_DONE and lives.span_days > 0
        else []
    )


def _stall_claims(pace: Pace) -> list[Claim]:
    stall = pace.stall()
    if stall.chance < 0.5 or stall.days <= _LONG_WEEKEND_DAYS:
        return []
    done = f"only {counted(stall.done, 'ticket')}" if stall.done else "no ticket"
    text = (
        f"The team has {'slowed sharply' if stall.done else 'stopped finishing'}: {done} "
        f"{'were' if stall.done > 1 else 'was'} done in the last {stall.days} days, where about "
        f"{stall.due:,.0f} would be usual."
    )
    return [Claim(text, Says.STALLED)]


def _span(calendar: Calendar, text: str) -> tuple[int, int]:
    first, dots, last = (each.strip() for each in str(text).partition(".."))
    if not first or (dots and not last):
        raise InputError(f"{quoted(text)} is not valid; write it as 2026-12-21..2027-01-03")
    span = moment_of(calendar, first), calendar.time_of(last or first, whole_day=True)
    if span[0] >= span[1]:
        raise InputError(f"{quoted(text)} ends before it starts; give the earlier day first")
    return span


def _enough(lives: Lives, ask: Ask) -> Lives:
    done = len(lives.done_days)
    days = min(lives.span_days, 7 * int(lives.is_used.sum()))
    if done < FEWEST_DONE or days < _FEWEST_DAYS:
        is_chosen = lives.deployed.sum() > done
        raise InputError(
            f"there is too little history before {ask.calendar.words(ask.now_us)}: "
            f"{counted(done, 'finished ticket')} in {days:.0f} days, where a forecast "
            f"needs {FEWEST_DONE} and {_FEWEST_DAYS} days; "
            + ("learn from more of its weeks" if is_chosen else "use a longer history, or a model")
        )
    return lives


def _doubts(pace: Pace, days_ahead: float, *, can_promise: bool) -> Iterator[Claim]:
    lives, done = pace.lives, len(pace.done_days)
    quiet_days = -max(lives.arrived[-1], lives.left[lives.deployed | lives.dropped].max())
    usual_gap_days = (lives.span_days - quiet_days) / (len(lives.arrived) + done)
    is_quiet = quiet_days > max(_LONG_WEEKEND_DAYS, _MISSED_EVENTS * usual_gap_days)
    if is_quiet and pace.stall().chance > 0.5:
        yield Claim(
            f"Nothing happened in the last {quiet_days:,.0f} days, and the forecast takes that as "
            "a halt. If the export is only old, export it again or forecast from its end.",
            Says.STALLED,
        )
    elif stall := _stall_claims(pace):
        yield stall[0]._replace(text=f"{stall[0].text} The forecast is lower for it.")
    elif not can_promise and days_ahead < 7 * (weeks := pace.days.cycle_weeks) and weeks > 1:
        yield Claim(f"This team finishes its tickets together, every {weeks} weeks.")
    if days_ahead > lives.span_days:
        span = span_words(int(lives.span_days) * DAY)
        text = f"It looks further ahead than the history goes back ({span}): take it as a guess."
        yield Claim(text, Says.UNPROVEN)


def _chosen_weeks(ask: Ask) -> list[str]:
    calendar, since_us, skipped_us = ask.calendar, ask.since_us, ask.skipped_us
    spans = [f"{calendar.words(a)} to {calendar.words(b, is_end=True)}" for a, b in skipped_us]
    parts = [f"from {calendar.words(since_us)} on"] if since_us > 0 else []
    parts += [f"without the weeks of {listed(spans)}"] if spans else []
    return [f"The pace is learnt {', '.join(parts)}."] if parts else []


def _notes(log: Log, pace: Pace, days_ahead: float) -> Iterator[str]:
    lives, done = pace.lives, len(pace.done_days)
    if lives.span_days < _AMPLE_DAYS or done < _AMPLE_DONE:
        span = span_words(int(lives.span_days) * DAY)
        yield (
            f"There is little history ({done:,} finished tickets in {span}), "
            "so the range is widened."
        )
    if pace.days.cycle_weeks > 1:
        yield f"The team's pace has a rhythm, which repeats every {pace.days.cycle_weeks} weeks."
    elif pace.lacks_open_work[-1] and "only_finished" in log.header.caveats:
        yield "The forecast rests on throughput alone."
    elif pace.lacks_open_work[-1]:
        yield (
            "No ticket is open, which is unusual for this history, as in an export of finished "
            "work only. The forecast rests on throughput alone."
        )
    if swept := round((pace.daily - pace.ordinary)[-52:].sum()):
        yield (
            f"{counted(swept, 'ticket')} closed in bulk in the last year "
            f"{'are' if swept > 1 else 'is'} left out of the pace."
        )
    if pace.days.lost(np.array([days_ahead]))[-1, 0] > _NOTABLE_LOSS * days_ahead:
        yield f"The forecast takes {YEAR_END} at {1 - pace.days.lull[-1]:.0%} of the usual pace."
    if log.header.model:
        yield "The forecast knows only this one run. One from the model itself is narrower."

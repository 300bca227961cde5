//! Weekly duty with days off, as in spec/hours.py.

use crate::words::{require, Words};
use crate::{Refusal, Time};

const WEEK: Time = 7 * 24 * 3_600_000_000;

struct Span {
    opens: Time,
    closes: Time,
    duty_before: Time,
}

/// One or more days off in a row.
struct Break {
    since: Time,
    until: Time,
    duty_before: Time,
    /// The duty that it and the earlier ones take away.
    lost: Time,
}

/// No spans means always on duty.
pub struct Hours {
    spans: Vec<Span>,
    weekly: Time,
    breaks: Vec<Break>,
}

impl Hours {
    pub fn read(words: &mut Words) -> Result<Self, Refusal> {
        let (mut weekly, mut last_close) = (0, 0);
        let spans = words.list(|words| {
            let (opens, closes) = (words.time()?, words.time()?);
            require(last_close <= opens && opens < closes && closes <= WEEK)?;
            let span = Span { opens, closes, duty_before: weekly };
            (weekly, last_close) = (weekly + closes - opens, closes);
            Ok(span)
        })?;
        let mut hours = Self { spans, weekly, breaks: Vec::new() };
        let (mut lost, mut last_end) = (0, 0);
        hours.breaks = words.list(|words| {
            let (since, until) = (words.time()?, words.time()?);
            require(!hours.is_always() && last_end <= since && since < until)?;
            let duty_before = hours.usual_duty(since) - lost;
            (lost, last_end) = (hours.usual_duty(until) - duty_before, until);
            Ok(Break { since, until, duty_before, lost })
        })?;
        Ok(hours)
    }

    #[inline(always)]
    pub fn is_always(&self) -> bool {
        self.spans.is_empty()
    }

    /// How much of [0, t) is on duty.
    pub fn duty_before(&self, t: Time) -> Time {
        if self.is_always() {
            return t;
        }
        match self.last_break(|each| each.since <= t) {
            Some(last) => self.usual_duty(t.max(last.until)) - last.lost,
            None => self.usual_duty(t),
        }
    }

    #[inline(always)]
    fn last_break(&self, has_begun: impl FnMut(&Break) -> bool) -> Option<&Break> {
        self.breaks[..self.breaks.partition_point(has_begun)].last()
    }

    /// How much of [0, t) would be on duty without the days off.
    #[inline(always)]
    fn usual_duty(&self, t: Time) -> Time {
        let within = t % WEEK;
        let span = &self.spans[self.spans.partition_point(|s| s.opens <= within).max(1) - 1];
        t / WEEK * self.weekly + span.duty_before + within.clamp(span.opens, span.closes)
            - span.opens
    }

    /// The first moment with this much duty, at least 1, before it.
    #[inline(never)]
    fn when_duty_reaches(&self, duty: Time) -> Time {
        if self.is_always() {
            return duty;
        }
        let last = duty - 1;
        let last = last + self.last_break(|each| each.duty_before <= last).map_or(0, |b| b.lost);
        let (weeks, within) = (last / self.weekly, last % self.weekly);
        let span = &self.spans[self.spans.partition_point(|s| s.duty_before <= within) - 1];
        weeks.saturating_mul(WEEK).saturating_add(span.opens + within + 1 - span.duty_before)
    }

    /// The spell of duty that `t` is in, from `t` on, or else the next.
    #[inline(never)]
    fn shift_from(&self, t: Time) -> Shift {
        if self.is_always() {
            return Shift { opens: t, closes: Time::MAX, duty_before: t };
        }
        let duty_before = self.duty_before(t);
        let opens = self.when_duty_reaches(duty_before + 1) - 1;
        let within = opens % WEEK;
        let span = &self.spans[self.spans.partition_point(|s| s.opens <= within).max(1) - 1];
        let closes = opens.saturating_add(span.closes.saturating_sub(within));
        let next_break = self.breaks.get(self.breaks.partition_point(|each| each.since <= opens));
        let closes = next_break.map_or(closes, |each| each.since.min(closes));
        Shift { opens, closes, duty_before }
    }
}

/// The present or next spell of some `Hours`, kept so that most questions take one comparison.
/// The times asked about must never go back.
#[derive(Clone, Copy, Default)]
pub struct Shift {
    opens: Time,
    closes: Time,
    duty_before: Time,
}

impl Shift {
    /// It may say no when it is only out of date.
    #[inline(always)]
    pub fn covers(&self, now: Time) -> bool {
        self.opens <= now && now < self.closes
    }

    #[inline(always)]
    pub fn next_open(&mut self, now: Time, hours: &Hours) -> Time {
        if now >= self.closes {
            *self = hours.shift_from(now);
        }
        now.max(self.opens)
    }

    /// How much duty there has been by `now`, which is in this spell.
    #[inline(always)]
    pub fn duty_at(&self, now: Time) -> Time {
        self.duty_before + (now - self.opens)
    }

    /// The first moment by which `work`, at least 1, has been done since `starts`, in this spell.
    #[inline(always)]
    pub fn end_of<'a>(&self, starts: Time, work: Time, hours: impl FnOnce() -> &'a Hours) -> Time {
        if starts + work <= self.closes {
            return starts + work;
        }
        hours().when_duty_reaches(self.duty_at(starts) + work)
    }

    /// When work that is ready at `now` starts, and when it ends.
    #[inline(always)]
    pub fn fit<'a>(
        &mut self,
        now: Time,
        work: Time,
        hours: impl Fn() -> &'a Hours,
    ) -> (Time, Time) {
        if now >= self.closes {
            *self = hours().shift_from(now);
        }
        let starts = now.max(self.opens);
        (starts, self.end_of(starts, work, hours))
    }

    #[inline(always)]
    pub fn after(&mut self, now: Time, work: Time, hours: &Hours) -> Time {
        self.fit(now, work, || hours).1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_pauses_off_duty_and_may_end_with_a_shift() {
        let hours = Hours::read(&mut Words(&[2., 10., 20., 30., 40., 0.])).unwrap();
        let mut shift = Shift::default();
        assert_eq!(
            [1, 10, 11, 21].map(|work| shift.after(0, work, &hours)),
            [11, 20, 31, WEEK + 11]
        );
        assert_eq!([15, 20, 40].map(|t| shift.next_open(t, &hours)), [15, 30, WEEK + 10]);
        assert_eq!(shift.after(WEEK + 15, 6, &hours), WEEK + 31);
        assert_eq!(shift.after(WEEK + 15, 1 << 50, &hours), Time::MAX);
    }

    #[test]
    fn days_off_count_as_no_duty() {
        let hours = Hours::read(&mut Words(&[2., 10., 20., 30., 40., 1., 15., 32.])).unwrap();
        let mut shift = Shift::default();
        assert_eq!([5, 6].map(|work| shift.after(0, work, &hours)), [15, 33]);
        assert_eq!([14, 15, 31].map(|t| shift.next_open(t, &hours)), [14, 32, 32]);
        assert_eq!([17, 35].map(|t| hours.duty_before(t)), [5, 8]);
    }
}

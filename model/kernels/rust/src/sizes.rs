//! Sizes, and what they do to a visit, operation for operation as in spec/sizes.py.

use crate::draws::{piece_identity, whole_us, Distribution, Stream};
use crate::portable_math::{exp, ln};
use crate::words::Words;
use crate::Refusal;

const MILLION: f64 = 1e6;
pub const LARGEST: f64 = 1e6;

#[derive(Clone, Default)]
pub struct Size {
    /// That of every ticket, unless it is drawn.
    pub mean: f64,
    /// In millionths.
    drawn: Option<Distribution>,
    /// The largest piece, in millionths. 0 if there is no cap.
    pub cap: u64,
}

impl Size {
    pub fn read(words: &mut Words) -> Result<Self, Refusal> {
        Ok(Self {
            mean: words.number(f64::MAX)?,
            drawn: words.optional(Distribution::read)?,
            cap: words.whole(0, (LARGEST * MILLION) as u64)?,
        })
    }

    #[inline(always)]
    pub fn of(&self, stream: Stream, identity: u64) -> f64 {
        let Some(drawn) = &self.drawn else { return self.mean };
        whole_us(drawn.draw(stream, identity, 0).min(LARGEST * MILLION)) as f64 / MILLION
    }

    #[inline(never)]
    pub fn pieces(&self, stream: Stream, kind: u8, identity: u64) -> Pieces {
        let (size, mut count) = (self.of(stream, identity), 1);
        if self.cap > 0 {
            count = ((size * MILLION + 0.5) as u64).div_ceil(self.cap).max(1);
        }
        Pieces { kind, whole: identity, size: size / count as f64, made: 0, count }
    }
}

/// Those of one ticket that have yet to arrive.
#[derive(Clone, Copy, Default)]
pub struct Pieces {
    pub kind: u8,
    pub size: f64,
    whole: u64,
    made: u64,
    count: u64,
}

impl Pieces {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.made == self.count
    }

    #[inline(always)]
    pub fn next_identity(&mut self) -> u64 {
        self.made += 1;
        piece_identity(self.whole, self.made - 1)
    }
}

#[inline(always)]
pub fn to_power(size: f64, power: f64) -> f64 {
    match power {
        0. => 1.,
        1. => size,
        _ => any_power(size, power),
    }
}

#[inline(never)]
fn any_power(size: f64, power: f64) -> f64 {
    exp(power * ln(size.max(1e-9)))
}

#[inline(never)]
pub fn hazard(chance: f64) -> f64 {
    if chance < 1. {
        0. - ln(1. - chance)
    } else {
        1e300
    }
}

/// A size in the units in which log/summary.py adds them up exactly.
#[inline(always)]
pub fn in_units(size: f64) -> u64 {
    (size * UNITS + 0.5) as i64 as u64
}

pub const UNITS: f64 = (1u64 << 40) as f64;

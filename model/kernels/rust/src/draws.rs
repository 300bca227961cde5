//! Keyed draws, as in spec/streams.py and spec/distributions.py.

use std::hint::select_unpredictable;
use std::rc::Rc;

use crate::portable_math::{
    central_quantile, exp, is_in_a_tail, ln, normal_quantile, tail_quantile,
};
use crate::words::{require, Words, LONGEST};
use crate::{Refusal, Time};

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
const WIDEST_SIGMA: f64 = 8.;

#[inline(always)]
fn mix(x: u64) -> u64 {
    let x = (x ^ x >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ x >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ x >> 31
}

/// What a defect draws by, given what the ticket that brought it drew by.
pub fn defect_identity(cause: u64) -> u64 {
    mix(cause.wrapping_add(GOLDEN))
}

/// The first piece, number 0, draws as the whole ticket would have.
#[inline(always)]
pub fn piece_identity(whole: u64, piece: u64) -> u64 {
    match piece {
        0 => whole,
        _ => mix(whole.wrapping_add(GOLDEN.wrapping_mul(piece + 1))),
    }
}

/// A draw's place in its stream.
#[inline(always)]
pub fn counter(ticket: u64, visit: u32) -> u64 {
    (u64::from(visit) << 32).wrapping_add(ticket)
}

#[derive(Clone, Copy, Default)]
pub struct Stream(u64);

impl Stream {
    pub fn new(seed: u64, key: u64) -> Self {
        Self(mix(mix(seed.wrapping_add(GOLDEN)) ^ key))
    }

    /// Strictly between 0 and 1.
    #[inline(always)]
    pub fn uniform(self, ticket: u64, visit: u32) -> f64 {
        let bits = mix(self.0.wrapping_add(counter(ticket, visit).wrapping_mul(GOLDEN)));
        // Exactly ((bits >> 12) + 0.5) / 2^52, without converting an integer.
        f64::from_bits(1f64.to_bits() | bits >> 12) - (1. - f64::EPSILON / 2.)
    }

    #[inline(always)]
    pub fn befalls(self, chance: f64, ticket: u64, visit: u32) -> bool {
        chance > 0. && self.uniform(ticket, visit) < chance
    }
}

#[derive(Clone)]
pub enum Distribution {
    Fixed(f64),
    Exponential(f64),
    Lognormal(f64, f64),
    Uniform(f64, f64),
    Triangular(f64, f64, f64),
    Empirical(Rc<[f64]>),
}

impl Default for Distribution {
    fn default() -> Self {
        Self::Fixed(0.)
    }
}

impl Distribution {
    pub fn read(words: &mut Words) -> Result<Self, Refusal> {
        let shape = words.count(0)?;
        let numbers = words.list(|words| words.number(LONGEST as f64))?;
        require(shape == 2 || numbers.is_sorted())?;
        Ok(match (shape, &numbers[..]) {
            (0, &[length]) => Self::Fixed(length),
            (1, &[mean]) => Self::Exponential(mean),
            (2, &[median, sigma]) if sigma <= WIDEST_SIGMA => Self::Lognormal(median, sigma),
            (3, &[low, high]) => Self::Uniform(low, high),
            (4, &[low, mode, high]) => Self::Triangular(low, mode, high),
            (5, [_, ..]) => Self::Empirical(numbers.into()),
            _ => return Err(Refusal::Malformed),
        })
    }

    #[inline(never)]
    pub fn draw(&self, stream: Stream, ticket: u64, visit: u32) -> f64 {
        self.quantile(stream.uniform(ticket, visit))
    }

    /// The first visits of consecutive tickets, in the widest vectors that the processor has.
    #[inline(never)]
    pub fn draw_many<const N: usize>(&self, stream: Stream, first: u64, lengths: &mut [f64; N]) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has just been found to have these instructions.
            return unsafe { self.draw_with_avx2(stream, first, lengths) };
        }
        self.draw_portably(stream, first, lengths)
    }

    /// The same operations on each number, since Rust never fuses or reorders them.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn draw_with_avx2<const N: usize>(&self, stream: Stream, first: u64, lengths: &mut [f64; N]) {
        self.draw_portably(stream, first, lengths)
    }

    /// In loops that the compiler can vectorise.
    #[inline(always)]
    fn draw_portably<const N: usize>(&self, stream: Stream, first: u64, lengths: &mut [f64; N]) {
        let mut uniforms = [0.; N];
        for (offset, u) in uniforms.iter_mut().enumerate() {
            *u = stream.uniform(first.wrapping_add(offset as u64), 0);
        }
        let pairs = lengths.iter_mut().zip(&uniforms);
        match *self {
            Self::Exponential(mean) => pairs.for_each(|(length, &u)| *length = mean * -ln(u)),
            Self::Lognormal(median, sigma) => {
                pairs.for_each(|(z, &u)| *z = central_quantile(u));
                for (z, &u) in lengths.iter_mut().zip(&uniforms).filter(|(_, &u)| is_in_a_tail(u)) {
                    *z = tail_quantile(u);
                }
                lengths.iter_mut().for_each(|z| *z = median * exp(sigma * *z));
            }
            Self::Triangular(low, mode, high) => {
                pairs.for_each(|(length, &u)| *length = triangular(low, mode, high, u))
            }
            _ => pairs.for_each(|(length, &u)| *length = self.quantile(u)),
        }
    }

    #[inline(always)]
    fn quantile(&self, u: f64) -> f64 {
        match *self {
            Self::Fixed(length) => length,
            Self::Exponential(mean) => mean * -ln(u),
            Self::Lognormal(median, sigma) => median * exp(sigma * normal_quantile(u)),
            Self::Uniform(low, high) => low + (high - low) * u,
            Self::Triangular(low, mode, high) => triangular(low, mode, high, u),
            Self::Empirical(ref values) => {
                values[((u * values.len() as f64) as usize).min(values.len() - 1)]
            }
        }
    }
}

#[inline(always)]
fn triangular(low: f64, mode: f64, high: f64, u: f64) -> f64 {
    let rises = u * (high - low) < mode - low;
    let rising = low + (u * (high - low) * (mode - low)).sqrt();
    let falling = high - ((1. - u) * (high - low) * (high - mode)).sqrt();
    select_unpredictable(rises, rising, falling)
}

#[inline(always)]
pub fn whole_us(length: f64) -> Time {
    // A branch that is never taken is quicker than a clamp, which the next event would wait for.
    if !(0.5..LONGEST as f64).contains(&length) {
        return bound_of(length);
    }
    // SAFETY: it has just been found to be in range. The checked cast costs a tenth of a draw.
    unsafe { (length + 0.5).to_int_unchecked::<i64>() as Time }
}

#[cold]
#[inline(never)]
fn bound_of(length: f64) -> Time {
    if length < 1. {
        1
    } else {
        LONGEST
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn every_shape() -> [Distribution; 6] {
        [
            Distribution::Fixed(7.),
            Distribution::Exponential(1e9),
            Distribution::Lognormal(1e9, 8.),
            Distribution::Uniform(1e3, 1e9),
            Distribution::Triangular(1e3, 1e8, 1e9),
            Distribution::Empirical([1., 2., 5.].into()),
        ]
    }

    #[test]
    fn the_widest_vectors_and_the_portable_loops_give_the_single_draws() {
        let (stream, mut widest, mut portable) = (Stream::new(42, 7), [0.; 4096], [0.; 4096]);
        for distribution in every_shape() {
            distribution.draw_many(stream, 5, &mut widest);
            distribution.draw_portably(stream, 5, &mut portable);
            let singles = std::array::from_fn(|at| distribution.draw(stream, 5 + at as u64, 0));
            assert!(widest == singles && portable == singles);
        }
    }

    #[test]
    fn a_uniform_is_the_specified_fraction_of_its_bits() {
        let stream = Stream::new(42, 7);
        for ticket in 0..1000 {
            let bits = mix(stream.0.wrapping_add(u64::wrapping_mul(ticket, GOLDEN)));
            assert_eq!(stream.uniform(ticket, 0), ((bits >> 12) as f64 + 0.5) / 2f64.powi(52));
        }
    }

    #[test]
    fn a_length_is_rounded_half_up_and_kept_within_bounds() {
        assert_eq!([0., 1.49, 2.5, 1e300].map(whole_us), [1, 1, 3, LONGEST]);
    }
}

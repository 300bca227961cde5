//! Order statistics, as in log/summary.py.

use crate::{memory, Time};

pub const PERCENTILES: [u64; 2] = [50, 85];

/// An exact sum. Only extreme runs pass 64 bits, and WebAssembly is slow at adding 128.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    low: u64,
    carries: u64,
}

impl Sum {
    #[inline(always)]
    pub fn add(&mut self, value: u64) {
        let (low, carries) = self.low.overflowing_add(value);
        self.low = low;
        if carries {
            self.carry();
        }
    }

    #[cold]
    #[inline(never)]
    fn carry(&mut self) {
        self.carries += 1;
    }

    /// A part of what has been added.
    #[inline(always)]
    pub fn take_back(&mut self, value: u64) {
        let (low, borrows) = self.low.overflowing_sub(value);
        (self.low, self.carries) = (low, self.carries - u64::from(borrows));
    }

    pub fn exact(self) -> u128 {
        u128::from(self.carries) << 64 | u128::from(self.low)
    }
}

/// Two counting passes order the leading 16 bits, and then few values are left to compare.
pub fn sort(values: &mut [Time], scratch: &mut Vec<Time>) {
    // WebAssembly has no room for a second sort.
    if cfg!(target_arch = "wasm32") || values.len() < 128 {
        return values.sort_unstable();
    }
    let all_bits = values.iter().fold(1 << 15, |bits, value| bits | value);
    let low = all_bits.ilog2() - 15;
    memory::resize(scratch, values.len(), 0);
    order_by_byte(values, scratch, low);
    order_by_byte(scratch, values, low + 8);
    for alike in values.chunk_by_mut(|one, other| one >> low == other >> low) {
        alike.sort_unstable();
    }
}

/// By the byte that starts at bit `shift`, keeping the order of equals.
fn order_by_byte(from: &[Time], to: &mut [Time], shift: u32) {
    let byte = |value: Time| usize::from((value >> shift) as u8);
    let (mut places, mut before) = ([0u32; 256], 0);
    from.iter().for_each(|&value| places[byte(value)] += 1);
    for place in &mut places {
        (*place, before) = (before, before + *place);
    }
    for &value in from {
        to[places[byte(value)] as usize] = value;
        places[byte(value)] += 1;
    }
}

/// The sum of `sorted`, and the two values around each percentile.
pub fn spread(sorted: &[Time]) -> [f64; 5] {
    let Some(last) = (sorted.len() as u64).checked_sub(1) else {
        return [0., f64::NAN, f64::NAN, f64::NAN, f64::NAN];
    };
    let sum: u128 = sorted.iter().map(|&value| u128::from(value)).sum();
    let at = |rank: u64| sorted[rank.min(last) as usize] as f64;
    let [middle, high] = PERCENTILES.map(|percentile| last * percentile / 100);
    [sum as f64, at(middle), at(middle + 1), at(high), at(high + 1)]
}

/// Kaplan-Meier: the ages by which each percentile has deployed. Both lists are sorted.
pub fn survival(finished: &[Time], open: &[Time]) -> [f64; 2] {
    let (mut undeployed, mut done, mut younger) = (1., 0, 0);
    PERCENTILES.map(|percentile| {
        let wanted = (100 - percentile) as f64 / 100. + 1e-9;
        while undeployed > wanted {
            let Some(&age) = finished.get(done) else { return f64::NAN };
            while open.get(younger).is_some_and(|&open_age| open_age < age) {
                younger += 1;
            }
            // Until the next open ticket's age, the factors cancel, so one step takes them all.
            let at_risk = (finished.len() - done + open.len() - younger) as i64 as f64;
            let needed = (at_risk - at_risk * wanted / undeployed) as usize;
            let next_open = open.get(younger).copied().unwrap_or(Time::MAX);
            let ahead = finished[done..].iter().take(needed);
            let steps = ahead.take_while(|&&age| age <= next_open).count().max(1);
            undeployed *= (at_risk - steps as i64 as f64) / at_risk;
            done += steps;
        }
        finished[done - 1] as f64
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn open_tickets_raise_the_median_or_leave_it_unknown() {
        assert_eq!(survival(&[1, 2, 3, 4], &[]), [2., 4.]);
        let [median, high] = survival(&[1, 2, 3, 4], &[9, 9, 9, 9]);
        assert!(median == 4. && high.is_nan());
    }

    #[test]
    fn sorting_is_right_for_spread_clustered_and_equal_values() {
        let mut scratch = Vec::new();
        for (count, base, span) in
            [(999, 0, u64::MAX), (300, 1 << 40, 5000), (200, 0, 1), (5, 0, 9)]
        {
            let scattered = |n: u64| base + n.wrapping_mul(0x9E37_79B9_7F4A_7C15) % span;
            let mut values: Vec<Time> = (0..count).map(scattered).collect();
            let mut expected = values.clone();
            expected.sort_unstable();
            sort(&mut values, &mut scratch);
            assert_eq!(values, expected);
        }
    }

    #[test]
    fn a_sum_may_pass_64_bits() {
        let mut sum = Sum::default();
        (0..3).for_each(|_| sum.add(u64::MAX));
        assert_eq!(sum.exact(), 3 * u128::from(u64::MAX));
    }

    #[test]
    fn a_spread_holds_the_neighbours_of_each_percentile() {
        assert_eq!(spread(&[10, 20, 30, 40]), [100., 20., 30., 30., 40.]);
    }
}

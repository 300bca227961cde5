//! The event set: items by time, the earliest first, ties in no promised order.
//!
//! Most models have a dozen items pending. These fit a tournament of a fixed size, whose paths the
//! compiler unrolls, and only those that do not fit go to a `Calendar`.

use crate::calendar::Calendar;
use crate::tournament::{enter, entrant, key, replay, NEVER};
use crate::Time;

const MOST_LEAVES: usize = 32;

/// A `WIDE` one has all the leaves, and another has half of them.
pub struct Agenda<T: Ord, const WIDE: bool> {
    tree: [u64; 2 * MOST_LEAVES],
    items: [T; MOST_LEAVES],
    /// The leaves without an item, as a set.
    free: u64,
    /// None is earlier than the tree's first.
    later: Calendar<T>,
    later_count: usize,
}

impl<T: Copy + Default + Ord, const WIDE: bool> Agenda<T, WIDE> {
    const LEAVES: usize = if WIDE { MOST_LEAVES } else { MOST_LEAVES / 2 };

    pub fn new() -> Self {
        Self {
            tree: [key(NEVER, 0); 2 * MOST_LEAVES],
            items: [T::default(); MOST_LEAVES],
            free: (1 << Self::LEAVES) - 1,
            later: Calendar::default(),
            later_count: 0,
        }
    }

    pub fn clear(&mut self) {
        self.tree.fill(key(NEVER, 0));
        (self.free, self.later_count) = ((1 << Self::LEAVES) - 1, 0);
        self.later.clear();
    }

    #[inline(always)]
    pub fn next_time(&self) -> Time {
        entrant(self.tree[1]).0
    }

    /// The time must be before `NEVER`.
    #[inline(always)]
    pub fn push(&mut self, time: Time, item: T) {
        if self.free == 0 {
            return self.push_when_full(time, item);
        }
        let leaf = self.free.trailing_zeros() as usize % Self::LEAVES;
        self.free &= self.free - 1;
        self.items[leaf] = item;
        enter(self.used_tree(), leaf, key(time, leaf));
    }

    /// The item at `next_time`, which must not be `NEVER`.
    #[inline(always)]
    pub fn pop(&mut self) -> T {
        let leaf = entrant(self.tree[1]).1 % Self::LEAVES;
        let item = self.items[leaf];
        if self.later_count == 0 {
            self.free |= 1 << leaf;
            replay(self.used_tree(), leaf, key(NEVER, 0));
        } else {
            self.refill(leaf);
        }
        item
    }

    #[inline(always)]
    fn used_tree(&mut self) -> &mut [u64] {
        &mut self.tree[..2 * Self::LEAVES]
    }

    #[inline(never)]
    fn push_when_full(&mut self, time: Time, item: T) {
        self.later.push(time, item);
        self.later_count += 1;
        let (first_time, leaf) = entrant(self.tree[1]);
        if time < first_time {
            self.push_when_full(first_time, self.items[leaf]);
            self.refill(leaf);
        }
    }

    #[inline(never)]
    fn refill(&mut self, leaf: usize) {
        let next = key(self.later.next_time(), leaf);
        replay(self.used_tree(), leaf, next);
        self.items[leaf] = self.later.pop();
        self.later_count -= 1;
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    use super::*;
    use crate::tournament::MOST_LEAVES;

    #[test]
    fn items_come_out_in_time_order_as_each_tree_overflows() {
        let (mut agenda, mut expected) = (Agenda::<_, true>::new(), BinaryHeap::new());
        for step in 0..3 * MOST_LEAVES as u64 {
            let time = step * 7919 % 50_003;
            agenda.push(time, time);
            expected.push(Reverse(time));
            if step % 3 == 0 {
                assert_eq!(Some(Reverse(agenda.pop())), expected.pop());
            }
        }
        while let Some(Reverse(time)) = expected.pop() {
            assert_eq!((agenda.next_time(), agenda.pop()), (time, time));
        }
        assert_eq!(agenda.next_time(), NEVER);
    }
}

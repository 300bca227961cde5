//! Tickets in order of priority, then of their turns, then of number.
//!
//! A turn is mostly the time of joining, so each priority is a plain ring, in which only those that
//! joined in one instant need sorting. A heap holds those that come out of turn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{memory, Time};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Waiter {
    pub turn: u64,
    pub number: u32,
    pub ticket: u32,
}

#[derive(Default)]
struct Lane {
    /// Its length is a power of two, and `head` and `tail` wrap.
    ring: Vec<Waiter>,
    head: usize,
    tail: usize,
    /// One more than the time at which the last ticket joined.
    last_joined: Time,
    /// Whether those that joined in that instant have yet to be sorted.
    is_tied: bool,
    /// These all come before the ring: they were taken from its head, or it is not in use.
    inserted: BinaryHeap<Reverse<Waiter>>,
}

impl Lane {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.head == self.tail && self.inserted.is_empty()
    }

    #[inline(always)]
    fn push(&mut self, waiter: Waiter) {
        if self.last_joined == waiter.turn + 1 {
            self.is_tied = true;
        } else if self.is_tied {
            self.settle_ties();
        }
        if self.tail.wrapping_sub(self.head) == self.ring.len() {
            self.grow();
        }
        let mask = self.ring.len() - 1;
        self.ring[self.tail & mask] = waiter;
        self.tail = self.tail.wrapping_add(1);
        self.last_joined = waiter.turn + 1;
    }

    #[inline(always)]
    fn pop(&mut self) -> (u64, u32) {
        if self.is_tied {
            self.settle_ties();
        }
        let waiter = self.ring[self.head & (self.ring.len() - 1)];
        self.head = self.head.wrapping_add(1);
        (waiter.turn, waiter.ticket)
    }

    #[inline(never)]
    fn pop_inserted(&mut self) -> (u64, u32) {
        let Waiter { turn, ticket, .. } = self.inserted.pop().unwrap_or_default().0;
        (turn, ticket)
    }

    #[cold]
    #[inline(never)]
    fn settle_ties(&mut self) {
        self.is_tied = false;
        let (length, mask) = (self.tail.wrapping_sub(self.head), self.ring.len() - 1);
        let turn = |back: usize| self.ring[self.tail.wrapping_sub(back) & mask].turn;
        let count = (1..=length).take_while(|&back| turn(back) + 1 == self.last_joined).count();
        let first = self.tail.wrapping_sub(count);
        let places = (0..count).map(|offset| first.wrapping_add(offset) & mask);
        if cfg!(not(feature = "wrong-ties")) {
            // As plain words, so that the kernel holds the code of one sort only.
            let word = |waiter: Waiter| u64::from(waiter.number) << 32 | u64::from(waiter.ticket);
            let mut words: Vec<u64> = places.clone().map(|at| word(self.ring[at])).collect();
            words.sort_unstable();
            for (at, word) in places.zip(words) {
                (self.ring[at].number, self.ring[at].ticket) = ((word >> 32) as u32, word as u32);
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self) {
        let (waiting, mut ring) = (self.tail.wrapping_sub(self.head), Vec::new());
        memory::resize(&mut ring, 2 * waiting.max(8), Waiter::default());
        for (offset, waiter) in ring[..waiting].iter_mut().enumerate() {
            *waiter = self.ring[self.head.wrapping_add(offset) % self.ring.len()];
        }
        self.ring = ring;
        (self.head, self.tail) = (0, waiting);
    }
}

#[derive(Default)]
pub struct Queue {
    first: Lane,
    others: Vec<Lane>,
    length: usize,
}

impl Queue {
    pub fn new(ranks: usize) -> Self {
        Self { others: (1..ranks).map(|_| Lane::default()).collect(), ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.length = 0;
        for lane in std::iter::once(&mut self.first).chain(&mut self.others) {
            (lane.head, lane.tail, lane.last_joined, lane.is_tied) = (0, 0, 0, false);
            lane.inserted.clear();
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// For a turn that is no earlier than any before it.
    #[inline(always)]
    pub fn push(&mut self, rank: u8, waiter: Waiter) {
        self.lane(rank).push(waiter);
    }

    pub fn insert(&mut self, rank: u8, waiter: Waiter) {
        self.lane(rank).inserted.push(Reverse(waiter));
    }

    /// For one that has given up but stays where it is, or one that waits outside the lanes.
    pub fn count_out(&mut self) {
        self.length -= 1;
    }

    pub fn count_in(&mut self) {
        self.length += 1;
    }

    #[inline(always)]
    fn lane(&mut self, rank: u8) -> &mut Lane {
        self.length += 1;
        match rank {
            0 => &mut self.first,
            _ => &mut self.others[usize::from(rank) - 1],
        }
    }

    /// The first one's turn and ticket. The queue must not be empty.
    #[inline(always)]
    pub fn pop(&mut self) -> (u64, u32) {
        self.length -= 1;
        let mut lane = &mut self.first;
        if lane.is_empty() {
            lane = self.others.iter_mut().find(|lane| !lane.is_empty()).expect("a waiting ticket");
        }
        if lane.inserted.is_empty() {
            lane.pop()
        } else {
            lane.pop_inserted()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn priority_then_joining_time_then_number_decide_even_as_the_ring_wraps() {
        let mut queue = Queue::new(2);
        for round in 0..20u32 {
            let waiter = |joined: u32, number| Waiter {
                turn: (3 * round + joined).into(),
                number,
                ticket: number,
            };
            for (rank, joined, number) in [(1, 1, 9), (1, 1, 4), (1, 1, 6), (1, 2, 1), (0, 2, 7)] {
                queue.push(rank, waiter(joined, number));
            }
            queue.insert(1, waiter(0, 8));
            assert_eq!([(); 6].map(|()| queue.pop().1), [7, 8, 4, 6, 9, 1]);
            assert!(queue.is_empty());
        }
    }
}

//! The earliest of some times, each of which has a leaf of its own.
//!
//! A key holds a time and its leaf in one word. Setting a leaf replays one path of known addresses
//! without a branch, where a heap's sifting would mispredict at every level.

use std::hint::select_unpredictable;

use crate::{memory, Time};

const LEAF_BITS: u32 = 15;
pub const MOST_LEAVES: usize = 1 << LEAF_BITS;
/// Later than any time that can be set: about 17 years.
pub const NEVER: Time = u64::MAX >> LEAF_BITS;

#[inline(always)]
pub const fn key(time: Time, leaf: usize) -> u64 {
    time << LEAF_BITS | leaf as u64
}

/// A key's time and leaf.
#[inline(always)]
pub fn entrant(key: u64) -> (Time, usize) {
    (key >> LEAF_BITS, key as usize % MOST_LEAVES)
}

/// `Tournament::set`, for a tree whose size the compiler knows.
#[inline(always)]
pub fn replay(tree: &mut [u64], leaf: usize, mut key: u64) {
    let mut node = tree.len() / 2 + leaf % (tree.len() / 2);
    for _ in 1..tree.len().ilog2() {
        tree[node] = key;
        let rival = tree[node ^ 1];
        key = select_unpredictable(rival < key, rival, key);
        node /= 2;
    }
    tree[1] = key;
}

/// `replay` for a leaf that was empty. The key can only lower a node, so no level waits for another.
#[inline(always)]
pub fn enter(tree: &mut [u64], leaf: usize, key: u64) {
    let node = tree.len() / 2 + leaf % (tree.len() / 2);
    tree[node] = key;
    for level in 1..tree.len().ilog2() - 1 {
        let winner = &mut tree[node >> level];
        *winner = select_unpredictable(*winner < key, *winner, key);
    }
    // A branch, so that the processor can start on the next item before it knows this one's time.
    if key < tree[1] {
        tree[1] = key;
    }
}

pub struct Tournament {
    /// Node 1 is the root, and the second half are the leaves. The length is a power of two.
    tree: Vec<u64>,
}

impl Default for Tournament {
    fn default() -> Self {
        Self { tree: vec![NEVER << LEAF_BITS; 2] }
    }
}

impl Tournament {
    #[inline(always)]
    pub fn leaves(&self) -> usize {
        self.tree.len() / 2
    }

    /// Starts afresh with at least `leaves`, and the first of them set to `times`.
    pub fn reset(&mut self, leaves: usize, times: &mut dyn Iterator<Item = Time>) {
        let leaves = leaves.next_power_of_two();
        memory::resize(&mut self.tree, 2 * leaves, 0);
        for leaf in 0..leaves {
            self.tree[leaves + leaf] = times.next().unwrap_or(NEVER) << LEAF_BITS | leaf as u64;
        }
        for node in (1..leaves).rev() {
            self.tree[node] = self.tree[2 * node].min(self.tree[2 * node + 1]);
        }
    }

    pub fn double(&mut self) {
        let old = std::mem::take(&mut self.tree);
        self.reset(old.len(), &mut old[old.len() / 2..].iter().map(|key| key >> LEAF_BITS));
    }

    /// The earliest time, and its leaf.
    #[inline(always)]
    pub fn first(&self) -> (Time, usize) {
        entrant(self.tree[1])
    }

    #[inline(always)]
    pub fn set(&mut self, leaf: usize, time: Time) {
        let (mut node, mut key) = (self.leaves() + leaf, time << LEAF_BITS | leaf as u64);
        assert!(node | 1 < self.tree.len());
        let tree = self.tree.as_mut_ptr();
        // SAFETY: the node and its sibling were just checked, and every later node is smaller.
        unsafe {
            while node > 1 {
                *tree.add(node) = key;
                let rival = *tree.add(node ^ 1);
                key = select_unpredictable(rival < key, rival, key);
                node /= 2;
            }
            *tree.add(1) = key;
        }
    }
}

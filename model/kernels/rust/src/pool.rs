//! A station's own servers, or shared ones. Their numbers are only tracked where they matter.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

use crate::hours::Shift;

#[derive(Default)]
#[repr(align(128))] // so that finding one takes a shift, not a product
pub struct Pool {
    /// Those that it serves, as a set of their bits.
    pub stations: u64,
    pub shift: Shift,
    /// Those of the first 64 whose present work may be set aside.
    pub interruptible: u64,
    /// The head count. A server numbered past it has retired.
    servers: u32,
    /// How many of those within the head count are not busy.
    free: u32,
    /// Numbers matter to a log, and to a pool whose head count changes. Otherwise all are 0.
    numbered: bool,
    /// The busy ones among the first 64, as a set.
    busy_low: u64,
    /// The lowest number beyond those that was never taken.
    unused: u32,
    freed_high: BinaryHeap<Reverse<u32>>,
    /// For each server, a set with at least the stations where a ticket waits for that very one.
    calls: Vec<u64>,
}

impl Pool {
    pub fn new(numbered: bool) -> Self {
        Self { numbered, ..Self::default() }
    }

    pub fn reset(&mut self, servers: u32) {
        (self.servers, self.free, self.shift) = (servers, servers, Shift::default());
        (self.busy_low, self.unused) = (0, u64::BITS);
        self.freed_high.clear();
        self.calls.fill(0);
        self.interruptible = 0;
    }

    pub fn set_head_count(&mut self, servers: u32) {
        if servers != self.servers {
            let retired = self.busy_low.checked_shr(servers).unwrap_or(0);
            let low = self.busy_low.count_ones() - retired.count_ones();
            let freed = self.freed_high.iter().filter(|server| server.0 < servers).count() as u32;
            let high = self.unused.min(servers).saturating_sub(u64::BITS) - freed;
            (self.servers, self.free) = (servers, servers - low - high);
        }
    }

    #[inline(always)]
    pub fn has_free(&self) -> bool {
        self.free > 0
    }

    /// Its `stations`, or none if no server is free.
    #[inline(always)]
    pub fn stations_if_free(&self) -> u64 {
        select_unpredictable(self.has_free(), self.stations, 0)
    }

    /// The lowest free number.
    #[inline(always)]
    pub fn take(&mut self) -> u32 {
        self.free -= 1;
        let server = self.busy_low.trailing_ones();
        if server == u64::BITS {
            return self.take_high();
        }
        self.busy_low |= u64::from(self.numbered) << server;
        server
    }

    #[inline(always)]
    pub fn calls(&self, server: u32) -> u64 {
        self.calls.get(server as usize).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn call(&mut self, server: u32, station: u64) {
        if server as usize >= self.calls.len() {
            crate::memory::resize(&mut self.calls, server as usize + 1, 0);
        }
        self.calls[server as usize] |= station;
    }

    #[inline(always)]
    pub fn end_call(&mut self, server: u32, station: u64) {
        if let Some(calls) = self.calls.get_mut(server as usize) {
            *calls &= !station;
        }
    }

    #[inline(always)]
    pub fn has_on_staff(&self, server: u32) -> bool {
        server < self.servers
    }

    /// Those of the first 64 that are not busy, retired or not. Like what follows, it needs numbers.
    #[inline(always)]
    pub fn idle_low(&self) -> u64 {
        !self.busy_low
    }

    /// Among those beyond the first 64 that have worked before.
    #[cold]
    #[inline(never)]
    pub fn lowest_idle_high(&self, is_wanted: &dyn Fn(u32) -> bool) -> Option<u32> {
        self.freed_high.iter().map(|server| server.0).filter(|&server| is_wanted(server)).min()
    }

    #[inline(always)]
    pub fn lowest_free(&self) -> u32 {
        match self.busy_low.trailing_ones() {
            u64::BITS => self.freed_high.peek().map_or(self.unused, |server| server.0),
            server => server,
        }
    }

    #[inline(always)]
    pub fn take_this(&mut self, server: u32) {
        self.free -= u32::from(server < self.servers);
        if server < u64::BITS {
            self.busy_low |= 1 << server;
        } else {
            self.take_this_high(server);
        }
    }

    #[inline(never)]
    fn take_this_high(&mut self, server: u32) {
        // Those that are lower go back once it is out.
        let mut lower = Vec::new();
        while let Some(other) = Some(self.take_high()).filter(|&other| other != server) {
            crate::memory::push(&mut lower, other);
        }
        lower.into_iter().for_each(|other| self.release_high(other));
    }

    #[inline(always)]
    pub fn release(&mut self, server: u32) {
        self.free += u32::from(server < self.servers);
        if server < u64::BITS {
            self.busy_low &= !(1 << server);
        } else {
            self.release_high(server);
        }
    }

    #[inline(never)]
    fn take_high(&mut self) -> u32 {
        if let Some(Reverse(server)) = self.freed_high.pop() {
            return server;
        }
        self.unused += 1;
        self.unused - 1
    }

    #[inline(never)]
    fn release_high(&mut self, server: u32) {
        self.freed_high.push(Reverse(server));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_free_number_within_the_head_count_is_taken() {
        let mut pool = Pool::new(true);
        let take_all = |pool: &mut Pool| -> Vec<u32> {
            std::iter::from_fn(|| pool.has_free().then(|| pool.take())).collect()
        };
        pool.reset(100);
        assert!(take_all(&mut pool).into_iter().eq(0..100));
        [90, 3, 70, 64, 63].into_iter().for_each(|server| pool.release(server));
        for (servers, taken) in [(3, &[][..]), (63, &[3]), (71, &[63, 64, 70]), (101, &[90, 100])] {
            pool.set_head_count(servers);
            assert_eq!(take_all(&mut pool), taken);
        }
        pool.set_head_count(10);
        pool.release(10);
        assert!(!pool.has_free());
    }
}

//! Who waits for whom at one station, and whose work there can be, or has been, set aside.
//!
//! What holds of a pool's first 64 servers is also kept as sets of bits, so that finding one who is
//! both free and wanted is one `and`. The others are searched for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::memory;
use crate::pool::Pool;
use crate::queue::Waiter;

#[derive(Clone, Copy, PartialEq)]
pub struct Person {
    pub pool: u8,
    pub server: u32,
}

pub const ANYONE: Person = Person { pool: 0, server: u32::MAX };

/// By rank, and then as in a `Queue`.
type Line = BinaryHeap<Reverse<(u8, Waiter)>>;

#[derive(Clone, Default)]
struct Seat {
    line: Line,
    /// The ticket that leads the work that this server is at, or has set aside.
    ticket: u32,
    is_at_work: bool,
    has_set_aside: bool,
}

/// One pool's servers, as one station sees them.
#[derive(Clone, Default)]
#[repr(align(64))] // so that finding one takes a shift, not a product
pub struct Crew {
    wanted: u64,
    at_work: u64,
    set_aside: u64,
    seats: Vec<Seat>,
}

/// A server as a set. One past the first 64 is the empty set.
#[inline(always)]
pub fn bit(server: u32) -> u64 {
    1u64.checked_shl(server).unwrap_or(0)
}

#[inline(always)]
fn lowest(set: u64) -> Option<u32> {
    (set != 0).then(|| set.trailing_zeros())
}

impl Crew {
    #[inline(always)]
    fn seat(&mut self, server: u32) -> &mut Seat {
        if server as usize >= self.seats.len() {
            self.grow(server);
        }
        &mut self.seats[server as usize]
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, server: u32) {
        memory::resize(&mut self.seats, server as usize + 1, Seat::default());
    }

    #[inline(always)]
    pub fn is_wanted(&self, server: u32) -> bool {
        self.seats.get(server as usize).is_some_and(|seat| !seat.line.is_empty())
    }

    #[inline(always)]
    fn is_large(&self) -> bool {
        self.seats.len() > u64::BITS as usize
    }

    #[inline(always)]
    pub fn free_to_resume(&self, pool: &Pool) -> Option<u32> {
        lowest(self.set_aside & pool.idle_low()).or_else(|| {
            let has_work =
                |server| self.seats.get(server as usize).is_some_and(|s| s.has_set_aside);
            self.is_large().then(|| pool.lowest_idle_high(&has_work))?
        })
    }

    /// `anyone` says whether a ticket waits that any server may take.
    #[inline(always)]
    pub fn free_and_wanted(&self, pool: &Pool, anyone: bool) -> Option<u32> {
        if anyone {
            return pool.has_free().then(|| pool.lowest_free());
        }
        lowest(self.wanted & pool.idle_low())
            .or_else(|| self.is_large().then(|| pool.lowest_idle_high(&|s| self.is_wanted(s)))?)
    }

    /// One who works here, and for whom the station of `urgent` has a ticket.
    #[inline(always)]
    pub fn at_work_and_wanted(&self, urgent: &Crew, pool: &Pool, anyone: bool) -> Option<u32> {
        let wanted = if anyone { u64::MAX } else { urgent.wanted };
        let found = lowest(self.at_work & wanted)
            .or_else(|| self.is_large().then(|| self.at_work_high(urgent, anyone))?);
        found.filter(|&server| pool.has_on_staff(server))
    }

    #[cold]
    #[inline(never)]
    fn at_work_high(&self, urgent: &Crew, anyone: bool) -> Option<u32> {
        (u64::BITS..self.seats.len() as u32)
            .find(|&s| self.seats[s as usize].is_at_work && (anyone || urgent.is_wanted(s)))
    }

    /// False only if nobody could start here, in any way.
    #[inline(always)]
    pub fn may_start(&self, pool: &Pool, anyone: bool, interrupts: bool) -> bool {
        let within_reach = pool.idle_low() | (pool.interruptible * u64::from(interrupts));
        let wanted = (self.wanted & within_reach) | (self.set_aside & pool.idle_low());
        (wanted != 0) | (anyone & (pool.has_free() | interrupts)) | self.is_large()
    }

    #[inline(always)]
    pub fn begin(&mut self, server: u32, ticket: u32) {
        self.at_work |= bit(server);
        let seat = self.seat(server);
        (seat.ticket, seat.is_at_work) = (ticket, true);
    }

    #[inline(always)]
    pub fn end(&mut self, server: u32) {
        self.at_work &= !bit(server);
        self.seat(server).is_at_work = false;
    }
}

#[derive(Default)]
pub struct Lines {
    common: Line,
    /// By pool.
    crews: Vec<Crew>,
}

impl Lines {
    pub fn new(pools: usize) -> Self {
        Self { crews: vec![Crew::default(); pools], ..Self::default() }
    }

    /// Keeping the memory.
    pub fn clear(&mut self) {
        self.take_all();
        for crew in &mut self.crews {
            (crew.at_work, crew.set_aside) = (0, 0);
            crew.seats.iter_mut().for_each(|s| (s.is_at_work, s.has_set_aside) = (false, false));
        }
    }

    /// Those who wait, in no order.
    #[inline(never)]
    pub fn take_all(&mut self) -> Vec<Waiter> {
        let mut all = Vec::new();
        let mut empty = |line: &mut Line| line.drain().for_each(|e| memory::push(&mut all, e.0 .1));
        empty(&mut self.common);
        for crew in &mut self.crews {
            crew.wanted = 0;
            crew.seats.iter_mut().for_each(|seat| empty(&mut seat.line));
        }
        all
    }

    #[inline(always)]
    pub fn crew(&self, pool: u8) -> &Crew {
        &self.crews[usize::from(pool)]
    }

    #[inline(always)]
    pub fn crew_mut(&mut self, pool: u8) -> &mut Crew {
        &mut self.crews[usize::from(pool)]
    }

    #[inline(always)]
    pub fn waits_for_anyone(&self) -> bool {
        !self.common.is_empty()
    }

    #[inline(always)]
    pub fn put(&mut self, whose: Person, rank: u8, waiter: Waiter) {
        let mut line = &mut self.common;
        if whose.server != ANYONE.server {
            let crew = &mut self.crews[usize::from(whose.pool)];
            crew.wanted |= bit(whose.server);
            line = &mut crew.seat(whose.server).line;
        }
        line.push(Reverse((rank, waiter)));
    }

    #[inline(always)]
    fn head(&self, whose: Person) -> Option<&Reverse<(u8, Waiter)>> {
        if whose.server == ANYONE.server {
            return self.common.peek();
        }
        self.crew(whose.pool).seats.get(whose.server as usize)?.line.peek()
    }

    pub fn first(&self, whose: Person) -> Option<u32> {
        self.head(whose).map(|entry| entry.0 .1.ticket)
    }

    /// Whose line has the ticket that this person would serve next.
    #[inline(always)]
    pub fn next_for(&self, person: Person) -> Option<Person> {
        let common = self.common.peek();
        if self.head(person) > common {
            Some(person)
        } else {
            common.map(|_| ANYONE)
        }
    }

    /// The line must not be empty.
    #[inline(always)]
    pub fn pop(&mut self, whose: Person) -> Waiter {
        let mut line = &mut self.common;
        if whose.server != ANYONE.server {
            let crew = &mut self.crews[usize::from(whose.pool)];
            line = &mut crew.seats[whose.server as usize].line;
            crew.wanted ^= bit(whose.server) * u64::from(line.len() == 1);
        }
        line.pop().unwrap_or_default().0 .1
    }

    /// Returns the ticket that leads the work, like `take_up`.
    #[inline(always)]
    pub fn set_aside(&mut self, person: Person) -> u32 {
        let crew = self.crew_mut(person.pool);
        crew.end(person.server);
        crew.set_aside |= bit(person.server);
        let seat = crew.seat(person.server);
        seat.has_set_aside = true;
        seat.ticket
    }

    #[inline(always)]
    pub fn take_up(&mut self, person: Person) -> u32 {
        let crew = self.crew_mut(person.pool);
        crew.set_aside &= !bit(person.server);
        let seat = crew.seat(person.server);
        seat.has_set_aside = false;
        seat.ticket
    }
}

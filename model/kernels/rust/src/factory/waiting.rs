//! A ticket in a station's queue: its turn, and its patience.

use std::hint::select_unpredictable;

use super::{Factory, Job, What};
use crate::draws::whole_us;
use crate::observer::{Event, Observer};
use crate::plan::Order;
use crate::portable_math::ln;
use crate::queue::Waiter;
use crate::tickets::{DROPPED, NOT_WAITING};
use crate::Time;

impl<O: Observer, const RICH: bool> Factory<O, RICH> {
    #[inline(always)]
    pub(super) fn log_join(&mut self, now: Time, ticket: u32, event: Event, index: usize) {
        self.events_left -= 1;
        self.observer.join(now, &mut self.tickets[ticket].note, event, index);
    }

    #[inline(always)]
    pub(super) fn enqueue(&mut self, now: Time, place: u32, index: usize) {
        let (station, ticket) = (&mut self.stations[index], &mut self.tickets[place]);
        ticket.joined = now;
        if !station.is_orderly {
            return self.wait(now, place, index, false);
        }
        station.queue.push(ticket.rank, Waiter { turn: now, number: ticket.number, ticket: place });
        self.waiting |= station.bit;
    }

    /// Out of line, to keep the kernel small.
    #[inline(never)]
    pub(super) fn enqueue_rare(&mut self, now: Time, place: u32, index: usize) {
        self.enqueue(now, place, index);
    }

    /// Any wait. One that is a retry keeps the time at which it first joined.
    #[inline(never)]
    pub(super) fn wait(&mut self, now: Time, place: u32, index: usize, is_retry: bool) {
        let visit = self.tickets.visits(place, index);
        let (station, ticket) = (&mut self.stations[index], &mut self.tickets[place]);
        let (turn, number) = match station.order {
            Order::Oldest => (ticket.joined, ticket.number),
            Order::Newest => (!ticket.joined, !ticket.number),
            Order::Random => {
                // Positive doubles are in the order of their bits.
                let lead = -ln(station.order_draws.uniform(ticket.identity, visit));
                let last = f64::from_bits(station.last_turns[usize::from(ticket.rank)]);
                ((last + lead).to_bits(), ticket.number)
            }
        };
        let waiter = Waiter { turn, number, ticket: place };
        if rich!(self) && station.is_personal {
            self.line_up(index, waiter);
        } else if station.order == Order::Oldest && !is_retry {
            station.queue.push(ticket.rank, waiter);
        } else {
            station.queue.insert(ticket.rank, waiter);
        }
        let (station, ticket) = (&self.stations[index], &mut self.tickets[place]);
        self.waiting |= station.bit;
        if let Some(patience) = &station.patience {
            let due = now + whole_us(patience.draw(station.patience_draws, ticket.identity, visit));
            (ticket.gives_up, ticket.goes_to) = (due, index as u8);
            self.schedule_rare(due, Job::new(What::Patience, 0, place));
        }
    }

    /// For a station whose queue has just been served.
    #[inline(always)]
    pub(super) fn update_waiting(&mut self, index: usize) {
        let station = &self.stations[index];
        self.waiting ^= select_unpredictable(station.queue.is_empty(), station.bit, 0);
    }

    /// The next to be served at a station where one waits.
    #[inline(always)]
    pub(super) fn dequeue(&mut self, index: usize) -> u32 {
        if self.stations[index].is_orderly {
            let (_, place) = self.stations[index].queue.pop();
            return place;
        }
        self.dequeue_in_any_order(index)
    }

    #[inline(never)]
    fn dequeue_in_any_order(&mut self, index: usize) -> u32 {
        loop {
            let station = &mut self.stations[index];
            let (turn, place) = station.queue.pop();
            let ticket = &mut self.tickets[place];
            if ticket.goes_to != DROPPED {
                ticket.gives_up = NOT_WAITING;
                station.note_turn(ticket.rank, turn);
                return place;
            }
            station.queue.count_in();
            self.tickets.discard(place);
        }
    }

    /// Phase 5. One that gives up keeps its place among the tickets until `dequeue` meets it.
    #[inline(never)]
    pub(super) fn drop_the_impatient(&mut self, now: Time) {
        while let Some(place) = self.impatient.pop() {
            let ticket = &mut self.tickets[place];
            let index = usize::from(ticket.goes_to);
            if ticket.gives_up == now {
                (ticket.gives_up, ticket.goes_to) = (NOT_WAITING, DROPPED);
                (self.admitted, self.events_left) = (self.admitted - 1, self.events_left - 1);
                self.observer.drop(now, &mut ticket.note, index);
                let station = &mut self.stations[index];
                station.queue.count_out();
                self.waiting &= !(station.bit * u64::from(station.queue.is_empty()));
                if rich!(self) {
                    self.release(place, u8::MAX);
                    if self.stations[index].is_personal {
                        self.leave_line(place, index);
                    }
                }
            }
        }
    }
}

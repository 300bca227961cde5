//! Phase 4 at a station where it matters who serves: `same_as`, and interruptions.

use super::{Factory, What};
use crate::crew::{Person, ANYONE};
use crate::observer::{Observer, Service};
use crate::queue::Waiter;
use crate::tickets::{DROPPED, NOT_WAITING, NO_TICKET};
use crate::tournament::NEVER;
use crate::words::LONGEST;
use crate::Time;

impl<O: Observer, const RICH: bool> Factory<O, RICH> {
    /// Whoever last served it at `same_as`, unless they have left or do not work here.
    #[inline(always)]
    fn person_for(&mut self, place: u32, index: usize) -> Person {
        let station = &self.stations[index];
        let Some(same_as) = station.same_as else { return ANYONE };
        let person = self.extras.past(place, same_as.into()).served_by;
        let pool = &self.pools[person.pool.into()];
        if pool.has_on_staff(person.server) && pool.stations & station.bit != 0 {
            person
        } else {
            ANYONE
        }
    }

    #[inline(always)]
    pub(super) fn line_up(&mut self, index: usize, waiter: Waiter) {
        let person = self.person_for(waiter.ticket, index);
        let station = &mut self.stations[index];
        station.lines.put(person, self.tickets[waiter.ticket].rank, waiter);
        station.queue.count_in();
        // Its person may be free, or open to an interruption, though the station had nobody.
        self.staffed |= station.bit;
    }

    /// After a change, by which people may have left or come back.
    #[cold]
    #[inline(never)]
    pub(super) fn regroup(&mut self, index: usize) {
        for waiter in self.stations[index].lines.take_all() {
            if self.tickets[waiter.ticket].goes_to == DROPPED {
                self.tickets.discard(waiter.ticket);
            } else {
                self.stations[index].queue.count_out();
                self.line_up(index, waiter);
            }
        }
    }

    #[cold]
    pub(super) fn leave_line(&mut self, place: u32, index: usize) {
        let person = self.person_for(place, index);
        self.clear_the_head(index, person);
    }

    /// No line starts with a ticket that has given up.
    #[inline(always)]
    fn clear_the_head(&mut self, index: usize, whose: Person) {
        let lines = &mut self.stations[index].lines;
        while lines.first(whose).is_some_and(|place| self.tickets[place].goes_to == DROPPED) {
            self.tickets.discard(lines.pop(whose).ticket);
        }
    }

    /// One start: of work that was set aside, by a free server, or by interrupting one.
    /// If there is none, the station sleeps as in `find_server`.
    #[inline(never)]
    pub(super) fn start_personal_work(&mut self, now: Time, index: usize) {
        let (plan, station) = (&self.plan.stations[index], &mut self.stations[index]);
        let mut wakes = NEVER;
        let mut is_open = |opens: Time| {
            wakes = wakes.min(opens);
            opens == now
        };
        if station.lines.any_set_aside() {
            for (choice, &at) in plan.pools.iter().enumerate() {
                let (pool, hours) =
                    (&mut self.pools[at.into()], &self.plan.pools[at as usize].hours);
                if let Some(server) = station.lines.crew(at).free_to_resume(pool) {
                    if is_open(pool.shift.next_open(now, hours)) {
                        return self.resume(now, index, choice as u8, Person { pool: at, server });
                    }
                }
            }
        }
        let departs = station.departure.next_open(now, &plan.departs);
        if departs == now || is_open(departs) {
            let anyone = station.lines.waits_for_anyone();
            for (choice, &at) in plan.pools.iter().enumerate() {
                let (pool, hours) =
                    (&mut self.pools[at.into()], &self.plan.pools[at as usize].hours);
                if let Some(server) = station.lines.crew(at).free_and_wanted(pool, anyone) {
                    if is_open(pool.shift.next_open(now, hours)) {
                        pool.take_this(server);
                        return self.start_with(
                            now,
                            index,
                            choice as u8,
                            Person { pool: at, server },
                        );
                    }
                }
            }
            for &other in &plan.interrupts {
                for (choice, &at) in plan.pools.iter().enumerate() {
                    let (pool, hours) =
                        (&mut self.pools[at.into()], &self.plan.pools[at as usize].hours);
                    let crews =
                        [index, other.into()].map(|each| self.stations[each].lines.crew(at));
                    if let Some(server) = crews[1].at_work_and_wanted(crews[0], pool, anyone) {
                        if is_open(pool.shift.next_open(now, hours).max(self.interrupts_from)) {
                            let person = Person { pool: at, server };
                            self.put_down(now, other.into(), person);
                            return self.start_with(now, index, choice as u8, person);
                        }
                    }
                }
            }
        }
        self.sleep(now, index, wakes);
    }

    #[inline(never)]
    fn start_with(&mut self, now: Time, index: usize, choice: u8, person: Person) {
        let (mut first, mut last, mut largest) = (NO_TICKET, NO_TICKET, 0f64);
        for _ in 0..self.stations[index].batch {
            let station = &mut self.stations[index];
            let Some(whose) = station.lines.next_for(person) else { break };
            let Waiter { turn, ticket: place, .. } = station.lines.pop(whose);
            station.queue.count_out();
            let ticket = &mut self.tickets[place];
            (ticket.gives_up, ticket.next_in_batch) = (NOT_WAITING, NO_TICKET);
            station.note_turn(ticket.rank, turn);
            if station.has_had_patience {
                self.clear_the_head(index, whose);
            }
            if first == NO_TICKET {
                first = place;
            } else {
                self.tickets[last].next_in_batch = place;
                largest = largest.max(self.extras[place].size);
            }
            last = place;
        }
        self.update_waiting(index);
        let service =
            self.serve(now, first, index, (choice, person.pool.into(), person.server), largest);
        if first != last {
            self.start_followers(first, service);
        }
        self.await_personal_end(first, service);
    }

    #[inline(always)]
    fn await_personal_end(&mut self, first: u32, service: Service) {
        let station = &mut self.stations[service.station];
        let is_batch = self.tickets[first].next_in_batch != NO_TICKET;
        let mut what = if is_batch { What::BatchEnd } else { What::End };
        if station.pick_up.is_some() {
            let extra = &mut self.extras[first];
            extra.ends = service.ends;
            extra.duty_at_end =
                self.pools[service.pool].shift.duty_at(service.starts) + service.work;
            station.lines.crew_mut(service.pool as u8).begin(service.server, first);
            what = What::EndUnlessInterrupted;
        }
        self.await_end(what, first, service);
    }

    /// The job for its end stays on the agenda, where it will find that it is out of date.
    #[inline(never)]
    fn put_down(&mut self, now: Time, index: usize, person: Person) {
        let (station, pool) = (&mut self.stations[index], usize::from(person.pool));
        let first = station.lines.set_aside(person);
        let extra = &mut self.extras[first];
        let (ends, work) = (extra.ends, extra.duty_at_end - self.pools[pool].shift.duty_at(now));
        let rest = Service {
            station: index,
            pool,
            choice: 0,
            server: person.server,
            starts: now,
            ends,
            work,
        };
        (extra.ends, extra.work_left) = (NEVER, LONGEST.min(work + station.pick_up.unwrap_or(0)));
        self.observer.cut_short(rest);
        let mut member = first;
        while member != NO_TICKET {
            self.events_left -= 1;
            station.queue.count_in();
            self.observer.interrupt(&mut self.tickets[member].note, rest);
            member = self.tickets[member].next_in_batch;
        }
        self.waiting |= station.bit;
    }

    #[inline(never)]
    fn resume(&mut self, now: Time, index: usize, choice: u8, person: Person) {
        let (station, pool, server) =
            (&mut self.stations[index], usize::from(person.pool), person.server);
        let first = station.lines.take_up(person);
        let work = self.extras[first].work_left;
        self.pools[pool].take_this(server);
        let ends = self.pools[pool].shift.end_of(now, work, || &self.plan.pools[pool].hours);
        let service = Service { station: index, pool, choice, server, starts: now, ends, work };
        self.observer.serve_again(service);
        let mut member = first;
        while member != NO_TICKET {
            self.events_left -= 1;
            station.queue.count_out();
            self.observer.resume(&mut self.tickets[member].note, service);
            member = self.tickets[member].next_in_batch;
        }
        self.update_waiting(index);
        self.await_personal_end(first, service);
    }
}

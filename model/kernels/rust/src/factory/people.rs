//! Phase 4 at a station where it matters who serves: `same_as`, and interruptions.

use super::{Factory, Job, What};
use crate::crew::{bit, Person, ANYONE};
use crate::observer::{Observer, Service};
use crate::queue::Waiter;
use crate::tickets::{DROPPED, NOT_WAITING, NO_TICKET};
use crate::tournament::NEVER;
use crate::words::LONGEST;
use crate::Time;

/// In place of when work ends. None ends at time 0.
const SET_ASIDE: Time = 0;

/// How a person comes to start work.
#[derive(Clone, Copy)]
enum How {
    Resumes,
    IsFree,
    /// By setting their work at this station aside.
    Leaves(u8),
}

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
        self.line_up_for(person, index, waiter);
        // Its person may be free, or open to an interruption, though the station had nobody.
        self.staffed |= self.stations[index].bit;
    }

    #[inline(always)]
    fn line_up_for(&mut self, person: Person, index: usize, waiter: Waiter) {
        let station = &mut self.stations[index];
        station.lines.put(person, self.tickets[waiter.ticket].rank, waiter);
        station.queue.count_in();
        if person.server == ANYONE.server {
            self.wants_anyone |= station.bit;
        } else {
            self.pools[person.pool.into()].call(person.server, station.bit);
        }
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

    /// For a ticket that joins when nothing else can start. It need not queue if its person is
    /// free, and the station need not look for work if its person cannot be interrupted.
    #[inline(never)]
    pub(super) fn join_alone(&mut self, now: Time, place: u32, index: usize, at: u8) {
        let (person, pool) = (self.person_for(place, index), &mut self.pools[at.into()]);
        let (server, is_free) = match person.server == ANYONE.server {
            true => (pool.lowest_free(), pool.has_free()),
            false => (person.server, pool.idle_low() & bit(person.server) != 0),
        };
        if is_free && pool.shift.covers(now) {
            pool.take_this(server);
            self.tickets[place].next_in_batch = NO_TICKET;
            let service = self.serve(now, place, index, (0, at.into(), server), 0.);
            return self.await_personal_end(place, service);
        }
        let is_hopeless = !is_free && bit(person.server) & !pool.interruptible != 0;
        let ticket = &mut self.tickets[place];
        ticket.joined = now;
        let waiter = Waiter { turn: now, number: ticket.number, ticket: place };
        self.line_up_for(person, index, waiter);
        let bit = self.stations[index].bit;
        self.waiting |= bit;
        self.staffed = (self.staffed & !bit) | (bit * u64::from(!is_hopeless));
    }

    /// One start: of work that was set aside, by a free server, or by interrupting one.
    /// If there is none, the station sleeps as in `find_server`.
    #[inline(never)]
    pub(super) fn start_personal_work(&mut self, now: Time, index: usize) {
        let mut wakes = NEVER;
        let found = match self.stations[index].sole_pool {
            Some(at) if self.pools[at.into()].shift.covers(now) && now >= self.interrupts_from => {
                self.find_in_open_pool(index, at)
            }
            _ => self.find_person(now, index, &mut wakes),
        };
        let Some((person, choice, how)) = found else { return self.sleep(now, index, wakes) };
        match how {
            How::Resumes => return self.resume(now, index, choice, person),
            How::IsFree => self.pools[person.pool.into()].take_this(person.server),
            How::Leaves(other) => self.put_down(now, other.into(), person),
        }
        self.start_with(now, index, choice, person)
    }

    /// Who starts next and how, and their pool's place among the station's. `wakes` comes down to
    /// the shift or the train that somebody else is waiting for.
    #[inline(never)]
    fn find_person(
        &mut self,
        now: Time,
        index: usize,
        wakes: &mut Time,
    ) -> Option<(Person, u8, How)> {
        let plan = &self.plan.stations[index];
        let departs = self.stations[index].departure.next_open(now, &plan.departs);
        let others = plan.interrupts.iter().map(|&other| How::Leaves(other));
        for how in [How::Resumes, How::IsFree].into_iter().chain(others) {
            let earliest = match how {
                How::Resumes => now,
                _ if departs > now => {
                    *wakes = departs.min(*wakes);
                    break;
                }
                How::IsFree => now,
                How::Leaves(_) => self.interrupts_from,
            };
            for (choice, &at) in plan.pools.iter().enumerate() {
                let Some(server) = self.candidate(index, at, how) else { continue };
                let hours = &self.plan.pools[usize::from(at)].hours;
                let opens = self.pools[at.into()].shift.next_open(now, hours).max(earliest);
                if opens == now {
                    return Some((Person { pool: at, server }, choice as u8, how));
                }
                *wakes = opens.min(*wakes);
            }
        }
        None
    }

    /// `find_person` where there is no hour to wait for, and no other pool.
    #[inline(always)]
    fn find_in_open_pool(&self, index: usize, at: u8) -> Option<(Person, u8, How)> {
        let found = |server, how| Some((Person { pool: at, server }, 0, how));
        if let Some(server) = self.candidate(index, at, How::Resumes) {
            return found(server, How::Resumes);
        }
        if let Some(server) = self.candidate(index, at, How::IsFree) {
            return found(server, How::IsFree);
        }
        for &other in &self.plan.stations[index].interrupts {
            if let Some(server) = self.candidate(index, at, How::Leaves(other)) {
                return found(server, How::Leaves(other));
            }
        }
        None
    }

    /// The lowest of a pool who could start in that way, if on duty.
    #[inline(always)]
    fn candidate(&self, index: usize, at: u8, how: How) -> Option<u32> {
        let (lines, pool) = (&self.stations[index].lines, &self.pools[at.into()]);
        let (crew, anyone) = (lines.crew(at), lines.waits_for_anyone());
        match how {
            How::Resumes => crew.free_to_resume(pool),
            How::IsFree => crew.free_and_wanted(pool, anyone),
            How::Leaves(other) => {
                self.stations[other.into()].lines.crew(at).at_work_and_wanted(crew, pool, anyone)
            }
        }
    }

    #[inline(always)]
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
        self.update_calls(index, person);
        let service =
            self.serve(now, first, index, (choice, person.pool.into(), person.server), largest);
        if first != last {
            self.start_followers(first, service);
        }
        self.await_personal_end(first, service);
    }

    /// Once a person has started work there: whether the station still wants them, or anyone.
    #[inline(always)]
    fn update_calls(&mut self, index: usize, person: Person) {
        let station = &self.stations[index];
        self.wants_anyone &= !(station.bit * u64::from(!station.lines.waits_for_anyone()));
        let is_done = !station.lines.crew(person.pool).is_wanted(person.server);
        self.pools[person.pool.into()].end_call(person.server, station.bit * u64::from(is_done));
        self.update_waiting(index);
        // Most often nobody else is free, and asking again would cost more than this.
        if let Some(at) = self.stations[index].sole_pool {
            let (station, pool) = (&self.stations[index], &self.pools[at.into()]);
            let may_go_on = station.lines.crew(at).may_start(
                pool,
                station.lines.waits_for_anyone(),
                station.interrupts,
            );
            self.staffed &= !(station.bit * u64::from(!may_go_on));
        }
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
            self.pools[service.pool].interruptible |= bit(service.server);
            if std::mem::replace(&mut extra.is_awaited, true) {
                return;
            }
            what = What::EndUnlessInterrupted;
        }
        self.await_end(what, first, service);
    }

    /// An interruption only puts an end off, so the job for it stays, and is moved on when it comes.
    /// Returns whether what is left to do is that of a plain `End`.
    #[inline(never)]
    pub(super) fn meet_end(&mut self, now: Time, job: Job) -> bool {
        let extra = &mut self.extras[job.ticket];
        let ends = extra.ends;
        extra.is_awaited = ends != now && ends != SET_ASIDE;
        if extra.is_awaited {
            self.schedule_rare(ends, job);
        } else if ends == now {
            let server = self.tickets[job.ticket].server;
            self.stations[job.at.into()].lines.crew_mut(job.pool).end(server);
            self.pools[job.pool.into()].interruptible &= !bit(server);
            if self.tickets[job.ticket].next_in_batch == NO_TICKET {
                return true;
            }
            self.finish_batch(now, job);
        }
        false
    }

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
        self.pools[pool].call(person.server, station.bit);
        self.pools[pool].interruptible &= !bit(person.server);
        (extra.ends, extra.work_left) =
            (SET_ASIDE, LONGEST.min(work + station.pick_up.unwrap_or(0)));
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
        self.update_calls(index, person);
        self.await_personal_end(first, service);
    }
}

//! Services: who takes one, how long it lasts, and where its tickets go.

use super::{Factory, Job, Joiner, What};
use crate::crew::Person;
use crate::draws::whole_us;
use crate::observer::{Event, Observer, Service};
use crate::plan::UNLIMITED;
use crate::sizes::to_power;
use crate::tickets::{DROPPED, NO_TICKET};
use crate::tournament::NEVER;
use crate::Time;

impl<O: Observer, const RICH: bool> Factory<O, RICH> {
    /// Phase 4, for one server of a station that has a ticket waiting and may be staffed.
    #[inline(always)]
    pub(super) fn start_work(&mut self, now: Time, index: usize) {
        if rich!(self) && self.stations[index].is_personal {
            return self.start_personal_work(now, index);
        }
        if !self.is_simple_and_open(now, index) {
            return self.start_any_work(now, index);
        }
        let (_, place) = self.stations[index].queue.pop();
        self.update_waiting(index);
        self.start_simple_work(now, place, index);
    }

    /// A ticket that is alone in its instant need not queue for a free server.
    #[inline(always)]
    pub(super) fn start_or_enqueue(&mut self, now: Time, place: u32, index: usize, is_alone: bool) {
        if rich!(self) {
            let station = &self.stations[index];
            let is_still = self.waiting & self.staffed == 0 && self.unnumbered.is_empty();
            if let (Some(pool), true) =
                (station.sole_pool, is_alone & is_still & !station.has_had_patience)
            {
                return self.join_alone(now, place, index, pool);
            }
        }
        let is_idle = self.staffed & !self.waiting & self.stations[index].bit != 0;
        if is_alone && is_idle && self.is_simple_and_open(now, index) {
            self.start_simple_work(now, place, index);
        } else {
            self.enqueue(now, place, index);
        }
    }

    #[inline(always)]
    fn is_simple_and_open(&self, now: Time, index: usize) -> bool {
        self.stations[index].is_simple && self.pools[index].shift.covers(now)
    }

    #[inline(always)]
    fn start_simple_work(&mut self, now: Time, place: u32, index: usize) {
        let server = self.take_server(index, index);
        let service = self.serve(now, place, index, (0, index, server), 0.);
        self.await_end(What::End, place, service);
    }

    #[inline(never)]
    fn start_any_work(&mut self, now: Time, index: usize) {
        let Some((choice, pool)) = self.find_server(now, index) else { return };
        let first = self.dequeue(index);
        let is_batch = self.stations[index].batch > 1 && !self.stations[index].queue.is_empty();
        let largest_follower = if is_batch { self.gather_batch(first, index) } else { 0. };
        self.update_waiting(index);
        let server = self.take_server(index, pool);
        let service = self.serve(now, first, index, (choice, pool, server), largest_follower);
        if is_batch {
            self.start_followers(first, service);
        }
        let what = if is_batch { What::BatchEnd } else { What::End };
        self.await_end(what, first, service);
    }

    #[inline(always)]
    pub(super) fn await_end(&mut self, what: What, ticket: u32, service: Service) {
        let (at, pool) = (service.station as u8, service.pool as u8);
        let job = Job { what, at, pool, goes_to: self.tickets[ticket].goes_to, ticket };
        self.schedule(service.ends, job);
    }

    #[inline(always)]
    fn take_server(&mut self, index: usize, pool: usize) -> u32 {
        let server = self.pools[pool].take();
        if pool == index {
            // Without a branch, since whether another is free is close to a coin's toss.
            self.staffed ^= self.stations[index].bit ^ self.pools[pool].stations_if_free();
        }
        server
    }

    /// Starts the ticket that leads a service.
    #[cfg_attr(not(target_arch = "wasm32"), inline(always))]
    #[cfg_attr(target_arch = "wasm32", inline(never))] // which has no room for copies
    pub(super) fn serve(
        &mut self,
        now: Time,
        place: u32,
        index: usize,
        (choice, pool, server): (u8, usize, u32),
        largest_follower: f64,
    ) -> Service {
        let visit = self.tickets.count_visit(place, index);
        let (station, ticket) = (&mut self.stations[index], &mut self.tickets[place]);
        let step = &station.steps[usize::from(ticket.kind)];
        let lengths = &mut station.lengths[usize::from(step.draws_as)];
        let length = lengths.draw(ticket.identity, visit, step.draws_ahead);
        let size = if rich!(self) {
            to_power(larger(self.extras[place].size, largest_follower), station.size_power)
        } else {
            larger(step.size, largest_follower)
        };
        let work = whole_us(length * size * ticket.effort);
        let ends = self.pools[pool].shift.end_of(now, work, || &self.plan.pools[pool].hours);
        let service = Service { station: index, pool, choice, server, starts: now, ends, work };
        ticket.server = server;
        self.observer.serve(service);
        self.start_visit(place, visit, service);
        service
    }

    /// Its route is decided now, because a visit keeps the parameters that it started with.
    #[inline(always)]
    fn start_visit(&mut self, place: u32, visit: u32, service: Service) {
        let (station, ticket) = (&self.stations[service.station], &mut self.tickets[place]);
        self.observer.start(&mut ticket.note, service);
        if rich!(self) && station.adds_hazards() {
            station.decide_by_hazard(ticket, &mut self.extras[place], visit);
        } else {
            station.decide_route(&station.steps[usize::from(ticket.kind)], ticket, visit);
        }
        if rich!(self) {
            let person = Person { pool: service.pool as u8, server: service.server };
            self.extras.past(place, service.station).served_by = person;
            if station.prices_visits {
                let times = if station.size_power == 0. { 1. } else { self.extras[place].size };
                self.observer.bill(service.starts, service.station, times);
            }
        }
        self.events_left -= 1;
        self.count_rework(place, service.station);
    }

    /// The first of a station's pools with a server free and on duty: its place among them, and
    /// among all pools. If there is none, the station sleeps until a server is freed, or until the
    /// shift or the train that it waits for.
    #[inline(always)]
    fn find_server(&mut self, now: Time, index: usize) -> Option<(u8, usize)> {
        let (plan, station) = (&self.plan.stations[index], &mut self.stations[index]);
        let mut wakes = station.departure.next_open(now, &plan.departs);
        if wakes == now {
            wakes = NEVER;
            for (choice, &at) in plan.pools.iter().enumerate() {
                let (at, pool) = (usize::from(at), &mut self.pools[at.into()]);
                if pool.has_free() {
                    wakes = wakes.min(pool.shift.next_open(now, &self.plan.pools[at].hours));
                    if wakes == now {
                        return Some((choice as u8, at));
                    }
                }
            }
        }
        self.sleep(now, index, wakes);
        None
    }

    #[inline(always)]
    pub(super) fn sleep(&mut self, now: Time, index: usize, wakes: Time) {
        let station = &mut self.stations[index];
        self.staffed &= !station.bit;
        if wakes < NEVER && !(now < station.wakes && station.wakes <= wakes) {
            station.wakes = wakes;
            self.schedule_rare(wakes, Job::new(What::Wake, index, 0));
        }
    }

    /// Links the next tickets to the first. Returns the largest size among them.
    #[inline(never)]
    fn gather_batch(&mut self, first: u32, index: usize) -> f64 {
        let (mut last, mut largest) = (first, 0.);
        for _ in 1..self.stations[index].batch {
            if self.stations[index].queue.is_empty() {
                break;
            }
            let next = self.dequeue(index);
            let step = &self.stations[index].steps[usize::from(self.tickets[next].kind)];
            let size = if rich!(self) { self.extras[next].size } else { step.size };
            self.tickets[last].next_in_batch = next;
            (last, largest) = (next, larger(size, largest));
        }
        self.tickets[last].next_in_batch = NO_TICKET;
        largest
    }

    #[inline(never)]
    pub(super) fn start_followers(&mut self, first: u32, service: Service) {
        let mut member = self.tickets[first].next_in_batch;
        while member != NO_TICKET {
            let visit = self.tickets.count_visit(member, service.station);
            self.start_visit(member, visit, service);
            member = self.tickets[member].next_in_batch;
        }
    }

    /// Against the station's limit, if this visit fails.
    #[inline(always)]
    fn count_rework(&mut self, place: u32, index: usize) {
        let limit = self.stations[index].rework_limit;
        if limit != UNLIMITED {
            let failed = self.tickets[place].failed;
            if self.tickets.count_reworks(place, index, failed) > limit {
                self.tickets[place].goes_to = DROPPED;
            }
        }
    }

    /// Phase 2, for the end of a service of one ticket.
    #[inline(always)]
    pub(super) fn finish(&mut self, now: Time, mut job: Job) -> Option<Joiner> {
        self.free_server(job);
        if rich!(self) && self.stations[job.at.into()].goes_stale {
            job.goes_to = self.judge_staleness(job.ticket, job.at.into());
        }
        self.route(now, job.ticket, job.at.into(), job.goes_to.into())
    }

    /// Returns where the ticket goes.
    #[inline(never)]
    fn judge_staleness(&mut self, place: u32, index: usize) -> u8 {
        let (station, ticket) = (&self.stations[index], &mut self.tickets[place]);
        let back = station.steps[usize::from(ticket.kind)].goes_to[1];
        let since = self.earlier_deploys - self.extras.past(place, back.into()).deploys;
        let extra = &mut self.extras[place];
        if f64::from(since) * extra.staleness > extra.margin {
            (ticket.goes_to, ticket.failed, ticket.effort) = (back, true, station.efforts[1]);
            extra.is_conflict = true;
            self.count_rework(place, index);
        }
        self.tickets[place].goes_to
    }

    #[inline(never)]
    pub(super) fn finish_batch(&mut self, now: Time, job: Job) {
        self.free_server(job);
        let mut member = job.ticket;
        while rich!(self) && self.stations[job.at.into()].goes_stale && member != NO_TICKET {
            self.judge_staleness(member, job.at.into());
            member = self.tickets[member].next_in_batch;
        }
        let any_failed = self.tickets.batch(job.ticket).any(|ticket| ticket.failed);
        let (mut member, index) = (job.ticket, usize::from(job.at));
        while member != NO_TICKET {
            let ticket = &mut self.tickets[member];
            let (following, to) = (ticket.next_in_batch, ticket.goes_to.into());
            if any_failed && !ticket.failed && ticket.goes_to != DROPPED {
                ticket.cleared = true;
                self.wait(now, member, index, true);
                self.log_join(now, member, Event::Retry, index);
            } else if self.route(now, member, index, to).is_some() {
                self.enqueue_rare(now, member, to);
            }
            member = following;
        }
    }

    #[inline(always)]
    fn free_server(&mut self, job: Job) {
        let pool = &mut self.pools[job.pool.into()];
        let server = self.tickets[job.ticket].server;
        pool.release(server);
        if rich!(self) {
            let may_want = !self.personal | self.wants_anyone;
            self.staffed |= pool.stations_if_free() & may_want | pool.calls(server);
        } else {
            self.staffed |= pool.stations_if_free();
        }
    }

    #[inline(always)]
    fn route(&mut self, now: Time, ticket: u32, from: usize, to: usize) -> Option<Joiner> {
        self.tickets[ticket].cleared = false;
        let mut event = if to > from { Event::Queue } else { Event::Rework };
        if rich!(self) {
            self.extras.past(ticket, from).deploys = self.earlier_deploys;
            if std::mem::take(&mut self.extras[ticket].is_conflict) {
                event = Event::Conflict;
            }
            self.release(ticket, to as u8);
        }
        if to < self.stations.count() {
            self.log_join(now, ticket, event, to);
            return Some((ticket, to as u8));
        }
        (self.admitted, self.events_left) = (self.admitted - 1, self.events_left - 1);
        if to == DROPPED.into() {
            self.observer.drop(now, &mut self.tickets[ticket].note, from);
        } else {
            let chance = self.kinds[self.tickets[ticket].kind.into()].parameters.defect_chance;
            let brings_defect = chance > 0. && self.await_defect(now, ticket);
            self.observer.deploy(now, &mut self.tickets[ticket].note, brings_defect);
            self.deployed += 1;
            if rich!(self) && self.plan.logs_sizes {
                self.observer.deploy_work(now, self.tickets[ticket].kind, self.extras[ticket].size);
            }
        }
        self.tickets.discard(ticket);
        None
    }
}

/// Unlike `f64::max`, this is one instruction.
#[inline(always)]
fn larger(one: f64, other: f64) -> f64 {
    if one > other {
        one
    } else {
        other
    }
}

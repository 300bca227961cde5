//! Reduces a run's events, as they happen, to the summary that log/summary.py makes from its log.

use std::mem::take;
use std::ops::Range;
use std::rc::Rc;

use crate::observer::{Event, Observer, Service};
use crate::per_station::{PerPool, PerStation};
use crate::plan::{Plan, UNLIMITED};
use crate::sizes::{in_units, UNITS};
use crate::statistics::{sort, spread, survival, Sum};
use crate::{memory, Time};

/// What `finish` writes, in its order. The host holds this, and the length, to `summary_type`.
pub const LAYOUT: &str = "defects open_at_start open_at_end admitted_us worked_us \
    cycle_us(sum around) \
    all(deploys arrived deployed dropped due on_time work lead_us(sum around) \
    survival_us oldest_open_us) \
    kinds(deploys arrived deployed dropped due on_time work lead_us(sum around) \
    survival_us oldest_open_us) \
    stations(started services interruptions wait_us queued_us busy_us billed) \
    pools(busy_us busy_off_roster_us)";

/// In doubles, with the most stations, pools and kinds.
const LONGEST_SUMMARY: usize = 1800;

/// Until the end of a run, lead times, cycle times and ages carry their kind in this many low bits.
const KIND_BITS: u32 = 8;

// Where a ticket is, if it is not waiting at a station.
const AT_DOOR: u8 = 253;
const IN_SERVICE: u8 = 254;
const GONE: u8 = 255;

#[derive(Clone, Copy, Default)]
pub struct Note {
    pub arrived: Time,
    admitted: Time,
    /// When it last joined a queue.
    since: Time,
    worked: Time,
    kind: u8,
    place: u8,
}

#[derive(Clone, Copy, Default)]
#[repr(align(128))] // so that finding one takes a shift, not a product
struct StationSums {
    started: u64,
    /// Those that began after the warm-up, counting a batch as one.
    services: u64,
    interruptions: u64,
    billed: Sum,
    wait: Sum,
    /// Time in the queue that `wait` leaves out: of tickets from the warm-up, or never served.
    also_queued: Sum,
    busy: Sum,
}

#[derive(Default)]
#[repr(align(64))]
struct PoolSums {
    staffing: Vec<(Time, u32)>,
    /// From this time on, the warm-up is over and its head count is `last_count`.
    settled: Time,
    last_count: u32,
    /// Of a shared pool. A station's own servers are as busy as the station.
    busy: Sum,
    busy_off_roster: Sum,
}

#[derive(Default)]
struct Group {
    /// Those after the warm-up, whenever they arrived.
    deploys: u64,
    arrived: u64,
    dropped: u64,
    due: u64,
    on_time: u64,
    /// The sizes of `deploys`, if the plan logs sizes.
    work: Sum,
    leads: Vec<Time>,
    open_ages: Vec<Time>,
}

#[derive(Default)]
struct Totals {
    open_at_end: u64,
    /// Deploys after the warm-up that bring one.
    defects: u64,
    open_at_start: u64,
    admitted: Sum,
    worked: Sum,
}

pub struct Summariser {
    plan: Rc<Plan>,
    horizon: Time,
    warmup: Time,
    /// A ticket that arrives before this has a deadline inside the run. 0 when there is none.
    due_before: Time,
    pools: PerPool<PoolSums>,
    totals: Totals,
    stations: PerStation<StationSums>,
    everyone: Group,
    /// Empty unless the model names its kinds.
    kinds: Vec<Group>,
    /// Without a WIP limit, a cycle time is a lead time.
    has_door: bool,
    cycles: Vec<Time>,
    scratch: Vec<Time>,
}

impl Summariser {
    pub fn new(plan: Rc<Plan>, warmup: Time, within: Time, named_kinds: usize) -> Self {
        let limits = plan.changes.iter().map(|change| change.door.wip_limit);
        let mut pools = PerPool::<PoolSums>::new(plan.pools.len());
        for (index, pool) in pools.iter_mut().enumerate() {
            pool.staffing = plan.staffing(index);
            (pool.settled, pool.last_count) = match pool.staffing[..] {
                [_, .., (_, UNLIMITED)] => (Time::MAX, 0),
                _ => pool.staffing[pool.staffing.len() - 1],
            };
            pool.settled = pool.settled.max(warmup);
        }
        Self {
            has_door: limits.chain([plan.door.wip_limit]).any(|limit| limit != UNLIMITED),
            horizon: plan.horizon,
            warmup,
            due_before: if within == 0 { 0 } else { plan.horizon.saturating_sub(within) },
            pools,
            totals: Totals::default(),
            stations: PerStation::new(plan.stations.len()),
            everyone: Group::default(),
            kinds: (0..named_kinds).map(|_| Group::default()).collect(),
            cycles: Vec::new(),
            scratch: Vec::new(),
            plan,
        }
    }

    /// Tells of a ticket as it is at the horizon, unless it has left.
    #[inline(never)]
    pub fn remain(&mut self, note: Note) {
        let (horizon, station) = (self.horizon, usize::from(note.place));
        match note.place {
            GONE => return,
            AT_DOOR | IN_SERVICE => {}
            _ => self.end_uncounted_wait(station, note.since, horizon),
        }
        self.close(horizon, &note);
        self.totals.open_at_end += 1;
        if note.arrived < self.due_before {
            self.judge(note.arrived, note.kind, None);
        }
        if note.arrived >= self.warmup {
            let age = (horizon - note.arrived) << KIND_BITS | Time::from(note.kind);
            memory::push(&mut self.everyone.open_ages, age);
        }
    }

    /// Writes the summary in the order of `summary_type`, and starts afresh.
    pub fn finish(&mut self, out: &mut Vec<f64>) {
        memory::reserve(out, LONGEST_SUMMARY);
        // Where nobody was held at the door, one sort does for both.
        let was_held = self.has_door && self.cycles != self.everyone.leads;
        if was_held {
            sort(&mut self.cycles, &mut self.scratch);
            self.cycles.iter_mut().for_each(|cycle| *cycle >>= KIND_BITS);
        }
        self.sort_by_kind(|group| &mut group.leads);
        self.sort_by_kind(|group| &mut group.open_ages);

        let totals = take(&mut self.totals);
        out.extend(
            [totals.defects, totals.open_at_start, totals.open_at_end].map(|count| count as f64),
        );
        out.extend([totals.admitted, totals.worked].map(|sum| sum.exact() as f64));
        out.extend(spread(if was_held { &self.cycles } else { &self.everyone.leads }));
        for group in std::iter::once(&mut self.everyone).chain(&mut self.kinds) {
            let counts = [group.deploys, group.arrived, group.leads.len() as u64, group.dropped];
            out.extend(counts.map(|count| count as f64));
            out.extend([take(&mut group.due), take(&mut group.on_time)].map(|count| count as f64));
            out.push(take(&mut group.work).exact() as f64 / UNITS);
            out.extend(spread(&group.leads));
            out.extend(survival(&group.leads, &group.open_ages));
            out.push(group.open_ages.last().map_or(f64::NAN, |&age| age as f64));
            (group.deploys, group.arrived, group.dropped) = (0, 0, 0);
            group.leads.clear();
            group.open_ages.clear();
        }
        for (index, station) in self.stations.iter_mut().enumerate() {
            let StationSums { started, services, interruptions, billed, wait, also_queued, busy } =
                take(station);
            out.extend([started, services, interruptions].map(|count| count as f64));
            let sums = [wait.exact(), wait.exact() + also_queued.exact(), busy.exact()];
            out.extend(sums.map(|sum| sum as f64));
            out.push(billed.exact() as f64 / UNITS);
            if self.plan.stations[index].pools == [index as u8] {
                self.pools[index].busy = busy;
            }
        }
        for pool in self.pools.iter_mut() {
            let (busy, off_roster) = (take(&mut pool.busy), take(&mut pool.busy_off_roster));
            let off_roster = if pool.staffing[..] == [(0, UNLIMITED)] { busy } else { off_roster };
            out.extend([busy, off_roster].map(|sum| sum.exact() as f64));
        }
        self.cycles.clear();
    }

    /// One sort serves everyone and each kind.
    fn sort_by_kind(&mut self, times_of: impl Fn(&mut Group) -> &mut Vec<Time>) {
        sort(times_of(&mut self.everyone), &mut self.scratch);
        for time in times_of(&mut self.everyone) {
            let kind = usize::from(*time as u8);
            *time >>= KIND_BITS;
            if let Some(group) = self.kinds.get_mut(kind) {
                memory::push(times_of(group), *time);
            }
        }
    }

    /// What a ticket adds by having been in the system until `now`.
    #[inline(always)]
    fn close(&mut self, now: Time, note: &Note) {
        self.totals.open_at_start += u64::from((note.arrived <= self.warmup) & (self.warmup < now));
        if note.place != AT_DOOR {
            self.totals.admitted.add(now.saturating_sub(note.admitted.max(self.warmup)));
        }
    }

    #[inline(always)]
    fn leave(&mut self, now: Time, note: &mut Note, deployed: Option<Time>) {
        self.close(now, note);
        note.place = GONE;
        if note.arrived < self.due_before {
            self.judge(note.arrived, note.kind, deployed);
        }
    }

    /// Counts a ticket whose deadline falls inside the run.
    #[inline(never)]
    fn judge(&mut self, arrived: Time, kind: u8, deployed: Option<Time>) {
        if arrived >= self.warmup {
            let deadline = arrived + (self.horizon - self.due_before);
            let kind = self.kinds.get_mut(usize::from(kind));
            for group in std::iter::once(&mut self.everyone).chain(kind) {
                group.due += 1;
                group.on_time += u64::from(deployed.is_some_and(|at| at <= deadline));
            }
        }
    }

    #[inline(never)]
    fn end_uncounted_wait(&mut self, station: usize, since: Time, now: Time) {
        self.stations[station].also_queued.add(now.saturating_sub(since.max(self.warmup)));
    }

    /// The part of a service that is measured.
    #[inline(always)]
    fn window(&self, starts: Time, ends: Time) -> (Time, Time) {
        let from = starts.max(self.warmup);
        (from, ends.min(self.horizon).max(from))
    }

    /// The first half of `start`. A ticket that did not wait can do without it.
    #[inline(always)]
    pub fn take_from_queue(&mut self, note: &Note, station: usize, now: Time) {
        if note.arrived < self.warmup {
            return self.end_uncounted_wait(station, note.since, now);
        }
        self.stations[station].wait.add(now - note.since);
    }

    /// The second half of `start`.
    #[inline(always)]
    pub fn begin_work(&mut self, note: &mut Note, service: Service) {
        self.stations[service.station].started += u64::from(note.arrived >= self.warmup);
        note.worked += service.work;
        note.place = IN_SERVICE;
    }

    #[inline(always)]
    fn count_service(&mut self, station: usize, pool: usize, is_counted: bool, busy: Time) {
        self.stations[station].services += u64::from(is_counted);
        self.stations[station].busy.add(busy);
        if pool != station {
            self.pools[pool].busy.add(busy);
        }
    }

    /// For a service that is measured only in part, or whose server may be off the roster.
    #[cold]
    #[inline(never)]
    fn serve_at_an_edge(&mut self, station: usize, pool: usize, server: u32, span: Range<Time>) {
        let ((from, to), hours) = (self.window(span.start, span.end), &self.plan.pools[pool].hours);
        let busy = hours.duty_before(to) - hours.duty_before(from);
        self.count_service(station, pool, span.start >= self.warmup, busy);
        if self.pools[pool].staffing.len() > 1 {
            let off_roster = self.off_roster(pool, server, from, to);
            self.pools[pool].busy_off_roster.add(off_roster);
        }
    }

    /// The time that a server spends serving while retiring, or as one of an unlimited number.
    fn off_roster(&self, pool: usize, server: u32, from: Time, to: Time) -> Time {
        let (steps, hours) = (&self.pools[pool].staffing, &self.plan.pools[pool].hours);
        let first = steps.partition_point(|&(at, _)| at <= from) - 1;
        let mut total = 0;
        for (index, &(at, servers)) in steps.iter().enumerate().skip(first) {
            if at >= to {
                break;
            }
            if server >= servers || servers == UNLIMITED {
                let until = steps.get(index + 1).map_or(to, |next| next.0.min(to));
                total += hours.duty_before(until) - hours.duty_before(at.max(from));
            }
        }
        total
    }
}

impl Observer for Summariser {
    type Note = Note;
    const NEEDS_SERVER_NUMBERS: bool = false;
    const TAKES_ANY_PLAN: bool = cfg!(target_arch = "wasm32");

    #[inline(always)]
    fn arrive(&mut self, now: Time, _number: u32, station: usize, kind: u8, _cause: u32) -> Note {
        let counted = u64::from(now >= self.warmup);
        self.everyone.arrived += counted;
        if let Some(group) = self.kinds.get_mut(usize::from(kind)) {
            group.arrived += counted;
        }
        Note { arrived: now, admitted: now, since: now, worked: 0, kind, place: station as u8 }
    }

    fn hold(&mut self, _now: Time, note: &mut Note) {
        note.place = AT_DOOR;
    }

    #[inline(always)]
    fn join(&mut self, now: Time, note: &mut Note, event: Event, station: usize) {
        if event == Event::Admit {
            note.admitted = now;
        }
        (note.since, note.place) = (now, station as u8);
    }

    #[inline(always)]
    fn start(&mut self, note: &mut Note, service: Service) {
        self.take_from_queue(note, service.station, service.starts);
        self.begin_work(note, service);
    }

    #[inline(always)]
    fn serve(&mut self, service: Service) {
        let pool = &self.pools[service.pool];
        let is_whole = pool.settled <= service.starts && service.ends <= self.horizon;
        if is_whole && service.server < pool.last_count {
            return self.count_service(service.station, service.pool, true, service.work);
        }
        // Taken apart, so that the common path need not put it in memory.
        let Service { station, pool, server, starts, ends, .. } = service;
        self.serve_at_an_edge(station, pool, server, starts..ends);
    }

    #[inline(always)]
    fn deploy(&mut self, now: Time, note: &mut Note, brings_defect: bool) {
        self.leave(now, note, Some(now));
        let (is_measured, is_counted) = (now >= self.warmup, note.arrived >= self.warmup);
        self.totals.defects += u64::from(is_measured & brings_defect);
        self.everyone.deploys += u64::from(is_measured);
        if let Some(group) = self.kinds.get_mut(usize::from(note.kind)) {
            group.deploys += u64::from(is_measured);
        }
        if is_counted {
            self.totals.worked.add(note.worked);
            let tagged = |time: Time| time << KIND_BITS | Time::from(note.kind);
            memory::push(&mut self.everyone.leads, tagged(now - note.arrived));
            if self.has_door {
                memory::push(&mut self.cycles, tagged(now - note.admitted));
            }
        }
    }

    fn drop(&mut self, now: Time, note: &mut Note, station: usize) {
        if note.place != IN_SERVICE {
            self.end_uncounted_wait(station, note.since, now);
        }
        self.leave(now, note, None);
        let kind = self.kinds.get_mut(usize::from(note.kind));
        for group in std::iter::once(&mut self.everyone).chain(kind) {
            group.dropped += u64::from(note.arrived >= self.warmup);
        }
    }

    #[inline(always)]
    fn deploy_work(&mut self, now: Time, kind: u8, size: f64) {
        if now >= self.warmup {
            let kind = self.kinds.get_mut(usize::from(kind));
            for group in std::iter::once(&mut self.everyone).chain(kind) {
                group.work.add(in_units(size));
            }
        }
    }

    #[inline(always)]
    fn bill(&mut self, now: Time, station: usize, times: f64) {
        if now >= self.warmup {
            self.stations[station].billed.add(in_units(times));
        }
    }

    fn interrupt(&mut self, note: &mut Note, rest: Service) {
        note.worked -= rest.work;
        (note.since, note.place) = (rest.starts, rest.station as u8);
    }

    fn cut_short(&mut self, rest: Service) {
        let Service { station, pool, server, starts, ends, mut work, .. } = rest;
        let (from, to) = self.window(starts, ends);
        if (from, to) != (starts, ends) {
            let hours = &self.plan.pools[pool].hours;
            work = hours.duty_before(to) - hours.duty_before(from);
        }
        self.stations[station].interruptions += u64::from(starts >= self.warmup);
        self.stations[station].busy.take_back(work);
        self.pools[pool].busy.take_back(work);
        if self.pools[pool].staffing.len() > 1 {
            let off_roster = self.off_roster(pool, server, from, to);
            self.pools[pool].busy_off_roster.take_back(off_roster);
        }
    }

    fn resume(&mut self, note: &mut Note, service: Service) {
        self.take_from_queue(note, service.station, service.starts);
        (note.worked, note.place) = (note.worked + service.work, IN_SERVICE);
    }

    fn serve_again(&mut self, service: Service) {
        self.serve(service);
        self.stations[service.station].services -= u64::from(service.starts >= self.warmup);
    }
}

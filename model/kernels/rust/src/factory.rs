//! The factory, phase for phase as engines/simpy_factory has it.
//!
//! This file has the order of an instant. `door` brings tickets in, `waiting` queues them, and
//! `work` serves them and sends them on. `people` starts the work where it matters who serves.
//!
//! A `RICH` factory gives tickets sizes, a past and people of their own. The other is the same code
//! with all that compiled out, for replications of the models that do not need it.

/// Whether the plan needs what only a `RICH` factory has.
macro_rules! rich {
    ($factory:ident) => {
        RICH && (!O::TAKES_ANY_PLAN || $factory.is_rich)
    };
}

mod door;
mod people;
mod station;
mod waiting;
mod work;

use std::rc::Rc;

use self::station::Station;
use crate::agenda::Agenda;
use crate::draws::Stream;
use crate::extras::Extras;
use crate::needs::Needs;
use crate::observer::Observer;
use crate::per_station::{PerKind, PerPool, PerStation};
use crate::plan::{Change, DoorParameters, KindParameters, Plan};
use crate::pool::Pool;
use crate::queue::Queue;
use crate::sizes::Pieces;
use crate::source::Source;
use crate::tickets::Tickets;
use crate::tournament::NEVER;
use crate::{memory, Refusal, Time};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum What {
    /// Time 0.
    #[default]
    Opening,
    SharedArrival,
    /// Of the kind `at`.
    OwnArrival,
    /// `ticket` is its place in `Factory::defects`.
    Defect,
    /// A shift opens or a train is due at the station `at`.
    Wake,
    /// That of `ticket` runs out, unless it has started since.
    Patience,
    /// Of the service of `ticket`, at the station `at`.
    End,
    /// Likewise, and others follow `ticket`.
    BatchEnd,
    /// Either of those, unless the work has been set aside since.
    EndUnlessInterrupted,
}

/// Something that is due. Only the end of a service uses every field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(align(8))] // so that it moves as one word
struct Job {
    what: What,
    at: u8,
    pool: u8,
    /// A copy of the ticket's, which the processor can branch on without loading the ticket.
    goes_to: u8,
    ticket: u32,
}

impl Job {
    #[inline(always)]
    fn new(what: What, at: usize, ticket: u32) -> Self {
        Self { what, at: at as u8, ticket, ..Self::default() }
    }
}

#[derive(Default)]
struct KindState {
    parameters: KindParameters,
    /// That of its own last arrival.
    identity: u64,
    first: u8,
    rank: u8,
    /// How many count against `at_once`, and the pieces that take their turns next.
    under_way: u32,
    pieces: Pieces,
}

/// A ticket, and the station that it joins in this instant.
type Joiner = (u32, u8);

/// A ticket that has no number yet.
#[derive(Clone, Copy)]
struct Arrival {
    cause: u32,
    kind: u8,
    identity: u64,
}

pub struct Factory<O: Observer, const RICH: bool> {
    pub observer: O,
    pub plan: Rc<Plan>,
    horizon: Time,
    has_backlog: bool,
    is_rich: bool,
    agenda: Agenda<Job, RICH>,
    stations: PerStation<Station>,
    /// The station of each bit.
    helping_order: PerStation<u8>,
    pools: PerPool<Pool>,
    kinds: PerKind<KindState>,
    tickets: Tickets<O::Note>,
    extras: Extras,
    /// The stations where it matters who serves.
    personal: u64,
    /// Those of them where a ticket waits that anyone may serve.
    wants_anyone: u64,
    /// Work that began in an instant cannot be set aside in it, so phase 5 moves this on by one.
    interrupts_from: Time,
    /// The stations at which a ticket waits.
    waiting: u64,
    /// The stations that can start work, and some that are not simple and have yet to find that they
    /// cannot.
    staffed: u64,
    parameters: DoorParameters,
    door: Queue,
    admitted: u32,
    deployed: u32,
    /// Before this instant, so that the order within one does not matter.
    earlier_deploys: u32,
    shared_made: u64,
    backlog_pieces: Pieces,
    defects: Vec<Arrival>,
    /// This instant's own arrivals and defects, as words that sort in the order of their numbers.
    unnumbered: Vec<u64>,
    /// Those that came to the door in this instant.
    newcomers: Vec<u32>,
    /// Those whose patience runs out in this instant.
    impatient: Vec<u32>,
    shared: Source,
    /// By kind.
    own: Vec<Source>,
    kind_draws: Stream,
    defect_draws: Stream,
    after_draws: Stream,
    size_draws: Stream,
    changes: Rc<[Change]>,
    changes_made: usize,
    next_change: Time,
    events_left: i64,
}

impl<O: Observer, const RICH: bool> Factory<O, RICH> {
    pub fn new(plan: Rc<Plan>, observer: O) -> Box<Self> {
        let is_rich = plan.needs() == Needs::Rich || RICH && !O::TAKES_ANY_PLAN;
        let mut factory = Box::new(Self {
            observer,
            agenda: Agenda::new(),
            stations: PerStation::new(plan.stations.len()),
            helping_order: PerStation::new(plan.stations.len()),
            pools: PerPool::new(plan.pools.len()),
            kinds: PerKind::new(plan.kinds.len()),
            tickets: Tickets::new(&plan),
            extras: Extras::new(plan.stations.len()),
            personal: 0,
            wants_anyone: 0,
            interrupts_from: 0,
            earlier_deploys: 0,
            backlog_pieces: Pieces::default(),
            size_draws: Stream::default(),
            waiting: 0,
            staffed: 0,
            parameters: plan.door.clone(),
            door: Queue::new(plan.ranks()),
            admitted: 0,
            deployed: 0,
            horizon: plan.horizon,
            has_backlog: plan.backlog,
            is_rich,
            shared_made: 0,
            defects: Vec::new(),
            unnumbered: Vec::new(),
            newcomers: Vec::new(),
            impatient: Vec::new(),
            shared: Source::default(),
            own: plan.kinds.iter().map(|_| Source::default()).collect(),
            kind_draws: Stream::default(),
            defect_draws: Stream::default(),
            after_draws: Stream::default(),
            changes: plan.changes.clone(),
            changes_made: 0,
            next_change: NEVER,
            events_left: 0,
            plan: plan.clone(),
        });
        for (index, pool) in factory.pools.iter_mut().enumerate() {
            *pool = Pool::new(is_rich || O::NEEDS_SERVER_NUMBERS || plan.staffing(index).len() > 1);
        }
        for (turn, &index) in plan.helping_order.iter().enumerate() {
            factory.helping_order[turn] = index;
            factory.stations[index.into()] = Station::new(&plan, index.into(), 1 << turn);
            factory.personal |= u64::from(factory.stations[index.into()].is_personal) << turn;
            for &pool in &plan.stations[usize::from(index)].pools {
                factory.pools[pool.into()].stations |= 1 << turn;
            }
        }
        factory
    }

    /// Back to before time 0, keeping the memory.
    pub fn reset(&mut self, seed: u64, max_events: u32) {
        let plan = self.plan.clone();
        for (index, station) in self.stations.iter_mut().enumerate() {
            station.reset(&plan, index, seed);
        }
        for (pool, plan) in self.pools.iter_mut().zip(&plan.pools) {
            pool.reset(plan.servers);
        }
        self.find_the_staffed();
        let gaps = Stream::new(seed, plan.gap_key);
        for (index, kind) in plan.kinds.iter().enumerate() {
            let (parameters, identity) = (kind.parameters.clone(), kind.identity_key);
            self.own[index].reset(gaps, identity, &parameters.gap);
            self.kinds[index] = KindState {
                parameters,
                identity,
                first: kind.route.first,
                rank: kind.rank,
                ..KindState::default()
            };
        }
        self.parameters = plan.door.clone();
        self.shared.reset(gaps, 0, &plan.door.gap);
        self.kind_draws = Stream::new(seed, plan.kind_key);
        self.defect_draws = Stream::new(seed, plan.defect_key);
        self.after_draws = Stream::new(seed, plan.after_key);
        self.size_draws = Stream::new(seed, plan.size_key);
        (self.backlog_pieces, self.wants_anyone) = (Pieces::default(), 0);
        (self.waiting, self.admitted, self.deployed, self.shared_made) = (0, 0, 0, 0);
        self.events_left = max_events.into();
        self.expect(plan.changes.clone());
        self.tickets.clear();
        self.defects.clear();
        self.door.clear();
        self.agenda.clear();
        self.agenda.push(0, Job::new(What::Opening, 0, 0));
    }

    /// Replaces the changes that are still to come.
    pub fn expect(&mut self, changes: Rc<[Change]>) {
        self.next_change = changes.first().map_or(NEVER, |change| change.at);
        (self.changes, self.changes_made) = (changes, 0);
    }

    /// The observer, and its notes on tickets: those still open among them.
    pub fn notes(&mut self) -> (&mut O, impl Iterator<Item = O::Note> + '_) {
        (&mut self.observer, self.tickets.notes())
    }

    /// Writes the columns of a sample, as in engines/batches.py.
    pub fn sample(&mut self, out: &mut Vec<f64>) {
        memory::reserve(out, 3 + self.stations.count());
        out.extend([self.deployed, self.admitted, self.door.len() as u32].map(f64::from));
        out.extend(self.stations.iter_mut().map(|station| f64::from(station.queue.len() as u32)));
    }

    #[inline(always)]
    pub fn next_instant(&self) -> Time {
        self.agenda.next_time().min(self.next_change)
    }

    /// Handles every instant before `end`, which must not be past the horizon.
    #[inline(never)]
    pub fn run_until(&mut self, end: Time) -> Result<(), Refusal> {
        loop {
            let now = self.next_instant();
            if self.events_left < 0 {
                return Err(Refusal::TooManyEvents);
            }
            if now >= end {
                return Ok(());
            }
            if rich!(self) {
                (self.earlier_deploys, self.interrupts_from) = (self.deployed, now);
            }
            let mut is_alone = self.next_change != now;
            let mut has_jobs = true;
            while self.next_change == now {
                self.apply_change();
                has_jobs = self.agenda.next_time() == now;
            }
            while has_jobs {
                let job = self.agenda.pop();
                has_jobs = self.agenda.next_time() == now;
                is_alone &= !has_jobs;
                let joiner = match job.what {
                    What::EndUnlessInterrupted if !RICH || !self.meet_end(now, job) => None,
                    What::End | What::EndUnlessInterrupted => self.finish(now, job),
                    What::SharedArrival => self.take_shared_arrival(now),
                    What::OwnArrival => self.take_own_arrival(now, job.at, is_alone),
                    _ => {
                        self.take_rare_job(now, job);
                        None
                    }
                };
                if let Some((ticket, index)) = joiner {
                    self.start_or_enqueue(now, ticket, index.into(), is_alone);
                }
            }
            if !self.unnumbered.is_empty() {
                self.number_arrivals(now);
            }
            loop {
                if self.can_admit() {
                    self.admit(now);
                }
                while self.waiting & self.staffed != 0 {
                    let turn = (self.waiting & self.staffed).trailing_zeros() as usize;
                    self.start_work(now, self.helping_order[turn].into());
                }
                if self.impatient.is_empty() {
                    break;
                }
                self.drop_the_impatient(now);
                if rich!(self) {
                    self.interrupts_from = now + 1;
                    self.number_arrivals(now);
                }
            }
            if !self.newcomers.is_empty() {
                self.hold_newcomers(now);
            }
        }
    }

    /// Phase 1.
    #[inline(never)]
    fn apply_change(&mut self) {
        let changes = self.changes.clone();
        let change = &changes[self.changes_made];
        self.changes_made += 1;
        self.next_change = changes.get(self.changes_made).map_or(NEVER, |next| next.at);
        self.parameters = change.door.clone();
        self.shared.set(&change.door.gap);
        for (index, parameters) in &change.stations {
            self.stations[*index].set(parameters);
        }
        for &(index, servers) in &change.servers {
            self.pools[index].set_head_count(servers);
        }
        self.find_the_staffed();
        for (index, parameters) in &change.kinds {
            self.kinds[*index].parameters = parameters.clone();
            self.own[*index].set(&parameters.gap);
            self.top_up(*index as u8);
        }
        if rich!(self) {
            self.staffed |= self.personal;
            (0..self.stations.count()).for_each(|index| self.regroup(index));
        }
    }

    fn find_the_staffed(&mut self) {
        self.staffed = self.pools.iter_mut().fold(0, |set, pool| set | pool.stations_if_free());
    }

    /// Phase 2, for the jobs that a plain line has few of, or none.
    #[inline(never)]
    fn take_rare_job(&mut self, now: Time, job: Job) {
        match job.what {
            What::Opening => self.open(),
            What::BatchEnd => self.finish_batch(now, job),
            What::Defect => self.take_defect(job.ticket),
            What::Wake => self.wake(job.at.into()),
            What::Patience if self.tickets[job.ticket].gives_up == now => {
                memory::push(&mut self.impatient, job.ticket)
            }
            _ => {}
        }
    }

    fn wake(&mut self, index: usize) {
        if !self.stations[index].is_simple || self.pools[index].has_free() {
            self.staffed |= self.stations[index].bit;
        }
    }

    #[inline(always)]
    fn schedule(&mut self, time: Time, job: Job) {
        self.agenda.push(time.min(self.horizon), job);
    }

    /// Out of line, to keep the common path short.
    #[inline(never)]
    fn schedule_rare(&mut self, time: Time, job: Job) {
        self.schedule(time, job);
    }
}

//! A station's state, with all that its plan says of each kind worked out and close to hand.

use crate::crew::Lines;
use crate::draws::{Distribution, Stream};
use crate::extras::Extra;
use crate::hours::Shift;
use crate::lengths::Lengths;
use crate::plan::{Order, Plan, StationParameters};
use crate::queue::Queue;
use crate::sizes::hazard;
use crate::tickets::{Ticket, DROPPED};
use crate::{memory, Time};

/// What a station does with one kind.
#[derive(Default)]
pub struct Step {
    /// The kind whose `Station::lengths` it draws from.
    pub draws_as: u8,
    pub draws_ahead: bool,
    /// It draws as this kind for as long as neither has values of its own here.
    peer: u8,
    /// 1 unless the station is sized.
    pub size: f64,
    pub drop_chance: f64,
    pub rework_chance: f64,
    pub rework_hazard: f64,
    pub may_fail: bool,
    /// Where a ticket goes if it passes, and if it fails.
    pub goes_to: [u8; 2],
}

#[derive(Default)]
#[repr(align(512))] // so that finding one takes a shift, not a product
pub struct Station {
    /// It stands for the station in sets of stations. Lower bits get a shared server first.
    pub bit: u64,
    /// It is orderly, and has its own servers, no timetable and no batches.
    pub is_simple: bool,
    /// The oldest goes first, and so far in this run nobody could give up.
    pub is_orderly: bool,
    pub batch: u32,
    /// Of the next visit, after passing and after failing.
    pub efforts: [f64; 2],
    pub rework_limit: u32,
    /// By kind.
    pub steps: Vec<Step>,
    pub lengths: Vec<Lengths>,
    pub queue: Queue,
    pub order: Order,
    /// In random order, for each priority, that of the ticket taken last.
    pub last_turns: Vec<u64>,
    pub patience: Option<Distribution>,
    pub drop_draws: Stream,
    pub rework_draws: Stream,
    pub order_draws: Stream,
    pub patience_draws: Stream,
    pub departure: Shift,
    pub wakes: Time,
    // Only a rich factory reads the rest.
    /// Its tickets wait in `lines`, and `queue` only counts them, with those set aside.
    pub is_personal: bool,
    /// If it is personal, has only this pool and no train, and the oldest goes first.
    pub sole_pool: Option<u8>,
    pub lines: Lines,
    pub has_had_patience: bool,
    pub same_as: Option<u8>,
    pub interrupts: bool,
    pub pick_up: Option<Time>,
    pub size_power: f64,
    pub prices_visits: bool,
    sized_rework: bool,
    pub goes_stale: bool,
    /// The hazard of one deploy.
    staleness: f64,
}

impl Station {
    pub fn new(plan: &Plan, index: usize, bit: u64) -> Self {
        let (given, mut steps) = (&plan.stations[index], Vec::new());
        memory::reserve(&mut steps, plan.kinds.len());
        steps.extend(plan.kinds.iter().enumerate().map(|(at, kind)| Step {
            draws_ahead: plan.draws_ahead(at),
            peer: plan.peer_of(at),
            size: if given.size_power == 0. { 1. } else { kind.parameters.size.mean },
            goes_to: [kind.route.onward[index], kind.route.back[index]],
            ..Step::default()
        }));
        let mut lengths = Vec::new();
        memory::reserve(&mut lengths, plan.kinds.len());
        lengths.resize_with(plan.kinds.len(), Lengths::default);
        Self {
            lengths,
            bit,
            batch: given.batch,
            efforts: [1., given.rework_effort],
            rework_limit: given.rework_limit,
            steps,
            queue: Queue::new(plan.ranks()),
            order: given.order,
            is_personal: given.is_personal(),
            lines: Lines::new(if given.is_personal() { plan.pools.len() } else { 0 }),
            sole_pool: match given.pools[..] {
                [pool] if given.is_personal() && given.departs.is_always() => Some(pool),
                _ => None,
            }
            .filter(|_| given.order == Order::Oldest),
            same_as: given.same_as,
            interrupts: !given.interrupts.is_empty(),
            pick_up: given.pick_up,
            size_power: given.size_power,
            prices_visits: given.prices_visits,
            sized_rework: given.sized_rework,
            goes_stale: given.parameters.per_deploy.is_some(),
            last_turns: vec![0; if given.order == Order::Random { plan.ranks() } else { 0 }],
            ..Self::default()
        }
    }

    pub fn reset(&mut self, plan: &Plan, index: usize, seed: u64) {
        let given = &plan.stations[index];
        for (kind, lengths) in self.lengths.iter_mut().enumerate() {
            lengths.reset(Stream::new(seed, given.time_key), plan.first_identity(kind));
        }
        self.drop_draws = Stream::new(seed, given.drop_key);
        self.rework_draws = Stream::new(seed, given.rework_key);
        self.order_draws = Stream::new(seed, given.order_key);
        self.patience_draws = Stream::new(seed, given.patience_key);
        self.is_orderly = self.order == Order::Oldest && !self.is_personal;
        self.has_had_patience = false;
        self.lines.clear();
        self.is_simple =
            given.pools == [index as u8] && given.departs.is_always() && given.batch == 1;
        (self.departure, self.wakes) = (Shift::default(), 0);
        self.queue.clear();
        self.last_turns.fill(0);
        self.set(&given.parameters);
    }

    /// Where a ticket goes after this visit, unless it passes the limit of reworks.
    #[inline(always)]
    pub fn decide_route<Note>(&self, step: &Step, ticket: &mut Ticket<Note>, visit: u32) {
        (ticket.goes_to, ticket.failed, ticket.effort) = (step.goes_to[0], false, 1.);
        if !step.may_fail || ticket.cleared {
            return;
        }
        if self.drop_draws.befalls(step.drop_chance, ticket.identity, visit) {
            ticket.goes_to = DROPPED;
            return;
        }
        ticket.failed = self.rework_draws.befalls(step.rework_chance, ticket.identity, visit);
        ticket.goes_to = step.goes_to[usize::from(ticket.failed)];
        ticket.effort = self.efforts[usize::from(ticket.failed)];
    }

    #[inline(always)]
    pub fn adds_hazards(&self) -> bool {
        self.sized_rework || self.goes_stale
    }

    /// As `decide_route`, where chances are added as hazards. A conflict is left to the visit's end.
    #[inline(never)]
    pub fn decide_by_hazard<Note>(&self, ticket: &mut Ticket<Note>, extra: &mut Extra, visit: u32) {
        let step = &self.steps[usize::from(ticket.kind)];
        (ticket.goes_to, ticket.failed, ticket.effort) = (step.goes_to[0], false, 1.);
        (extra.margin, extra.staleness) = (0., 0.);
        if ticket.cleared {
            return;
        }
        if self.drop_draws.befalls(step.drop_chance, ticket.identity, visit) {
            ticket.goes_to = DROPPED;
            return;
        }
        let size = if self.sized_rework { extra.size } else { 1. };
        let luck = hazard(self.rework_draws.uniform(ticket.identity, visit));
        let margin = luck - size * step.rework_hazard;
        if margin < 0. {
            (ticket.goes_to, ticket.failed, ticket.effort) =
                (step.goes_to[1], true, self.efforts[1]);
        } else {
            (extra.margin, extra.staleness) = (margin, self.staleness);
        }
    }

    /// In random order. Positive doubles are in the order of their bits.
    #[inline(always)]
    pub fn note_turn(&mut self, rank: u8, turn: u64) {
        if let Some(last) = self.last_turns.get_mut(usize::from(rank)) {
            *last = turn.max(*last);
        }
    }

    pub fn set(&mut self, parameters: &StationParameters) {
        let adds_hazards = self.adds_hazards();
        for (kind, step) in self.steps.iter_mut().enumerate() {
            let visit = parameters.visit_of(kind);
            let is_alike = std::ptr::eq(visit, parameters.visit_of(step.peer.into()));
            step.draws_as = if is_alike { step.peer } else { kind as u8 };
            if usize::from(step.draws_as) == kind {
                self.lengths[kind].follow(&visit.time);
            }
            (step.drop_chance, step.rework_chance) = (visit.drop_chance, visit.rework_chance);
            step.may_fail = visit.drop_chance > 0. || visit.rework_chance > 0.;
            if adds_hazards {
                step.rework_hazard = hazard(visit.rework_chance);
            }
        }
        self.staleness = parameters.per_deploy.map_or(0., hazard);
        self.has_had_patience |= parameters.patience.is_some();
        self.patience = parameters.patience.clone();
        self.is_orderly &= self.patience.is_none();
        self.is_simple &= self.is_orderly;
    }
}

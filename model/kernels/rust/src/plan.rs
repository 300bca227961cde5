//! A plan, read from the words that engines/plan_words.py writes. engines/plan.py explains it.

use std::rc::Rc;

use crate::draws::Distribution;
use crate::hours::Hours;
use crate::per_station::{MOST_KINDS, MOST_POOLS, MOST_STATIONS};
use crate::sizes::Size;
use crate::tournament::NEVER;
use crate::words::{require, Words};
use crate::{Refusal, Time};

pub const UNLIMITED: u32 = i32::MAX as u32;
/// With a smaller share of arrivals than this, most of the draws made ahead would be wasted.
const DENSE_SHARE: f64 = 0.25;
const LARGEST_FACTOR: f64 = 1e6;
const LARGEST_POWER: f64 = 10.;

/// What a station does with one kind.
#[derive(Clone, Default)]
pub struct Visit {
    pub time: Distribution,
    pub drop_chance: f64,
    pub rework_chance: f64,
}

#[derive(Clone, Default)]
pub struct StationParameters {
    pub visit: Visit,
    /// Up to the last kind that has values of its own.
    pub by_kind: Vec<Option<Visit>>,
    pub patience: Option<Distribution>,
    pub per_deploy: Option<f64>,
}

#[derive(Clone, Default)]
pub struct KindParameters {
    /// Between its own arrivals, if it has any.
    pub gap: Option<Distribution>,
    pub defect_chance: f64,
    pub defect_after: Option<Distribution>,
    pub at_once: Option<u32>,
    pub size: Size,
}

#[derive(Clone)]
pub struct DoorParameters {
    /// Between the arrivals that kinds share, if there are any.
    pub gap: Option<Distribution>,
    pub wip_limit: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    Oldest,
    Newest,
    Random,
}

pub struct PoolPlan {
    pub servers: u32,
    pub hours: Hours,
}

pub struct StationPlan {
    pub time_key: u64,
    pub drop_key: u64,
    pub rework_key: u64,
    pub order_key: u64,
    pub patience_key: u64,
    pub parameters: StationParameters,
    /// Those that it asks for a server, in turn.
    pub pools: Vec<u8>,
    /// Always open, unless it is a train.
    pub departs: Hours,
    pub order: Order,
    pub size_power: f64,
    pub same_as: Option<u8>,
    /// What an interruption adds to the work, if it can be interrupted.
    pub pick_up: Option<Time>,
    /// The stations whose work it may interrupt, the least urgent first.
    pub interrupts: Vec<u8>,
    pub prices_visits: bool,
    pub batch: u32,
    pub sized_rework: bool,
    pub rework_effort: f64,
    pub rework_limit: u32,
    pub initial: u32,
    pub initial_mix: Vec<f64>,
}

/// Where a kind goes from each station. A position past the last station is the deploy.
pub struct Route {
    pub first: u8,
    pub onward: [u8; MOST_STATIONS],
    pub back: [u8; MOST_STATIONS],
}

pub struct Kind {
    pub identity_key: u64,
    /// Its place among the different priorities, from 0.
    pub rank: u8,
    pub route: Route,
    pub until: u8,
    pub parameters: KindParameters,
    pub hours: Hours,
    pub defect_kind: u8,
    pub sized_defects: bool,
}

pub struct Change {
    pub at: Time,
    pub door: DoorParameters,
    pub stations: Vec<(usize, StationParameters)>,
    pub servers: Vec<(usize, u32)>,
    pub kinds: Vec<(usize, KindParameters)>,
}

pub struct Plan {
    pub horizon: Time,
    pub gap_key: u64,
    pub kind_key: u64,
    pub defect_key: u64,
    pub after_key: u64,
    pub size_key: u64,
    pub logs_sizes: bool,
    pub door: DoorParameters,
    pub backlog: bool,
    pub arrival_hours: Hours,
    /// A shared arrival is of the first kind whose bound its uniform is below.
    pub mix: Vec<f64>,
    /// Each station's own, and then those that are shared.
    pub pools: Vec<PoolPlan>,
    pub stations: Vec<StationPlan>,
    /// The stations, in the order in which they get a server that they share.
    pub helping_order: Vec<u8>,
    pub kinds: Vec<Kind>,
    pub changes: Rc<[Change]>,
}

impl Plan {
    pub fn read(words: &mut Words) -> Result<Self, Refusal> {
        let mut plan = Self {
            horizon: words.whole(1, NEVER - 1)?,
            gap_key: words.key()?,
            kind_key: words.key()?,
            defect_key: words.key()?,
            after_key: words.key()?,
            size_key: words.key()?,
            logs_sizes: words.flag()?,
            door: DoorParameters::read(words)?,
            backlog: words.flag()?,
            arrival_hours: Hours::read(words)?,
            mix: read_mix(words)?,
            pools: words.list(PoolPlan::read)?,
            stations: words.list(StationPlan::read)?,
            helping_order: words.list(|words| words.index(MOST_STATIONS))?,
            kinds: Vec::new(),
            changes: Rc::new([]),
        };
        let (stations, pools, kinds) = (plan.stations.len(), plan.pools.len(), plan.mix.len());
        require((1..=MOST_STATIONS).contains(&stations))?;
        require((stations..=MOST_POOLS).contains(&pools))?;
        require(plan.helping_order.len() == stations)?;
        for (index, station) in plan.stations.iter().enumerate() {
            let is_shared = |&pool: &u8| (stations..pools).contains(&pool.into());
            require(station.pools == [index as u8] || station.pools.iter().all(is_shared))?;
            require(station.pools.len() <= MOST_POOLS && station.initial_mix.len() == kinds)?;
            require(plan.helping_order.contains(&(index as u8)))?;
            require(station.same_as.is_none_or(|other| usize::from(other) < stations))?;
            let turn = |at: u8| plan.helping_order.iter().position(|&each| each == at);
            let may_be_interrupted = |&other: &u8| {
                let victim = plan.stations.get(usize::from(other));
                victim.is_some_and(|it| it.pick_up.is_some()) && turn(other) > turn(index as u8)
            };
            require(station.interrupts.iter().all(may_be_interrupted))?;
        }
        plan.kinds = words.list(|words| Kind::read(words, stations, kinds))?;
        require(plan.kinds.len() == kinds)?;
        plan.changes = plan.read_changes(words)?;
        Ok(plan)
    }

    pub fn read_changes(&self, words: &mut Words) -> Result<Rc<[Change]>, Refusal> {
        let changes = words.list(|words| {
            Ok(Change {
                at: words.time()?,
                door: DoorParameters::read(words)?,
                stations: words.some_of(self.stations.len(), StationParameters::read)?,
                servers: words.some_of(self.pools.len(), |words| words.count(0))?,
                kinds: words.some_of(self.kinds.len(), KindParameters::read)?,
            })
        })?;
        require(changes.is_sorted_by_key(|change| change.at))?;
        Ok(changes.into())
    }

    /// How many different priorities there are.
    pub fn ranks(&self) -> usize {
        self.kinds.iter().map(|kind| usize::from(kind.rank) + 1).max().unwrap_or(1)
    }

    /// Where a kind's identities count up from.
    pub fn first_identity(&self, kind: usize) -> u64 {
        let kind = &self.kinds[kind];
        kind.identity_key * u64::from(kind.has_own_arrivals())
    }

    /// Whether a kind has a good part of its series of identities.
    pub fn draws_ahead(&self, kind: usize) -> bool {
        let share = self.mix[kind] - self.mix[..kind].last().unwrap_or(&0.);
        self.kinds[kind].has_own_arrivals() || share >= DENSE_SHARE
    }

    /// The first kind whose draws made ahead this one can share, which may be itself. Two of
    /// different priorities cannot both draw ahead, since one would run too far before the other.
    pub fn peer_of(&self, kind: usize) -> u8 {
        let is_peer = |&other: &usize| {
            self.draws_ahead(other)
                && self.first_identity(other) == self.first_identity(kind)
                && (self.kinds[other].rank == self.kinds[kind].rank || !self.draws_ahead(kind))
        };
        (0..self.kinds.len()).find(is_peer).unwrap_or(kind) as u8
    }

    /// Each number of servers that a pool has, and from when.
    pub fn staffing(&self, pool: usize) -> Vec<(Time, u32)> {
        let mut steps = vec![(0, self.pools[pool].servers)];
        for change in self.changes.iter() {
            let changed = change.servers.iter().filter(|(index, _)| *index == pool);
            steps.extend(changed.map(|&(_, servers)| (change.at, servers)));
        }
        steps.dedup_by_key(|(_, servers)| *servers);
        steps
    }
}

fn read_mix(words: &mut Words) -> Result<Vec<f64>, Refusal> {
    let bounds = words.list(|words| words.number(1.))?;
    require(bounds.len() <= MOST_KINDS && bounds.is_sorted() && bounds.last() == Some(&1.))?;
    Ok(bounds)
}

impl Visit {
    fn read(words: &mut Words) -> Result<Self, Refusal> {
        Ok(Self {
            time: Distribution::read(words)?,
            drop_chance: words.number(1.)?,
            rework_chance: words.number(1.)?,
        })
    }
}

impl StationParameters {
    fn read(words: &mut Words) -> Result<Self, Refusal> {
        Ok(Self {
            visit: Visit::read(words)?,
            by_kind: words.list(|words| words.optional(Visit::read))?,
            patience: words.optional(Distribution::read)?,
            per_deploy: words.optional(|words| words.number(1.))?,
        })
    }

    pub fn visit_of(&self, kind: usize) -> &Visit {
        match self.by_kind.get(kind) {
            Some(Some(own)) => own,
            _ => &self.visit,
        }
    }
}

impl KindParameters {
    fn read(words: &mut Words) -> Result<Self, Refusal> {
        Ok(Self {
            gap: words.optional(Distribution::read)?,
            defect_chance: words.number(1.)?,
            defect_after: words.optional(Distribution::read)?,
            at_once: words.optional(|words| words.count(0))?,
            size: Size::read(words)?,
        })
    }
}

impl DoorParameters {
    fn read(words: &mut Words) -> Result<Self, Refusal> {
        Ok(Self { gap: words.optional(Distribution::read)?, wip_limit: words.count(1)? })
    }
}

impl PoolPlan {
    fn read(words: &mut Words) -> Result<Self, Refusal> {
        Ok(Self { servers: words.count(0)?, hours: Hours::read(words)? })
    }
}

impl StationPlan {
    /// Whether it matters who serves.
    pub fn is_personal(&self) -> bool {
        self.same_as.is_some() || self.pick_up.is_some() || !self.interrupts.is_empty()
    }

    fn read(words: &mut Words) -> Result<Self, Refusal> {
        Ok(Self {
            time_key: words.key()?,
            drop_key: words.key()?,
            rework_key: words.key()?,
            order_key: words.key()?,
            patience_key: words.key()?,
            parameters: StationParameters::read(words)?,
            pools: words.list(|words| words.index(MOST_POOLS))?,
            departs: Hours::read(words)?,
            order: [Order::Oldest, Order::Newest, Order::Random][usize::from(words.index(3)?)],
            size_power: words.number(LARGEST_POWER)?,
            same_as: words.optional(|words| words.index(MOST_STATIONS))?,
            pick_up: words.optional(Words::time)?,
            interrupts: words.list(|words| words.index(MOST_STATIONS))?,
            prices_visits: words.flag()?,
            batch: words.count(1)?,
            sized_rework: words.flag()?,
            rework_effort: words.number(LARGEST_FACTOR)?,
            rework_limit: words.count(0)?,
            initial: words.count(0)?,
            initial_mix: read_mix(words)?,
        })
    }
}

impl Route {
    fn read(words: &mut Words, stations: usize) -> Result<Self, Refusal> {
        let nowhere = [0; MOST_STATIONS];
        let mut route = Self { first: words.index(stations)?, onward: nowhere, back: nowhere };
        for at in 0..stations {
            route.onward[at] = words.whole(at as u64 + 1, stations as u64)? as u8;
            route.back[at] = words.index(at + 1)?;
        }
        Ok(route)
    }
}

impl Kind {
    fn read(words: &mut Words, stations: usize, kinds: usize) -> Result<Self, Refusal> {
        Ok(Self {
            identity_key: words.key()?,
            rank: words.index(kinds)?,
            route: Route::read(words, stations)?,
            until: words.whole(1, stations as u64)? as u8,
            parameters: KindParameters::read(words)?,
            hours: Hours::read(words)?,
            defect_kind: words.index(kinds)?,
            sized_defects: words.flag()?,
        })
    }

    fn has_own_arrivals(&self) -> bool {
        self.parameters.gap.is_some() || self.parameters.at_once.is_some()
    }
}

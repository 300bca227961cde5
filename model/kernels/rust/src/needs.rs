//! Which of the three factories a plan needs. Each is faster than the next, and knows less.
//!
//! Every field of a plan is named here, with no `..`, so that a new one does not compile until it
//! says what it needs. A short cut can then never ignore it.

use crate::plan::{
    DoorParameters, Kind, KindParameters, Order, Plan, PoolPlan, StationParameters, StationPlan,
    Visit, UNLIMITED,
};
use crate::tournament::MOST_LEAVES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Needs {
    /// A ticket's start is known when it joins a queue, so `plain_factory` can run it.
    Plain,
    /// `Factory<_, false>`.
    Queues,
    /// `Factory<_, true>`, where tickets have sizes, a past and people of their own.
    Rich,
}

impl Needs {
    fn of(is_plain: bool, is_rich: bool) -> Self {
        match (is_plain, is_rich) {
            (_, true) => Self::Rich,
            (true, _) => Self::Plain,
            _ => Self::Queues,
        }
    }
}

impl Plan {
    /// A change only turns values that are there from the start, so it cannot make a plan rich.
    pub fn needs(&self) -> Needs {
        let Plan {
            horizon: _,
            gap_key: _,
            kind_key: _,
            defect_key: _,
            after_key: _,
            size_key: _,
            logs_sizes,
            door: DoorParameters { gap, wip_limit },
            backlog,
            arrival_hours: _,
            mix: _,
            pools,
            stations,
            helping_order: _,
            kinds,
            changes,
        } = self;
        let is_plain = changes.is_empty()
            && *wip_limit == UNLIMITED
            && gap.is_some()
            && !backlog
            && pools.len() == stations.len()
            && kinds.len() == 1;
        let parts = stations.iter().zip(pools).map(|(station, pool)| of_station(station, pool));
        let kinds = kinds.iter().map(|kind| of_kind(kind, stations.len()));
        parts.chain(kinds).fold(Needs::of(is_plain, *logs_sizes), Needs::max)
    }
}

fn of_station(station: &StationPlan, own: &PoolPlan) -> Needs {
    let StationPlan {
        time_key: _,
        drop_key: _,
        rework_key: _,
        order_key: _,
        patience_key: _,
        parameters: StationParameters { visit, by_kind, patience, per_deploy },
        pools: _,
        departs,
        order,
        size_power,
        same_as,
        pick_up,
        interrupts,
        prices_visits,
        batch,
        sized_rework,
        rework_effort: _,
        rework_limit: _,
        initial: _,
        initial_mix: _,
    } = station;
    let (Visit { time: _, drop_chance: _, rework_chance: _ }, PoolPlan { servers, hours }) =
        (visit, own);
    let is_plain = (*servers as usize <= MOST_LEAVES || *servers == UNLIMITED && hours.is_always())
        && departs.is_always()
        && *order == Order::Oldest
        && *batch == 1
        && by_kind.is_empty()
        && patience.is_none();
    let is_rich = ![0., 1.].contains(size_power)
        || same_as.is_some()
        || pick_up.is_some()
        || !interrupts.is_empty()
        || *prices_visits
        || *sized_rework
        || per_deploy.is_some();
    Needs::of(is_plain, is_rich)
}

fn of_kind(kind: &Kind, stations: usize) -> Needs {
    let Kind {
        identity_key: _,
        rank: _,
        route,
        until: _,
        parameters: KindParameters { gap, defect_chance, defect_after: _, at_once, size },
        hours: _,
        defect_kind: _,
        sized_defects,
    } = kind;
    let visits_all =
        route.first == 0 && (0..stations).all(|at| usize::from(route.onward[at]) == at + 1);
    let is_plain = visits_all && size.mean == 1. && gap.is_none() && *defect_chance == 0.;
    Needs::of(is_plain, at_once.is_some() || *sized_defects)
}

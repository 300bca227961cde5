//! Where tickets come from, and the door that lets them in.

use super::{Arrival, Factory, Job, Joiner, What};
use crate::draws::{defect_identity, whole_us};
use crate::observer::{Event, Observer, NO_CAUSE};
use crate::plan::UNLIMITED;
use crate::queue::Waiter;
use crate::sizes::{hazard, Pieces};
use crate::tickets::AT_DOOR;
use crate::{memory, Time};

impl<O: Observer, const RICH: bool> Factory<O, RICH> {
    /// Time 0: the tickets that are there already, and the first gaps.
    #[cold]
    pub(super) fn open(&mut self) {
        let plan = self.plan.clone();
        for (index, station) in plan.stations.iter().enumerate() {
            for _ in 0..station.initial {
                if self.events_left < 0 {
                    return;
                }
                self.shared_made += 1;
                let kind = self.kind_among(&station.initial_mix);
                let ticket = self.arrive(0, kind, self.shared_made, NO_CAUSE, index);
                if rich!(self) {
                    let size = &self.kinds[kind.into()].parameters.size;
                    self.give_size(ticket, size.of(self.size_draws, self.shared_made));
                }
                self.admitted += 1;
                self.enqueue_rare(0, ticket, index);
            }
        }
        self.await_shared_arrival(0);
        for kind in 0..plan.kinds.len() {
            self.await_own_arrival(0, kind);
            self.top_up(kind as u8);
        }
    }

    /// A kind's endless supply, if it has one, brings what there is room for when phase 2 ends.
    #[inline(always)]
    pub(super) fn top_up(&mut self, kind: u8) {
        if rich!(self) && self.kinds[kind.into()].parameters.at_once.is_some() {
            memory::push(&mut self.unnumbered, kind.into());
        }
    }

    /// For a ticket that reaches this position, which is past every station if it leaves.
    #[inline(always)]
    pub(super) fn release(&mut self, ticket: u32, reached: u8) {
        let until = &mut self.extras[ticket].until;
        if until.wrapping_sub(1) < reached {
            *until = 0;
            let kind = self.tickets[ticket].kind;
            self.kinds[kind.into()].under_way -= 1;
            self.top_up(kind);
        }
    }

    #[inline(always)]
    fn supply(&mut self, now: Time, kind: u8, at_once: u32) {
        while self.kinds[kind.into()].under_way < at_once && self.events_left >= 0 {
            let state = &mut self.kinds[kind.into()];
            if state.pieces.is_empty() {
                state.identity = state.identity.wrapping_add(1);
                state.pieces = state.parameters.size.pieces(self.size_draws, kind, state.identity);
            }
            state.under_way += 1;
            let (identity, size) = (state.pieces.next_identity(), state.pieces.size);
            let ticket = self.take_piece(now, Arrival { cause: NO_CAUSE, kind, identity }, size);
            self.extras[ticket].until = self.plan.kinds[usize::from(kind)].until;
        }
    }

    #[inline(always)]
    fn pieces_of(&self, kind: u8, identity: u64) -> Pieces {
        self.kinds[kind.into()].parameters.size.pieces(self.size_draws, kind, identity)
    }

    /// How any ticket arrives in a rich factory.
    #[inline(never)]
    fn take_pieces(&mut self, now: Time, whole: Arrival) {
        let mut pieces = self.pieces_of(whole.kind, whole.identity);
        while !pieces.is_empty() && self.events_left >= 0 {
            self.take_piece(
                now,
                Arrival { identity: pieces.next_identity(), ..whole },
                pieces.size,
            );
        }
    }

    #[inline(never)]
    fn take_piece(&mut self, now: Time, piece: Arrival, size: f64) -> u32 {
        let first = self.first_station(piece.kind);
        let ticket = self.arrive(now, piece.kind, piece.identity, piece.cause, first);
        self.give_size(ticket, size);
        if self.come_to_door(now, ticket, first).is_some() {
            self.enqueue(now, ticket, first);
        }
        ticket
    }

    #[inline(always)]
    fn give_size(&mut self, ticket: u32, size: f64) {
        self.extras.make(ticket, size, self.earlier_deploys);
        if self.plan.logs_sizes {
            self.observer.arrived_with(size);
        }
    }

    #[inline(always)]
    fn await_shared_arrival(&mut self, now: Time) {
        if self.parameters.gap.is_some() {
            let due = self.shared.next(now, self.shared_made + 1, &self.plan.arrival_hours);
            self.schedule(due, Job::new(What::SharedArrival, 0, 0));
        }
    }

    #[inline(never)]
    fn await_own_arrival(&mut self, now: Time, kind: usize) {
        let (state, hours) = (&self.kinds[kind], &self.plan.kinds[kind].hours);
        if state.parameters.gap.is_some() {
            let due = self.own[kind].next(now, state.identity.wrapping_add(1), hours);
            self.schedule(due, Job::new(What::OwnArrival, kind, 0));
        }
    }

    /// Whether this deploy brings a defect, in which case the defect is now awaited.
    #[inline(never)]
    pub(super) fn await_defect(&mut self, now: Time, place: u32) -> bool {
        let ticket = &self.tickets[place];
        let (cause, kind, identity) = (ticket.number, usize::from(ticket.kind), ticket.identity);
        let parameters = &self.kinds[kind].parameters;
        let Some(after) = &parameters.defect_after else { return false };
        let (mut luck, mut chance) =
            (self.defect_draws.uniform(identity, 0), parameters.defect_chance);
        if rich!(self) && self.plan.kinds[kind].sized_defects {
            (luck, chance) = (hazard(luck), self.extras[place].size * hazard(chance));
        }
        if luck >= chance {
            return false;
        }
        let due = now + whole_us(after.draw(self.after_draws, identity, 0));
        self.schedule_rare(due, Job::new(What::Defect, 0, self.defects.len() as u32));
        let (kind, identity) = (self.plan.kinds[kind].defect_kind, defect_identity(identity));
        memory::push(&mut self.defects, Arrival { cause, kind, identity });
        true
    }

    /// Phase 2. It is the first of its instant, so it need not wait for its number.
    #[inline(always)]
    pub(super) fn take_shared_arrival(&mut self, now: Time) -> Option<Joiner> {
        self.shared_made += 1;
        let kind = self.kind_among(&self.plan.mix);
        let joiner =
            self.take_arrival(now, Arrival { cause: NO_CAUSE, kind, identity: self.shared_made });
        self.await_shared_arrival(now);
        joiner
    }

    /// Unless it is alone in its instant, it must wait for its number.
    #[inline(never)]
    pub(super) fn take_own_arrival(
        &mut self,
        now: Time,
        kind: u8,
        is_alone: bool,
    ) -> Option<Joiner> {
        if is_alone {
            let arrival = self.next_own_arrival(now, kind);
            return self.take_arrival(now, arrival);
        }
        self.unnumbered.push(kind.into());
        None
    }

    pub(super) fn take_defect(&mut self, place: u32) {
        let cause = self.defects[place as usize].cause;
        self.unnumbered.push(u64::from(cause) << 32 | u64::from(place));
    }

    /// The end of phase 2: kinds' own arrivals by kind, and then defects by their causes.
    #[inline(never)]
    pub(super) fn number_arrivals(&mut self, now: Time) {
        if self.unnumbered.len() > 1 {
            self.unnumbered.sort_unstable();
        }
        for at in 0..self.unnumbered.len() {
            let word = self.unnumbered[at];
            let arrival = if word >> 32 == 0 {
                if let (true, Some(at_once)) =
                    (rich!(self), self.kinds[word as usize].parameters.at_once)
                {
                    self.supply(now, word as u8, at_once);
                    continue;
                }
                self.next_own_arrival(now, word as u8)
            } else {
                self.defects[word as u32 as usize]
            };
            if let Some((ticket, first)) = self.take_arrival(now, arrival) {
                self.enqueue_rare(now, ticket, first.into());
            }
        }
        self.unnumbered.clear();
    }

    /// It also awaits the one after.
    #[inline(always)]
    fn next_own_arrival(&mut self, now: Time, kind: u8) -> Arrival {
        let identity = self.kinds[kind.into()].identity.wrapping_add(1);
        self.kinds[kind.into()].identity = identity;
        self.await_own_arrival(now, kind.into());
        Arrival { cause: NO_CAUSE, kind, identity }
    }

    #[inline(always)]
    fn take_arrival(&mut self, now: Time, arrival: Arrival) -> Option<Joiner> {
        if rich!(self) {
            self.take_pieces(now, arrival);
            return None;
        }
        let first = self.first_station(arrival.kind);
        let ticket = self.arrive(now, arrival.kind, arrival.identity, arrival.cause, first);
        self.come_to_door(now, ticket, first)
    }

    /// The ticket, and its first station. The pieces of one take their turns.
    #[inline(always)]
    fn take_from_backlog(&mut self, now: Time) -> (u32, usize) {
        let mut kind = self.backlog_pieces.kind;
        if !rich!(self) || self.backlog_pieces.is_empty() {
            self.shared_made += 1;
            kind = self.kind_among(&self.plan.mix);
            if rich!(self) {
                self.backlog_pieces = self.pieces_of(kind, self.shared_made);
            }
        }
        let identity =
            if rich!(self) { self.backlog_pieces.next_identity() } else { self.shared_made };
        let first = self.first_station(kind);
        let ticket = self.arrive(now, kind, identity, NO_CAUSE, first);
        if rich!(self) {
            self.give_size(ticket, self.backlog_pieces.size);
        }
        (ticket, first)
    }

    #[inline(always)]
    fn kind_among(&self, mix: &[f64]) -> u8 {
        if mix.len() == 1 {
            return 0;
        }
        let luck = self.kind_draws.uniform(self.shared_made, 0);
        // Counted, not searched for: where a search would stop is a matter of chance.
        mix.iter().filter(|&&bound| bound <= luck).count() as u8
    }

    #[inline(always)]
    fn first_station(&self, kind: u8) -> usize {
        self.kinds[kind.into()].first.into()
    }

    #[cfg_attr(not(target_arch = "wasm32"), inline(always))]
    #[cfg_attr(target_arch = "wasm32", inline(never))] // which has no room for copies
    fn arrive(&mut self, now: Time, kind: u8, identity: u64, cause: u32, index: usize) -> u32 {
        self.events_left -= 1;
        let note = self.observer.arrive(now, self.tickets.made + 1, index, kind, cause);
        let ticket = self.tickets.make(kind, self.kinds[kind.into()].rank, note);
        self.tickets[ticket].identity = identity;
        ticket
    }

    /// Without a limit, phase 3 would let it in whoever else comes, so it need not queue for that.
    #[inline(always)]
    fn come_to_door(&mut self, now: Time, place: u32, first: usize) -> Option<Joiner> {
        if self.parameters.wip_limit == UNLIMITED {
            self.admitted += 1;
            return Some((place, first as u8));
        }
        let ticket = &mut self.tickets[place];
        ticket.goes_to = AT_DOOR;
        self.door.push(ticket.rank, Waiter { turn: now, number: ticket.number, ticket: place });
        memory::push(&mut self.newcomers, place);
        None
    }

    /// Phase 3.
    #[inline(always)]
    pub(super) fn can_admit(&self) -> bool {
        (self.has_backlog || !self.door.is_empty()) && self.admitted < self.parameters.wip_limit
    }

    #[inline(never)]
    pub(super) fn admit(&mut self, now: Time) {
        while self.can_admit() && self.events_left >= 0 {
            let (ticket, first) = if self.door.is_empty() {
                self.take_from_backlog(now)
            } else {
                self.leave_door(now)
            };
            self.admitted += 1;
            // `arrive` has already put it in this queue, as far as the observer is concerned.
            self.enqueue(now, ticket, first);
        }
    }

    /// Only a ticket that had to wait tells of its admission.
    #[inline(always)]
    fn leave_door(&mut self, now: Time) -> (u32, usize) {
        let (arrived, ticket) = self.door.pop();
        let first = self.first_station(self.tickets[ticket].kind);
        self.tickets[ticket].goes_to = first as u8;
        if arrived < now {
            self.log_join(now, ticket, Event::Admit, first);
        }
        (ticket, first)
    }

    #[inline(never)]
    pub(super) fn hold_newcomers(&mut self, now: Time) {
        while let Some(place) = self.newcomers.pop() {
            if self.tickets[place].goes_to == AT_DOOR {
                self.events_left -= 1;
                self.observer.hold(now, &mut self.tickets[place].note);
            }
        }
    }
}

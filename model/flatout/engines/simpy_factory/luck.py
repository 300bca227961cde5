"""What a ticket's draws decide at one station: its turn, its patience, its time and its fate."""

from enum import Enum, auto

from flatout.engines.draws import Stream, whole_us
from flatout.engines.plan import StationParameters, StationPlan
from flatout.engines.simpy_factory.tickets import Ticket
from flatout.spec.distributions import Time
from flatout.spec.portable_math import ln
from flatout.spec.sizes import hazard, to_power


class Fate(Enum):
    PASSED = auto()
    DROPPED = auto()
    FAILED = auto()
    CONFLICT = auto()
    """It failed only because of what was deployed meanwhile."""


PASSED, DROPPED, FAILED, CONFLICT = Fate


class Luck:
    def __init__(self, station: int, plan: StationPlan, seed: int) -> None:
        self.station, self.plan = station, plan
        self.time_draws = Stream(seed, plan.time_key)
        self.drop_draws = Stream(seed, plan.drop_key)
        self.rework_draws = Stream(seed, plan.rework_key)
        self.order_draws = Stream(seed, plan.order_key)
        self.patience_draws = Stream(seed, plan.patience_key)
        self.adds_hazards = plan.sized_rework or plan.parameters.per_deploy is not None

    def lead(self, ticket: Ticket) -> float:
        """In random order. An exponential has no memory, so all who wait have the same chance."""
        return -ln(self.order_draws.uniform(ticket.identity, ticket.visits[self.station]))

    def patience_us(self, ticket: Ticket, patience: Time) -> int:
        luck = self.patience_draws.uniform(ticket.identity, ticket.visits[self.station])
        return whole_us(patience.quantile(luck))

    def work_us(self, batch: list[Ticket], parameters: StationParameters) -> int:
        first, power = batch[0], self.plan.size_power
        time = parameters.by_kind.get(first.kind, parameters.visit).time
        luck = self.time_draws.uniform(first.identity, first.visits[self.station])
        size = to_power(max(ticket.size for ticket in batch), power) if power else 1.0
        return whole_us(time.quantile(luck) * size * first.effort)

    def fate(self, ticket: Ticket, parameters: StationParameters, deploys: int) -> Fate:
        """Of the visit that is ending, when there have been `deploys` in all."""
        _, drop_chance, rework_chance = parameters.by_kind.get(ticket.kind, parameters.visit)
        if ticket.cleared or not (drop_chance or rework_chance or parameters.per_deploy):
            return PASSED
        visit = ticket.visits[self.station] - 1
        if drop_chance and self.drop_draws.uniform(ticket.identity, visit) < drop_chance:
            return DROPPED
        luck = self.rework_draws.uniform(ticket.identity, visit)
        if not self.adds_hazards:
            return FAILED if luck < rework_chance else PASSED
        size = ticket.size if self.plan.sized_rework else 1.0
        margin = hazard(luck) - size * hazard(rework_chance)
        if margin < 0:
            return FAILED
        since = deploys - ticket.deploys_seen[ticket.plan.route.back[self.station]]
        return CONFLICT if since * hazard(parameters.per_deploy or 0) > margin else PASSED

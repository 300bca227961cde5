"""Whom a model can hire: the servers that a station has to itself, and each shared pool."""

import re
from typing import NamedTuple

from flatout.spec.durations import HOUR
from flatout.spec.hours import ALWAYS
from flatout.spec.model import Model, Pool, Station
from flatout.spec.network import called, pools_of, pools_serving, takes
from flatout.spec.traffic import final_era

_MACHINES = re.compile(
    r"\b(agent|ai|bot|ci|gpu|llm|machine|model|runner|server|train)s?$|^(ai|ci)\b", re.IGNORECASE
)


class Crew(NamedTuple):
    key: str
    """What its settings start with: "review" or "pools.berlin"."""
    pool: Pool
    stations: tuple[int, ...]
    """Those that it serves."""
    place: str
    """Such as " at review". Empty where its role says enough."""
    are_people: bool
    """Unless its role, or else its name, is that of an agent or a machine."""

    @property
    def size(self) -> int:
        return int(self.pool.servers)

    def name(self, count: int = 2) -> str:
        """Such as "reviewers", "engineers in berlin" or "servers at ci"."""
        return f"{called(self.pool.role, count)}{self.place}"

    def counted(self, count: int) -> str:
        return f"{count:,} {self.name(count)}" if self.pool.role else f"{count:,}{self.place}"


def crews_of(model: Model) -> list[Crew]:
    """Those that are not unlimited."""
    pools, served = pools_of(model), dict[int, list[int]]()
    for station, serving in enumerate(pools_serving(model)):
        for at in serving:
            served.setdefault(at, []).append(station)
    roles = [pools[at].role and called(pools[at].role) for at in served]

    def crew(at: int) -> Crew:
        pool, is_shared = pools[at], at >= len(model.stations)
        is_plain = pool.role not in (None, "person") and roles.count(called(pool.role)) == 1
        place = "" if is_plain else f" {'in' if is_shared else 'at'} {pool.name}"
        drives_trains = all(model.stations[station].departs for station in served[at])
        are_people = not (drives_trains or _MACHINES.search(pool.role or pool.name))
        return Crew("pools." * is_shared + pool.name, pool, tuple(served[at]), place, are_people)

    return [crew(at) for at in sorted(served) if pools[at].servers != "unlimited"]


def hours_added(before: Model | None, after: Model | None) -> float:
    """Of people's time a week. 0 where none are, or where the models cannot tell."""
    if before is None or after is None:
        return 0
    old, new = weekly_hours(before), weekly_hours(after)
    return max(sum(new.values()) - sum(old.values()), 0) if old.keys() <= new.keys() else 0


def hours_phrase(hours: float) -> str:
    """The price of a change, to follow its gain in a sentence."""
    amount = f"{hours:,.1f}".removesuffix(".0")
    return f", for {amount} more hours of people's time a week" if hours else ""


_SAY_TOO_LITTLE = ("person", "run")


def cost_lines(model: Model) -> dict[str, str]:
    """What each metric of a station's or a pool's cost is called, such as "engineers"."""
    priced = [(at, pool) for at, pool in enumerate(pools_of(model)) if pool.cost]
    roles = [pool.role for _, pool in priced]
    lines = {}
    for at, pool in priced:
        is_shared = at >= len(model.stations)
        place = f" {'in' if is_shared else 'at'} {pool.name}" * (
            roles.count(pool.role) > 1 or pool.role in _SAY_TOO_LITTLE
        )
        name = (
            called(pool.role) + place
            if pool.role
            else f"the {pool.name} {'pool' if is_shared else 'station'}"
        )
        if not (is_shared or pool.role) and _is_spent_by_agents(model, model.stations[at]):
            name = f"tokens at {pool.name}"
        lines[f"{'pools.' * is_shared}{pool.name}.cost"] = name
    return lines


def _is_spent_by_agents(model: Model, station: Station) -> bool:
    agents = {kind.name for kind in model.kinds if kind.role == "agent"}
    takers = {kind.name for kind in model.kinds if takes(station, kind)}
    return bool(station.cost and station.cost.per_visit and takers and takers <= agents)


def weekly_hours(model: Model) -> dict[str, float]:
    """The hours on duty of each crew of people, by its key, as the model ends."""
    people = (crew for crew in crews_of(final_era(model)) if crew.are_people)
    return {c.key: c.size * (c.pool.hours or ALWAYS).weekly_us / HOUR for c in people}

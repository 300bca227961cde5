"""Whom a model can hire: the servers that a station has to itself, and each shared pool."""

from typing import NamedTuple

from flatout.spec.model import Model, Pool
from flatout.spec.network import called, pools_of, pools_serving


class Crew(NamedTuple):
    key: str
    """What its settings start with: "review" or "pools.berlin"."""
    pool: Pool
    stations: tuple[int, ...]
    """Those that it serves."""
    place: str
    """Such as " at review". Empty where its role says enough."""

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
        is_plain = pool.role and roles.count(called(pool.role)) == 1
        place = "" if is_plain else f" {'in' if is_shared else 'at'} {pool.name}"
        return Crew("pools." * is_shared + pool.name, pool, tuple(served[at]), place)

    return [crew(at) for at in sorted(served) if pools[at].servers != "unlimited"]

"""Formulas for one queue. Variability is a variance over the squared mean: 1 if exponential."""

import math


def erlang_c(servers: int, offered: float) -> float:
    """The chance of waiting in an M/M/c queue that keeps `offered` servers busy on average."""
    blocked = 1.0
    for count in range(1, servers + 1):  # Erlang B's recursion, which never leaves [0, 1]
        blocked = offered * blocked / (count + offered * blocked)
    return servers * blocked / (servers - offered * (1 - blocked))


def mean_wait(servers: int, load: float, arriving: float = 1, serving: float = 1) -> float:
    """In mean service times, by Allen and Cunneen. With variabilities of 1 it is Erlang's."""
    markovian = erlang_c(servers, servers * load) / (servers * (1 - load))
    return markovian * (arriving + serving) / 2


def leaving_variability(servers: int, load: float, serving: float) -> tuple[float, float]:
    """Whitt's estimate for the gaps between departures, as (a, b) in a + b * that of arrivals."""
    return load**2 * (1 + (serving - 1) / math.sqrt(servers)), 1 - load**2

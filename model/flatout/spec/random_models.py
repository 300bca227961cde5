"""Small models that mix every feature, one for each seed, to hold engines to the same rules."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import count
from typing import Any, TypeVar

from flatout.spec.model import Model
from flatout.spec.streams import Stream, stream_key
from flatout.spec.validation import model_from_data

T = TypeVar("T")

_NAMES = ["plan", "code", "ci", "code review", "révision", "qa.eu", "merge"]
_HOURS = [
    ["mon-fri 09:00-17:00"],
    ["mon-fri 09:00-12:00", "mon-fri 13:00-17:00"],
    ["mon-sun 22:00-06:00"],
    ["mon-thu 00:00-24:00"],
    ["sat-wed 06:00-20:00", "tue,thu 18:00-02:00"],
]
_DEPARTURES = [
    ["mon-sun 10:00", "mon-sun 23:00"],
    ["mon-thu 10:00", "mon-thu 15:00", "sat 23:00"],
    [f"mon-sun {hour:02}:00" for hour in range(0, 24, 2)],
]
"""Each has one that falls within any of the hours."""
_TICK_MINUTES = 30  # divides every shift's edges, so that fixed times land on them
_WORK_IN_VISITS = 660


def random_model(seed: int) -> Model:
    """A model of some hundreds of events. About half use only fixed times, which makes ties."""
    maker = Maker(seed)
    line = maker.model()
    return model_from_data(_Organiser(maker, line).model() if maker.maybe(0.6) else line)


def random_line(seed: int) -> Model:
    """The same model, before it was given pools, routes by kind, dates, trains or patience."""
    return model_from_data(Maker(seed).model())


class Maker:
    def __init__(self, seed: int, purpose: str = "model") -> None:
        self._stream, self._draws = Stream(seed, stream_key(purpose)), count()
        self.is_tied = self.maybe(0.5)
        self.gap_ticks = self.between(1, 3)
        first = self.between(0, len(_NAMES) - 1)
        self.names = (_NAMES * 2)[first : first + self.between(1, 5)]
        self.horizon_ticks = self.gap_ticks * _WORK_IN_VISITS // (len(self.names) + 1)

    def maybe(self, chance: float) -> bool:
        return self._stream.uniform(next(self._draws)) < chance

    def between(self, least: int, most: int) -> int:
        return least + int(self._stream.uniform(next(self._draws)) * (most - least + 1))

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def model(self) -> dict[str, Any]:
        data: dict[str, Any] = {"horizon": _ticks(self.horizon_ticks)}
        if self.maybe(0.15):
            data["arrivals"], data["wip_limit"] = {"backlog": True}, self.between(2, 6)
        else:
            data["arrivals"] = {"every": self.time(self.gap_ticks)}
            if self.maybe(0.2):
                data["arrivals"]["hours"] = self.pick(_HOURS)
            if self.maybe(0.3):
                data["wip_limit"] = self.between(2, 12)
        if self.maybe(0.4):
            data["kinds"] = [self.kind(name) for name in ("fix", "feature", "chore")]
        data["stations"] = [self.station(index) for index in range(len(self.names))]
        if self.maybe(0.3):
            data["initial"] = {self.pick(self.names): self.between(1, 12) for _ in range(2)}
        if self.maybe(0.45):
            data["changes"] = [self.change(data) for _ in range(self.between(1, 5))]
        return data

    def time(self, mean_ticks: int) -> object:
        if self.is_tied or self.maybe(0.15):
            return _ticks(mean_ticks)
        short, usual, long = (_ticks(mean_ticks * scale) for scale in (0.25, 0.75, 2))
        shapes: list[object] = [
            {"exponential": _ticks(mean_ticks)},
            {"lognormal": {"median": usual, "p90": long}},
            {"uniform": [short, long]},
            {"triangular": [short, usual, long]},
            {"empirical": [long, "0s", _ticks(mean_ticks), usual]},
        ]
        return self.pick(shapes)

    def kind(self, name: str) -> dict[str, Any]:
        share, size, priority = self.between(1, 5), self.pick([0.5, 1, 2]), self.between(-1, 1)
        return {"name": name, "share": share, "size": size, "priority": priority}

    def station(self, index: int) -> dict[str, Any]:
        servers = self.between(1, 4)
        # From lightly loaded to overloaded.
        mean_ticks = max(1, self.gap_ticks * servers * self.between(2, 5) // 4)
        data: dict[str, Any] = {"name": self.names[index], "time": self.time(mean_ticks)}
        data["servers"] = "unlimited" if self.maybe(0.15) else servers
        data["sized"] = self.maybe(0.4)
        if self.maybe(0.2):
            data["hours"] = self.pick(_HOURS)
        if self.maybe(0.4):
            data["rework"] = {
                "chance": self.pick([0.1, 0.25, 0.4]),
                "to": self.pick(self.names[: index + 1]),
                "effort": self.pick([1, 1, 0.5, 2]),
                "limit": self.pick([None, None, 0, 1, 3]),
            }
        if self.maybe(0.2):
            data["drop"] = self.pick([0.05, 0.2])
        if self.maybe(0.25):
            data["batch"] = {"size": self.between(2, 8)}
        if self.maybe(0.2):
            data["cost"] = {"per_server_hour": self.between(0, 90), "per_busy_hour": 2.5}
        return data

    def change(self, model: dict[str, Any]) -> dict[str, Any]:
        station = self.pick(model["stations"])
        name = station["name"]
        settings: list[tuple[str, object]] = [
            (f"{name}.servers", self.between(1, 5)),
            (f"{name}.servers", self.pick([0, 1, "unlimited"])),
            (f"{name}.time", self.time(self.gap_ticks * 2)),
            (f"{name}.time.mean", _ticks(self.gap_ticks)),
            (f"{name}.drop", self.pick([0, 0.1])),
            ("wip_limit", self.between(1, 8)),
        ]
        if "rework" in station:
            settings.append((f"{name}.rework.chance", self.pick([0, 0.5])))
        if "every" in model["arrivals"]:
            settings.append(("arrivals.every", self.time(self.gap_ticks + 1)))
        # Few possible times, so that changes meet each other, time 0 and the horizon.
        at_ticks = self.horizon_ticks * self.between(0, 8) // 8
        return {"at": _ticks(at_ticks), "set": dict(self.pick(settings) for _ in range(2))}


class _Organiser:
    """Gives a line the keys that make it an organisation."""

    def __init__(self, maker: Maker, line: dict[str, Any]) -> None:
        self.make, self.data = maker, line
        self.start = date(2027, 12, 20) + timedelta(maker.between(0, 6))
        self.settings: list[tuple[str, object]] = []
        """Those that a change may make."""

    def model(self) -> dict[str, Any]:
        make, data = self.make, self.data
        if make.maybe(0.5):
            data["start"] = str(self.start)
            data["holidays"] = self.holidays() if make.maybe(0.7) else None
        if make.maybe(0.75):
            self.add_kinds()
        if make.maybe(0.6):
            data["pools"] = [self.pool(n) for n in ("berlin", "sf", "ci")[: make.between(1, 3)]]
        visited_by_all = make.pick(data["stations"])
        for station in data["stations"]:
            self.organise(station, may_be_passed=station is not visited_by_all)
        for _ in range(make.between(0, 3) if self.settings else 0):
            days = make.between(0, make.horizon_ticks // 48)
            at = str(self.start + timedelta(days)) if "start" in data else f"{days}d"
            data.setdefault("changes", []).append(
                {"at": at, "set": dict([make.pick(self.settings)])}
            )
        return data

    def holidays(self) -> list[str]:
        first, single = (self.start + timedelta(self.make.between(-1, 5)) for _ in range(2))
        return [f"{first}..{first + timedelta(self.make.between(0, 2))}", str(single)]

    def add_kinds(self) -> None:
        make, data = self.make, self.data
        kinds = data.setdefault("kinds", [make.kind("feature")])
        if "every" in data["arrivals"] and make.maybe(0.25):
            del data["arrivals"]
            self.undo_changes("arrivals.every")
            for kind in kinds:
                self.give_arrivals(kind, len(kinds))
        elif make.maybe(0.5):
            kinds.append(make.kind("agent"))
            self.give_arrivals(kinds[-1], 3)
        if make.maybe(0.5):
            kinds.append(make.kind("bug") | {"share": 0})
            for kind in (make.pick(kinds[:-1]), make.pick(kinds)):
                target, after = make.pick([kinds[-1], kind])["name"], make.time(make.between(1, 9))
                kind["defects"] = {"chance": make.pick([0.1, 0.4]), "kind": target, "after": after}
                path = f"kinds.{kind['name']}.defects"
                self.settings += [(f"{path}.chance", make.pick([0, 0.3])), (f"{path}.after", "1h")]

    def give_arrivals(self, kind: dict[str, Any], gaps: int) -> None:
        make = self.make
        kind |= {"share": None, "every": make.time(make.gap_ticks * gaps)}
        kind["hours"] = make.pick(_HOURS) if make.maybe(0.3) else None
        self.settings.append((f"kinds.{kind['name']}.every.mean", _ticks(make.gap_ticks * 2)))

    def undo_changes(self, path: str) -> None:
        for change in self.data.get("changes", []):
            change["set"].pop(path, None)
        self.data["changes"] = [change for change in self.data.get("changes", []) if change["set"]]

    def pool(self, name: str) -> dict[str, Any]:
        make = self.make
        self.settings.append((f"pools.{name}.servers", make.pick([0, 1, 2, 6, "unlimited"])))
        return {
            "name": name,
            "servers": "unlimited" if make.maybe(0.05) else make.between(1, 6),
            "hours": make.pick(_HOURS) if make.maybe(0.5) else None,
            "holidays": self.holidays() if "start" in self.data and make.maybe(0.3) else None,
            "cost": {"per_server_hour": 80, "per_busy_hour": 1} if make.maybe(0.3) else None,
            "role": make.pick([None, "engineer"]),
        }

    def organise(self, station: dict[str, Any], *, may_be_passed: bool) -> None:
        make, name = self.make, station["name"]
        kinds, pools = ([p["name"] for p in self.data.get(key, [])] for key in ("kinds", "pools"))
        if pools and make.maybe(0.75):
            station |= {"servers": None, "hours": None, "pools": self.some_of(pools)}
            station["priority"] = make.pick([0, 0, -1, 1])
            station.get("cost", {}).pop("per_server_hour", None)
            self.undo_changes(f"{name}.servers")
        if may_be_passed and kinds and make.maybe(0.35):
            station["only"] = self.some_of(kinds)
        station["aside"] = may_be_passed and make.maybe(0.1)
        if kinds and make.maybe(0.35):
            station["by_kind"] = {kind: self.own_values(station) for kind in self.some_of(kinds)}
            self.settings.append((f"{name}.by_kind.{make.pick(kinds)}.time.mean", _ticks(1)))
        if make.maybe(0.15):
            station["departs"] = make.pick(_DEPARTURES)
        station["order"] = make.pick(["oldest", "oldest", "newest", "random"])
        if make.maybe(0.3):
            station["patience"] = make.time(make.between(1, 8))
            self.settings.append((f"{name}.patience", make.time(2)))
        station["role"] = make.pick([None, None, "reviewer"])

    def own_values(self, station: dict[str, Any]) -> dict[str, Any]:
        make = self.make
        return {
            "time": make.time(make.between(1, 4)) if make.maybe(0.7) else None,
            "drop": make.pick([None, None, 0, 0.3]),
            "rework": make.pick([None, {"chance": 0.3}]) if "rework" in station else None,
        }

    def some_of(self, names: list[str]) -> list[str]:
        return list(dict.fromkeys(self.make.pick(names) for _ in names))


def _ticks(ticks: float) -> str:
    return f"{ticks * _TICK_MINUTES}m"

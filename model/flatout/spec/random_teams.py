"""Random models that also have endless supplies, sizes, stale work, own people and interruptions.

They are built on `random_model`, which stored hashes keep from ever changing.
"""

from typing import Any

from flatout.spec import network
from flatout.spec.durations import Duration
from flatout.spec.model import Model
from flatout.spec.random_models import Maker, random_model
from flatout.spec.validation import model_from_data

_SIZES: list[object] = [
    2.5,
    {"empirical": [1, 2, 4]},
    {"exponential": 1.5},
    {"lognormal": {"median": 1, "p90": 3}},
    {"uniform": [0, 3]},
    {"triangular": [0.25, 1, 4]},
]


def random_team(seed: int) -> Model:
    team = _Team(Maker(seed, "team"), random_model(seed))
    team.share_people()
    team.add_supply()
    for kind in team.data["kinds"]:
        team.give_sizes(kind)
    for station in team.data["stations"]:
        team.personalise(station)
    team.add_changes()
    return model_from_data(team.data)


class _Team:
    def __init__(self, maker: Maker, model: Model) -> None:
        self.make, self.model, self.data = maker, model, model.to_data()
        self.data.setdefault("kinds", [{"name": "feature", "share": 1}])
        self.settings: list[tuple[str, object]] = []
        """Those that a change may make."""

    def share_people(self) -> None:
        make, data = self.make, self.data
        if "pools" in data or make.maybe(0.2):
            return
        hours = make.pick([None, ["mon-sun 08:00-20:00"]])
        has_trains = any("departs" in station for station in data["stations"])
        pool = {
            "name": "team",
            "servers": make.between(1, 7),
            "hours": None if has_trains else hours,
        }
        data["pools"] = [pool]
        self.settings += [("pools.team.servers", make.between(0, 6)) for _ in range(2)]
        changed = {path for change in data.get("changes", []) for path in change["set"]}
        for station in data["stations"]:
            if f"{station['name']}.servers" not in changed:
                station |= {"servers": None, "hours": None, "pools": ["team"], "cost": None}

    def add_supply(self) -> None:
        make, data = self.make, self.data
        if make.maybe(0.4):
            return
        kind = {"name": "bot", "at_once": make.between(0, 4), "priority": make.between(-1, 1)}
        data["kinds"].insert(make.between(0, len(data["kinds"])), kind)
        first = network.routes_of(model_from_data(data))[data["kinds"].index(kind)].first
        later = self.model.station_names[first + 1 :]
        kind["until"] = make.pick(later) if later and make.maybe(0.5) else None
        self.settings += [("kinds.bot.at_once", make.between(0, 6)) for _ in range(2)]

    def give_sizes(self, kind: dict[str, Any]) -> None:
        make, path = self.make, f"kinds.{kind['name']}"
        if make.maybe(0.5):
            kind["size"] = make.pick(_SIZES)
        if make.maybe(0.3):
            kind["max_size"] = make.pick([1.25, 2])
            self.settings += [(f"{path}.max_size", 1.5), (f"{path}.size", make.pick(_SIZES))]
        if "defects" in kind:
            kind["defects"] |= {"sized": make.maybe(0.5), "chance": make.pick([0.05, 0.15])}

    def personalise(self, station: dict[str, Any]) -> None:
        make, pools = self.make, {*station.get("pools", ())}
        station["sized"] = make.pick([station.get("sized", False), True, 0.5, 1.2])
        if make.maybe(0.2):
            station["cost"] = (station.get("cost") or {}) | {"per_visit": 3}
        if rework := station.get("rework"):
            rework["sized"] = make.maybe(0.5)
            if make.maybe(0.6):
                rework["per_deploy"] = make.pick([0, 0.02, 0.1])
                self.settings.append((f"{station['name']}.rework.per_deploy", make.pick([0, 1])))
        if make.maybe(0.5):
            others = [s for s in self.data["stations"] if pools & {*s.get("pools", ())}]
            station["same_as"] = make.pick([station, *others])["name"]
        station["priority"] = make.between(-1, 2)
        if make.maybe(0.6):
            station["interruptible"] = make.pick(["0", "7m", "30m"])

    def add_changes(self) -> None:
        for _ in range(self.make.between(0, 4) if self.settings else 0):
            # Few possible times, so that they meet the model's own changes.
            at = Duration(self.model.horizon * self.make.between(0, 7) // 8)
            change = {"at": str(at), "set": dict([self.make.pick(self.settings)])}
            self.data.setdefault("changes", []).append(change)

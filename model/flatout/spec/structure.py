"""Adds, renames, moves, removes and edits a model's parts, through its text.

Each edit mends whatever it would break, and keeps a note of what a reader might not expect.
"""

import re
from datetime import timedelta
from typing import Any

from flatout.errors import InputError, quoted
from flatout.spec.dates import Holidays
from flatout.spec.distributions import Shape
from flatout.spec.keys import Listing
from flatout.spec.loading import parse_model
from flatout.spec.model import Arrivals, Kind
from flatout.spec.rates import period_us
from flatout.spec.renaming import Renaming
from flatout.spec.yaml_edit import with_changes
from flatout.spec.yaml_text import cleaned, dump_yaml, parse_yaml

Data = dict[str, Any]

_SUPPLIES = ("share", "every", "rate", "at_once", "backlog")
"""Where tickets come from. One of these replaces the others."""
_SOME_ARRIVALS = "5 a week"


class Structure:
    """A model's text under edit. `text()` gives the result, or raises what is wrong with it."""

    def __init__(self, text: str) -> None:
        self._text = cleaned(text)
        self.model = parse_model(text)
        self._before: Data = parse_yaml(text)
        self.data: Data = _unshared(self._before)
        self.notes: list[str] = []

    def text(self) -> str:
        text = with_changes(self._text, self._before, self.data)
        try:
            is_exact = text is not None and parse_yaml(text) == self.data
        except InputError:
            is_exact = False
        if text is None or not is_exact:
            # Anchors tie values together that now differ, so all are written out.
            comments = re.findall(r"(?m)(?:^|(?<=\s))#[^\r\n]*", self._text)
            text = "".join(f"{comment}\n" for comment in comments) + dump_yaml(self.data)
        try:
            parse_model(text)
        except InputError as error:
            raise InputError(re.sub(r"^line \d+[,:] ", "", error.args[0])) from None
        return text

    def part(self, listing: str, name: str = "") -> Data:
        """A station, pool or kind; or for "arrivals" those, and for "" the model."""
        if listing in ("", "arrivals"):
            found: Data = self.data.setdefault(listing, {}) if listing else self.data
            return found
        return self._list(listing)[self._index(listing, name)]

    def add(self, listing: Listing, name: str, after: str = "") -> None:
        """With values like its neighbours'. It goes last, unless it goes `after` another."""
        self._check_free(listing, name)
        staffed = [*self._list("pools"), *reversed(self._list("stations"))]
        hours = next(({"hours": each["hours"]} for each in staffed if each.get("hours")), {})
        values: dict[str, Data] = {
            "stations": {"servers": 1, "time": {"exponential": "15m"}},
            "pools": {"servers": 2},
            "kinds": {"rate": _SOME_ARRIVALS},
        }
        parts = self.data[listing] = self._list(listing)
        if listing == "kinds" and not parts:
            parts.append({"name": "other" if name == "feature" else "feature", "share": 1})
            self.notes.append(f"The tickets that it had are now of the kind {parts[0]['name']}.")
        if listing == "kinds":
            self._follow(next((k for k in parts if "at_once" not in k), parts[0])["name"], name)
        at = self._index(listing, after) + 1 if after else len(parts)
        parts.insert(at, {"name": name} | values[listing] | _unshared(hours))

    def rename(self, listing: Listing, name: str, new: str) -> Renaming:
        self._index(listing, name)
        if new != name:
            self._check_free(listing, new)
        renaming = Renaming(self.model, listing, name, new)
        self.data = renaming.data(self.data)
        return renaming

    def move(self, listing: Listing, name: str, by: int) -> None:
        parts, at = self._list(listing), self._index(listing, name)
        parts.insert(min(max(at + by, 0), len(parts) - 1), parts.pop(at))
        names = [station["name"] for station in self._list("stations")]
        for index, station in enumerate(self._list("stations")):
            if station.get("rework") and station["rework"]["to"] not in names[: index + 1]:
                self._send_back(station, names[max(index - 1, 0)])

    def remove(self, listing: Listing, name: str) -> None:
        parts, at = self._list(listing), self._index(listing, name)
        if listing == "stations" and len(parts) == 1:
            raise InputError(f"{name} is the only station; add another before you remove it")
        gone = parts.pop(at)
        mentions = Renaming(self.model, listing, name, name)
        if listing == "stations":
            self._without_station(name, parts[at]["name"] if at < len(parts) else None)
        elif listing == "pools":
            self._without_pool(gone)
        else:
            self._without_kind(gone)
        for change in self._list("changes"):
            settings = change["set"].items()
            change["set"] = {p: each for p, each in settings if not mentions.concerns(p)}
        _put(self.data, "changes", [each for each in self._list("changes") if each["set"]])
        _put(self.data, listing, parts)

    def set(self, listing: str, name: str, key: str, value: Any) -> None:
        """None, or an empty list, removes the key."""
        part = self.part(listing, name)
        is_given = value not in (None, [], {})
        if key == "hours" and listing in ("kinds", "arrivals"):
            self._keep_rate(part, listing, name)
        if key in _SUPPLIES and is_given:
            unused = {"share": ("hours", "until"), "backlog": ("hours",), "at_once": ("hours",)}
            for other in {*_SUPPLIES, *unused.get(key, ("until",))} - {key}:
                part.pop(other, None)
            if key == "backlog" and value:
                self.data.setdefault("wip_limit", 8)
        if listing == "stations" and key == "pools":
            self._share(part, is_shared=is_given)
        if key == "holidays" and is_given and not self.data.get("start"):
            first = min(since for since, _ in Holidays.parse(value).ranges)
            start = first - timedelta(days=first.weekday() + 7)
            self.data["start"] = str(start)
            self.notes.append(f"Holidays need a date, so the run now starts on {start}.")
        _put(part, key, value)
        marks = _names(part.get("assumed"))
        _put(part, "assumed", [each for each in marks if each != key and each in part])
        if listing in ("kinds", "arrivals"):
            self._match_arrivals()

    def staff(self, pool: str, stations: list[str]) -> None:
        """Makes these, and no others, the stations that the pool serves."""
        for station in self._list("stations"):
            pools = _names(station.get("pools"))
            if (pool in pools) != (station["name"] in stations):
                others = [each for each in pools if each != pool]
                self.set(
                    "stations", station["name"], "pools", others + [pool] * (pool not in pools)
                )

    def route(self, kind: str, stations: list[str]) -> None:
        """Makes these, and no others, the stations that the kind stops at."""
        kinds = [each["name"] for each in self._list("kinds")]
        for station in self._list("stations"):
            only = _names(station.get("only")) or kinds
            if (kind in only) != (station["name"] in stations):
                only = [each for each in kinds if (each in only) != (each == kind)]
                if not only:
                    raise InputError(f"no other kind stops at {station['name']}; remove it instead")
                _put(station, "only", only if only != kinds else None)

    def _follow(self, leader: str, kind: str) -> None:
        """A new kind would otherwise pass by every station that names its kinds."""
        for station in self._list("stations"):
            if leader in (only := _names(station.get("only"))):
                station["only"] = [*only, kind]

    def _list(self, listing: str) -> list[Data]:
        return self.data.get(listing) or []

    def _index(self, listing: str, name: str) -> int:
        names = [part["name"] for part in self._list(listing)]
        if name not in names:
            raise InputError(f"the model has no {listing.removesuffix('s')} {quoted(name)}")
        return names.index(name)

    def _check_free(self, listing: str, name: str) -> None:
        what = listing.removesuffix("s")
        if not name.strip():
            raise InputError(f"a {what} needs a name; type one")
        if any(part["name"] == name for part in self._list(listing)):
            raise InputError(f"another {what} is called {quoted(name)}; choose another name")

    def _send_back(self, station: Data, to: str) -> None:
        station["rework"]["to"] = to
        self.notes.append(f"Rework at {station['name']} now goes back to {to}.")

    def _without_station(self, name: str, following: str | None) -> None:
        for station in self._list("stations"):
            if following and (station.get("rework") or {}).get("to") == name:
                self._send_back(station, following)
            if station.get("same_as") == name:
                del station["same_as"]
        for kind in self._list("kinds"):
            if kind.get("until") == name:
                _put(kind, "until", following)
        waiting = (self.data.get("initial") or {}).items()
        _put(self.data, "initial", {at: count for at, count in waiting if at != name})

    def _without_pool(self, pool: Data) -> None:
        for station in self._list("stations"):
            if pool["name"] not in (pools := _names(station.get("pools"))):
                continue
            _put(station, "pools", [each for each in pools if each != pool["name"]])
            if "pools" not in station:
                own = {key: pool[key] for key in ("servers", "hours", "role") if key in pool}
                station.update(_unshared(own))
                self._forget_partners(station)
                self.notes.append(f"{station['name']} now has {pool['servers']} of its own.")

    def _without_kind(self, kind: Data) -> None:
        name, kinds = kind["name"], self._list("kinds")
        for station in list(self._list("stations")):
            only = _names(station.get("only"))
            if only == [name] and kinds:
                self.notes.append(f"{station['name']} went too, since no other kind stops there.")
                self.remove("stations", station["name"])
            elif name in only:
                _put(station, "only", [each for each in only if each != name])
            own = (station.get("by_kind") or {}).items()
            _put(station, "by_kind", {each: values for each, values in own if each != name})
        for other in kinds:
            if (other.get("defects") or {}).get("kind") == name:
                del other["defects"]
        if not kinds and not self.data.get("arrivals"):
            own_arrivals = {key: kind[key] for key in ("every", "rate", "hours") if key in kind}
            _put(self.data, "arrivals", own_arrivals)
        self._match_arrivals()

    def _match_arrivals(self) -> None:
        """The model has arrivals if, and only if, some kind takes a share of them."""
        kinds = self._list("kinds")
        if kinds and not any(kind.get("share") for kind in kinds):
            if any(key in kind for kind in kinds for key in _SUPPLIES[1:]):
                self.data.pop("arrivals", None)
        elif not any(self.part("arrivals").get(key) for key in _SUPPLIES):
            self.part("arrivals")["rate"] = _SOME_ARRIVALS

    def _share(self, station: Data, *, is_shared: bool) -> None:
        if is_shared:
            for key in ("servers", "hours", "delay"):
                station.pop(key, None)
            prices = (station.get("cost") or {}).items()
            _put(station, "cost", {k: each for k, each in prices if k != "per_server_hour"})
        elif station.get("pools"):
            first = self.part("pools", _names(station["pools"])[0])
            station.update({"servers": 1} | {k: first[k] for k in ("hours",) if k in first})
            self._forget_partners(station)

    def _forget_partners(self, station: Data) -> None:
        """Its own people serve nowhere else, so none can be the same as another station's."""
        for each in self._list("stations"):
            ends = {each["name"], each.get("same_as", each["name"])}
            if len(ends) == 2 and station["name"] in ends:
                del each["same_as"]

    def _keep_rate(self, part: Data, listing: str, name: str) -> None:
        """Whoever changes the hours of arrivals means as many a week as before."""
        source: Arrivals | Kind = self.model.arrivals
        if listing == "kinds":
            source = next(kind for kind in self.model.kinds if kind.name == name)
        if "every" in part and source.every and source.every.shape is Shape.EXPONENTIAL:
            weekly = period_us("week", source.hours) / max(source.every.mean_us, 1)
            del part["every"]
            part["rate"] = f"{weekly:.4f}".rstrip("0").rstrip(".") + " a week"


def _put(data: Data, key: str, value: Any) -> None:
    if value in (None, [], {}):
        data.pop(key, None)
    else:
        data[key] = value


def _names(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def _unshared(value: Any) -> Any:
    """A deep copy in which what an anchor shared is apart."""
    if isinstance(value, dict):
        return {key: _unshared(each) for key, each in value.items()}
    return [_unshared(each) for each in value] if isinstance(value, list) else value

"""A scenario, and the link that carries it. docs/reference.md gives the format."""

import base64
import re
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import parse_qsl, urlencode

from flatout import limits
from flatout.engines.runtime import DEFAULT_SEED, check_seed
from flatout.errors import InputError, quoted
from flatout.experiments.registry import FIELDS, LINK_KEYS
from flatout.experiments.runs.replicator import DEFAULT_RUNS
from flatout.spec.durations import Duration
from flatout.spec.examples import DEFAULT, home_model
from flatout.spec.loading import example_text, parse_model
from flatout.spec.model import Model
from flatout.spec.reader import located
from flatout.spec.renaming import carried, renamings
from flatout.spec.settings import parse_value, split_time
from flatout.spec.validation import apply_settings
from flatout.spec.yaml_edit import with_changes
from flatout.spec.yaml_text import TOO_LARGE, dump_value, dump_yaml

VERSION = "1"

# The page's forecast reads these itself.
_FORECAST_KEYS = (
    *("forecast", "source", "by", "tickets", "share", "epic", "now", "from", "skip"),
    *("split", "since", "until"),
)
_SOURCE_KEYS = ("repo", "opened", "enterprise", "choices")
_PAGE_KEYS = ("view", *_SOURCE_KEYS, *LINK_KEYS, *_FORECAST_KEYS)
_OWN_KEYS = ("v", "seed", "run", "example", "model", "t", "hash", *_PAGE_KEYS)
_UNDOTTED_SETTINGS = (
    *("horizon", "wip_limit", "name", "question", "arrivals", "kinds", "initial"),
    *("start", "holidays", "pools"),
)
# marimo's own keys, and those that mail and chat programs add to a link.
_FOREIGN_KEY = re.compile(
    r"theme|file|show-code|include-code|kiosk|view-as|show-chrome|session_id|access_token"
    r"|utm_\w+|\w+clid|mc_\w+|ref"
)

# Hosts refuse long addresses, but are never sent the fragment. The view has the same bound.
_LONGEST_QUERY = 4000

Address = str | Mapping[str, Any] | Iterable[tuple[str, str]]
"""A link's query: its text, its pairs, or each key's value or values."""

# A slider changes the settings many times over one text.
_parsed = lru_cache(maxsize=2)(parse_model)


@dataclass(frozen=True)
class Scenario:
    """A model, as an example or as edited text, with settings over it, and a seed."""

    example: str = DEFAULT
    edited: str | None = None
    settings: dict[str, str] = field(default_factory=dict)
    seed: int = DEFAULT_SEED
    run: int = 0
    """Which replication is replayed: the one with the seed `seed + run`."""

    @classmethod
    def from_link(cls, address: Address, home: str | None = None) -> "Scenario":
        """`home` is the text of the model for a link that names none."""
        return read_link(address, home).scenario

    @property
    def run_seed(self) -> int:
        return self.seed + self.run

    @cached_property
    def base(self) -> Model:
        return _parsed(self._base_text)

    @cached_property
    def model(self) -> Model:
        values = {path: parse_value(path, text) for path, text in self.settings.items()}
        try:
            return apply_settings(self.base, values)
        except InputError as error:
            # The model takes a fork as one more of its changes, but its text has no such change.
            found = re.match(r"changes\[(\d+)\]\.set, at (\S+): (.*)", str(error), re.DOTALL)
            if found and int(found[1]) >= len(self.base.changes):
                raise InputError(f"the fork at {found[2]}: {found[3]}") from None
            raise

    @cached_property
    def unforked(self) -> "Scenario":
        """Without the settings that have a time."""
        kept = {path: text for path, text in self.settings.items() if split_time(path)[1] is None}
        return self if kept == self.settings else replace(self, settings=kept)

    @cached_property
    def text(self) -> str:
        """The model as it was written, with the settings' values in it. Forks stay apart."""
        model = self.unforked.model
        if model != self.base:
            text = with_changes(self._base_text, self.base.to_data(), model.to_data())
            with suppress(InputError):
                if text and parse_model(text) == model:
                    return text
        return self._base_text

    @property
    def unwritten(self) -> dict[str, str]:
        """The settings that `text` lacks: the forks, or all if its anchors are in their way."""
        if self.text == self._base_text and self.unforked.model != self.base:
            return self.settings
        return self.forks

    @property
    def forks(self) -> dict[str, str]:
        return {k: v for k, v in self.settings.items() if k not in self.unforked.settings}

    @property
    def written(self) -> str:
        """`text`, or if that lacks some settings, the model written afresh. Forks stay apart."""
        return (
            self.text if self.unwritten == self.forks else dump_yaml(self.unforked.model.to_data())
        )

    def with_text(self, text: str) -> "Scenario":
        """After an edit of `text`. A fork follows its station, pool or kind to a new name."""
        model, settings = _parsed(text), self.unwritten
        if settings:
            settings = carried(settings, list(renamings(self.base, model)))
        return Scenario(edited=text, settings=settings, seed=self.seed, run=self.run)

    def with_settings(self, settings: Mapping[str, object]) -> "Scenario":
        """Settings apply in order, so the new ones go last."""
        kept = {path: text for path, text in self.settings.items() if path not in settings}
        return replace(self, settings=kept | {path: _text(each) for path, each in settings.items()})

    def link(self, page: str = "", question: str = "") -> str:
        """The address that opens it on `page`, and asks `question`, which is a query."""
        page, query = re.split("[?#]", page)[0], self.query
        if self.edited is not None and len(query) > _LONGEST_QUERY:
            return f"{page}?{question}#{query}"
        return f"{page}?{'&'.join(filter(None, [query, question]))}"

    @property
    def query(self) -> str:
        pairs = [] if self.seed == DEFAULT_SEED else [("seed", str(self.seed))]
        if self.run:
            pairs.append(("run", str(self.run)))
        if self.edited is not None:
            pairs.append(("model", _deflated(self.edited)))
        elif self.example != DEFAULT or home_model() is not None:
            pairs.append(("example", self.example))
        return urlencode([*pairs, *self.settings.items(), ("v", VERSION)])

    @property
    def _base_text(self) -> str:
        return example_text(self.example) if self.edited is None else self.edited


@dataclass(frozen=True)
class Link:
    scenario: Scenario
    time_us: int | None = None
    hash: str | None = None
    """The first digits of the run that the sender saw."""
    ignored: tuple[str, ...] = ()


def pairs_of(address: Address) -> list[tuple[str, str]]:
    if isinstance(address, str):
        return parse_qsl(address, keep_blank_values=True)
    # marimo's query_params() is no mapping.
    address = address.to_dict() if hasattr(address, "to_dict") else address
    if not isinstance(address, Mapping):
        return list(address)
    return [(k, each) for k, v in address.items() for each in ([v] if isinstance(v, str) else v)]


def read_link(address: Address, home: str | None = None) -> Link:
    if home is None or home == example_text(DEFAULT):
        home = home_model()
    given = {key: value for key, value in pairs_of(address) if not _FOREIGN_KEY.fullmatch(key)}
    if given.get("v", VERSION) != VERSION:
        raise InputError(f"v: this page reads links of version {VERSION}, not {quoted(given['v'])}")
    settings = {k: v for k, v in given.items() if _is_setting(k)}
    own = None if "example" in given else home
    scenario = Scenario(
        example=given.get("example", DEFAULT),
        edited=_inflated(given["model"]) if "model" in given else own,
        settings=settings,
        seed=_seed(given.get("seed", str(DEFAULT_SEED))),
        run=_run(given.get("run", "0")),
    )
    if not re.fullmatch("[0-9a-f]{1,64}", given.get("hash", "0").lower()):
        raise InputError(f"hash: {quoted(given['hash'])} is not a run hash")
    with located("t"):
        time_us = int(Duration.parse(given["t"])) if "t" in given else None
    ignored = tuple(key for key in given if key not in settings and key not in _OWN_KEYS)
    return Link(scenario, time_us, given.get("hash", "").lower() or None, ignored)


def _text(value: object) -> str:
    """As a link writes it. A computed value may be NumPy's, or a timedelta."""
    return value if isinstance(value, str) else dump_value(_plain(value))


def _plain(value: Any) -> object:
    if isinstance(value, timedelta):
        return str(Duration(value // timedelta(microseconds=1)))
    if isinstance(value, Duration | date):
        return str(value)
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return _plain(value.tolist()) if hasattr(value, "tolist") else value


def _is_setting(key: str) -> bool:
    return "." in key or key.partition("@")[0] in _UNDOTTED_SETTINGS


def _seed(text: str) -> int:
    return check_seed(int(text) if re.fullmatch("[0-9]{1,20}", text) else text)


def _run(text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) >= DEFAULT_RUNS:
        raise InputError(f"run: {quoted(text)} is not valid; give 0 to {DEFAULT_RUNS - 1}")
    return int(text)


def _deflated(text: str) -> str:
    return base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip("=")


def _inflated(packed: str) -> str:
    inflater = zlib.decompressobj()
    try:
        compressed = base64.urlsafe_b64decode(packed + "==")
        data = inflater.decompress(compressed, limits.MODEL_BYTES + 1)
        if len(data) > limits.MODEL_BYTES:
            raise InputError(f"model: {TOO_LARGE}")
        if inflater.eof:
            return data.decode()
    except InputError:
        raise
    except (ValueError, zlib.error):
        pass
    raise InputError("model: it is cut short or garbled; ask for the whole link again")


@dataclass(frozen=True)
class Question:
    """Each part is written as on the command line, and is checked by the study that uses it."""

    ask: str
    """The open tab's study; empty when none is."""
    pairs: tuple[tuple[str, str], ...] = ()

    def texts(self, key: str) -> list[str]:
        return [text for each, text in self.pairs if each == key]

    @property
    def query(self) -> str:
        return urlencode([("ask", self.ask)] * bool(self.ask) + list(self.pairs))


def read_question(pairs: Iterable[tuple[str, str]]) -> Question:
    """Takes a whole link's pairs, and passes over those of the scenario."""
    given: dict[str, list[str]] = {key: [] for key in LINK_KEYS}
    for key, value in pairs:
        if key in given:
            given[key].append(value.strip())

    def kept(key: str) -> list[str]:
        field = FIELDS.get(key)
        if field and field.control == "list":
            return given[key]  # an empty value says "none", where no value asks for the defaults
        return list(filter(None, given[key][0 if field and field.most > 1 else -1 :]))

    ask, *rest = LINK_KEYS
    return Question("".join(kept(ask)), tuple((key, text) for key in rest for text in kept(key)))

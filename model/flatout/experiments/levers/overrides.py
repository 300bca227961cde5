"""Settings that the model's own changes cut short: how to tell of them, and how to hold them."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from flatout.log.claims import Claim, Says, listed, worded
from flatout.spec.durations import Duration
from flatout.spec.model import Model
from flatout.spec.settings import (
    Settings,
    as_gap,
    can_change,
    parse_setting,
    parse_value,
    split_time,
)

# To set any part of a time moves the others.
_PART_OF_A_TIME = re.compile(
    r"(?:(?<=\.time)|(?<=\.every)|(?<=\.after)|(?<=\.patience)|(?<=\.size))(\.(?!servers$|drop$|time$)[a-z0-9]+){1,2}$"
)


def held(model: Model, settings: Mapping[str, str]) -> dict[str, str]:
    """The same settings, each made again wherever one of the model's changes would undo it."""
    again = {}
    for path, at in _undone(model, settings):
        untimed, text = as_gap(model, split_time(path)[0], settings[path])
        if can_change(model, untimed):
            again[f"{untimed}@{at}"] = text
            continue
        # A whole part, such as a station's rework, cannot be set during a run, but its values can.
        whole = parse_value(untimed, settings[path])
        changed = (each for change in model.changes if change.at == at for each in change.set)
        for part in (_PART_OF_A_TIME.sub("", each) for each in changed if _overlap(untimed, each)):
            if (value := _within(whole, part[len(untimed) + 1 :])) is not None:
                again |= texts_of({f"{part}@{at}": value})
    return dict(settings) | again


def _within(data: object, keys: str) -> object:
    """The value at a path below `data`, if it has one. A list's items go by their names."""
    if isinstance(data, list):
        data = {each.get("name"): each for each in data if isinstance(each, dict)}
    if not isinstance(data, dict):
        return None
    below = (
        _within(v, keys[len(str(k)) + 1 :]) for k, v in data.items() if keys.startswith(f"{k}.")
    )
    return data.get(keys, next((each for each in below if each is not None), None))


def overridden(
    model: Model, settings: Mapping[str, str], mend: str, called: Callable[[str], str] = str
) -> list[Claim]:
    """A warning, if the model's own changes cut any of the settings short."""
    first = dict(reversed(_undone(model, settings)))
    ended = tuple(path for path in settings if path in first)

    def sentence(at: Duration) -> str:
        paths = [path for path in ended if first[path] == at]
        s, ends, it = ("s", "end", "them") if paths[1:] else ("", "ends", "it")
        subject = f"The setting{s} of {listed([called(path) for path in paths])}"
        return f"{subject} {ends} at {at}, when the model's own change overrides {it}."

    text = " ".join([*map(sentence, sorted(set(first.values()))), mend]).strip()
    return [Claim(text, Says.OVERRIDDEN, ended)] if ended else []


def warnings_of(model: Model, settings: Mapping[str, str]) -> list[Claim]:
    """What any answer must add about `settings`, which have been applied to give `model`."""
    again = [f"{path}={text}" for path, text in held(model, settings).items()][len(settings) :]
    mend = f"For the whole run, also set {listed(again)}." if again else ""
    return overridden(model, settings, mend)


def warned(data: dict[str, Any], warnings: Sequence[Claim]) -> dict[str, Any]:
    """A result's JSON with the warnings, also in its verdict, since that is what is forwarded."""
    added: dict[str, Any] = {"warnings": [claim.text for claim in warnings]}
    if "verdict" in data:
        added["verdict"] = f"{data['verdict']} {worded(warnings)}"
    if "claims" in data:
        added["claims"] = [*data["claims"], *(claim.to_data() for claim in warnings)]
    return data | added if warnings else data


def texts_of(settings: Settings) -> dict[str, str]:
    """Each path with its value as a command would write it."""
    if isinstance(settings, Mapping):
        return {
            path: value
            if isinstance(value, str)
            else "none"
            if value is None
            else json.dumps(value)
            for path, value in settings.items()
        }
    paths = ((parse_setting(text)[0], text.strip()) for text in settings)
    return {path: text[len(path) :].partition("=")[2].strip() for path, text in paths}


def _undone(model: Model, settings: Mapping[str, str]) -> list[tuple[str, Duration]]:
    """Each setting with each time at which a change of the model's, and not of these, ends it."""
    if not model.changes:
        return []
    starts = {path: split_time(path, model.start) for path in settings}
    found = []
    for path, (untimed, start) in starts.items():
        first = -1 if start is None else start
        own = [at for p, at in starts.values() if at is not None and _overlap(p, untimed)]
        end = min([model.horizon, *(at for at in own if at > first)])
        found += [(path, at) for at in changes_of(model, untimed) if first < at < end]
    return found


def changes_of(model: Model, path: str) -> list[Duration]:
    return sorted({c.at for c in model.changes if any(_overlap(path, other) for other in c.set)})


def _overlap(first: str, second: str) -> bool:
    # A rate is another way to write the gap.
    paths = (re.sub(r"(?<=\.)rate$", "every", path) for path in (first, second))
    one, other = (f"{_PART_OF_A_TIME.sub('', path)}." for path in paths)
    return one.startswith(other) or other.startswith(one)

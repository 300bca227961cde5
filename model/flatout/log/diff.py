"""Where two logs part. Events are compared in the hash's order, so engines' habits do not show."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flatout.log.log import Log
from flatout.log.writing import event_data, header_data

Event = dict[str, Any]


@dataclass(frozen=True)
class Divergence:
    event: int
    """How many events the logs share."""
    before: list[Event]
    """The last of those."""
    left: list[Event]
    right: list[Event]
    """Each log's next events; none where it has ended."""
    headers: dict[str, tuple[object, object]]
    """What differs between the headers, which is often the cause."""


def first_difference(left: Log, right: Log, context: int = 3) -> Divergence | None:
    """None exactly when the two have one hash."""
    if left.hash == right.hash:
        return None
    left_order, right_order = left.canonical_order(), right.canonical_order()
    shared = min(len(left), len(right))
    mine, theirs = left_order[:shared], right_order[:shared]
    differs = np.zeros(shared + 1, dtype=np.bool_)
    differs[shared] = True
    ours = {"size": np.zeros(len(left))} | left.columns
    others = {"size": np.zeros(len(right))} | right.columns
    for name, values in (others | {"station": _stations_as_in(left, right)}).items():
        differs[:shared] |= ours[name][mine] != values[theirs]
    at = int(np.argmax(differs))

    def events(log: Log, positions: NDArray[np.intp]) -> list[Event]:
        return [event_data(log, position) for position in positions.tolist()]

    headers = [_flat(header_data(log.header), "") for log in (left, right)]
    return Divergence(
        event=at,
        before=events(left, left_order[max(at - context, 0) : at]),
        left=events(left, left_order[at : at + 1 + context]),
        right=events(right, right_order[at : at + 1 + context]),
        headers={
            path: (headers[0].get(path), headers[1].get(path))
            for path in headers[0] | headers[1]
            if headers[0].get(path) != headers[1].get(path)
        },
    )


def _stations_as_in(left: Log, right: Log) -> NDArray[np.int64]:
    """The right log's station column in the left's numbering; -2 for one that the left lacks."""
    numbers = {name: index for index, name in enumerate(left.header.stations)}
    return np.array([*(numbers.get(name, -2) for name in right.header.stations), -1])[right.station]


def _flat(data: object, path: str) -> dict[str, object]:
    if isinstance(data, dict):
        parts = [_flat(value, f"{path}.{key}".lstrip(".")) for key, value in data.items()]
    elif isinstance(data, list) and any(isinstance(item, dict) for item in data):
        parts = [_flat(item, f"{path}[{index}]") for index, item in enumerate(data)]
    else:
        return {path: data}
    return {key: value for part in parts for key, value in part.items()}

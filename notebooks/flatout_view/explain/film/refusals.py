"""What the salabim model cannot draw."""

from flatout import InputError, Model
from flatout.spec.features import SIMPLE_LINE, unsupported
from flatout.spec.run_size import expected_events

DRAWN = SIMPLE_LINE | {"stations.rework.effort"}
MOST_STATIONS = 8
MOST_EVENTS = 20_000


def check_drawable(model: Model) -> None:
    if lacking := unsupported(model, DRAWN):
        raise InputError(
            f"the salabim model cannot draw {', '.join(lacking)}; "
            "it has only stations, servers, times and rework"
        )
    if len(model.stations) > MOST_STATIONS:
        raise InputError(
            f"the salabim model cannot draw {len(model.stations)} stations; "
            f"{MOST_STATIONS} fit in its picture"
        )
    if expected_events(model) > MOST_EVENTS:
        raise too_busy()


def too_busy() -> InputError:
    return InputError(
        f"the salabim model cannot draw more than {MOST_EVENTS:,} events in its six hours; "
        "lengthen the gap between arrivals"
    )

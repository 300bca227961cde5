"""What really came of a forecast that looks back from before its log's end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from flatout.experiments.forecast.epics import Epic
from flatout.experiments.forecast.result import Forecast
from flatout.history.forecasting.from_history import end_of
from flatout.history.oddities import Sifted
from flatout.log.log import Log


def looks_back(found: Forecast, log: Log) -> bool:
    return found.setup is None and found.ask.now_us < end_of(log)


def deploys_of(log: Log) -> NDArray[np.int64]:
    """In order, and without the odd rows that no forecast counts."""
    tickets = Sifted.of(log, end_of(log) + 1).tickets
    return np.sort(tickets.left_us[tickets.deployed])


def what_came(found: Forecast, log: Log) -> str:
    """Empty unless it looks back."""
    if not looks_back(found, log) or (found.epic and not found.epic.open):
        return ""
    ask, deploys_us = found.ask, deploys_of(log)
    later_us = deploys_us[deploys_us >= ask.now_us]
    opening = "This looks back, and uses nothing from that day on. What came:"
    if found.epic:
        done_us = finish_of(found.epic, log, ask.now_us)
        came = "was still open at the log's end"
        if done_us is not None:
            came = f"was finished {ask.deadline(ask.promised(done_us + 1))}"
        return f"{opening} {found.epic.name} {came}."
    if ask.tickets and ask.share == 1 and len(later_us) >= ask.tickets:
        done_us = ask.promised(int(later_us[ask.tickets - 1]) + 1)
        return f"{opening} they were done {ask.deadline(done_us)}."
    is_settled = ask.by_us is not None and ask.by_us <= end_of(log)
    count = np.count_nonzero(later_us < found.by_us) if is_settled else len(later_us)
    when = ask.deadline(found.by_us) if is_settled else "by the log's end, too soon to judge"
    return f"{opening} {count:,} done{' in all' * (ask.share < 1)} {when}."


def finish_of(epic: Epic, log: Log, now_us: int) -> int | None:
    """When it first had no open ticket, from then on."""
    tickets, own = log.tickets, log.details.epic == log.details.epics.index(epic.name)
    ends_us = np.sort(tickets.left_us[own & ~tickets.open])
    came, went = (np.searchsorted(t, ends_us, "right") for t in (tickets.arrived_us[own], ends_us))
    return next(iter(ends_us[(came == went) & (ends_us >= now_us)].tolist()), None)


def open_rows(found: Forecast, log: Log | None) -> list[dict[str, Any]]:
    """With what became of each ticket, where the forecast looks back."""
    rows = found.rows()
    if log and looks_back(found, log):
        tickets = log.tickets
        for row in rows:
            at = row["number"] - 1
            done = "done in time" if tickets.left_us[at] < found.by_us else "done later"
            undone = "dropped" if tickets.dropped[at] else "still open"
            row["came"] = done if tickets.deployed[at] else undone
    return rows

"""The tables below the replay, each made only while it is open. tables.widget.ts is its view."""

from flatout import Log, Replications
from flatout_view.bridge.build_files import bundle
from flatout_view.bridge.widget import Bridge, trait
from flatout_view.replay.tables import result_tables, ticket_table, tickets_told


class Tables(Bridge):
    _esm = bundle("tables")

    figures = trait("")
    tickets = trait("")
    tickets_told = trait("")

    def __init__(self) -> None:
        super().__init__()
        self._open: list[str] = []
        self._shown: tuple[Log, Replications | None, int] | None = None

    def show(self, log: Log, found: Replications | None, time_us: float) -> None:
        self._shown = log, found, min(int(time_us), log.header.horizon_us)
        self.do_open(self._open)

    def do_open(self, names: list[str]) -> None:
        self._open = names
        if self._shown is None:
            return
        log, found, t_us = self._shown
        with self.hold_sync():
            self.figures = result_tables(log, found) if "figures" in names else ""
            self.tickets = ticket_table(log, t_us) if "tickets" in names else ""
            self.tickets_told = tickets_told(log, t_us)

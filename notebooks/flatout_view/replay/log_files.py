"""The log on screen as files, and a saved one from a file. log-files.widget.ts is its view."""

from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from flatout import InputError, Log, limits
from flatout.log.reading import parse_log
from flatout.log.writing import log_chunks
from flatout.spec.reader import located
from flatout_view.bridge import FILES_GO, IN_BROWSER, Reply, on_demand
from flatout_view.bridge.build_files import bundle
from flatout_view.bridge.part import OpenLog, Part
from flatout_view.bridge.widget import trait


class LogFiles(Part):
    _esm = bundle("log-files")

    files_go = trait(FILES_GO)
    most_bytes = trait(limits.IMPORT_BYTES_IN_PAGE)
    log_hash = trait("")
    """Tells the view that another log is on screen."""

    def __init__(self, open_log: OpenLog) -> None:
        super().__init__()
        self._open_log = open_log
        self.on_show(lambda: self.set_trait("log_hash", self.shown_log.hash))

    def do_save(self, what: str = "") -> Reply:
        """The log itself, or the export of that name."""
        from flatout.log.exporting import export_chunks

        log = self.shown_log
        chunks = export_chunks(log, what) if what else log_chunks(log)
        name = f"flatout-{log.hash[:12]}{f'-{what}' if what else '.json'}"
        return Reply(content=b"".join(chunks), save_as=name)

    def do_open(self) -> Reply | Coroutine[Any, Any, Reply]:
        ((name, content),) = self.take_files()
        with located(name):
            log = parse_log(content, max_events=limits.EVENTS_IN_PAGE)
        if IN_BROWSER and log.header.history and log.header.history.zone:
            return self._opened_with_zones(name, log)
        return self._opened(name, log)

    async def _opened_with_zones(self, name: str, log: Log) -> Reply:
        with suppress(InputError):  # the first day's offset then holds
            await on_demand("tzdata")
        return self._opened(name, log)

    def _opened(self, name: str, log: Log) -> Reply:
        with located(name):
            self._open_log(name, log)
        return Reply(go_to="replay")

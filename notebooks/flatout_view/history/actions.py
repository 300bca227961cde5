"""Does what the reader asks in the section. The files stay in this object, and nowhere else."""

from collections.abc import Callable, Coroutine
from functools import partial
from importlib.resources import files
from typing import Any, NamedTuple

from msgspec import structs

from flatout import Log
from flatout.history.importing import Import, MissingLibraryError
from flatout.log.writing import log_chunks
from flatout.scenario import Scenario
from flatout.tables import csv_bytes
from flatout_view.bridge import Reply, on_demand
from flatout_view.bridge.part import Load, OpenLog, Part
from flatout_view.history import sample
from flatout_view.history.fetching import Repositories
from flatout_view.history.fitting import consent_html, use_html
from flatout_view.history.import_summary import reading_html, replay_html, skipped_rows
from flatout_view.history.intake import Intake, Opened
from flatout_view.history.modelling import Modelling
from flatout_view.history.reading import Fields, Reading
from flatout_view.history.welcome import welcome_html
from flatout_view.report import answers_css

Fetching = Coroutine[Any, Any, None]
"""The rest of an action, which waits for a library."""


class _Replaced(NamedTuple):
    """The history that other files took the place of."""

    reading: Reading
    modelling: Modelling | None
    parts: dict[str, str]


class Actions:
    def __init__(
        self, view: Part, load: Load, open_log: OpenLog, close_log: Callable[[], None]
    ) -> None:
        self._view, self._load, self._open_log, self._close_log = view, load, open_log, close_log
        self._intake = Intake()
        self.repositories = Repositories(self._tell_of_fetch)
        self._modelling: Modelling | None = None
        self._replayed: Log | None = None
        self._replaced: _Replaced | None = None
        own = files(__package__).joinpath("history.inline.css").read_text(encoding="utf-8")
        view.styles = answers_css() + own
        self._draw(welcome=welcome_html())
        view.on_show(self._draw_replay)

    def do_fetch(self, names: str, token: str, since: str, api: str, choices: str) -> None:
        self.repositories.start(names, token, since, api, choices)

    def do_stop_fetch(self) -> None:
        self.repositories.stop()

    def do_act(
        self, name: str, forms: dict[str, Fields], changed: str = "", zone: str = "UTC"
    ) -> Reply | Fetching | None:
        """`name` is the `data-act` of what was pressed, and `zone` is the browser's."""
        intake, latest = self._intake, self._intake.latest
        match name.split(":"):
            case ["read" | "add"]:
                take = intake.adding if name == "add" else intake.dropping
                return self._read(partial(take, self._view.take_files(), zone, self._opened))
            case ["fetched"] if file := self.repositories.file:
                as_usual = partial(intake.dropping, [file], zone, self._opened)
                return self._read(lambda: self.repositories.as_linked() or as_usual())
            case ["sample"]:
                return self._read(Reading(sample.sample_files(), sample_title=sample.TITLE).read)
            case ["choose"] if latest:
                chosen = latest.choosing(forms["choose"], changed)
                return self._read(partial(chosen.read_after, latest), changed)
            case ["unfilter", position] if latest:
                return self._read(partial(latest.without_filter(int(position)).read_after, latest))
            case ["afresh"] if latest:
                return self._read(partial(intake.afresh, latest.files, zone))
            case ["undo"] if self._replaced:
                self._restore(self._replaced)
            case ["remove", position]:
                return self._read(partial(intake.removing, int(position)))
            case ["revert"] if intake.held:
                self._show(intake.held)
            case ["forget"]:
                self.repositories.forget()
                self._leave()
                self._intake, self._modelling = Intake(), None
                self._replayed = self._replaced = None
                self._clear(welcome=welcome_html())
        return self._use_log(name) or self._use_model(name, forms)

    def _draw(self, **parts: str) -> None:
        self._view.parts = self._view.parts | parts

    def _tell_of_fetch(self, **changed: object) -> None:
        self._view.set_trait("fetch", self._view.get_state("fetch")["fetch"] | changed)

    def _clear(self, **parts: str) -> None:
        self._view.stop()
        self._view.parts = parts

    def _read(self, read: Callable[[], Reading | None], changed: str = "") -> Fetching | None:
        try:
            reading = read()
        except MissingLibraryError as missing:
            return self._fetch(missing.package, partial(self._read, read, changed))
        if reading:
            self._show(reading, is_zone_chosen=changed == "zone")
        return None

    async def _fetch(self, package: str, then: Callable[[], Fetching | None]) -> None:
        await on_demand(package)
        with self._view.hold_sync():
            another = then()
        if another:
            await another

    def _show(self, reading: Reading, *, is_zone_chosen: bool = False) -> None:
        """The later steps start again only if the history is another."""
        intake, before, had = self._intake, self._intake.held, self._found
        intake.accept(reading, is_zone_chosen=is_zone_chosen)
        self.repositories.follow(intake.held)
        if reading.found and before and before.files != reading.files:
            self._replaced = _Replaced(before, self._modelling, self._view.parts)
        steps = {
            "welcome": welcome_html(
                reading,
                self._replaced.reading.title if self._replaced else "",
                is_read=bool(reading.found),
            ),
            "understood": reading_html(reading, intake.held),
        }
        found = reading.found
        if not found or (had and _is_same(had.log, found.log)):
            self._draw(**steps)
            if found and self._is_replayed:  # its choices and titles may be others
                self._replay(found.log, reading.title)
            return
        self._clear(**steps)
        self._replay(found.log, reading.title)
        self._draw_replay()
        earlier, self._modelling = self._modelling, Modelling(found.log, self._draw)
        if earlier and before and any(file in reading.files for file in before.files):
            self._modelling.take_counts_of(earlier)

    def _restore(self, replaced: _Replaced) -> None:
        """With its fit and its backtest. Undoing again brings back the other."""
        self._show(replaced.reading)
        self._modelling = replaced.modelling
        fresh = {name: self._view.parts[name] for name in ("welcome", "understood", "replay")}
        self._clear(**replaced.parts | fresh)

    @property
    def _opened(self) -> Opened:
        source = self._view.source
        history = self._view.shown_log.header.history if source.is_opened else None
        return (
            (source.title or "the open log", history) if history and not self._intake.held else None
        )

    @property
    def _found(self) -> Import | None:
        return self._intake.held.found if self._intake.held else None

    def _use_log(self, name: str) -> Reply | None:
        if not ((held := self._intake.held) and (found := held.found)):
            return None
        match name:
            case "replay" | "describe":
                self._replay(found.log, held.title)
                return Reply(go_to=name)
            case "save_log":
                content = b"".join(log_chunks(found.log))
                return Reply(content=content, save_as="flatout-history.json")
            case "save_rows":
                return Reply(content=csv_bytes(skipped_rows(found)), save_as="flatout-rows.csv")
        return None

    def _use_model(self, name: str, forms: dict[str, Fields]) -> Reply | None:
        if not (modelling := self._modelling):
            return None
        work, fit = self._view.work, modelling.fit
        match name:
            case "fit":
                work(modelling.fitting(forms["fit"]), "people")
            case "refit":
                work(modelling.refitting(forms["fit"], forms["refit"]), "people")
            case "ask":
                work(modelling.asking(dict(forms["ask"])["option"].strip()), "option")
            case "backtest":
                cut = dict(forms["backtest"])["cut"].strip()
                work(modelling.backtesting(forms["fit"], cut), "cut")
            case "count":
                modelling.counted(forms["fit"])
            case "save_model" if fit:
                return Reply(content=fit.text.encode(), save_as="fitted.yaml")
            case "offer" if fit:
                self._draw(use=consent_html(fit))
            case "decline":
                self._draw(use=use_html())
            case "use" if fit:
                self._load(Scenario(edited=fit.text))
                self._draw(use=use_html())
                return Reply(go_to="replay")
        return None

    @property
    def _is_replayed(self) -> bool:
        return self._view.shown_log is self._replayed

    def _replay(self, log: Log, title: str) -> None:
        if self._view.shown_log is not log:
            self._replayed = log
            self._open_log(title, log)

    def _leave(self) -> None:
        if self._is_replayed:
            self._close_log()

    def _draw_replay(self) -> None:
        if found := self._found:
            self._draw(replay=replay_html(found, _is_same(self._view.shown_log, found.log)))


def _is_same(one: Log, other: Log) -> bool:
    """Whichever choices led to each."""
    histories = (log.header.history for log in (one, other))
    first, second = (each and structs.replace(each, choices=None) for each in histories)
    return first == second and one.hash == other.hash

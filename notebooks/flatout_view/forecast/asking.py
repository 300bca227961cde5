"""Keeps the open question's answer true to the form, the log on screen and the playhead."""

import re
from collections.abc import Coroutine, Generator
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec import Struct, convert, field, structs

from flatout import InputError, Log, limits
from flatout.experiments.forecast.from_runs import forecasting
from flatout.experiments.forecast.result import Forecast
from flatout.experiments.registry import STUDIES
from flatout.experiments.runs.trials import Simulator
from flatout.history.forecasting.from_history import end_of, forecast_history
from flatout.history.forecasting.last_week import last_week
from flatout.history.forecasting.outcome import open_rows
from flatout.history.periods import split
from flatout.log.calendar import Calendar
from flatout.spec.durations import DAY, WEEK, Duration
from flatout.tables import csv_bytes
from flatout_view.bridge import IN_BROWSER, Reply, on_demand
from flatout_view.bridge.part import Part
from flatout_view.bridge.runner import PAINT, Steps
from flatout_view.forecast import forecast_css
from flatout_view.forecast.before_after import split_html, weeks_html
from flatout_view.forecast.epics import epics_html
from flatout_view.forecast.fan import forecast_html
from flatout_view.forecast.keeping import is_newer_export, packed, unpacked
from flatout_view.forecast.open_now import open_html
from flatout_view.report import answers_css

_HEAD_START_SECONDS = 0.3
_USUAL_TICKETS = 20


class Form(Struct, frozen=True):
    """What the reader has chosen and typed. An empty text stands for its default."""

    question: str = ""
    """"when", "split", or nothing while the section is closed."""
    source: str = "model"
    """Or "log". An opened log has no model to run."""
    ask: str = "by"
    by: str = ""
    tickets: str = ""
    share: str = ""
    epic: str = ""
    now: str = ""
    """The day to look back from, in an opened log. A run's is the playhead."""
    learn_from: str = field(default="", name="from")
    skip: str = ""
    split: str = ""
    since: str = ""
    until: str = ""


class Asking:
    def __init__(self, view: Part) -> None:
        self._view, self._order = view, ("", True)
        self._forms: dict[bool, Form] = {}
        """The model's and an opened log's, by whether one is opened."""
        self._asked_of: object = None
        self._found: Forecast | None = None
        self._kept: Log | None = None
        view.styles = answers_css() + forecast_css()
        view.on_show(self._follow)

    def do_ask(self, form: dict[str, str], of_opened: bool | None = None) -> None:
        is_opened = self._view.source.is_opened if of_opened is None else of_opened
        self._forms[is_opened] = convert(form, Form)
        self._follow(_HEAD_START_SECONDS)

    def do_seek(self, t_us: int) -> None:
        self._view.seek(t_us)
        self._follow()

    def do_sort(self, key: str) -> None:
        self._order = key, self._order == (key, False)
        self._draw_open()

    def do_save(self) -> Steps:
        rows = open_rows((yield from self._awaited()), self._lived)
        return Reply(content=csv_bytes(rows), save_as="flatout-open.csv")

    def do_report(self) -> Steps:
        from flatout_view.forecast.weekly_report import weekly_report

        found, log = (yield from self._awaited()), self._view.shown_log
        report = weekly_report(self._view.source.title or "This run", log, last_week(log, found))
        day = found.ask.calendar.moment(found.ask.now_us)
        return Reply(
            content=report.encode(), save_as=f"flatout-week{f'-{day:%F}' if day else ''}.html"
        )

    def do_keep(self) -> Reply:
        view = self._view
        if view.source.title is None:
            raise InputError("there is no history on screen to keep")
        self._kept, view.kept = view.shown_log, "this"
        return Reply(content=packed(view.source.title, view.shown_log))

    def do_forget(self) -> None:
        self._kept, self._view.kept = None, ""

    def do_recall(self) -> Coroutine[Any, Any, None] | None:
        ((_, content),) = self._view.take_files()
        title, self._kept = unpacked(content)
        if IN_BROWSER and self._kept.header.history and self._kept.header.history.zone:
            return self._opened_with_zones(title, self._kept)
        self._view.open_log(title, self._kept)
        return None

    async def _opened_with_zones(self, title: str, log: Log) -> None:
        with suppress(InputError):  # the first day's offset then holds
            await on_demand("tzdata")
        self._view.open_log(title, log)

    def _awaited(self) -> Generator[Any, None, Forecast]:
        """Waits for the answer to what was typed just before the press."""
        while self._view.is_working:
            yield PAINT
        if not self._found:
            raise InputError(self._view.status["problem"] or "there is no forecast to download")
        return self._found

    @property
    def _form(self) -> Form:
        return self._forms.get(self._view.source.is_opened, Form())

    @property
    def _runs_the_model(self) -> bool:
        is_asked = (self._form.question, self._form.source) == ("when", "model")
        return is_asked and not self._view.source.is_opened

    @property
    def _lived(self) -> Log | None:
        """The log that tells what became of the open tickets."""
        return None if self._runs_the_model else self._view.shown_log

    def _follow(self, head_start_seconds: float = 0) -> None:
        view, form = self._view, self._form
        log = view.shown_log
        follows_playhead = (form.question, form.source) == ("when", "log") and not view.is_opened
        now_us = min(int(view.time_us), log.header.horizon_us) if follows_playhead else 0
        asked_of = (form, form.question and (log.header, log.hash, view.source), now_us)
        if log is self._kept:
            view.kept = "this"
        if asked_of == self._asked_of:
            return
        self._asked_of, self._found = asked_of, None
        with view.hold_sync():
            if log is not self._kept:
                is_newer = view.is_opened and self._kept and is_newer_export(log, of=self._kept)
                view.kept = "older" if is_newer else ""
            if not form.question:
                view.stop()
                view.subject = None
                view.answer = view.epics = view.open_now = view.timeline = ""
                return
            view.subject = subject = self._subject(log, now_us)
            defaults = {
                k: text for k, text in subject["defaults"].items() if not getattr(form, k).strip()
            }
            steps = self._answering(log, structs.replace(form, **defaults), now_us)
            view.work(steps, head_start_seconds=head_start_seconds)

    def _subject(self, log: Log, now_us: int) -> dict[str, Any]:
        """`Subject` in contract.ts."""
        calendar, end_us = Calendar.of(log.header), log.header.horizon_us
        ahead_us = end_us if self._runs_the_model else WEEK * (4 if end_us > 8 * WEEK else 1)
        changes = [int(each.at) for each in log.header.model.changes] if log.header.model else []
        split_us = min((at for at in changes if DAY <= at < end_us), default=end_of(log) // 2)
        split_day = calendar.moment(split_us)
        return {
            "is_opened": self._view.source.is_opened,
            "about": self._about(),
            "first_date": calendar.origin and calendar.origin.date().isoformat(),
            "end_us": end_us,
            "now_us": now_us,
            "now": f"From {calendar.words(end_of(log) if now_us == end_us else now_us)}",
            "epics": _epics(log),
            "defaults": {
                "by": str(Duration(ahead_us)),
                "tickets": str(_USUAL_TICKETS),
                "share": "100%",
                "split": split_day.date().isoformat() if split_day else f"{split_us // DAY}d",
            },
        }

    def _about(self) -> str:
        """The replay is out of sight, and a reader who has brought files may expect those."""
        view = self._view
        if view.source.is_opened:
            return f"Of “{view.source.title}”."
        name = view.scenario.model.name
        model = f"the model “{name}”" if name else "the model on screen"
        return f"Of {model}. For your own team, bring its history to “Your team”."

    def _answering(self, log: Log, form: Form, now_us: int) -> Steps:
        view = self._view
        try:
            if form.question == "split":
                view.epics, view.open_now, view.timeline = "", "", weeks_html(log)
                since, until = (text.strip() or None for text in (form.since, form.until))
                view.answer = split_html(
                    split(log, form.split, since=since, until=until), has_buttons=True
                )
                return
            self._found = yield from self._forecasting(log, form, now_us)
            with view.hold_sync():
                view.answer = forecast_html(self._found, log)
                view.epics = epics_html(self._found, log)
                self._draw_open()
        except Exception:
            view.answer = view.epics = view.open_now = ""
            raise

    def _forecasting(self, log: Log, form: Form, now_us: int) -> Generator[float, None, Forecast]:
        study = STUDIES["forecast"]
        if form.epic in log.details.epics:
            form = structs.replace(form, ask="by", share="100%")
        asked = study.request({form.ask: getattr(form, form.ask), "share": form.share})
        if not self._runs_the_model:
            now = form.now.strip() or None
            if not self._view.is_opened:
                now = None if now_us == log.header.horizon_us else _day_of(log, now_us)
            return forecast_history(
                log,
                now,
                asked["by"],
                asked["tickets"],
                asked["share"],
                since=form.learn_from.strip() or None,
                skip=[each for each in re.split("[,;]", form.skip) if each.strip()],
                epic=form.epic if form.epic in log.details.epics else None,
            )
        if not self._view.source.is_model:
            raise InputError(self._view.source.no_model)
        scenario = self._view.scenario
        simulator = Simulator(seed=scenario.seed, max_events=limits.EVENTS_IN_PAGE)
        work = forecasting(simulator, scenario.model, **asked)
        while True:
            try:
                next(work)
            except StopIteration as end:
                found: Forecast = end.value
                return found
            yield simulator.progress

    def _draw_open(self) -> None:
        if self._found:
            self._view.open_now = open_html(self._found, self._lived, *self._order)


def _day_of(log: Log, t_us: int) -> str:
    """A look-back starts at midnight, where there are dates."""
    moment = Calendar.of(log.header).moment(t_us)
    return moment.date().isoformat() if moment else str(Duration(t_us))


def _epics(log: Log) -> list[tuple[str, str]]:
    """Those that were open at the log's end come first, since a look-back may ask of any."""
    details, titles = log.details, log.header.captions.epics if log.header.captions else {}
    is_open = np.isin(np.arange(len(details.epics)), details.epic[log.tickets.open])
    names = [details.epics[at] for at in np.argsort(~is_open, kind="stable").tolist()]
    return [(name, f"{name} {titles.get(name, '')[:60]}".strip()) for name in names]

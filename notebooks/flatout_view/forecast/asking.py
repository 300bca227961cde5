"""Keeps the open question's answer true to the form, the log on screen and the playhead."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

from flatout import InputError, Log, limits
from flatout.experiments.forecast.from_runs import forecasting
from flatout.experiments.forecast.result import Forecast
from flatout.experiments.registry import STUDIES
from flatout.experiments.runs.trials import Simulator
from flatout.history.forecasting.from_history import end_of, forecast_history
from flatout.history.periods import split
from flatout.log.calendar import Calendar
from flatout.spec.durations import DAY, WEEK, Duration
from flatout.tables import csv_bytes
from flatout_view.bridge import Reply
from flatout_view.bridge.part import Part
from flatout_view.bridge.runner import PAINT, Steps
from flatout_view.forecast import forecast_css
from flatout_view.forecast.before_after import split_html, weeks_html
from flatout_view.forecast.fan import forecast_html
from flatout_view.forecast.open_now import open_html, open_rows
from flatout_view.report import answers_css

_HEAD_START_SECONDS = 0.3
_USUAL_TICKETS = 20


@dataclass(frozen=True)
class Form:
    """What the reader has chosen and typed. An empty text stands for its default."""

    question: str = ""
    """"when", "split", or nothing while the section is closed."""
    source: str = "model"
    """Or "log". An opened log has no model to run."""
    ask: str = "by"
    by: str = ""
    tickets: str = ""
    share: str = ""
    split: str = ""
    since: str = ""
    until: str = ""


class Asking:
    def __init__(self, view: Part) -> None:
        self._view = view
        self._form, self._order = Form(), ("", True)
        self._asked_of: object = None
        self._log: Log | None = None
        self._found: Forecast | None = None
        view.styles = answers_css() + forecast_css()
        view.on_show(self._follow)

    def do_ask(self, form: dict[str, str]) -> None:
        self._form = Form(**form)
        self._follow(_HEAD_START_SECONDS)

    def do_seek(self, t_us: int) -> None:
        self._view.seek(t_us)
        self._follow()

    def do_sort(self, key: str) -> None:
        self._order = key, self._order == (key, False)
        self._draw_open()

    def do_save(self) -> Steps:
        """Waits for the answer to what was typed just before the press."""
        while self._view.is_working:
            yield PAINT
        if not self._found:
            raise InputError(self._view.status["problem"] or "there is no forecast to download")
        rows = open_rows(self._found, self._lived)
        return Reply(content=csv_bytes(rows), save_as="flatout-open.csv")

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
        if form.question == "when" and log is not self._log:
            self._log = log
            # A log opens at its middle, but whoever has a deadline asks from its end.
            if view.source.is_opened and view.time_us == view.opening_time_us:
                view.seek(log.header.horizon_us)
        follows_playhead = form.question == "when" and not self._runs_the_model
        now_us = min(int(view.time_us), log.header.horizon_us) if follows_playhead else 0
        asked_of = (form, form.question and (log.header, log.hash, view.source), now_us)
        if asked_of == self._asked_of:
            return
        self._asked_of, self._found = asked_of, None
        with view.hold_sync():
            if not form.question:
                view.stop()
                view.subject, view.answer, view.open_now, view.timeline = None, "", "", ""
                return
            view.subject = subject = self._subject(log, now_us)
            defaults = {
                k: text for k, text in subject["defaults"].items() if not vars(form)[k].strip()
            }
            steps = self._answering(log, replace(form, **defaults), now_us)
            view.work(steps, head_start_seconds=head_start_seconds)

    def _subject(self, log: Log, now_us: int) -> dict[str, Any]:
        """`Subject` in contract.ts."""
        calendar, end_us = Calendar.of(log.header), log.header.horizon_us
        ahead_us = end_us if self._runs_the_model else WEEK * (4 if end_us > 8 * WEEK else 1)
        changes = [int(each.at) for each in log.header.model.changes] if log.header.model else []
        split_us = min((at for at in changes if DAY <= at < end_us), default=end_us // 2)
        split_day = calendar.moment(split_us)
        return {
            "is_opened": self._view.source.is_opened,
            "about": self._about(),
            "first_date": calendar.origin and calendar.origin.date().isoformat(),
            "end_us": end_us,
            "now_us": now_us,
            "now": f"From {calendar.words(end_of(log) if now_us == end_us else now_us)}",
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
                view.open_now, view.timeline = "", weeks_html(log)
                since, until = (text.strip() or None for text in (form.since, form.until))
                view.answer = split_html(split(log, form.split, since=since, until=until))
                return
            self._found = yield from self._forecasting(log, form, now_us)
            with view.hold_sync():
                view.answer = forecast_html(self._found, log)
                self._draw_open()
        except Exception:
            view.answer = view.open_now = ""
            raise

    def _forecasting(self, log: Log, form: Form, now_us: int) -> Generator[float, None, Forecast]:
        study = STUDIES["forecast"]
        asked = study.request({form.ask: vars(form)[form.ask], "share": form.share})
        if not self._runs_the_model:
            now = None if now_us == log.header.horizon_us else str(Duration(now_us))
            return forecast_history(log, now, asked["by"], asked["tickets"], asked["share"])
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

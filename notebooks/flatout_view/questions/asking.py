"""Keeps the open tab's answer true to the question and to the scenario on screen."""

import time
from collections.abc import Generator, Mapping
from functools import partial
from typing import Any, Literal

from flatout import InputError, Model, limits, run
from flatout.errors import quoted, suggestion
from flatout.experiments.answers import Answer
from flatout.experiments.levers.overrides import held, overridden, warnings_of
from flatout.experiments.registry import STUDIES, Study
from flatout.experiments.runs.trials import Simulator
from flatout.scenario import Question, Scenario, pairs_of, read_question
from flatout.spec.words import input_words, settings_words
from flatout_view.bridge import Reply
from flatout_view.bridge.part import Load, Part
from flatout_view.bridge.runner import PAINT, Steps, is_scenario_changing
from flatout_view.questions.form import Form
from flatout_view.questions.suggestions import carried_over
from flatout_view.replay.scene import pack_scene
from flatout_view.report import answer_html, answers_css, file_content
from flatout_view.report.markup import actions, load_button, paragraph

# A reader who has just asked is waiting for the answer, not moving a slider.
_HEAD_START_SECONDS = 0.3
_DRAFT_EVERY_SECONDS = 0.6

_Subject = tuple[Model, int]
"""A model and a seed."""
_Answering = Generator[float | Literal["paint"], None, Answer]


class Asking:
    def __init__(self, view: Part, load: Load) -> None:
        self._view, self._load = view, load
        self._question = Question("")
        self._asked_of = view.scenario
        """The scenario for which the question's suggestions were written out."""
        self._form: Form | None = None
        self._answers: dict[str, tuple[object, Answer]] = {}
        """Each study's last, with what it was made from."""
        self._started_from: object = None
        self._loads: list[tuple[Scenario, str]] = []
        """Each scenario that a click led to, with the settings that it gave."""
        self._paired: Mapping[str, str] | None = None
        view.styles, view.linked = answers_css(), ""
        view.on_show(self._follow)

    def do_ask(self, query: str) -> None:
        question = read_question(pairs_of(query))
        if question.ask != self._question.ask:
            self._view.answer = ""
            self.do_close_pair()
        self._question = question
        self._start(_HEAD_START_SECONDS)

    def do_load(self, settings: Mapping[str, str]) -> None:
        scenario = self._view.scenario.with_settings(settings)
        if self._subject and scenario != self._view.scenario:
            self._load(scenario)
            told = settings_words(scenario.model, settings)
            self._loads.append((scenario, told))
            self._tell_of_load()

    def do_pair(self, option: int) -> None:
        """`option` counts in the answer on screen, though a newer one may be on its way."""
        result: Any = self._answers[self._question.ask][1]
        chosen = getattr(result, "comparison", result).options[option]
        self._pair(chosen.settings)
        self._view.pair_title = chosen.label

    def do_close_pair(self) -> None:
        self._paired = None
        self._view.baseline = self._view.option = b""

    def do_download(self, suffix: str, page: str) -> Steps:
        """Waits for the answer to what was typed just before the press."""
        while self._view.is_working or is_scenario_changing():
            yield PAINT
        view, form, subject = self._view, self._form, self._subject
        if view.status["problem"] or not (form and subject):
            raise InputError(view.status["problem"] or "there is no answer to download")
        name = form.study.name
        link = self._view.scenario.link(page, Question(name, tuple(form.pairs)).query)
        warnings = warnings_of(subject[0], self._view.scenario.settings)
        answers = [self._answers[name][1]]
        for other in form.study.reported_with if suffix == "html" else ():
            answers += [(yield from self._for_report(STUDIES[other], form, subject))]
        content = file_content(answers, suffix, link, warnings)
        return Reply(content=content, save_as=f"flatout-{name}.{suffix}")

    def _for_report(self, study: Study, form: Form, subject: _Subject) -> _Answering:
        """It is no work of the tab's, so that the reader may move on while it is made."""
        self._view.time_left = doing = f"Adding “{study.tab}” to the report…"
        try:
            return (yield from self._answered(study, form, subject, doing))
        finally:
            self._view.time_left = ""

    @property
    def _subject(self) -> _Subject | None:
        """Replaying another of the scenario's runs changes no answer."""
        view = self._view
        return (view.scenario.model, view.scenario.seed) if view.source.is_model else None

    def _follow(self) -> None:
        with self._view.hold_sync():
            if self._started_from != self._subject:
                self._start()
            self._tell_of_load()
            if self._paired is not None:
                try:
                    self._pair(self._paired)
                except InputError:  # the option does not fit the new model
                    self.do_close_pair()

    def _tell_of_load(self) -> None:
        told = [told for scenario, told in self._loads if scenario == self._view.scenario]
        self._view.loaded = (
            f"The replay now has this change: {told[-1]}." if told and self._subject else ""
        )

    def _pair(self, settings: Mapping[str, str]) -> None:
        if self._subject is None:
            raise InputError(self._view.source.no_model)
        scenario = self._view.scenario.with_settings(settings)
        option = run(scenario.model, seed=scenario.run_seed, max_events=limits.EVENTS_IN_PAGE)
        self._view.baseline, self._view.option = (
            pack_scene(self._view.shown_log),
            pack_scene(option),
        )
        self._paired = settings

    def _start(self, head_start_seconds: float = 0) -> None:
        view, name, subject = self._view, self._question.ask, self._subject
        self._started_from, scenario = subject, self._view.scenario
        self._question = carried_over(self._question, self._asked_of, scenario)
        self._asked_of = scenario
        tabs = [tab["value"] for tab in view.tabs]
        view.time_left = ""
        if not (name in tabs and subject):
            self._show_form(None)
            unknown = name and f"ask: unknown question {quoted(name)}; {suggestion(name, tabs)}"
            view.answer = ""
            view.stop(problem=view.source.no_model if name in tabs else unknown)
            return
        self._show_form(form := Form.of(STUDIES[name], scenario, self._question))
        view.stale = True
        view.work(self._showing(form, subject), head_start_seconds=head_start_seconds)

    def _showing(self, form: Form, subject: _Subject) -> Steps:
        try:
            self._draw((yield from self._answered(form.study, form, subject)))
        except Exception:
            self._view.answer = self._view.time_left = ""
            raise
        self._view.time_left = ""

    def _answered(self, study: Study, form: Form, subject: _Subject, doing: str = "") -> _Answering:
        """The open tab's study is drawn as it goes; another says what it is `doing`."""
        (model, seed), request = subject, form.request(study)
        inputs = (subject, request, form.warmup)
        made_from, last = self._answers.get(study.name, (None, None))
        if last is not None and made_from == inputs:
            return last
        simulator = Simulator(seed=seed, warmup=form.warmup, max_events=limits.EVENTS_IN_PAGE)
        simulator.earlier = last
        began = time.monotonic()
        work, next_draft = study.work(simulator, model, request), 0.0
        while True:
            while is_scenario_changing():
                yield PAINT
            try:
                next(work)
            except StopIteration as end:
                answer: Answer = end.value
                self._answers[study.name] = inputs, answer
                return answer
            self._view.time_left = (
                f"{doing} {simulator.time_left(time.monotonic() - began)}".strip()
            )
            yield simulator.progress
            if simulator.draft and not doing and time.monotonic() >= next_draft:
                self._draw(simulator.draft())
                self._view.status = self._view.status | {"progress": simulator.progress}
                next_draft = time.monotonic() + _DRAFT_EVERY_SECONDS
                yield PAINT

    def _draw(self, answer: Answer) -> None:
        with self._view.hold_sync():
            markup = _overrides_html(self._view.scenario) + answer_html(answer, interactive=True)
            self._view.answer, self._view.stale = markup, False

    def _show_form(self, form: Form | None) -> None:
        self._form = form
        intro, fields = (form.study.summary, form.controls) if form else ("", [])
        self._view.form = {"query": self._question.query, "intro": intro, "fields": fields}


def _overrides_html(scenario: Scenario) -> str:
    """Where the model's own change ends a slider's setting, it says so, and offers to hold it."""
    model, settings = scenario.model, scenario.settings
    claims = overridden(model, settings, "", partial(input_words, model))
    told = "".join(paragraph(claim.text, "text") for claim in claims)
    if not told:
        return ""
    again = {path: text for path, text in held(model, settings).items() if path not in settings}
    button = actions(load_button(settings_words(model, again), again, "Hold throughout"))
    return f'<div class="a-answer a-warning-above">{told}{button}</div>'

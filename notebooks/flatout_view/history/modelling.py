"""One history's fit, what-ifs and backtest, as work that the page can pace."""

from collections.abc import Callable, Generator
from typing import TypeVar

from flatout import InputError, Log, limits
from flatout.errors import quoted
from flatout.experiments.runs.trials import Simulator, Work
from flatout.history.backtesting import Backtester
from flatout.history.fitting.fit import Fit, Fitter, asking_of
from flatout.history.fitting.people import People
from flatout.history.fitting.what_if import NoHeadCountError, WhatIf
from flatout_view.history import fitting
from flatout_view.history.backtesting import backtest_html, cut_html
from flatout_view.history.reading import Fields
from flatout_view.history.staleness import Staleness
from flatout_view.report.markup import capital, paragraph

_Found = TypeVar("_Found")
_OPTIONS_UNASKED = 3


class Modelling:
    def __init__(self, log: Log, draw: Callable[..., None]) -> None:
        self._log, self._draw = log, draw
        self._staleness = Staleness(draw)
        self._typed: People = {}
        self._efforts: dict[str, str] = {}
        self._seen: dict[str, int | None] = {}
        self._has_dates = bool(log.header.history and log.header.history.dated)
        self._answers: dict[str, WhatIf] = {}
        self._tested_with: People = {}
        self._unused: dict[str, int] = {}
        self.fit: Fit | None = None
        try:
            self._seen = Fitter(log, {}).head_counts
        except InputError as error:
            draw(people=fitting.HEADING + paragraph(f"{capital(str(error))}.", "text"))
        else:
            draw(people=fitting.people_html(self._seen, {}, {}), cut=cut_html("", self._has_dates))

    def fitting(self, counts: Fields, option: str = "") -> Generator[float, None, None]:
        """With an `option`, it asks that in place of the likely ones."""
        people, draw = self._given(counts), self._draw
        efforts = _efforts(counts)
        fitter = Fitter(self._log, people, efforts)
        self.fit, self._answers = None, {}
        draw(fit="", what_ifs="", option="", use="")
        self._typed, self._efforts = people, efforts
        self._draw_people(people)
        if people != self._tested_with:
            draw(backtest="")
            self._staleness.forget("backtest")
        self._staleness.making("fit", people, efforts)
        fit = self.fit = yield from _paced(fitter.work(), lambda: 0.7 * fitter.progress)
        draw(fit=fitting.fit_html(fit), option=fitting.option_html(fit), use=fitting.use_html())
        self._show_unused(fit, people)
        options = [option] if option else fit.likely_options[:_OPTIONS_UNASKED]
        for done, each in enumerate(options):
            for share in self.asking(each):
                yield 0.7 + 0.3 * (done + share) / len(options)

    def refitting(self, counts: Fields, offer: Fields) -> Generator[float, None, None]:
        """With the head count that a refused what-if needed, and then that what-if."""
        fields = dict(counts) | dict(offer)
        option = fields.pop("option")
        return self.fitting([*fields.items()], option)

    def asking(self, option: str) -> Generator[float, None, None]:
        if not (fit := self.fit):
            return
        simulator = Simulator(max_events=limits.EVENTS_IN_PAGE)
        try:
            work = asking_of(fit, simulator, option, None)
            self._answers[option] = yield from _paced(work, lambda: simulator.progress)
        except NoHeadCountError as refusal:
            self._draw(option=fitting.option_html(fit) + fitting.refit_html(refusal.stage, option))
        else:
            what_ifs = fitting.what_ifs_html(self._answers.values())
            self._draw(what_ifs=what_ifs, option=fitting.option_html(fit))

    def backtesting(self, counts: Fields, cut: str) -> Generator[float, None, None]:
        people = self._given(counts)
        tester = Backtester(self._log, people, cut or None)  # a refusal keeps the last result
        self._draw(backtest="")
        self._staleness.forget("backtest")
        self._tested_with = self._typed = people
        work = tester.work(Simulator(), limits.EVENTS_IN_PAGE)
        test = yield from _paced(work, lambda: tester.progress)
        self._draw(
            cut=cut_html(cut and test.cut, self._has_dates),
            backtest=backtest_html(test, self._has_dates),
        )
        self._staleness.making("backtest", self._tested_with)
        self._staleness.compare(self._typed)  # which may have changed meanwhile

    def counted(self, counts: Fields) -> None:
        try:
            self._typed = self._given(counts)
        except InputError:
            self._staleness.compare(None)
        else:
            self._staleness.compare(self._typed, _efforts(counts))

    def take_counts_of(self, earlier: "Modelling") -> None:
        """Those that the reader typed outlive another reading of the same files."""
        self._typed = {name: count for name, count in earlier._typed.items() if name in self._seen}
        self._efforts = {k: text for k, text in earlier._efforts.items() if k in self._seen}
        if self._typed or self._efforts:
            self._draw_people(self._typed)

    def _show_unused(self, fit: Fit, given: People) -> None:
        """Empties each count that the fit left out, so that typing it insists on it."""
        for name, seen in self._seen.items():
            if seen and not fit.people.get(name, seen) and name not in given:
                self._unused[name], self._seen[name] = seen, None
        self._draw_people(given)

    def _draw_people(self, given: People) -> None:
        counts = {**self._seen, **given}
        self._draw(people=fitting.people_html(counts, self._unused, self._efforts))

    def _given(self, counts: Fields) -> People:
        """A count that the reader left as it was stays measured, not assumed."""
        given: dict[str, int | None] = {}
        for field, text in counts:
            if field.startswith(fitting.EFFORT):
                continue
            name = field.removeprefix(fitting.STATION)
            if text and not text.isdecimal():
                raise InputError(f"people: {quoted(text)} at {name} is not a whole number")
            if (count := int(text) if text else None) != self._seen.get(name):
                given[name] = count
        return given


def _efforts(fields: Fields) -> dict[str, str]:
    typed = (field for field in fields if field[0].startswith(fitting.EFFORT) and field[1].strip())
    return {name.removeprefix(fitting.EFFORT): text.strip() for name, text in typed}


def _paced(work: Work[_Found], progress: Callable[[], float]) -> Generator[float, None, _Found]:
    try:
        while True:
            next(work)
            yield progress()
    except StopIteration as end:
        found: _Found = end.value
        return found

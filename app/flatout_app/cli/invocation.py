"""One call of a command: its model, its workers, and the link that repeats it."""

import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec
import typer

import flatout
from flatout.engines.running import Progress
from flatout.errors import InputError, quoted
from flatout.experiments.levers.overrides import texts_of, warnings_of
from flatout.experiments.registry import Request, Study
from flatout.log.claims import Claim
from flatout.scenario import Question, Scenario
from flatout.spec.examples import DEFAULT, example_paths
from flatout.spec.loading import model_text
from flatout.spec.yaml_text import dump_yaml
from flatout_app.cli.output import engine_with_notice, progress_bar
from flatout_app.workers import worker_pool

_SHARE_TO_GO_BY, _LONG_SECONDS = 0.1, 20
_SUFFIXES = (".csv", ".json", ".html")


@dataclass(frozen=True)
class Invocation:
    source: str
    settings: Sequence[str] | None
    seed: int
    engine: str | None
    warmup: str
    workers: int | None = None
    scheduler: str | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        return cls(**{field.name: given[field.name] for field in fields(cls)})

    @cached_property
    def model(self) -> flatout.Model:
        return flatout.load(self.source, self.settings or ())

    @cached_property
    def unforked(self) -> flatout.Model:
        """With the model's own changes, and without those that the settings add."""
        own = flatout.load(self.source).changes if self.settings else self.model.changes
        kept = tuple(change for change in self.model.changes if change in own)
        return msgspec.structs.replace(self.model, changes=kept)

    @cached_property
    def chosen_engine(self) -> str:
        return engine_with_notice(self.engine)

    @contextmanager
    def running(self, label: str) -> Iterator[tuple[Executor | None, Progress]]:
        with (
            worker_pool(self.chosen_engine, self.workers, self.scheduler) as pool,
            progress_bar(label) as progress,
        ):
            yield pool, progress

    def answer(self, study: Study, request: Request) -> Any:
        from flatout.experiments.runs.trials import Simulator

        model, engine = self.model, self.chosen_engine
        with self.running(study.tab or study.name.capitalize()) as (pool, progress):
            simulator = Simulator(seed=self.seed, engine=engine, warmup=self.warmup, executor=pool)
            is_told = sys.stderr.isatty() or not study.tab  # a terminal's bar has the time left
            began = time.monotonic()

            def report(done: float) -> None:
                nonlocal is_told
                progress(done)
                spent = time.monotonic() - began
                if not is_told and done > _SHARE_TO_GO_BY and spent / done - spent > _LONG_SECONDS:
                    is_told = True
                    typer.echo(f"{study.tab}: {simulator.time_left(spent)}", err=True)

            return simulator.finish(study.work(simulator, model, request), report)

    @cached_property
    def warnings(self) -> list[Claim]:
        return warnings_of(self.model, texts_of(self.settings or ()))

    @cached_property
    def remarks(self) -> list[Claim]:
        """What follows a headline: the warnings, and why a setting does nothing."""
        from flatout.experiments.theory.no_effect import no_effect_claims

        texts = texts_of(self.settings or ())
        return self.warnings + (no_effect_claims(flatout.load(self.source), texts) if texts else [])

    def link(self, ask: str, pairs: list[tuple[str, str]], page: str = "") -> str:
        question = Question(ask, (*pairs, *[("warmup", self.warmup)] * (self.warmup != "0")))
        scenario = self._scenario
        # Left unsaid, it would mean a team's own model on a site that was built with one.
        example = f"example={DEFAULT}&" * (scenario.edited is None and scenario.example == DEFAULT)
        return scenario.link(page, example + question.query)

    @property
    def _scenario(self) -> Scenario:
        if self.source not in example_paths():
            text = dump_yaml(self.model.to_data()) if self.settings else model_text(self.source)
            return Scenario(edited=text, seed=self.seed)
        readable = Scenario(self.source, settings=texts_of(self.settings or ()), seed=self.seed)
        try:
            if readable.model == self.model:
                return readable
        except InputError:
            pass  # A link holds a path once, and splits it from its value at the first "=".
        return Scenario(edited=dump_yaml(self.model.to_data()), seed=self.seed)


def check_output(output: Path | None, suffixes: Sequence[str] = _SUFFIXES) -> None:
    """Before the work, so that none is lost to a slip in the name."""
    if output is None:
        return
    if output.suffix.lower() not in suffixes:
        raise InputError(f"-o: {quoted(output.name)} must end in {' or '.join(suffixes)}")
    if not output.absolute().parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {output.parent}")

"""What lets the reader change a run, and share it. `Panel` in contract.ts is the same type."""

import functools
import re
from dataclasses import dataclass, field, replace

from flatout.experiments.theory.no_effect import no_effect_claims
from flatout.log.claims import worded
from flatout.scenario import Scenario
from flatout.spec.examples import example_paths
from flatout.spec.loading import example_text
from flatout.spec.settings import split_time
from flatout.spec.words import setting_words
from flatout_view.controls.parameters import Control, controls
from flatout_view.replay.panel import Fork, Panel, own_changes


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    chosen: bool


@dataclass(frozen=True)
class PlayerPanel(Panel):
    examples: list[Example] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)
    no_effect: str = ""
    query: str = ""
    hash: str = ""
    run: int = 0
    step: str = ""
    opened: bool = False
    needs_code: bool = False


def with_scenario(panel: Panel, scenario: Scenario) -> PlayerPanel:
    start = scenario.model.start
    timed = [(key, *split_time(key, start), text) for key, text in scenario.settings.items()]
    forks = [
        Fork(key, int(at), setting_words(scenario.model, path, text))
        for key, path, at, text in timed
        if at is not None
    ]
    chosen = scenario.example if scenario.edited is None else None
    return replace(
        PlayerPanel(**vars(panel)),
        question=f"{panel.question} Inputs are illustrative." if chosen else panel.question,
        examples=[Example(name, title, name == chosen) for name, title in _titles().items()],
        controls=controls(scenario.model, scenario.base, scenario.seed),
        forks=sorted([*own_changes(scenario.unforked.model), *forks], key=lambda fork: fork.at_us),
        no_effect=worded(no_effect_claims(scenario.base, scenario.settings)),
        query=scenario.query,
        run=scenario.run,
    )


@functools.cache
def _titles() -> dict[str, str]:
    """Each from its own line, since parsing every example would slow the opening of a link."""
    lines = {name: re.findall(r"(?m)^name: (.+)", example_text(name)) for name in example_paths()}
    return {name: found[0] if found else name for name, found in lines.items()}

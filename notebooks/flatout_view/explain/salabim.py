"""Our replay of the six hours in salabim's film."""

from typing import Any

import flatout
from flatout import limits
from flatout.engines.runtime import DEFAULT_SEED
from flatout.spec.examples import DEFAULT
from flatout_view.bridge import Reply
from flatout_view.bridge.build_files import site_paths
from flatout_view.bridge.part import Part
from flatout_view.explain.six_hours import FILM, first_six_hours
from flatout_view.replay.scene import pack_scene


def answer(view: Part, request: dict[str, Any]) -> Reply:
    """Of the scenario on screen, or else of the default run, which is what a build films."""
    if request["on_screen"]:
        scenario = view.scenario
        model, seed = scenario.model, scenario.run_seed
    else:
        model, seed = flatout.load(DEFAULT), DEFAULT_SEED
    model = first_six_hours(model)
    log = flatout.run(model, seed=seed, max_events=limits.EVENTS_IN_PAGE)
    film = FILM if FILM in site_paths() else None
    return Reply({"run": {"model": model.to_data(), "seed": seed}, "film": film}, pack_scene(log))

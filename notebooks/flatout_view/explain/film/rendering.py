"""Six hours of a model as an animated WebP, from salabim's own animation engine."""

import tempfile
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from flatout import Log, Model
from flatout.engines.runtime import DEFAULT_SEED, check_seed
from flatout_view.explain.film.refusals import check_drawable
from flatout_view.explain.six_hours import SIX_HOURS, first_six_hours

FRAMES = 61
FRAMES_A_SECOND = 10


@dataclass(frozen=True)
class Film:
    webp: bytes
    log: Log
    """What happened in salabim. The drawing never reads it: it shows that the run is ours."""


def can_render() -> bool:
    return all(map(find_spec, ("salabim", "PIL")))


def render(model: Model, seed: int = DEFAULT_SEED) -> Film:
    """salabim keeps global state, so call this from one thread at a time."""
    model, seed = first_six_hours(model), check_seed(seed)
    check_drawable(model)
    from flatout_view.explain.film.drawing import draw
    from flatout_view.explain.film.factory import Factory

    factory = Factory(model, seed)
    env = factory.env
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "film.webp")
        draw(factory)
        # The first frame is at time 0, and the last at the end.
        speed = int(SIX_HOURS) * FRAMES_A_SECOND / (FRAMES - 1)
        env.animation_parameters(animate=True, fps=FRAMES_A_SECOND, speed=speed, video=str(path))
        env.run(till=int(SIX_HOURS))
        env.video_close()
        return Film(path.read_bytes(), factory.log())

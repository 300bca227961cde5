"""salabim's film, drawn by the Python that runs the page."""

from typing import Any

import flatout
from flatout import InputError
from flatout_view.bridge import IN_BROWSER, Reply
from flatout_view.bridge.packages import load_package
from flatout_view.explain import film
from flatout_view.explain.film.refusals import check_drawable


async def answer(_: object, request: dict[str, Any]) -> Reply:
    """`request` is the `run` that salabim.py answered with."""
    model = flatout.load(request["model"])
    check_drawable(model)  # before anything is fetched
    if IN_BROWSER:
        await load_package("pillow")
        await load_package("salabim")
    elif not film.can_render():
        raise InputError("it needs salabim; run: pip install pillow 'salabim<27'")
    return Reply(content=film.render(model, request["seed"]).webp)

"""The part of the page that comes before marimo: each example's run, made now, and its view."""

import gzip
import json
import math
from pathlib import Path, PurePosixPath
from typing import Any

from flatout_site.front_end import hashed_path, lock_path, with_own_start
from flatout_site.lockfile import bare_files, files_at_start


class FirstScreen:
    def __init__(self, bundles: Path, model_text: str | None) -> None:
        from flatout_view.player.shown import pack_view
        from flatout_view.replay.charts import chart_specs

        self.files: dict[str, bytes] = {}
        self._built = {
            example: {
                "query": view["panel"]["query"],
                "hash": view["panel"]["hash"],
                "time_us": view["time_us"],
                "path": self._add("run.bin", gzip.compress(pack_view(view), mtime=0)),
            }
            for example, view in _views(model_text).items()
        }
        self.specs = json.dumps(chart_specs(), separators=(",", ":")).encode()
        contents = {
            "start.js": (bundles / "start.js").read_bytes(),
            "worker.js": (bundles / "app-worker.js").read_bytes(),
            "charts.js": (bundles / "charts.js").read_bytes(),
            "specs.json": self.specs,
        }
        self._paths = {
            PurePosixPath(name).stem: self._add(name, content) for name, content in contents.items()
        }

    def page(self, marimo_page: str, lock: bytes, site: dict[str, bytes]) -> str:
        """marimo's page with ours at its top, and with marimo held back until ours is drawn."""
        python, bare = (
            {path: len(site[path]) for path in paths}
            for paths in (files_at_start(lock), bare_files(lock))
        )
        start = {"built": self._built, "files": self._paths, "lock": lock_path(lock)}
        start |= {"python": python, "bare": bare}
        ours = Path(__file__).with_name("first_screen.html").read_text(encoding="utf-8")
        return with_own_start(marimo_page, ours, start, self._paths["start"])

    def _add(self, name: str, content: bytes) -> str:
        path = hashed_path("first/", name, content)
        self.files[path] = content
        return path


def _views(model_text: str | None) -> dict[str, dict[str, Any]]:
    """By example, and under "" that of the page's own model."""
    from flatout import limits
    from flatout.engines.running import RUST, choose_engine
    from flatout.engines.runtime import check_size
    from flatout.scenario import Scenario
    from flatout.spec.examples import DEFAULT, example_paths
    from flatout_view.player.shown import first_view

    # On SimPy, the examples' replications would take minutes.
    seconds = math.inf if choose_engine(None) == RUST else 0
    views = {name: first_view(f"example={name}", seconds) for name in example_paths()}
    if model_text is None:
        return views | {"": views[DEFAULT]}
    # On this site, a link that names no example is of the team's model.
    panel = views[DEFAULT]["panel"]
    panel["query"] = f"example={DEFAULT}&{panel['query']}"
    scenario = Scenario(edited=model_text)
    check_size(scenario.model, limits.EVENTS_IN_PAGE)
    return views | {"": first_view(scenario.query)}

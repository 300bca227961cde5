"""The app of someone's own notebook. Only the notebook knows its run, so it has no first screen."""

from pathlib import Path

from flatout_site.distribution import HOST
from flatout_site.front_end import has_player, hashed_path, with_own_start
from flatout_site.lockfile import files_at_start

# Flatout's three views scroll with the window, where marimo's cells would scroll in a box.
_ONE_FLOW = """<style>
  html.live, .live body, .live :is(#root, #App, #root :has(#App)) {
    position: static !important; height: auto !important; overflow: visible !important;
  }
  #App .pb-24 { padding: 0 0 0.5rem !important; }
</style>
"""


def published_files(
    page: str, notebook: Path, bundles: Path, lock: bytes, offered: list[str]
) -> dict[str, bytes]:
    """`page` is marimo's. It asks before it fetches the `offered` packages."""
    script = (bundles / "published.js").read_bytes()
    path = hashed_path("first/", "start.js", script)
    markup = Path(__file__).with_name("published.html").read_text(encoding="utf-8")
    markup += _ONE_FLOW * has_player(notebook)
    start = {"python": files_at_start(lock), "offered": offered, "host": HOST}
    return {path: script, "index.html": with_own_start(page, markup, start, path).encode()}

"""Why an edit is drawn before the cells run: the same drag, with each step sent through them."""

import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import CHECKOUT, Result
from benchmarks.pages import built_site
from tests.support.browser import chromium, visit

_CONNECT = "    player.connect("
_THROUGH_CELLS = """\
    player.do_edit = lambda query, step: player._on_edit(player.scenario.from_link(query))
"""
_STEP = """async (box, value) => {
  const hash = box.getRootNode().querySelector('[data-testid="run-hash"]');
  const started = performance.now();
  const changed = new Promise((done) => {
    const watcher = new MutationObserver(() => done(watcher.disconnect()));
    watcher.observe(hash, { childList: true, characterData: true, subtree: true });
  });
  box.value = value;
  box.dispatchEvent(new Event("change"));
  await changed;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""


def measure() -> Iterator[Result]:
    direct, through_cells = _step_ms(""), _step_ms(_THROUGH_CELLS)
    what = "a step of a drag through marimo's dataflow, against the direct path"
    yield Result(what, through_cells / direct, f"{through_cells:.0f} ms against {direct:.0f} ms")


def _step_ms(added_line: str, steps: int = 30) -> float:
    """The median time from an edit until its run is painted, with no rest between edits."""
    notebooks = CHECKOUT / "notebooks"
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(notebooks / "page.css", folder)
        before, after = (notebooks / "factory.py").read_text().split(_CONNECT)
        notebook = Path(folder, "factory.py")
        notebook.write_text(before + added_line + _CONNECT + after)
        with (
            built_site(notebook=notebook) as url,
            chromium() as browser,
            visit(browser, url) as opened,
        ):
            opened.wait_for()
            box = opened.page.locator('input[type="number"][aria-label="ci Rework chance"]')
            taken = [box.evaluate(_STEP, 26 + step) for step in range(steps)]
    return float(statistics.median(taken[5:]))

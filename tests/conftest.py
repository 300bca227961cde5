"""Fixtures for tests of the built site. Each imports what it needs, so other tests pay nothing."""

import gc
from contextlib import ExitStack
from functools import partial

import pytest

# A test's page lives for seconds, too few to repay V8 for optimising most of Pyodide.
_OPTIMISE_LESS = (
    "--js-flags=--wasm-tiering-budget=200000000"
    " --no-wasm-inlining --no-wasm-loop-unrolling --no-wasm-loop-peeling"
)


def pytest_collection_modifyitems(items):
    """`./dev test` runs the tests of the page beside all the others."""
    for item in items:
        if {"site", "browser"} & set(item.fixturenames) or item.path.parent.name == "site":
            item.add_marker("page")


def pytest_collection_finish():
    """Or else every full collection of garbage walks all the modules and tests again."""
    gc.freeze()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The site's folder, built from the working tree."""
    from flatout_site import build

    return build(tmp_path_factory.mktemp("host") / "flatout")


@pytest.fixture(scope="session")
def site_url(site):
    """The site on loopback, under a sub-path. The URL ends in a slash."""
    from tests.support.hosting import hosted

    with hosted(site) as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    from tests.support.browser import chromium

    with chromium(_OPTIMISE_LESS) as launched:
        yield launched


@pytest.fixture
def open_page(browser):
    """`open_page(url, **playwright_options)` gives a `Visit`, closed when the test ends."""
    from tests.support.browser import visit

    def start(url, *, service_workers="block", **options):
        # The offline copy fetches and hashes the site again, so only its own tests allow it.
        return stack.enter_context(visit(browser, url, service_workers=service_workers, **options))

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="session")
def in_pyodide(site):
    """`in_pyodide(code)` runs code in the page's Python, and gives its last expression's value."""
    from tests.support.pyodide import run_in_pyodide

    return partial(run_in_pyodide, site)


@pytest.fixture
def runs_made_once(monkeypatch):
    """For a test that reaches the same runs by two ways: the kernel's answer is used again."""
    from flatout.engines.kernel import Kernel, Request

    ask, replies = Kernel.ask, {}

    def remembering(kernel, request, words):
        if request != Request.REPLICATE:
            return ask(kernel, request, words)
        if (key := tuple(words)) not in replies:
            replies[key] = ask(kernel, request, words)
        return replies[key]

    monkeypatch.setattr(Kernel, "ask", remembering)

import pytest
from playwright.sync_api import expect

from tests.support.browser import visit
from tests.support.editor import PATIENCE_MS
from tests.support.reader import WAIT_MS, Reader

# Python in the page can be slow to answer while other tests share the cores.
expect.set_options(timeout=WAIT_MS)


def _was_clean(reader):
    told = reader.opened.outside_requests + reader.opened.errors
    reader.opened.outside_requests.clear()
    reader.opened.errors.clear()
    assert told == []


@pytest.fixture
def read(open_page, site_url):
    """`read(query)` opens the page cold. No visit may leave the site, or log an error."""
    readers = []

    def start(query="", **options):
        url = query if query.startswith("http") else site_url + query
        readers.append(Reader(open_page(url, **options)))
        return readers[-1]

    yield start
    for reader in readers:
        _was_clean(reader)


@pytest.fixture(scope="session")
def _shared(browser, site_url):
    with visit(browser, site_url, service_workers="block") as opened:
        yield Reader(opened)


@pytest.fixture
def warm(_shared):
    """A live page that tests share, on the default run. Use `read` where the opening matters."""
    _shared.start_again()
    yield _shared
    _was_clean(_shared)


@pytest.fixture
def patience():
    expect.set_options(timeout=PATIENCE_MS)
    yield
    expect.set_options(timeout=WAIT_MS)

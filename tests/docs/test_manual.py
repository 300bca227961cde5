"""The manual as the site serves it: its links, and the page's links to it."""

import posixpath
import re
import tomllib
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from flatout_site import manual, tools
from flatout_site.progress import silent

CHECKOUT = Path(__file__).resolve().parents[2]

pytestmark = pytest.mark.slow


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.ids, self.links, self.loads = {""}, [], []
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        named = dict(attributes)
        self.ids.add(named.get("id"))
        if address := named.get("href") or named.get("src"):
            (self.links if tag == "a" else self.loads).append(address)


@pytest.fixture(scope="module")
def files():
    """With the app, which the manual links back to."""
    return manual.manual_files(silent) | {"index.html": b""}


@pytest.fixture(scope="module")
def pages(files):
    return {name: Page(content) for name, content in files.items() if name.endswith(".html")}


def leads_somewhere(source, address, files, pages):
    parts = urlsplit(address)
    target = posixpath.normpath(posixpath.join(posixpath.dirname(source), parts.path))
    target = unquote(target) if parts.path else source
    target = target if target in files else f"{target}/index.html"
    return unquote(parts.fragment) in pages[target].ids if target in pages else target in files


def test_each_link_and_anchor_resolves_and_nothing_loads_from_outside(files, pages):
    inner = [
        (name, address)
        for name, page in pages.items()
        for address in page.loads + [each for each in page.links if not urlsplit(each).scheme]
    ]
    assert len(inner) > 100
    assert [each for each in inner if not leads_somewhere(*each, files, pages)] == []


def test_each_link_from_the_page_resolves(files, pages):
    scripts = (CHECKOUT / "notebooks/flatout_view").rglob("*.ts")
    guides = re.findall(r'\bguide\(\s*"([^"]+)"', "".join(each.read_text() for each in scripts))
    (home,) = Page(manual.with_help_link(b"<head></head>")).loads
    assert "guides/team.html" in guides
    assert home.removeprefix("./") in pages
    assert [
        each for each in guides if not leads_somewhere(home, f"docs/{each}", files, pages)
    ] == []


def test_the_contents_list_every_page(pages):
    config = tomllib.loads(Path(manual.__file__).with_suffix(".toml").read_text())
    listed = re.findall(r"([\w/-]+)\.md", str(config["project"]["nav"]).replace("README", "index"))
    assert {f"manual/{name}.html" for name in listed} == set(pages) - {"index.html"}


def test_a_second_build_takes_the_manual_from_the_cache(files, monkeypatch):
    monkeypatch.delattr(tools, "run")
    assert manual.manual_files(silent) | {"index.html": b""} == files

"""What a reader does in marimo's editor, and what they see."""

import base64
import zlib

from playwright.sync_api import expect

# Any step in the editor may wait for a Python, Altair or Jedi to load, on a busy machine.
PATIENCE_MS = 420_000
# marimo shows a cell's code as plain text until it comes into sight.
_CODE = ".cm-content, [data-testid=cell-editor-placeholder]"


def link_to(code):
    return "#code=1." + base64.urlsafe_b64encode(zlib.compress(code.encode())).decode().rstrip("=")


def cell(page, text):
    return page.locator(".marimo-cell", has=page.locator(_CODE, has_text=text)).first


def write(page, editor, code, *, run=True):
    editor.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(code)
    if run:
        page.keyboard.press("ControlOrMeta+Enter")


def rewrite(page, text, code, **options):
    cell(page, text).evaluate("cell => cell.scrollIntoView()")
    write(page, cell(page, text).locator(".cm-content").first, code, **options)


def shows(page, text):
    """marimo keeps a hidden copy of some outputs."""
    expect(page.get_by_text(text).locator("visible=true").first).to_be_visible()


def replays(page, log):
    expect(page.get_by_test_id("run-hash")).to_contain_text(log.hash[:8])
    expect(page.get_by_test_id("notebook-ready")).to_be_attached()


def settles(page):
    """No cell is running or waiting to. Until then marimo completes nothing."""
    busy = page.locator("[data-status=running], [data-status=queued]")
    expect(busy).to_have_count(0)


def downloaded(page):
    with page.expect_download(timeout=PATIENCE_MS) as event:
        page.get_by_role("button", name="Download .py").click()
    return event.value.path().read_text()


def add_cell(page, code):
    cells = page.locator(".marimo-cell")
    count = cells.count()
    page.get_by_role("button", name="Python", exact=True).last.click()
    expect(cells).to_have_count(count + 1)
    write(page, cells.last.locator(".cm-content").first, code)

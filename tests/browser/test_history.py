"""A reader's own export, in the built site."""

from playwright.sync_api import expect

import flatout
from flatout.history.importing import GH_PR_LIST
from tests.browser.test_answers import downloaded
from tests.history.exports import rows_of
from tests.history.test_import_files import workbook
from tests.page.test_history import board
from tests.support.reader import WAIT_MS

SECRET = "Zq7secret"
DAYS = [(month, day) for month in range(1, 7) for day in range(1, 13)]
EXPORT = "\n".join(
    ["ID,Backlog,<i>Doing</i>,Done"]
    + [
        f"<b>{SECRET}-{n},{d}/{m}/2025 08:00,{d}/{m}/2025 09:{n % 60:02},{d}/{m}/2025 1{n % 9}:00"
        for n, (m, d) in enumerate(DAYS)
    ]
).encode("utf-16")
KEPT = """async () => {
  const kept = [location.href, document.cookie, document.title, JSON.stringify(history.state)];
  kept.push(JSON.stringify({ ...localStorage }), JSON.stringify({ ...sessionStorage }));
  const done = (request) => new Promise((got) => (request.onsuccess = () => got(request.result)));
  const asText = (_, each) => (ArrayBuffer.isView(each) ? new TextDecoder().decode(each) : each);
  for (const { name } of await indexedDB.databases()) {
    const database = await done(indexedDB.open(name));
    for (const store of database.objectStoreNames) {
      const rows = await done(database.transaction(store).objectStore(store).getAll());
      kept.push(JSON.stringify(rows, asText));
    }
  }
  return kept.join();
}"""


def test_an_export_is_replayed_fitted_and_backtested_and_stays_in_memory(read, site, site_url):
    reader = read(service_workers="allow")
    page, requests = reader.page, []
    page.context.on("request", lambda request: requests.append((request.method, request.url)))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    reader.press("Bring its history")
    reader.press("Copy the command for pull requests")
    assert page.evaluate("navigator.clipboard.readText()") == GH_PR_LIST

    file = {"name": f"{SECRET}.csv", "mimeType": "text/csv", "buffer": EXPORT}
    page.get_by_test_id("history-files").set_input_files(file)
    reader.sees("Choose the date order")
    page.get_by_role("combobox", name="Date order").select_option("dmy")
    log = flatout.import_history(("f", EXPORT), date_order="dmy").log
    reader.sees_run(log)
    expect(page.get_by_role("button", name="Copy link")).to_be_hidden()
    expect(page.get_by_role("button", name="Fork from here")).to_be_hidden()
    name = page.get_by_role("textbox", name="Ticket name")
    name.fill(f"<b>{SECRET}-13")
    name.press("Enter")
    expect(page.get_by_role("heading", name=f"<b>{SECRET}-13")).to_be_visible()
    page.get_by_role("button", name="At <i>Doing</i>").click()
    expect(page.get_by_test_id("clock")).to_have_text("2 Feb 2025")
    reader.sees("In the system at 2 Feb 2025 09:13 UTC: 1.")
    assert page.url.startswith(f"{site_url}?v=1&t=7d&")
    assert page.url.endswith("&view=team")
    page.set_viewport_size({"width": 400, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
    for name in ("its own licences", "agents.md"):
        assert (site / page.get_by_role("link", name=name).get_attribute("href")).is_file()
    page.set_viewport_size({"width": 1440, "height": 900})

    reader.unfold("Fit a model")
    reader.press("Backtest")
    reader.sees(flatout.backtest(log).verdict)
    reader.press("Fit")
    fit = flatout.fit(log)
    assert downloaded(reader, "Download the model").decode() == fit.text
    reader.press("Use this model…")
    expect(page.get_by_label("The fitted model")).to_have_text(fit.text, timeout=WAIT_MS)
    assert "model=" not in page.url
    reader.press("Use it, and put it in the link")
    reader.sees_run(flatout.run(fit.model))
    assert "model=" in reader.copy_link()

    cached = reader.opened.wait_for_offline_copy()
    kept = page.evaluate(KEPT)
    assert SECRET not in kept.replace("\\u0000", "")
    assert cached
    assert {method for method, _ in requests} <= {"GET", "HEAD"}
    for url in cached + [url for _, url in requests if not url.startswith("blob:")]:
        assert (site / url.removeprefix(site_url)).exists(), url


def test_libraries_load_when_a_file_needs_them_and_a_mistake_loses_nothing(read):
    reader = read(timezone_id="Europe/Berlin")
    page, wheels = reader.page, []
    page.context.on("request", lambda request: wheels.append(request.url.rpartition("/")[2]))
    files = page.get_by_test_id("history-files")

    def give(name, content):
        files.set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})

    give("board.xlsx", workbook(rows_of(board())))
    reader.sees("81 tickets")
    zone = page.get_by_label("Time zone")
    expect(zone).to_have_value("Europe/Berlin")
    assert {"openpyxl", "tzdata"} <= {name.partition("-")[0] for name in wheels}
    assert not [name for name in wheels if name.startswith("bytesense")]

    give("board.csv", board("Проверка").encode("cp1251"))
    reader.sees("looks garbled")
    page.get_by_role("combobox", name="Encoding").select_option("windows-1251")
    reader.sees("stages are Backlog, Проверка")
    zone.fill("America/New_York")
    zone.press("Enter")
    content = board("Проверка").encode()
    reader.sees_run(flatout.import_history(("f", content), zone="America/New_York").log)

    reader.unfold("Fit a model")
    reader.press("Fit")
    expect(page.get_by_role("button", name="Download the model")).to_be_visible(timeout=WAIT_MS)
    give("wrong.pdf", b"%PDF")
    reader.sees("this is a PDF")
    page.get_by_role("spinbutton", name="Проверка").fill("7")
    reader.sees("This fit is stale")
    reader.press("Undo this change")
    expect(zone).to_have_value("America/New_York")
    expect(page.get_by_role("spinbutton", name="Проверка")).to_have_value("7")

    reader.unfold("Which tickets count")
    page.get_by_role("combobox", name="Add a filter").select_option("ID")
    values = page.get_by_role("textbox", name="Values of ID")
    values.fill("SECRET-1, SECRET-2")
    values.press("Enter")
    reader.sees("2 tickets")
    give("newer.csv", board("Проверка").encode("cp1251"))
    reader.sees("the choices that were made for board.csv")
    reader.press("Undo: go back to board.csv")
    reader.sees("Undo: go back to newer.csv")

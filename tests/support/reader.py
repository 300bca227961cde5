"""What a reader does in the page, and what they see."""

from urllib.parse import urlsplit
from uuid import uuid4

from playwright.sync_api import expect

import flatout
from flatout.scenario import Scenario
from flatout.spec.loading import example_text

WAIT_MS = 60_000
_GO_TO = """(query) => {
  document.activeElement.blur();
  history.pushState(null, "", `?${query}`);
  dispatchEvent(new PopStateEvent("popstate"));
}"""
_FOLD = "(all) => all.forEach((each) => (each.open = false))"
_COPIED = """async (patience) => {
  for (const until = Date.now() + patience; Date.now() < until; ) {
    const text = await navigator.clipboard.readText().catch(() => "");
    if (text) return text;
    await new Promise((done) => setTimeout(done, 50));
  }
}"""
_HAS_TEXT = """async (box, [wanted, patience]) => {
  const root = box.getRootNode();
  const text = () =>
    root.querySelector("textarea")?.value ??
    root.querySelector(".cm-content").cmTile.root.view.state.doc.toString();
  for (const until = Date.now() + patience; text() !== wanted; ) {
    if (Date.now() > until) throw new Error(`the text is ${text()}`);
    await new Promise((done) => setTimeout(done, 50));
  }
}"""


class Reader:
    def __init__(self, opened, ready="notebook-ready"):
        opened.wait_for(ready)
        self.opened, self.page = opened, opened.page
        self.page.set_default_timeout(WAIT_MS)
        self.slider = self.page.get_by_role("slider", name="Simulation time")

    @property
    def seconds(self):
        return float(self.slider.input_value())

    def start_again(self):
        """Puts away what an earlier test left, without a cold start."""
        page = self.page
        page.set_viewport_size({"width": 1440, "height": 900})
        self.view("Simulate")
        if (back := page.get_by_role("button", name="Back to the model")).is_visible():
            back.click()
        # This takes the place of a draft. The text that is there already would be no edit.
        self.edit_model(example_text("factory") + (mark := f"# {uuid4()}"))
        for name in ("Done", "Close side by side", "Back to the defaults", "Close"):
            for button in page.get_by_role("button", name=name, exact=True).all():
                button.dispatch_event("click")
        for tab in page.get_by_role("tab", selected=True).all():
            tab.click()
        page.locator("details[open]:visible").evaluate_all(_FOLD)
        page.get_by_role("textbox", name="Model YAML").blur()
        page.wait_for_url(lambda url: mark in Scenario.from_link(urlsplit(url).query).text)
        self.go_to("")
        # The text follows once the edits have rested. Until then a draft is of the model before.
        self.sees_model(example_text("factory"))
        page.evaluate("localStorage.clear(), dispatchEvent(new Event('storage'))")
        self.scrub(7 * 86_400)

    def go_to(self, query):
        """Another scenario, as the browser's Forward would bring it."""
        self.page.evaluate(_GO_TO, query)
        scenario = Scenario.from_link(query)
        self.sees_run(flatout.run(scenario.model, seed=scenario.run_seed))

    def view(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()

    def unfold(self, title):
        if not self.page.locator("details[open] > summary", has_text=title).count():
            self.page.locator("summary", has_text=title).click()

    def scrub(self, seconds):
        self.slider.fill(str(seconds))

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def type(self, control, value):
        box = self.page.get_by_role("spinbutton", name=control, exact=True)
        box.fill(str(value))
        return box

    def set(self, control, value):
        self.type(control, value).press("Enter")

    def pick(self, name):
        self.page.get_by_role("combobox", name="Example").select_option(name)

    def edit_model(self, text):
        self.page.get_by_role("textbox", name="Model YAML").fill(text)

    def sees_model(self, text):
        """The editor draws only the lines in sight, so this asks it for them all."""
        self.page.get_by_role("textbox", name="Model YAML").evaluate(_HAS_TEXT, [text, WAIT_MS])

    def open_log(self, path):
        self.page.get_by_test_id("log-file").set_input_files(path)

    def copy_link(self):
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.evaluate("navigator.clipboard.writeText('')")
        self.press("Copy link")
        return self.page.evaluate(_COPIED, WAIT_MS)

    def sees(self, text):
        in_this_view = self.page.get_by_text(text).locator("visible=true")
        expect(in_this_view.first).to_be_visible(timeout=WAIT_MS)

    def sees_run(self, log):
        expect(self.page.get_by_test_id("run-hash")).to_contain_text(log.hash[:8], timeout=WAIT_MS)
        self.opened.wait_for("notebook-ready")

    def sees_state(self, state):
        """`state` is as `flatout state --json` prints it."""
        expect(self.page.get_by_test_id("deployed")).to_have_text(str(state["deployed"]))
        for name, station in state["stations"].items():
            waiting = self.page.get_by_test_id(f"waiting-{name}")
            expect(waiting).to_have_text(str(station["waiting"]))

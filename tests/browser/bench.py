"""What a reader does and sees at the engine bench. test_explain.py makes the visit."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

import flatout
from tests.support.api import Server
from tests.support.reader import WAIT_MS, Reader

IN_BROWSER = ("ts", "rust-pyodide", "simscript", "simpy-pyodide")
NATIVE = ("rust-native", "simpy-native")


class Bench(Reader):
    def row(self, name):
        return self.page.get_by_test_id(f"bench-{name}")

    def sees_title(self, text):
        expect(self.page.get_by_role("heading", level=1)).to_contain_text(text, timeout=WAIT_MS)

    def concludes(self, text):
        verdict = self.page.get_by_test_id("bench-verdict")
        verdict.scroll_into_view_if_needed()
        expect(verdict).to_have_text(text, timeout=WAIT_MS)
        expect(self.page.locator(".bench")).to_have_attribute("aria-busy", "false", timeout=WAIT_MS)

    def shows(self, names, log, place):
        deploys = f"{log.metrics()['deploys_per_day']:.1f}"
        for name in names:
            for text in (log.hash[:12], f"{len(log):,}", deploys, place, "✓ same"):
                expect(self.row(name)).to_contain_text(text)
            expect(self.row(name).get_by_role("img")).to_be_visible()

    def gives_one_hash_on_six_paths(self, default):
        self.press("Engine bench")
        self.concludes("6 paths, one hash. 4 ran just now, 2 at build time.")
        self.shows(IN_BROWSER, default, "in this browser")
        self.shows(NATIVE, default, "recorded at build time")
        expect(self.row("published")).to_contain_text("3dab9d604a3b✓ the article's")
        self.sees("Long-run limit on paper: 48.0")

    def replays_its_rows(self, default):
        for name in ("SimScript", "Native Rust"):
            self.press(f"Replay {name}")
            self.sees_title(name)
            self.sees_run(default)
            self.view("How it works")
        self.press("Replay The article's SimPy")
        self.sees_run(flatout.run(engine="published"))
        self.press("Back to the model")
        self.sees_run(default)
        way_back = self.page.get_by_role("button", name="Back to the model")
        expect(way_back).to_be_hidden(timeout=WAIT_MS)

    def says_what_cannot_run_a_wip_limit(self):
        self.concludes("2 of 6 paths, one hash.")
        for name in ("ts", "simscript"):
            expect(self.row(name)).to_contain_text(f"The {name} engine cannot run wip_limit")
        for name in NATIVE:
            expect(self.row(name)).to_contain_text("Only the default scenario was recorded")
        expect(self.row("published").get_by_role("img")).to_have_count(0)

    def runs_the_native_rows_through_the_api(self, log, site_url, database):
        self.press("Engine bench")
        self.sees(f"seed {log.header.seed}. The bench follows")
        self.concludes("2 of 6 paths, one hash.")
        with Server(database) as server:

            def forward(route):
                path = urlsplit(route.request.url).path.removeprefix(urlsplit(site_url).path)
                kind = {"content-type": "application/json"}
                method, body = route.request.method, route.request.post_data_buffer
                answer = server.client.request(method, path, content=body, headers=kind)
                route.fulfill(status=answer.status_code, headers=kind, body=answer.content)

            self.page.route(f"{site_url}api/**", forward)
            self.press("Run again")
            self.concludes("4 of 6 paths, one hash.")
        self.shows(NATIVE, log, "through the API")
        self.press("Replay Native SimPy")
        self.sees_title("Native SimPy, through the API")

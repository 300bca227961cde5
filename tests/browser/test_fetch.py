"""Fetching a repository in the built site, from a stand-in on loopback."""

import re

from playwright.sync_api import expect

from tests.browser.test_history import KEPT
from tests.support.github import TOKEN, stand_in


def test_a_linked_repository_is_fetched_on_a_press_and_the_token_is_not_kept(read):
    with stand_in() as github:
        github.add("octo/app", 120)
        # The link asks for an Enterprise address, so no press can reach for GitHub itself.
        reader = read("?repo=octo/app&enterprise=yes&forecast=when&by=2w")
        page = reader.page
        page.context.route(re.compile(re.escape(github.url[:-3])), lambda route: route.continue_())
        reader.sees("Press Fetch")
        expect(page.get_by_label("GitHub repository")).to_have_value("octo/app")
        page.get_by_label("GitHub Enterprise API").fill(github.url)
        page.get_by_label("Token", exact=True).fill(TOKEN)
        assert github.asked == []
        reader.press("Fetch")
        reader.sees("Fetched 120 pull requests and 120 CI runs.")
        reader.sees("85%")
        expect(page.get_by_role("button", name="Copy link to this view")).to_be_visible()
        assert {each.headers["authorization"] for each in github.asked} == {f"Bearer {TOKEN}"}
        kept = page.evaluate(KEPT)
        assert "repo=octo%2Fapp" in kept
        assert TOKEN not in kept
        assert github.url.split("/")[2].replace(":", "%3A") not in kept

"""Typing a repository's name in Your team, as the view drives it."""

import asyncio
from urllib.parse import parse_qsl

import pytest

from flatout.history.fetching.addresses import Api
from flatout_app.http_client import Sender
from tests.page.test_history import Page
from tests.support.calls import call
from tests.support.github import TOKEN, pull, stand_in


@pytest.fixture
def github():
    with stand_in() as served:
        served.add("octo/app", 30)
        served.pulls["octo/app"][0]["milestone"] = {"title": "Winter"}
        yield served


def page_for(github):
    async def send(request):
        sender = Sender(Api.at(github.url))
        async with sender.client:
            return await sender.send(request)

    page = Page()
    page.view.actions.repositories.send = send
    return page


def fetch(page, github, names="octo/app", **asked):
    asked = {"token": "", "since": "", "choices": ""} | asked
    reply = call(page.view, "fetch", names=names, api=github.url, **asked)
    if not (reply.problem or page.view.fetch["problem"]):
        page.act("fetched")
    return reply.problem or page.view.fetch["problem"]


def deployed(page):
    return page.view.shown_log.metrics()["deployed"]


def test_a_name_gives_the_replay_and_a_link_without_the_host_or_the_token(github):
    page = page_for(github)
    assert fetch(page, github, token=TOKEN) == ""
    assert (page.view.source.title, deployed(page)) == ("octo/app", 30)
    link = dict(parse_qsl(page.view.fetch["link"]))
    assert (link["repo"], link["enterprise"]) == ("octo/app", "yes")
    told = str(page.view.get_state())
    assert TOKEN not in told
    assert "127.0.0.1" not in told


def test_a_colleague_and_a_newer_fetch_get_the_same_choices(github):
    mine = page_for(github)
    fetch(mine, github, choices='{"version": 1, "where": ["milestone=Spring"]}')
    theirs = page_for(github)
    fetch(theirs, github, choices=dict(parse_qsl(mine.view.fetch["link"]))["choices"])
    assert deployed(mine) == deployed(theirs) == 29
    github.pulls["octo/app"].append(pull(31))
    github.asked.clear()
    fetch(mine, github)
    assert (deployed(mine), len(github.asked)) == (30, 1)


def test_a_failed_fetch_keeps_the_history_in_hand(github):
    page = page_for(github)
    fetch(page, github)
    assert "no such repository" in fetch(page, github, "octo/typo")
    assert "cut short" in fetch(page, github, choices='{"version": 1')
    assert deployed(page) == 30


def test_the_link_goes_with_the_history(github):
    page = page_for(github)
    fetch(page, github)
    page.act("sample")
    assert page.view.fetch["link"] == ""


def test_stop_keeps_what_has_come(github):
    github.add("octo/app", 250)
    page = page_for(github)

    async def stop_after_a_page():
        call(page.view, "fetch", names="octo/app", api=github.url, token="", since="", choices="")
        while "100 pull requests" not in page.view.fetch["text"]:
            await asyncio.sleep(0)
        call(page.view, "stop_fetch")
        while page.view.fetch["is_busy"]:
            await asyncio.sleep(0)

    asyncio.run(asyncio.wait_for(stop_after_a_page(), 60))
    assert "partial: the fetch was stopped" in page.view.fetch["problem"]
    page.act("fetched")
    assert deployed(page) == 100

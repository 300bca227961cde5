import asyncio
import json
import time
from pathlib import Path

import pytest

import flatout
from flatout.history.fetching.addresses import Api, repositories_in
from tests.support.github import TOKEN, at, pull, run, stand_in


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that a fetch would have waited. No real token is ever in reach."""
    asked, sleep = [], asyncio.sleep

    async def at_once(seconds, *rest):
        asked.extend([round(seconds)] * bool(seconds))
        await sleep(0, *rest)

    monkeypatch.setattr(asyncio, "sleep", at_once)
    monkeypatch.delenv("GH_TOKEN", raising=False)
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)
    return asked


@pytest.fixture
def token(monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)


@pytest.fixture
def github():
    with stand_in() as served:
        served.add("octo/app", 250)
        yield served


@pytest.fixture
def fetch(cli, github):
    def call(arguments="octo/app"):
        github.asked.clear()
        done = cli(f"fetch {arguments} -o prs.json --api {github.url}")
        kept = Path("prs.json").read_text() if Path("prs.json").exists() else ""
        assert TOKEN not in done.out + done.err + kept + "".join(a.path for a in github.asked)
        return done

    return call


def saved():
    return json.loads(Path("prs.json").read_text())


def numbers():
    return [each["number"] for each in saved()["pull_requests"]]


def from_request(github, first, answer, times=1000):
    github.interfere = lambda _: answer if first <= len(github.asked) < first + times else None


def test_a_public_repository_needs_no_token(fetch, github):
    done = fetch("https://github.com/octo/app/pulls?q=is%3Aopen")
    assert (done.code, len(github.asked)) == (0, 3)
    assert not any("authorization" in each.headers for each in github.asked)
    imported = flatout.import_history("prs.json")
    metrics = imported.log.metrics()
    assert (metrics["deployed"], metrics["lead_time_p50_hours"]) == (250, 6)
    assert "capped" not in imported.caveats


def test_a_token_adds_reviews_drafts_sizes_milestones_and_ci(fetch, github, token):
    github.add("octo/app", 60)
    assert fetch().code == 0
    imported = flatout.import_history("prs.json")
    log = imported.log
    assert (imported.ci.successes, imported.reviewers[0].reviews) == (60, 60)
    assert (set(log.details.size), log.details.epics) == ({42}, ("Spring",))
    assert log.state(at(13)).stations["draft"].waiting == 1
    assert log.state(at(15)).stations["review"].waiting == 1


def test_reviews_past_the_first_hundred_are_fetched(fetch, github, token):
    github.pulls["octo/app"] = [pull(1, reviews=pull(1)["reviews"] * 130)]
    fetch()
    assert len(saved()["pull_requests"][0]["reviews"]) == 130


def test_several_repositories_keep_their_own_numbers_and_runs(fetch, github, token):
    for name in ("octo/app", "octo/web"):
        github.add(name, 20)
    assert fetch("octo/app octo/web").code == 0
    imported = flatout.import_history("prs.json")
    assert (imported.log.metrics()["deployed"], imported.ci.successes) == (40, 40)


@pytest.mark.parametrize("has_token", [False, True])
def test_a_later_fetch_takes_only_what_changed(fetch, github, request, has_token):
    if has_token:
        request.getfixturevalue("token")
    github.pulls["octo/app"][4] = pull(5, state="OPEN", closedAt=None, mergedAt=None)
    fetch()
    github.pulls["octo/app"][4] = pull(5, updatedAt=at(3010), mergedAt=at(3010))
    github.pulls["octo/app"].append(pull(251))
    github.runs["octo/app"].append(run(251))
    assert fetch().code == 0
    assert len(github.asked) == 1 + has_token
    assert numbers() == list(range(251, 0, -1))
    assert saved()["pull_requests"][-5]["mergedAt"] == at(3010)
    assert len(saved()["runs"]) == 251 * has_token


def test_since_bounds_it_and_can_be_moved_back(fetch, github):
    fetch(f"octo/app --since {at(12 * 200)[:10]}")
    assert (len(github.asked), numbers()[-1]) == (1, 200)
    fetch(f"octo/app --since {at(12 * 20)[:10]}")
    assert numbers() == list(range(250, 19, -1))


def test_what_came_before_the_hourly_limit_is_kept_and_then_completed(fetch, github, waits):
    spent = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 1800}
    from_request(github, 3, (403, spent, {"message": "API rate limit exceeded"}))
    done = fetch()
    assert (done.code, len(numbers()), len(github.asked), waits) == (1, 200, 3, [])
    assert "fetch again in 30 minutes, or give a token" in done.err
    assert f"before {at(12 * 51)[:10]} are missing" in saved()["partial"]
    assert "rate limit" in " ".join(flatout.import_history("prs.json").caveats.values())
    from_request(github, 0, None)
    assert (fetch().code, len(github.asked), saved()["partial"]) == (0, 2, None)
    assert numbers() == list(range(250, 0, -1))


@pytest.mark.parametrize(
    ("answer", "waited"),
    [
        ((429, {"retry-after": 7}, {}), [7, 7]),
        ((403, {}, {"message": "You have exceeded a secondary rate limit"}), [60, 60]),
        ((500, {}, "oops"), [1, 2]),
        ((None, {}, ""), [1, 2]),
    ],
)
def test_it_waits_as_asked_and_tries_again(fetch, github, waits, answer, waited):
    from_request(github, 2, answer, times=2)
    assert (fetch().code, len(numbers()), waits) == (0, 250, waited)


def test_it_gives_up_within_bounds(fetch, github):
    from_request(github, 2, (503, {}, "down"))
    assert (fetch().code, len(numbers()), len(github.asked)) == (1, 100, 5)


def test_a_limit_that_a_query_reports_with_status_200_is_obeyed(fetch, github, token, waits):
    github.add("octo/app", 3)
    limited = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
    from_request(github, 1, (200, {}, limited), times=1)
    assert (fetch().code, len(numbers()), waits) == (0, 3, [60])


def test_a_query_that_times_out_asks_for_fewer(fetch, github, token):
    github.add("octo/app", 30)
    github.interfere = lambda a: a.body and a.body["variables"]["first"] > 20 and (502, {}, "")
    assert (fetch().code, len(numbers())) == (0, 30)


def test_errors_beside_data_make_it_partial_until_they_are_mended(fetch, github, token):
    github.add("octo/app", 60)
    github.pulls["octo/app"][2]["additions"] = None
    assert (fetch().code, len(numbers())) == (1, 59)
    assert "GitHub left some parts out" in saved()["partial"]
    github.add("octo/app", 60)
    assert (fetch().code, len(numbers())) == (0, 60)


@pytest.mark.parametrize("has_token", [False, True])
def test_an_unknown_repository_is_named_and_saves_nothing(fetch, request, has_token):
    if has_token:
        request.getfixturevalue("token")
    done = fetch("octo/typo")
    assert (done.code, Path("prs.json").exists()) == (2, False)
    assert "octo/typo: GitHub has no such repository" in done.err


def test_a_fetch_that_finds_no_pull_request_says_so_and_saves_nothing(fetch):
    assert "no pull requests opened from 2030-01-01 on" in fetch("octo/app --since 2030-01-01").err
    assert not Path("prs.json").exists()


def test_a_refusal_is_not_said_to_be_mended_by_fetching_again(fetch):
    done = fetch("octo/app octo/typo")
    assert "250 pull requests of octo/app." in done.out
    assert "octo/typo: GitHub has no such repository" in done.err
    assert "again" not in done.err


def test_a_renamed_repository_is_followed(fetch, github):
    def moved(asked):
        there = {"Location": asked.path.replace("octo/old", "octo/app")}
        return "octo/old" in asked.path and (301, there, {})

    github.interfere = moved
    assert (fetch("octo/old").code, len(numbers())) == (0, 250)


@pytest.mark.parametrize("header", ["Location", "Link"])
def test_the_token_never_leaves_its_origin(fetch, github, token, header):
    github.add("octo/app", 3)
    with stand_in() as other:
        status, value = (
            (302, other.url) if header == "Location" else (200, f'<{other.url}>; rel="next"')
        )
        runs = {"workflow_runs": [run(3)]}
        github.interfere = lambda asked: not asked.body and (status, {header: value}, runs)
        done = fetch()
    assert (done.code, other.asked, len(numbers())) == (1, [], 3)
    assert "pointed away" in done.err


def test_a_token_that_the_server_repeats_is_hidden(fetch, github, token):
    from_request(github, 1, (403, {}, {"message": f"{TOKEN} may not"}))
    assert "[token] may not" in fetch().err


def test_reviews_are_never_left_to_go_stale(fetch, github, token, monkeypatch):
    github.add("octo/app", 3)
    fetch()
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "was fetched with a token" in fetch().err
    assert github.asked == []


def test_another_file_is_never_written_over(fetch):
    Path("prs.json").write_text("[1]")
    assert (fetch().code, saved()) == (2, [1])


@pytest.mark.parametrize(
    "text",
    [
        "octo/app",
        "https://github.com/octo/app.git",
        "github.com/octo/app/pull/7",
        "git@github.com:octo/app.git",
        " https://www.github.com/octo/app/#readme, octo/app/",
    ],
)
def test_a_repository_is_read_as_people_paste_it(text):
    assert repositories_in([text], Api.at(None)) == ["octo/app"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("octo", "not a repository"),
        ("octo/..", "not a repository"),
        ("octo/app?x=1", "not a repository"),
        ("https://git.example/octo/app", "give its API's address"),
        ("", "1 to 20 repositories"),
    ],
)
def test_what_is_no_repository_is_refused(text, cause):
    with pytest.raises(flatout.InputError, match=cause):
        repositories_in([text], Api.at(None))


def test_an_enterprise_address_gives_both_of_its_apis():
    api = Api.at("git.example")
    assert (api.rest, api.graphql) == (
        "https://git.example/api/v3",
        "https://git.example/api/graphql",
    )
    for address in ("http://git.example/api/v3", "https://me:secret@git.example", "ftp://x"):
        with pytest.raises(flatout.InputError, match="api: give") as refusal:
            Api.at(address)
        assert "secret" not in str(refusal.value)

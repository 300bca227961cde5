"""The docs' commands and code run, and their links lead somewhere."""

import json
import re
import shlex
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
import typer

import flatout
from flatout.history.importing import as_github, as_github_runs
from flatout.spec.loading import parse_model
from flatout_app.cli import app, main

CHECKOUT = Path(__file__).resolve().parents[2]
README, *PAGES = ALL = [
    CHECKOUT / "README.md",
    CHECKOUT / "public/agents.md",
    *sorted((CHECKOUT / "docs").rglob("*.md")),
]
COMMANDS = typer.main.get_command(app).commands
# These wait for ever, or take a minute, and tests/site, tests/api and tests/cli run them.
ONLY_PARSED = ("serve", "api", "build", "conform", "render")
NOT_SCRIPTS = (CHECKOUT / "public/agents.md",)  # test_agents.py runs its self-test


def path_of(page):
    return page.relative_to(CHECKOUT).as_posix()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands_in(text):
    lines = (line.strip() for line in text.replace("\\\n", " ").splitlines())
    return [shlex.split(line, comments=True) for line in lines if line.startswith("flatout ")]


def parse(words):
    COMMANDS[words[1]].make_context(words[1], words[2:])


@pytest.fixture(scope="module")
def exports():
    """What the docs' two `gh` commands would save."""
    log, epoch = flatout.run("office-hours"), datetime(2025, 3, 17, tzinfo=UTC)
    return {"prs.json": as_github(log, epoch), "runs.json": as_github_runs(log, epoch)}


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [p for p in ALL if commands_in("".join(blocks(p, "sh"))) or blocks(p, "python")],
    ids=path_of,
)
def test_a_pages_commands_and_code_run_in_order(page, exports, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, records in exports.items():
        Path(name).write_text(json.dumps(records))
    for words in commands_in("".join(blocks(page, "sh"))):
        if words[1] in ONLY_PARSED or "--scheduler" in words:
            parse(words)
            continue
        monkeypatch.setattr(sys, "argv", words)
        with pytest.raises(SystemExit) as ended:
            main()
        assert ended.value.code == 0, words
    names = {}
    for code in blocks(page, "python") if page not in NOT_SCRIPTS else ():
        exec(code, names)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_documented_and_its_help_has_an_example(name):
    assert re.search(
        rf"^\|[^|]*`{name}\b", (CHECKOUT / "docs/reference.md").read_text(), re.MULTILINE
    )
    examples = commands_in(COMMANDS[name].help)
    assert name in [words[1] for words in examples]
    for words in examples:
        parse(words)


@pytest.mark.parametrize("page", ALL, ids=path_of)
def test_links_lead_to_files_and_headings_that_exist(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert [name for name in map(path_of, PAGES) if f"({name})" not in README.read_text()] == []


@pytest.mark.parametrize("name", ["docs/guides/team.md", "public/agents.md"])
def test_a_pages_models_ship_something(name):
    logs = [flatout.run(parse_model(text)) for text in blocks(CHECKOUT / name, "yaml")]
    assert min(log.metrics()["deployed"] for log in logs) > 0

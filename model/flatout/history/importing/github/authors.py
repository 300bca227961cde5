"""Tells people, coding agents and dependency bots apart by their logins and branches."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from flatout.errors import InputError, quoted
from flatout.history.importing.choices import is_veiled, veiled

KINDS = HUMAN, AGENT, DEPENDENCY_BOT, AUTOMATION = (
    "human",
    "agent",
    "dependency bot",
    "automation",
)
AGENT_PREFIXES = ("codex/", "claude/", "cursor/", "copilot/", "devin/")
_CHOICES = {"human": HUMAN, "agent": AGENT, "bot": AUTOMATION}
# gh calls every author without an ID a bot, and so writes a deleted user as app/.
_DELETED = ("", "ghost")

_DEPENDENCY_BOT = re.compile(
    r"(dependabot|renovate|greenkeeper|depfu|pyup|snyk|scala-steward|pre-commit-ci|"
    r"mend-|whitesource)([-_\[].*|bot)?|.*[-_]renovate([-_\[].*)?|mend-.*\[bot\]"
)
_AGENT = re.compile(
    r"copilot(-swe-agent)?|claude(-code.*)?|cursor(agent)?|(chatgpt-)?codex(-connector)?|"
    r"devin-ai-integration|google-labs-jules|openhands(-.*)?|codegen-sh|sweep-ai|factory-droid|"
    r"amazon-q-developer|kiro-agent|seer-by-sentry|opencode-agent|ampagent|tembo-io|roomote"
)
# These are also people's names, or parts of them, so they count only on an account that is a bot.
_AGENT_IF_A_BOT = re.compile(
    r"(.*[-_])?(agents?|devin|jules|copilot|claude|codex|cursor|gemini|aider|sweep|droid|junie|"
    r"augmentcode|kilo-code|sentry|lovable)([-_].*)?"
)
# GitHub's command line gives a review's author without the app/ or [bot] that marks it elsewhere.
_BOT = re.compile(
    r"app/.*|.*(\[bot\]|[-_]bot|-robot)|copilot-.*|graphite-app|"
    r"(cubic-dev|codeant|sourcery|korbit|baz-reviewer|entelligence)-ai.*|github-(actions|advanced-security)|"
    r"(project|group)_\d+_bot(\d*|_.*)|service_account_.*|gitlab-?duo.*|"
    r"coderabbitai|gemini-code-assist|greptile-apps|ellipsis-dev|codecov|sonar(qube)?cloud|"
    r"qodo-.*|codiumai-.*|sentry(-io)?|augmentcode|macroscopeapp|mergify|imgbot|"
    r"codacy-production|deepsource-(io|autofix)|codescene-delta-analysis|vercel|netlify"
)
_DEPENDENCY_PREFIXES = ("dependabot/", "renovate/")
_LOGIN = re.compile(r"""\blogin['"]?\s*[=:]\s*['"]?([^'";,}\s]*)""")


def login_in(cell: str) -> str:
    """PowerShell and pandas write the whole author in a cell, as in @{id=1; login=ann}."""
    found = _LOGIN.search(cell) if "{" in cell else None
    return found[1] if found else cell.strip()


def account_of(login: str) -> str:
    """The same for app/name, name[bot] and the bare name that gh gives a reviewer."""
    return login.strip().lower().removeprefix("@").removeprefix("app/").removesuffix("[bot]")


def veiled_login(login: str) -> str:
    return veiled(account_of(login))


def is_of_dependencies(branch: str) -> bool:
    return branch.strip().lower().startswith(_DEPENDENCY_PREFIXES)


@lru_cache(maxsize=4096)
def kind_of(login: str, *, is_bot: bool = False) -> str:
    name = login.lower()
    if (account := account_of(name)) in _DELETED:
        return HUMAN
    if _DEPENDENCY_BOT.fullmatch(name.removeprefix("app/")):
        return DEPENDENCY_BOT
    is_bot = is_bot or bool(_BOT.fullmatch(name))
    if _AGENT.fullmatch(account) or (is_bot and _AGENT_IF_A_BOT.fullmatch(account)):
        return AGENT
    return AUTOMATION if is_bot else HUMAN


class Authors:
    """What the user has said about logins and branches."""

    def __init__(self, logins: Mapping[str, str], prefixes: Iterable[str]) -> None:
        for login, kind in logins.items():
            if kind not in _CHOICES:
                raise InputError(
                    f"logins: {quoted(kind)} is not valid for {quoted(login)}; "
                    "give human, agent or bot"
                )
        self.chosen = {veiled_login(login): _CHOICES[kind] for login, kind in logins.items()}
        self._logins = list(logins)
        added = (prefix.strip().lower().removesuffix("*") for prefix in prefixes)
        self.prefixes = (*AGENT_PREFIXES, *filter(None, added))
        self._seen: set[str] = set()

    def kind_of(self, login: str, *, is_bot: bool = False) -> str:
        if self.chosen and (kind := self.chosen.get(account := veiled_login(login))):
            self._seen.add(account)
            return kind
        return kind_of(login, is_bot=is_bot)

    def unseen(self) -> list[str]:
        """The logins that the user has just named, and that nobody has."""
        typed = (login for login in self._logins if not is_veiled(login))
        return sorted(account_of(each) for each in typed if veiled_login(each) not in self._seen)

    def is_agents(self, branch: str) -> bool:
        return branch.strip().lower().removeprefix("refs/heads/").startswith(self.prefixes)

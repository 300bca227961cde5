"""Which repositories to ask for, and where."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from flatout import limits
from flatout.errors import InputError, quoted

GITHUB = "https://api.github.com"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PORTS = {"https": 443, "http": 80}
_NAME = re.compile(r"(?P<name>[A-Za-z0-9_-]{1,39}/(?!\.+$)[A-Za-z0-9_.-]{1,100}?)(\.git)?")
_ADDRESS = re.compile(
    r"(?:\w+://)?(?:[^/@]*@)?(?P<host>[^/:]+\.[^/:]+|localhost)(?::\d+(?=/))?[/:]"
    r"(?P<name>[^/?#]+/[^/?#]+).*"
)
_TOKEN = re.compile(r"gh[pousr]_|github_pat_")


def origin_of(url: str) -> tuple[str, str, int] | None:
    """None for an address that clients may read in different ways."""
    try:
        parts = urlsplit(url)
        port = parts.port or _PORTS[parts.scheme]
    except (ValueError, KeyError):
        return None
    is_plain = re.fullmatch(r"[\w.:\[\]-]+", parts.netloc, re.ASCII) and url.isprintable()
    return (parts.scheme, parts.hostname, port) if is_plain and parts.hostname else None


@dataclass(frozen=True)
class Api:
    rest: str

    @classmethod
    def at(cls, address: str | None) -> Self:
        """GitHub's own, or that of GitHub Enterprise. The address is never quoted back."""
        url = (address or GITHUB).strip().rstrip("/")
        url = url if "://" in url else f"https://{url}"
        origin = origin_of(url)
        if origin is None or re.search("[?#]", url):
            raise InputError("api: give a plain address, such as https://github.example/api/v3")
        scheme, host, _ = origin
        if scheme != "https" and host not in _LOOPBACK:
            raise InputError("api: give an https address, since a token would travel in the clear")
        if host in ("github.com", "www.github.com"):
            return cls(GITHUB)
        is_server = not (urlsplit(url).path or host in _LOOPBACK or host.startswith("api."))
        return cls(url + "/api/v3" * is_server)

    @property
    def graphql(self) -> str:
        return f"{self.rest.removesuffix('/v3')}/graphql"

    @property
    def host(self) -> str:
        return urlsplit(self.rest).hostname or ""

    @property
    def is_local(self) -> bool:
        return self.host in _LOOPBACK

    def holds(self, url: str) -> bool:
        return origin_of(url) == origin_of(self.rest)


def repositories_in(texts: Iterable[str], api: Api) -> list[str]:
    """Each as owner/repo, from that or from any address within it."""
    words = [word for text in texts for word in re.split(r"[\s,]+", text) if word]
    names = {name.lower(): name for name in (_repository(word, api) for word in words)}
    if not 0 < len(names) <= limits.REPOSITORIES:
        raise InputError(f"give 1 to {limits.REPOSITORIES} repositories, each as owner/repo")
    return list(names.values())


def _repository(word: str, api: Api) -> str:
    name = word.rstrip("/")
    if address := _ADDRESS.fullmatch(word[:2000]):
        host, name = address["host"].lower().removeprefix("www."), address["name"]
        if api.host not in (host, f"api.{host}") and not (api.is_local and host == "github.com"):
            raise InputError(
                f"{quoted(name)} is on {quoted(host)}, and not on {api.host}; for GitHub "
                "Enterprise, give its API's address too"
            )
    if found := _NAME.fullmatch(name):
        return found["name"]
    shown = "that" if _TOKEN.search(word) or "@" in word or "/" not in word else quoted(word)
    raise InputError(f"{shown} is not a repository; write it as owner/repo, or paste its address")

"""The choices of an import, as a log keeps them so that a newer export is read alike."""

import hashlib
import os
from collections.abc import Mapping
from typing import Any

import msgspec

from flatout.errors import InputError
from flatout.history.importing.recognising.statuses import is_free_text
from flatout.history.importing.table import keyword
from flatout.log.details import Choices
from flatout.log.log import Log
from flatout.log.reading import open_log

Like = Log | Mapping[str, Any] | str | os.PathLike[str]
"""An imported log, its file, or its choices as plain data."""

_DIGEST = "sha256:"


def veiled(text: str) -> str:
    """Stands for a login or a title, which a log must recognise again and may not hold."""
    if text.startswith(_DIGEST):
        return text
    return _DIGEST + hashlib.sha256(keyword(text).encode(errors="replace")).hexdigest()[:16]


def short_name(noun: str, text: str) -> str:
    """A name for a group that goes by a login or a title, and is the same next week."""
    return f"{noun} {veiled(text).removeprefix(_DIGEST)[:6]}"


def veiled_if_note(text: str) -> str:
    return veiled(text) if is_free_text([text], fewest_words=4) else text


def is_veiled(text: str) -> bool:
    return text.startswith(_DIGEST)


def choices_of(like: Like | None) -> Choices:
    if like is None:
        return Choices(1)
    if isinstance(like, Mapping):
        try:
            return msgspec.convert(dict(like), Choices)
        except msgspec.ValidationError as error:
            raise InputError(f"like: these are not an import's choices ({error})") from None
    header = (like if isinstance(like, Log) else open_log(like)).header
    history = header.history
    if history is None or header.is_recorded:
        raise InputError("like: that log is a run; give one that `flatout import` saved")
    if history.choices is None:
        raise InputError(
            "like: that log is from before choices were saved; give them once more as options, "
            "and the new log will keep them"
        )
    return history.choices


def overridden(earlier: Choices, given: dict[str, Any]) -> Choices:
    """What is given now stands over what was chosen then. None is no choice."""
    changes = {name: value for name, value in given.items() if value is not None}
    for name in ("columns", "statuses", "logins"):
        changes[name] = getattr(earlier, name) | changes.get(name, {})
    prefixes = [*earlier.agent_prefixes, *changes.get("agent_prefixes", ())]
    changes["agent_prefixes"] = list(dict.fromkeys(prefixes))
    return msgspec.structs.replace(earlier, **changes)

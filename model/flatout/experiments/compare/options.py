"""The options of a comparison, from what people write: "Hire: review.servers=5", or a model."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from flatout import limits
from flatout.errors import InputError, quoted
from flatout.experiments.levers.inputs import with_texts
from flatout.experiments.levers.overrides import held
from flatout.experiments.runs.replicator import Source
from flatout.spec.examples import example_paths
from flatout.spec.loading import load, parse_model
from flatout.spec.model import Model
from flatout.spec.reader import located
from flatout.spec.words import change_words

# A comma within a value, as in "mon,wed 09:00-17:00" or [1m, 2m], is not followed by a path.
_NEXT_SETTING = re.compile(r",(?=[^,=\[\]{}]*=)")
_NAMED = re.compile(r"([^={]+?):\s+(\S.*)", re.DOTALL)
_MODEL_SUFFIXES = (".yaml", ".yml", ".json")
_LONGEST_UNNAMED, _LONGEST_WORDS = 48, 90

OptionSource = str | os.PathLike[str] | Model


class Variant(NamedTuple):
    """An option before it has been run."""

    name: str
    text: str
    settings: dict[str, str]
    """Empty for a model of its own."""
    model: Source
    catch: str = ""
    """A downside that no metric shows, as a clause."""
    words: str = ""
    """What sentences call one that was given no name."""


def read_options(model: Model, texts: list[str], *, hold: bool) -> list[Variant]:
    """Opens no file, since the texts may be a stranger's. Those that give one model are merged."""
    if not 1 <= len(texts) <= limits.OPTIONS:
        raise InputError(
            f"there are {len(texts)} options; give 1 to {limits.OPTIONS}, such as review.servers=2"
        )
    found: list[Variant] = []
    for text in map(str.strip, texts):
        new = _variant(model, text, hold)
        same = next((at for at, old in enumerate(found) if old.model == new.model), None)
        if same is None:
            found.append(new)
        elif not found[same].name:
            found[same] = new if new.name else found[same]
    for at, each in enumerate(found):
        name = each.name or (
            each.text if len(each.text) <= _LONGEST_UNNAMED else f"Option {at + 1}"
        )
        if any(name == earlier.name for earlier in found[:at]):
            raise InputError(f"two options are named {quoted(name)}; give each its own name")
        words = "" if each.name or len(each.words) > _LONGEST_WORDS else each.words
        is_clear = all(words != earlier.words for earlier in found[:at])
        found[at] = each._replace(name=name, words=words * is_clear)
    return found


def self_contained(options: Iterable[OptionSource]) -> list[str]:
    """Each as a text that needs no file, so that a link or a job can carry it."""
    texts = []
    for option in options:
        if isinstance(option, Model):
            texts.append(_written_out(option.name or "", option))
            continue
        name, source = split_name(text := os.fspath(option).strip())
        is_file = source.lower().endswith(_MODEL_SUFFIXES) and not source.startswith("{")
        if is_file and ("=" not in source or os.path.isfile(source)):  # noqa: PTH113
            text = _written_out(name or Path(source).name, load(source))
        texts.append(text)
    return texts


def split_option(text: str) -> dict[str, str]:
    """`review.servers=2,code.servers=4` as paths and the texts of their values."""
    settings, pending = {}, ""
    for piece in _NEXT_SETTING.split(text):
        path, equals, value = (pending + piece).rpartition("=")
        # Without a value, this comma was part of a station's name.
        pending = "" if equals else f"{pending}{piece},"
        if equals:
            settings[path.strip()] = value.strip()
    if pending or "" in settings:
        raise InputError(
            f"option {quoted(text)} is not a setting; write it as review.servers=2, "
            "or give a model: an example's name, its data in braces, or in a command its file"
        )
    return settings


def option_text(name: str, settings: dict[str, str]) -> str:
    return f"{_as_name(name)}: {','.join(map('='.join, settings.items()))}"


def _written_out(name: str, model: Model) -> str:
    data = json.dumps(model.to_data(), ensure_ascii=False)
    return f"{_as_name(name)}: {data}" if name else data


def _as_name(text: str) -> str:
    """Without the marks that would end a name early."""
    return " ".join(re.sub(r"[={]|:(?=\s|$)", " ", text).split())


def split_name(text: str) -> tuple[str, str]:
    named = _NAMED.fullmatch(text)
    return (named[1].strip(), named[2]) if named else ("", text)


def _variant(model: Model, text: str, hold: bool) -> Variant:
    # A station's own name may hold a colon.
    is_path = text.startswith(
        tuple(f"{station}." for station in model.station_names if ":" in station)
    )
    name, body = ("", text) if is_path else split_name(text)
    if body in example_paths():
        return Variant(name, text, {}, load(body))
    if body.startswith("{") and body.endswith("}"):
        with located(f"option {quoted(name or text)}"):
            return Variant(name, text, {}, parse_model(body))
    given = split_option(body)
    with located(f"option {quoted(name or text)}"):
        settings = held(model, given) if hold else given
        changed = with_texts(model, settings)
        return Variant(name, text, settings, changed, words=change_words(model, given))

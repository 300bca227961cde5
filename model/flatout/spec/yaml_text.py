"""YAML and JSON text to plain data and back.

The data is built from PyYAML's events rather than by its loader, which would accept repeated keys,
read `no` as false and `010` as 8, expand aliases without limit and recurse without one.
"""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from flatout import limits
from flatout.errors import InputError, quoted
from flatout.files import without_fence
from flatout.spec.yaml_mends import diagnosis

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_FLOAT = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")
_WORDS: dict[str, object] = {"": None, "~": None, "null": None, "true": True, "false": False}
_WORDS |= {".inf": float("inf"), "-.inf": -float("inf"), ".nan": float("nan")}
# What pasting from a web page or a word processor leaves, and an old editor's end-of-file mark.
_STRAYS = str.maketrans({"\u00a0": " ", "\ufeff": None, "\u200b": None, "\x1a": None})

TOO_LARGE = f"the model is over the limit of {limits.MODEL_BYTES // 1_000_000} MB"


def parse_yaml(text: str) -> Any:
    if len(text) > limits.MODEL_BYTES or len(text.encode(errors="replace")) > limits.MODEL_BYTES:
        raise InputError(f"{TOO_LARGE}; shorten its empirical lists or its changes")
    text = cleaned(text)
    try:
        return _Builder(yaml.parse(text, Loader=LOADER)).document()
    except yaml.MarkedYAMLError as error:
        line = _line_of(error)
        unknown = f"not valid YAML ({error.problem}); check its indentation and brackets"
        line, problem = diagnosis(text, line, _stops_at) or (line, unknown)
        raise InputError(f"line {line}: {problem}") from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError("this is not YAML or JSON text: it holds control characters") from None


def cleaned(text: str) -> str:
    """As the parser is given it, with the same lines."""
    return _without_json_quirks(without_fence(text.translate(_STRAYS)))


def dump_yaml(data: dict[str, Any]) -> str:
    """A model's data as people write it: a line for each key, station, kind and change."""
    lines = []
    for key, value in data.items():
        if isinstance(value, list):
            lines += [f"{key}:", *(f"  - {dump_value(item)}" for item in value)]
        else:
            lines.append(f"{key}: {dump_value(value)}")
    return "\n".join(lines) + "\n"


def dump_value(value: object) -> str:
    """One line that `parse_yaml` reads back as `value`."""
    if isinstance(value, dict):
        pairs = (f"{dump_value(key)}: {dump_value(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(dump_value(item) for item in value)}]"
    if isinstance(value, str):
        plain = re.fullmatch(r"\w([\w .-]*[\w%])?", value) and plain_scalar(value) == value
        escaped = re.sub(r"[^\w -~]", _escape, json.dumps(value, ensure_ascii=False))
        return value if plain else escaped
    return json.dumps(value)


def _stops_at(text: str) -> float:
    depth = 0
    try:
        for event in yaml.parse(text, Loader=LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.MODEL_DEPTH:
                return 0
    except (yaml.YAMLError, UnicodeError) as error:
        return _line_of(error)
    return math.inf


def _line_of(error: Exception) -> int:
    mark = getattr(error, "problem_mark", None) or getattr(error, "context_mark", None)
    return mark.line + 1 if mark else 1


def _escape(match: re.Match[str]) -> str:
    return match[0] if match[0].isprintable() else f"\\U{ord(match[0]):08x}"


def _without_json_quirks(text: str) -> str:
    """JSON is YAML, except that it may indent with tabs and escape a character as two halves."""
    if not text.lstrip().startswith("{"):
        return text
    halves = r"(?<!\\)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}"
    joined = re.sub(halves, lambda pair: json.loads(f'"{pair[0]}"'), text, flags=re.IGNORECASE)
    return joined.replace("\t", " ")


def plain_scalar(text: str) -> object:
    """What `text` means without quotes around it."""
    lowered = text.lower()
    if lowered in _WORDS:
        return _WORDS[lowered]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if len(text) < 100 and _FLOAT.fullmatch(lowered) else text


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        """Each one's value, size and height."""
        self._size = self._deepest = 0

    def document(self) -> Any:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        documents = (self._value(next(self._events), "", 0) for _ in starts)
        filled = [document for document in documents if document is not None]
        if len(filled) > 1:
            raise InputError("there are several YAML documents; keep one, and remove the '---'")
        return filled[0] if filled else None

    def _value(self, event: Any, path: str, depth: int) -> Any:
        line = event.start_mark.line + 1
        size_before, deepest_before = self._size, self._deepest
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InputError(
                    f"line {line}: *{str(event.anchor)[:60]} is undefined; define it above"
                )
            value, size, height = self._anchors[event.anchor]
            self._grow(size)
            self._reach(depth + height, line)
            return value
        self._deepest = 0
        self._reach(depth, line)
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise InputError(f"line {line}: the tag {quoted(event.tag)} is not allowed; remove it")
        if isinstance(event, yaml.ScalarEvent):
            self._grow(len(event.value) + 1)
            value = event.value if event.style or event.tag else plain_scalar(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            self._grow(2)
            items = enumerate(self._until(yaml.SequenceEndEvent))
            value = [self._value(item, f"{path}[{index}]", depth + 1) for index, item in items]
        else:
            self._grow(2)
            value = self._mapping(path, depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _mapping(self, path: str, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merges = False
        for event in self._until(yaml.MappingEndEvent):
            line = event.start_mark.line + 1
            if not isinstance(event, yaml.ScalarEvent):
                raise InputError(f"line {line}: a key must be plain text; check the brackets")
            key = event.value
            merges |= key == "<<" and not event.style  # in quotes, it is a key like any other
            self._grow(len(key) + 1)
            place = (f"{path}.{key}" if path else key)[:150]  # each item below copies it
            if key in own:
                shown = place if place.isprintable() else quoted(place)
                is_next_item = key == "name" and path.endswith("]")
                mend = "start each item with '- '" if is_next_item else "keep one of them"
                raise InputError(f"{shown}: repeated key, on line {line}; {mend}")
            own[key] = self._value(next(self._events), place, depth + 1)
        merged = own.pop("<<") if merges else []
        whole: dict[str, Any] = {}
        for inherited in reversed(merged) if isinstance(merged, list) else [merged]:
            if not isinstance(inherited, dict):
                raise InputError(f"{quoted(inherited)} cannot be merged; '<<' takes a mapping")
            whole |= inherited
        return whole | own

    def _reach(self, depth: int, line: int) -> None:
        if depth > limits.MODEL_DEPTH:
            raise InputError(f"line {line}: nested over {limits.MODEL_DEPTH} deep; no model is")
        self._deepest = max(self._deepest, depth)

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._events), end):
            yield event

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > limits.MODEL_BYTES:
            raise InputError(f"{TOO_LARGE} once its aliases are expanded; use fewer aliases")

"""Where each value stands in a model's text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from flatout.spec.yaml_text import LOADER


@dataclass
class Node:
    start: int
    end: int
    line: int
    """Counted from 1."""
    column: int
    scalar: str | None = None
    is_block: bool = False
    items: list["Node"] = field(default_factory=list)
    pairs: dict[str | None, tuple["Node", "Node"]] = field(default_factory=dict)
    """Each key's own node, and its value's."""

    @property
    def name(self) -> str | None:
        return self.pairs["name"][1].scalar if "name" in self.pairs else None


def root_of(text: str) -> Node | None:
    """None if the text is not YAML."""
    try:
        events = iter(yaml.parse(text, Loader=LOADER))
        return next(_node(each, events) for each in events if isinstance(each, yaml.NodeEvent))
    except (yaml.YAMLError, StopIteration, RecursionError):
        return None


def _node(event: Any, events: Iterator[Any]) -> Node:
    start, value = event.start_mark, getattr(event, "value", None)
    node = Node(start.index, event.end_mark.index, start.line + 1, start.column, value)
    if isinstance(event, yaml.CollectionStartEvent):
        inside = []
        while not isinstance(last := next(events), yaml.CollectionEndEvent):
            inside.append(_node(last, events))
        # A block's own end lies beyond the comments that follow it.
        node.is_block = not event.flow_style
        closing: Any = last.end_mark
        node.end = inside[-1].end if node.is_block else closing.index
        if isinstance(event, yaml.SequenceStartEvent):
            node.items = inside
        else:
            node.pairs = {k.scalar: (k, v) for k, v in zip(inside[::2], inside[1::2], strict=True)}
    return node

"""Turns the path in an error, `stations[2].servers`, into its place in the text.

Checks know only the data, and say where in it. People look for a line and a station's name.
"""

import re

from flatout.errors import InputError
from flatout.spec.keys import LISTINGS
from flatout.spec.yaml_nodes import Node, root_of
from flatout.spec.yaml_text import cleaned

_PATH = re.compile(r"(the change at [^ ]+: )?([\w$].{0,250}?)(, at [^ ]+)?: ")
_ITEM = re.compile(r"\[(\d+)\]")
_LINE = re.compile(r"line (\d+)(?=[:,])")


def placed(error: InputError, text: str) -> InputError:
    message, text = error.args[0], cleaned(text)
    if line := _LINE.match(message):
        owner = _owner_above(text.split("\n")[: int(line[1])])
        is_astray = "outside the list" in message
        return InputError(
            line[0] + f", {owner}" * bool(owner and not is_astray) + message[line.end() :]
        )
    found = _PATH.match(message)
    root = root_of(text) if found else None
    if not (found and root and root.pairs) or found[2] == "the model":
        return error
    line_number, parts = _place(root, found[2])
    rest = re.sub(r"(?<=^repeated key), on line \d+", "", message[found.end() :])
    if found[1] and "changes" in root.pairs:
        line_number, parts = root.pairs["changes"][0].line, [found[1].removesuffix(": "), *parts]
    elif found[3]:
        parts = [f"the change {found[3].removeprefix(', ')}"]
        line_number = _place(root, f"{found[2]}.{rest.partition(':')[0]}")[0]
    where = [f"line {line_number}"] * bool(line_number) + parts
    return InputError(f"{', '.join(where)}: {rest}")


def _place(root: Node, path: str) -> tuple[int, list[str]]:
    """The line of as much of `path` as is written, or 0, and the path in words."""
    node, line, rest, owner, below = root, 0, path, "", path
    while rest:
        if item := _ITEM.match(rest):
            if int(item[1]) >= len(node.items):
                break
            listing = path[: len(path) - len(rest)]
            node, rest = node.items[int(item[1])], rest[item.end() :].removeprefix(".")
            line = node.line
            if listing in (*LISTINGS, "changes"):
                name = f'"{node.name[:60]}"' if node.name else int(item[1]) + 1
                owner, below = f"{listing.removesuffix('s')} {name}", rest
                if listing == "changes" and node.name:
                    owner = str(name)  # it is no change, but a part that has strayed there
            continue
        keys = (k for k in node.pairs if k and re.match(rf"{re.escape(k)}($|[.\[ ])", rest))
        if (key := max(keys, key=len, default=None)) is None:
            break
        line, node = node.pairs[key][0].line, node.pairs[key][1]
        rest = rest[len(key) :].removeprefix(".")
    return line, [part for part in (owner, _ITEM.sub("", below)) if part]


def _owner_above(lines: list[str]) -> str:
    """The station, pool or kind that the last of these lines is in, where no parser can tell."""
    name = None
    is_in_item = True
    for line in reversed(lines[-500:]):
        if top := re.match(r"(\w+):", line):
            is_named = top[1] in LISTINGS and name and not is_in_item
            return f'{top[1].removesuffix("s")} "{name}"' if is_named else ""
        if is_in_item and (found := re.search(r"""\bname: *["']?([^,{}#:"']{1,60})""", line)):
            name = re.sub(r" \w+$", "", found[1]) if line[found.end() :][:1] == ":" else found[1]
            name = name.strip()
        is_in_item = is_in_item and not re.match(r" *(-|\{)", line)
    return ""

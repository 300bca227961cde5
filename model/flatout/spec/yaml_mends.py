"""Why a text is not YAML. A parser stops where it notices, often a line late, and in its own terms.

So each usual slip is mended on trial, and the first mend that gets the parser further is named.
"""

import re
from collections.abc import Callable, Iterator

from flatout.errors import quoted
from flatout.spec.keys import LISTINGS

_MOST_TRIALS_CHARACTERS = 2_000_000
_LINES_BACK = 12
_QUOTED_OR_COMMENT = re.compile(
    r"""(?<![^\s\[{,])("(?:[^"\\]|\\.)*"|'[^']*')|(?<!\S)#.*""",
)
_PAIR = re.compile(r"(\s*(?:- +)?)([\w.@-]+): +(.*?)(\s+#.*)?")
_FREE_TEXT = ("name", "question", "role")
_CLOSERS = {"{": "}", "[": "]"}

_Trial = tuple[str, str]
"""A line as it might have been meant, and what to say."""


def diagnosis(text: str, line: int, stops_at: Callable[[str], float]) -> tuple[int, str] | None:
    """The line at fault, and the fault with its mend. `stops_at` gives a text's line of error."""
    lines = text.split("\n")
    line = min(line, len(lines))
    for at, each in enumerate(lines[:line], 1):
        if each.lstrip().startswith(("//", "/*")):
            return at, "this is not YAML; start a comment with #, not with a slash"
    if "\t" in lines[line - 1]:
        return line, "this has a tab; indent with spaces, not tabs"
    holder = next((each for each in reversed(lines[: line - 1]) if re.match(r"\w+:", each)), "")
    if re.match(r" *- \{?name:", lines[line - 1]) and not holder.startswith((*LISTINGS, "changes")):
        return line, "this is outside the list of stations; move it up, under stations:"
    budget = _MOST_TRIALS_CHARACTERS // (len(text) + 10_000)
    # An open quote or bracket can swallow every line after it.
    suspects = [at for at in range(line, 0, -1) if _bare(lines[at - 1]).strip()]
    trials = (
        (at, trial)
        for slip in (_open_quote, _free_text, _brackets, _punctuation, _indentation)
        for at in (suspects if slip is _open_quote else suspects[:_LINES_BACK])
        for trial in slip(lines[at - 1].rstrip("\r"), lines[: at - 1])
    )
    best: tuple[float, int, str] = (line + 1, 0, "")
    for _, (at, (mended, said)) in zip(range(budget), trials, strict=False):
        reached = stops_at("\n".join([*lines[: at - 1], mended, *lines[at:]]))
        if reached > best[0]:
            best = (reached, at, said)
        if reached > len(lines) + 1:
            break
    return best[1:] if best[1] else None


def _bare(line: str) -> str:
    """With its comment gone, and letters in place of what is in quotes."""
    return _QUOTED_OR_COMMENT.sub(lambda found: "x" * len(found[1] or ""), line).rstrip()


def _short(text: str) -> str:
    return text if len(text) <= 70 else f"{text[:66]}…{text[-1]}"


def _open_quote(line: str, _: list[str]) -> Iterator[_Trial]:
    if found := re.search(r"""(?<![^\s\[{,])["']""", _bare(line)):
        mended = line[: found.start()] + line[found.end() :]
        yield mended, f"a {found[0]} is never closed; add another where the text ends"


def _free_text(line: str, _: list[str]) -> Iterator[_Trial]:
    pair = _PAIR.fullmatch(line)
    if not pair:
        return
    lead, key, value = pair[1], pair[2], pair[3]
    is_several_keys = "- " in lead and re.search(r", \w+: ", value)
    if is_several_keys and not value.endswith("}"):
        braced = f"{{{key}: {value}}}"
        yield lead + braced, f"keys on one line need braces; write - {_short(braced)}"
    elif key in _FREE_TEXT and not is_several_keys:
        cause = "a colon in it" if ":" in value else f"{quoted(value[:1])} at its start"
        written = "'" + value.replace("'", "''") + "'" if '"' in value else f'"{value}"'
        mend = f"put it in quotes, as {key}: {_short(written)}"
        yield f"{lead}{key}: x", f"the {key} has {cause}; {mend}"
    elif re.match(r"\w+: ", value) and not is_several_keys:
        braced = f"{key}: {{{value}}}"
        yield lead + braced, f"keys inside {key} need braces; write {_short(braced)}"


def _brackets(line: str, _: list[str]) -> Iterator[_Trial]:
    bare = _bare(line)
    opened: list[str] = []
    for at, mark in enumerate(bare):
        if mark in _CLOSERS:
            opened.append(mark)
        elif mark in "}]" and opened and _CLOSERS[opened[-1]] == mark:
            opened.pop()
        elif mark in "}]" and opened:
            due = _CLOSERS[opened[-1]]
            said = f"a {opened[-1]} is never closed; add the missing {due}"
            yield line[:at] + due + line[at:], said
            yield line[:at] + due + line[at + 1 :], f"a {opened[-1]} ends with {mark}; write {due}"
            return
        elif mark in "}]":
            opener = "{" if mark == "}" else "["
            said = f"a {mark} closes nothing; remove it, or add its {opener}"
            yield line[:at] + line[at + 1 :], said
            yield re.sub(r"(?<=- )(?=\w)|(?<=: )(?=\w+: )", opener, line, count=1), said
            return
    if opened:
        missing = "".join(_CLOSERS[mark] for mark in reversed(opened))
        yield bare + missing, f"a {opened[-1]} is never closed; add the missing {missing}"


def _punctuation(line: str, _: list[str]) -> Iterator[_Trial]:
    bare = _bare(line)
    for found in re.finditer(r"""(?<=[\w%}\]]) +(?=([\w.]+): )""", bare):
        mended = f"{bare[: found.start()]},{bare[found.start() :]}"
        yield mended, f"a comma is missing; add one before {found[1][:60]}"
    if pair := re.fullmatch(r"(\s*(?:- +)?)(\w+)(?::|\s*=\s*|\s+|$)([^\s:].*)?", bare):
        meant = f"{pair[2]}: {pair[3] or ''}".rstrip()
        if pair[1] + meant != bare:
            yield pair[1] + meant, f"a key needs a colon and a space; write {_short(meant)}"
    if dash := re.match(r"(\s*)-?(?=\{|(?<=-)\w)", bare):
        yield f"{dash[1]}- {bare[dash.end() :]}", "an item of a list starts with '- '; add that"
    if dash := re.match(r"( *)  (?=name:)", bare):
        yield f"{dash[1]}- {bare[dash.end() :]}", "an item of a list starts with '- '; add that"
    if inner := re.search(r"(?<=[{ ])(\w+): [^,{}\[\]]*: [^,{}]*", bare):
        mended = f"{bare[: inner.start()]}{inner[1]}: x{bare[inner.end() :]}"
        yield mended, f"the {inner[1][:60]} has a colon in it; put it in quotes, or in braces"
    if bare.lstrip().startswith('"') or bare.rstrip()[-1:] in "x}]0123456789":
        yield f"{bare},", "a comma is missing; add one at the end of the line"
    if bare.endswith(","):
        yield bare[:-1], "the line ends with a comma; remove it"


def _indentation(line: str, above: list[str]) -> Iterator[_Trial]:
    words = line.lstrip(" ")
    is_item = words.startswith("- ")
    seen = {len(line) - len(words)}
    for number in range(len(above), max(len(above) - 200, 0), -1):
        lead = re.match(r"( *)(- +)?(?=[^\s#])", above[number - 1])
        if lead and (lead[2] or not is_item):
            width = len(lead[1]) if is_item else lead.end()
            if width not in seen:
                seen.add(width)
                spaces = f"{width} space{'s' * (width != 1)}" if width else "no spaces"
                mend = f"start it with {spaces}, to line up with line {number}"
                yield " " * width + words, f"the indentation is off; {mend}"

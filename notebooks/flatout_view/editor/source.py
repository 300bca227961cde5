"""A marimo notebook's text, to read and to change in place. Nothing here runs it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from textwrap import dedent, indent

_INDENT = "    "


@dataclass(frozen=True)
class Cell:
    node: ast.stmt
    text: str
    """As the file has it, decorator and all."""
    body: str
    """As the editor shows it."""
    statements: list[ast.stmt]

    @property
    def defines(self) -> set[str]:
        """The names that other cells can use."""
        return {name for each in self.statements for name in _bound(each) if name[0] != "_"}


class Source:
    def __init__(self, code: str) -> None:
        self.tree = ast.parse(code)
        # A node's columns count bytes.
        self._bytes = code.encode()
        self._lines = self._bytes.splitlines(keepends=True)
        self._starts = [0, *accumulate(map(len, self._lines))]
        self._changes: list[tuple[int, int, str]] = []
        self.cells = [self._cell(node) for node in self.tree.body if _is_cell(node)]

    @property
    def code(self) -> str:
        """With the changes so far."""
        code = self._bytes
        for start, end, text in sorted(self._changes, reverse=True):
            code = code[:start] + text.encode() + code[end:]
        return code.decode()

    def text_of(self, node: ast.AST) -> str:
        return self._bytes[slice(*self._span(node))].decode()

    def replace(self, node: ast.AST, text: str) -> None:
        self._changes.append((*self._span(node), text))

    def add_after(self, node: ast.AST, text: str) -> None:
        _, end = self._span(node)
        self._changes.append((end, end, text))

    def assigned(self, name: str) -> ast.expr | None:
        """What a cell's `name = …` has on its right."""
        return dict(self.assignments()).get(name)

    def assignments(self) -> Iterator[tuple[str, ast.expr]]:
        for cell in self.cells:
            for each in cell.statements:
                if isinstance(each, ast.Assign):
                    yield from _paired(each.targets[0], each.value)

    def cell_defining(self, name: str) -> Cell | None:
        return next((cell for cell in self.cells if name in cell.defines), None)

    def call_of(self, method: str) -> ast.Call | None:
        calls = (node for node in ast.walk(self.tree) if isinstance(node, ast.Call))
        return next((call for call in calls if getattr(call.func, "attr", "") == method), None)

    def _span(self, node: ast.AST) -> tuple[int, int]:
        assert isinstance(node, ast.stmt | ast.expr | ast.keyword)
        end = self._starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        if decorators := getattr(node, "decorator_list", None):
            return self._starts[decorators[0].lineno - 1], end
        return self._starts[node.lineno - 1] + node.col_offset, end

    def _cell(self, node: ast.stmt) -> Cell:
        text = self.text_of(node)
        if isinstance(node, ast.With):
            return Cell(node, text, dedent(text.partition("\n")[2]), node.body)
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        if not is_function or not text.startswith("@app.cell"):
            return Cell(node, text, text.partition("\n")[2], [node])
        assert isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        *rest, last = node.body
        has_return = isinstance(last, ast.Return)
        end = last.lineno - 1 if has_return else last.end_lineno
        # The signature may take many lines, and comments may come before the first statement.
        heads = range(node.lineno - 1, node.body[0].lineno)
        start = next((at for at in heads if self._lines[at].rstrip().endswith(b":")), heads[-1]) + 1
        body = dedent(b"".join(self._lines[start:end]).decode()).strip()
        return Cell(node, text, body, rest if has_return else node.body)


def cell_text(body: str) -> str:
    """marimo works out a cell's arguments and what it returns."""
    return f"@app.cell\ndef _():\n{indent(body, _INDENT)}\n{_INDENT}return"


def set_aside(cell: Cell, why: str) -> str:
    """The cell as comments, so that nothing of it is lost and nothing runs."""
    return cell_text(indent(f"{why}\n{cell.body}", "# ", lambda _: True))


def block(text: str) -> str:
    """A cell's literal of many lines. Whatever a link put in `text` stays text."""
    escaped = text.replace("\r\n", "\n").replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    plain = "".join(c if c == "\n" or c.isprintable() else ascii(c)[1:-1] for c in escaped)
    return f'"""\\\n{indent(plain.rstrip(), _INDENT)}\n{_INDENT}"""'


def _is_cell(node: ast.stmt) -> bool:
    marks: list[ast.AST] = getattr(node, "decorator_list", [])
    if isinstance(node, ast.With):
        marks = [node.items[0]]
    elif isinstance(node, ast.Expr):
        marks = [node]  # a cell with a syntax error
    return any(ast.unparse(mark).startswith("app.") for mark in marks)


def _paired(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _paired(*pair)


def _bound(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(name, other):
            yield other or name.partition(".")[0]
        case ast.Name(name, ast.Store()):
            yield name
        case ast.comprehension() | ast.Lambda():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _bound(child)

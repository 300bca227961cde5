"""Brings a notebook that a reader kept from release 0.1 up to today's wiring.

The cells that are still that release's give way to today's. The reader's own stay.
"""

import ast
import hashlib
import re
from textwrap import indent

from flatout_view.editor.source import Cell, Source, cell_text, set_aside

# `_fingerprint` of each cell of that release's factory.py.
_RELEASED = """
    df92df03 599b413a 3b804892 bb856eb2 921b1567 fba8f15a 774c3c07 2888a4d8 2063d82b e9cffeb0
    29f4d3b1 3eba0880 c298eac7 3e2896db 7f12d5b6 bafc05cf 591e9106 2c8611d9 ca290c31 c4b13c4d
    4984ad92 b21b3611
"""
_SHARED_NAMES = {"mo", "flatout", "page", "FACTORY", "charts", "alt"}
"""A reader's cell that defines one of these is their version of ours."""
_OLD_WIRING = re.compile(
    r"player\.(show|connect|start_from)\(|page\.(Player|result_tables|ticket_table)\("
    r"|page\.(Forecasts|Questions|YourHistory|ModelText|LogFiles|Explainer)\b"
)
_OUTDATED = (
    "Flatout's notebook is wired another way now, so your version of this cell is set aside:"
)


def upgraded(code: str, site_code: str) -> str:
    if "player.start_from(" not in code or ".run_with(" in code or ".run_with(" not in site_code:
        return code
    old, site = Source(code), Source(site_code)
    versions: dict[str, str] = {}
    added, names = [], set()
    for cell in old.cells:
        if _fingerprint(cell) in _RELEASED:
            continue
        if simulate := _as_simulate(cell):
            versions["simulate"] = simulate
        elif _OLD_WIRING.search(cell.body):
            added.append(set_aside(cell, _OUTDATED))
        elif shared := cell.defines & _SHARED_NAMES:
            versions |= dict.fromkeys(shared, cell.text)
            names |= cell.defines - shared
        else:
            added.append(cell.text)
            names |= cell.defines

    for cell in site.cells:
        if mine := [versions[name] for name in sorted(cell.defines) if name in versions]:
            site.replace(cell.node, "\n\n\n".join(dict.fromkeys(mine)))
    # A name that the reader had taken stays theirs.
    taken = names & {name for cell in site.cells for name in cell.defines}
    site = Source(site.code)
    for cell in site.cells:
        for node in ast.walk(cell.node):
            if isinstance(node, ast.Name) and node.id in taken:
                site.replace(node, f"site_{node.id}")
            elif isinstance(node, ast.FunctionDef) and node.name in taken:
                site.replace(node, site.text_of(node).replace(node.name, f"site_{node.name}", 1))
    site.add_after(site.cells[-1].node, "".join(f"\n\n\n{text}" for text in added))
    return site.code


def _as_simulate(cell: Cell) -> str | None:
    """The cell that made the run ended in `log = player.show(run, scenario)`."""
    found = re.fullmatch(
        r"scenario = get_scenario\(\)\n(.*?)(?:^#[^\n]*\n)?^log = player\.show\((\w+), scenario\)",
        cell.body,
        re.DOTALL | re.MULTILINE,
    )
    if not found:
        return None
    return cell_text(f"def simulate(scenario):\n{indent(f'{found[1]}return {found[2]}', '    ')}")


def _fingerprint(cell: Cell) -> str:
    return hashlib.sha256("".join(cell.body.split()).encode()).hexdigest()[:8]

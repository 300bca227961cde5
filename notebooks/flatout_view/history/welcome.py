"""Where files go, and how to get them."""

from html import escape

from flatout import limits
from flatout.history.importing import GH_PR_LIST, GH_RUN_LIST
from flatout_view.bridge import FILES_GO
from flatout_view.history.forms import bullets, command, press
from flatout_view.history.reading import Reading
from flatout_view.report.markup import actions, paragraph, shortened

_MOST_LISTED = 12
_FORMATS = [
    "GitHub pull requests and workflow runs: from gh, REST or GraphQL, or as a table.",
    "Jira: in the issue search, choose Export, then CSV. Its REST changelog shows stages too.",
    "Linear, Azure DevOps, GitLab, Gerrit, Bitbucket, Redmine, Shortcut, Asana and Bugzilla.",
    "GitHub issues, and Beads' .beads/issues.jsonl.",
    "Changes of status: a row for each, with the ticket, its new status and the time.",
    "Stage dates: a row for each ticket, and a column for when it entered each stage.",
    "Process logs (XES, pm4py, Simod): case, activity, start, end and resource.",
    "vidigi's event log, from any SimPy model.",
]


def welcome_html(held: Reading | None = None, replaced: str = "", *, is_read: bool = False) -> str:
    """Once a history `is_read`, it is one line, which leaves the screen to its forecast."""
    may_add = held is not None and not held.sample_title
    names = [name for name, _ in held.files] if held and may_add else []
    buttons = actions(
        f'<button type="button" class="{"primary" * (not held)}" data-pick>Choose files</button>',
        '<button type="button" data-pick="add">Add a file</button>' * may_add,
        "" if is_read else press("Try a simulated sample", "sample"),
        *(
            press(f"Remove {shortened(name, 30)}", f"remove:{at}")
            for at, name in enumerate(names if 1 < len(names) <= _MOST_LISTED else ())
        ),
        press(f"Undo: go back to {shortened(replaced, 30)}", "undo") if replaced else "",
        press("Forget these files", "forget") if held else "",
    )
    title = held.title if held else "Drop one or more files here"
    if is_read:
        return f'<div class="h-source" data-read><b>{escape(title)}</b>{buttons}</div>'
    size = (
        f"CSV, TSV, xlsx, JSON or XES, up to {limits.IMPORT_BYTES_IN_PAGE // 10**6} MB and "
        f"{limits.IMPORT_ROWS_IN_PAGE // 10**6} million rows. {FILES_GO}"
    )
    github = (
        paragraph("In your repository, export its pull requests:", "text")
        + command(GH_PR_LIST, "the command for pull requests")
        + paragraph("To see CI and its rework too, add its runs, and give both files:", "text")
        + command(GH_RUN_LIST, "the command for workflow runs")
    )
    formats = paragraph("These are recognised by their content:", "text") + bullets(_FORMATS)
    formats += paragraph("A log that Flatout saved opens under “The log”, in Simulate.")
    return (
        f'<div class="h-drop">{paragraph(title, "verdict")}{paragraph(size)}{buttons}</div>'
        f"<details{'' if held else ' open'}><summary>How to get one</summary>"
        f'<div class="h-columns"><div>{github}</div><div>{formats}</div></div></details>'
    )

"""The formats, one module each. To add one, write its module and list it here."""

from flatout.history.importing.formats.beads import BEADS
from flatout.history.importing.formats.format import Evidence, Format
from flatout.history.importing.formats.github_pulls import PULLS
from flatout.history.importing.formats.github_runs import RUNS
from flatout.history.importing.formats.jira import JIRA
from flatout.history.importing.formats.jira_changelog import CHANGELOG
from flatout.history.importing.formats.process import PROCESS
from flatout.history.importing.formats.stages import STAGES
from flatout.history.importing.formats.transitions import TRANSITIONS
from flatout.history.importing.formats.vidigi import VIDIGI
from flatout.history.importing.recognising.mapping import Chosen, Draft
from flatout.history.importing.recognising.survey import Survey

FORMATS = {
    each.name: each
    for each in (PULLS, RUNS, STAGES, JIRA, CHANGELOG, BEADS, TRANSITIONS, PROCESS, VIDIGI)
}

__all__ = ["FORMATS", "PULLS", "RUNS", "format_of"]


def format_of(survey: Survey, chosen: Chosen) -> tuple[Format, Evidence]:
    """The one with the strongest evidence, and of those, the one that fills most of its roles."""

    def strength(each: Format) -> tuple[Evidence, float]:
        draft = Draft(survey, each, chosen)
        return each.evidence(draft), len(draft.filled()) / len(each.roles)

    strengths = {each: strength(each) for each in FORMATS.values()}
    best = max(strengths, key=strengths.__getitem__)
    return best, strengths[best][0]

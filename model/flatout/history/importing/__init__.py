"""Exports from GitHub, Jira, boards, process logs and vidigi, as ordinary logs."""

from flatout.history.importing.dates.clock import DATE_ORDERS, TIME_UNITS
from flatout.history.importing.formats import FORMATS
from flatout.history.importing.github.commands import GH_PR_LIST, GH_RUN_LIST
from flatout.history.importing.github.simulated import as_github, as_github_runs
from flatout.history.importing.importer import import_history
from flatout.history.importing.questions import (
    AmbiguousDatesError,
    MissingFieldsError,
    MissingLibraryError,
    QuestionError,
    UnclearStatusError,
)
from flatout.history.importing.result import Import

__all__ = [
    "DATE_ORDERS",
    "FORMATS",
    "GH_PR_LIST",
    "GH_RUN_LIST",
    "TIME_UNITS",
    "AmbiguousDatesError",
    "Import",
    "MissingFieldsError",
    "MissingLibraryError",
    "QuestionError",
    "UnclearStatusError",
    "as_github",
    "as_github_runs",
    "import_history",
]

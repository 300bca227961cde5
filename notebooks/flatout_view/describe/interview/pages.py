"""Each question as a form, with its answers so far and where each came from."""

from dataclasses import dataclass
from typing import Any

from flatout.spec.hours import Hours
from flatout_view.describe.forms import Field, Path, week_of
from flatout_view.describe.interview.questions import QUESTIONS, SEEN, STEP_FIELDS, Answers, Asked


@dataclass(frozen=True)
class Page:
    title: str
    help: str
    keys: list[str]
    fields: list[Field]
    is_measured: bool
    """Whether a history has answered it, so that it need not be asked."""


def pages_of(answers: Answers) -> list[Page]:
    pages = []
    for question in QUESTIONS:
        asked = [each for each in question.fields if not each.needs or answers[each.needs]]
        fields = [field for each in asked for field in _fields(answers, each)]
        keys = [each.key for each in question.fields]
        wanted = (each.key for each in asked if each.key not in ("name", "elsewhere"))
        is_measured = all(key in answers.measured for key in wanted)
        said = question.help
        if "engineers" in keys and (seen := answers.measured.get(SEEN)):
            said += f" Your history shows at least {seen:,}, but it does not see everyone."
        pages.append(Page(question.title, said, keys, fields, is_measured))
    return pages


def _fields(answers: Answers, asked: Asked) -> list[Field]:
    key = asked.key
    if asked.type == "steps":
        return [_step(at, step) for at, step in enumerate(answers[key])]
    mark = "" if key in answers.given else "from your history" * (key in answers.measured)
    is_a_guess = answers.are_assumed(key) and asked.type != "text" and asked.default != 0
    return [_field(asked, (key,), answers[key], "assumed" if is_a_guess else mark)]


def _step(at: int, step: dict[str, Any]) -> Field:
    path = ("steps", str(at))
    fields = [
        _field(each, (*path, each.key), step[each.key], "assumed" * (each.key in step["assumed"]))
        for each in STEP_FIELDS
        if each.key != "people" or step["who"] == "people"
    ]
    return Field(
        path, f"Step {at + 1} (untick to remove it)", "group", True, fields=fields, first={}
    )


def _field(asked: Asked, path: Path, value: Any, mark: str) -> Field:
    shown = week_of(Hours(value)) if asked.type == "hours" else value
    kind, options = "number" if asked.type == "count" else asked.type, list(asked.options.items())
    return Field(path, asked.label, kind, shown, unit=asked.unit, mark=mark, options=options)

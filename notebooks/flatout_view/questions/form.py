"""A study's fields as the controls of its tab. `Form` in contract.ts is the same type."""

from typing import Any, NamedTuple

from flatout import Model
from flatout.experiments.registry import RUNS, WARMUP, Field, Offer, Request, Study, Type
from flatout.scenario import Question, Scenario
from flatout_view.questions.suggestions import offers_of
from flatout_view.questions.wording import axis_words, option_words, own_options

_YES_OR_NO = {"yes": "Yes", "no": "No"}
_IN_WORDS = {"list": option_words, "axes": axis_words}


class Form(NamedTuple):
    """It refuses no question, since it is what the reader mends one with."""

    study: Study
    controls: list[dict[str, Any]]

    @classmethod
    def of(cls, study: Study, scenario: Scenario, question: Question) -> "Form":
        model, offers = scenario.model, offers_of(study, scenario)
        # A command's link can carry any field. One that does not apply shows only while it is set.
        fields = [each for each in study.fields if each.applies(model) or question.texts(each.key)]
        if study.name == "sweep" and not any(question.texts("target")):
            # Compare's options stay in the question, and a sweep tries them only against a target.
            fields = [each for each in fields if each.key != "option"]
        fields += [each for each in (RUNS, WARMUP) if question.texts(each.key)]
        return cls(
            study, [_control(model, each, offers.get(each.name), question) for each in fields]
        )

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """With the defaults written out, so that a link outlives a change of them."""
        return [(each["key"], text) for each in self.controls for text in each["values"] if text]

    def request(self, study: Study) -> Request:
        return study.request({each["key"]: each["values"] for each in self.controls})

    @property
    def warmup(self) -> str:
        return dict(self.pairs).get(WARMUP.key) or WARMUP.default


def _control(model: Model, field: Field, offer: Offer | None, question: Question) -> dict[str, Any]:
    if field.type is Type.FLAG:
        offer = Offer(_YES_OR_NO, ["yes" if field.default else "no"])
    offer = offer or Offer({})
    texts = question.texts(field.key) or offer.default or field.texts(field.default)
    in_words = _IN_WORDS.get(field.control)
    # A suggestion's name says it all.
    suggested = {text: [offer.choices[text]] for text in texts if text in offer.choices}
    return {
        "kind": field.control,
        "key": field.key,
        "label": field.label,
        "values": [text for text in texts if text],
        "choices": [{"value": value, "label": label} for value, label in offer.choices.items()],
        "words": {text: in_words(model, text) for text in texts if text and in_words} | suggested,
        "own": own_options(model) if field.control == "list" else [],
        "placeholder": field.placeholder,
        "most": field.most,
    }

"""What the tabs propose for a scenario, and how a proposal that was taken follows a change."""

from contextlib import suppress

from flatout import InputError
from flatout.experiments.compare.options import split_name, split_option
from flatout.experiments.registry import STUDIES, Offer, Study
from flatout.scenario import Question, Scenario
from flatout.spec.renaming import Renaming, carried, renamings

# An example's own question, as Compare's options. Each name stays true whatever the sliders say.
EXAMPLES_OPTIONS = {
    "agent-team": {
        "capping agents' changes at size 2": "kinds.agent.max_size=2",
        "an AI's first review": "first-pass.aside=false,review.rework.chance=0.1",
        "having 13 engineers": "pools.team.servers=13",
    },
    "skip-review": {
        "an AI's first pass": "ai-review.aside=false,review.time.mean=36m",
        "auto-merging small changes": "review.only=[large,fix],kinds.small.defects.chance=0.2",
        "having four reviewers": "review.servers=4",
    },
    "release-train": {
        "shipping on Fridays too": "release.departs=mon-fri 10:00; mon-fri 15:00",
        "running four trains a day": (
            "release.departs=mon-thu 10:00; mon-thu 12:00; mon-thu 15:00; mon-thu 17:00"
        ),
        "working over the year's end": "holidays=none",
    },
}


def offers_of(study: Study, scenario: Scenario) -> dict[str, Offer]:
    offers = study.offers(scenario.model)
    posed = EXAMPLES_OPTIONS.get(scenario.example) if scenario.edited is None else None
    if posed and "options" in offers:
        own = {f"{name}: {settings}": name for name, settings in posed.items()}
        return offers | {"options": Offer({**own, **offers["options"].choices}, list(own))}
    return offers


def carried_over(question: Question, old: Scenario, new: Scenario) -> Question:
    """Keeps each suggestion's words true: "one more reviewer" is two of one, and four of three.

    One that the new scenario does not offer goes. What the reader typed stays as it is.
    """
    if old.model == new.model:
        return question
    renamed = list(renamings(old.model, new.model))
    if len(renamed) == 1 and new.edited is not None and old.model.name == new.model.name:
        pairs = [(key, _renamed(renamed[0], key, text)) for key, text in question.pairs]
        posed = Question(question.ask, tuple(pairs))
        return _with_suggestions(question, posed, old, new)
    return _with_suggestions(question, question, old, new)


def _renamed(renaming: Renaming, key: str, text: str) -> str:
    """Follows a station, pool or kind to its new name in a part of a question."""
    old, new = renaming.old, renaming.new
    if key == "option":
        name, body = split_name(text)
        with suppress(InputError):
            settings = carried(split_option(body), [renaming])
            return f"{name}: " * bool(name) + ",".join(map("=".join, settings.items()))
    if key in ("over", "metric"):
        path, equals, values = text.partition("=")
        prefix = f"{old}." if renaming.listing == "stations" else f"{renaming.listing}.{old}."
        if key == "metric" and path.startswith(prefix):
            return prefix.removesuffix(f"{old}.") + f"{new}." + path.removeprefix(prefix)
        return renaming.path(path) + equals + values
    if key == "target" and renaming.listing == "kinds":
        return text.replace(f" of {old} ", f" of {new} ")
    return text


def _with_suggestions(was: Question, question: Question, old: Scenario, new: Scenario) -> Question:
    if not question.texts("option"):
        return question
    names, offered = (offers_of(STUDIES["compare"], each)["options"].choices for each in (old, new))
    texts = {name: text for text, name in offered.items()}
    pairs = []
    for (key, text), (_, before) in zip(question.pairs, was.pairs, strict=True):
        if key == "option" and names.get(before) in texts:
            pairs.append((key, texts[names[before]]))
        elif key != "option" or before not in names or text != before:
            pairs.append((key, text))
    return Question(question.ask, tuple(pairs))

"""What the tabs propose for a scenario, and how a proposal that was taken follows a change."""

from flatout.experiments.registry import STUDIES, Offer, Study
from flatout.scenario import Question, Scenario

# An example's own question, as Compare's options. Each name stays true whatever the sliders say.
EXAMPLES_OPTIONS = {
    "agent-team": {
        "A cap on size": "kinds.agent.max_size=2",
        "An AI's first review": "first-pass.aside=false,review.rework.chance=0.1",
        "Having 13 engineers": "pools.team.servers=13",
    },
    "skip-review": {
        "An AI's first pass": "ai-review.aside=false,review.time.mean=36m",
        "Auto-merging small changes": "review.only=[large,fix],kinds.small.defects.chance=0.2",
        "Having four reviewers": "review.servers=4",
    },
    "release-train": {
        "Shipping on Fridays too": "release.departs=mon-fri 10:00; mon-fri 15:00",
        "Running four trains a day": (
            "release.departs=mon-thu 10:00; mon-thu 12:00; mon-thu 15:00; mon-thu 17:00"
        ),
        "Working over the year's end": "holidays=none",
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
    if old.model == new.model or not question.texts("option"):
        return question
    names, offered = (offers_of(STUDIES["compare"], each)["options"].choices for each in (old, new))
    texts = {name: text for text, name in offered.items()}
    pairs = []
    for key, text in question.pairs:
        if key != "option" or text not in names:
            pairs.append((key, text))
        elif names[text] in texts:
            pairs.append((key, texts[names[text]]))
    return Question(question.ask, tuple(pairs))

"""Options and axes in people's words. Links and commands keep their paths."""

from contextlib import suppress

from flatout import InputError, Model
from flatout.experiments.compare.options import split_name, split_option
from flatout.experiments.levers.inputs import Input, inputs_of, with_texts
from flatout.experiments.sweep.axes import parse_axis
from flatout.spec.examples import example_paths
from flatout.spec.words import change_words, input_words, place_of, settings_words, value_words

_VALUE = "<value>"
"""Where the reader's value goes in an option. fields.ts has the same mark."""


def option_words(model: Model, text: str) -> list[str]:
    """What it is called and, where that leaves it unsaid, what it sets.

    Empty for one that cannot be read, which must stay in sight to be mended.
    """
    name, body = split_name(text)
    with suppress(InputError):
        if body.startswith("{") or body in example_paths():
            return [name or ("another model" if body.startswith("{") else body)]
        with_texts(model, settings := split_option(body))
        if not name:
            return [change_words(model, settings)]
        words = settings_words(model, settings)
        return [name] if words.lower() in name.lower() else [name, words]
    return []


def axis_words(model: Model, text: str) -> list[str]:
    """What it varies."""
    with suppress(InputError):
        return [parse_axis(text, model, 2).label]
    with suppress(InputError):
        return [input_words(model, text.rpartition("=")[0] or text)]
    return []


def own_options(model: Model) -> list[dict[str, str]]:
    """For each input, the option that gives it a value of the reader's, and its value now."""
    return [_own_option(model, each) for each in inputs_of(model)]


def _own_option(model: Model, given: Input) -> dict[str, str]:
    path, label = given.path, given.label
    now = value_words(model, path, given.text)
    if place_of(model, path).is_rate:
        path, label = path.removesuffix("every.mean") + "rate", input_words(model, path)
    return {"value": f"{path}={_VALUE}", "label": label, "now": now}

"""How the scenario that a notebook's code holds meets a link's, and the one on screen."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from flatout import InputError
from flatout.scenario import Address, Scenario, pairs_of, read_link


def with_own_scenario(address: Address, own: Scenario) -> list[tuple[str, str]]:
    """The address, with the notebook's seed and settings unless it names a scenario itself."""
    pairs = pairs_of(address)
    with suppress(InputError):
        if "v" not in dict(pairs) and read_link(pairs).scenario == read_link("").scenario:
            added = pairs_of(replace(own, edited=None).query)
            return pairs + [pair for pair in added if pair[0] != "example"]
    return pairs


def after_cells(scenario: Scenario, earlier: Scenario, own: Scenario) -> Scenario:
    """The scenario on screen, once the notebook's own has changed from `earlier`."""
    if own.settings != earlier.settings:
        rest = {k: v for k, v in scenario.settings.items() if k not in earlier.settings}
        scenario = replace(scenario, settings=rest)
    if own.edited != earlier.edited:
        scenario = after_edit(scenario, earlier.edited or "", own.edited or "")
    if own.settings != earlier.settings:
        scenario = scenario.with_settings(own.settings)
    if (own.seed, own.run) != (earlier.seed, earlier.run):
        scenario = replace(scenario, seed=own.seed, run=own.run)
    return scenario


def after_edit(scenario: Scenario, earlier: str, text: str) -> Scenario:
    """A control's setting, which the cell never showed, stays unless the edit changed it too."""
    moved = scenario.with_text(text)
    settings = scenario.unforked.settings
    with suppress(InputError):
        if Scenario(edited=earlier, settings=settings).model != scenario.unforked.model:
            return moved  # another model was on screen
        was = _values(earlier, {})
        edited = _apart(was, _values(text, {}))
        kept = {}
        for path, value in settings.items():
            with suppress(InputError):  # its station may be gone
                changed = _apart(was, _values(earlier, {path: value}))
                if changed and not changed & edited and _values(text, {path: value}):
                    kept[path] = value
        together = replace(moved, settings=kept | moved.settings)
        return together if together.model else moved
    return moved


def _values(text: str, settings: dict[str, str]) -> dict[tuple[str, ...], object]:
    return dict(_leaves(Scenario(edited=text, settings=settings).model.to_data(), ()))


def _leaves(data: object, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    """By a station's name, since an edit may move it."""
    if isinstance(data, list) and data and all(isinstance(e, dict) and "name" in e for e in data):
        data = {each["name"]: each for each in data}
    if isinstance(data, dict) and path[-1:] not in (("time",), ("every",)):
        for key, value in data.items():
            yield from _leaves(value, (*path, key))
    else:
        yield path, data


def _apart(one: dict[tuple[str, ...], object], other: dict[tuple[str, ...], object]) -> set[object]:
    return {path for path in one | other if one.get(path) != other.get(path)}

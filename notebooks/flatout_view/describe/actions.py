"""What the panels ask of Python. Each change writes a model's text, and is one step to undo."""

import re
from dataclasses import asdict
from typing import Any, Protocol
from urllib.parse import urlencode

from flatout import InputError, Log
from flatout.files import decode_text
from flatout.scenario import Scenario
from flatout.spec.keys import LISTINGS, Listing
from flatout.spec.loading import parse_model
from flatout.spec.model import Model, Part
from flatout.spec.reader import located
from flatout.spec.renaming import carried
from flatout.spec.structure import Structure
from flatout.spec.words import setting_words
from flatout_view.bridge import Reply, Source
from flatout_view.bridge.part import Load
from flatout_view.describe.forms import STOPS_AT, WORKS_AT, form_of
from flatout_view.describe.interview.checks import doubts
from flatout_view.describe.interview.pages import pages_of
from flatout_view.describe.interview.questions import Answers
from flatout_view.describe.interview.writing import model_text, target_of

Data = dict[str, Any]


class View(Protocol):
    scenario: Scenario
    source: Source
    load: Load

    @property
    def history(self) -> Log | None: ...

    def take_files(self) -> list[tuple[str, bytes]]: ...


class Actions:
    def __init__(self, view: View) -> None:
        self._view = view

    def do_measure(self) -> Data:
        """What the last imported history shows, and whether it is the one on screen."""
        from flatout_view.describe.interview.measuring import measured_in

        history, is_open = self._view.history, self._view.source.is_opened
        try:
            return {"measured": history and measured_in(history), "is_open": is_open, "problem": ""}
        except InputError as error:
            problem = f"The history gives no answers, since {error}."
            return {"measured": None, "is_open": is_open, "problem": problem}

    def do_describe(self, given: Data, measured: Data, path: Any = ()) -> Data:
        answers = Answers(given, measured)
        scenario = Scenario(edited=model_text(answers), seed=self._view.scenario.seed)
        found = doubts(answers, scenario.model)
        self._view.load(scenario, step=f"describe {path}")
        # Where the engineers cannot keep up by themselves, no number of agents is the answer.
        is_behind = any(doubt.is_impossible for doubt in found)
        question = (
            {"ask": "advise"} if is_behind else {"ask": "absorb", "target": target_of(answers)}
        )
        return {
            "query": scenario.query,
            "pages": [asdict(page) for page in pages_of(answers)],
            "doubts": [asdict(doubt) for doubt in found],
            "question": urlencode(question),
        }

    def do_form(self, listing: str, name: str = "") -> Data:
        return _form(self._view.scenario.unforked.model, listing, name)

    def do_reshape(
        self, action: str, listing: Listing, name: str, value: Any = None, path: Any = ()
    ) -> Data:
        """Gives the form of the part that the reader is then at."""
        was = self._view.scenario
        structure = Structure(was.written)
        forks = was.forks
        match action:
            case "add":
                structure.add(listing, value := _free_name(was.model, listing), after=name)
                name = value
            case "set" if path == ["name"] and listing:
                renaming = structure.rename(listing, name, name := str(value or "").strip())
                forks = carried(forks, [renaming])
            case "set" if path == [WORKS_AT]:
                structure.staff(name, value)
            case "set" if path == [STOPS_AT]:
                structure.route(name, value)
            case "set":
                _set(structure, listing, name, path, value)
            case "move":
                structure.move(listing, name, value)
            case "remove":
                structure.remove(listing, name)
        try:
            scenario = Scenario(edited=structure.text(), seed=was.seed, run=was.run)
        except InputError as error:
            # It is shown under its own field, which says where.
            where = f'{listing.removesuffix("s")} "{name}", ' * bool(name)
            raise InputError(re.sub(rf"^{re.escape(where)}[\w.]+: ", "", str(error))) from None
        notes = structure.notes
        for fork, text in forks.items():
            if _fits(scenario, fork, text):
                scenario = scenario.with_settings({fork: text})
            else:
                notes.append(f"The fork “{setting_words(was.model, fork, text)}” went with it.")
        # Typing in one box is one step to undo.
        step = f"structure {action} {listing} {path or name}"
        self._view.load(scenario, step=step)
        return _form(scenario.unforked.model, listing, name) | {"note": " ".join(notes)}

    def do_download(self, query: str) -> Reply:
        """An ordinary model file, with the settings and the forks written into it."""
        scenario = Scenario.from_link(query)
        structure = Structure(scenario.written)
        forks = scenario.model.changes[len(scenario.base.changes) :]
        if forks:
            changes = [*(structure.data.get("changes") or ()), *(fork.to_data() for fork in forks)]
            structure.set("", "", "changes", changes)
        name = re.sub(r"\W+", "-", scenario.model.name or "").strip("-").lower() or "team"
        return Reply(content=structure.text().encode(), save_as=f"{name}.yaml")

    def do_upload(self) -> list[Data]:
        """Each file as a team, or else with its problem."""
        read = []
        for name, content in self._view.take_files():
            try:
                with located(name):
                    model = parse_model(text := decode_text(content))
                read.append({"name": model.name or name, "query": Scenario(edited=text).query})
            except InputError as error:
                read.append({"problem": str(error)})
        return read

    def do_open(self, query: str) -> None:
        self._view.load(Scenario.from_link(query))


def _form(model: Model, listing: str, name: str) -> Data:
    """Of the model itself, where the part is gone."""
    parts: dict[tuple[str, str], Part] = {
        (each, part.name): part for each in LISTINGS for part in getattr(model, each)
    }
    outline = {each: [name for of, name in parts if of == each] for each in LISTINGS}
    if model.arrivals.every or model.arrivals.backlog:
        parts["arrivals", ""] = model.arrivals
    subject = (listing, name) if (listing, name) in parts else ("", "")
    return {
        "outline": outline,
        "has_arrivals": ("arrivals", "") in parts,
        "subject": subject,
        "fields": [asdict(field) for field in form_of(model, parts.get(subject, model))],
    }


def _free_name(model: Model, listing: Listing) -> str:
    taken = {part.name for part in getattr(model, listing)}
    new = f"new {listing.removesuffix('s')}"
    return next(n for n in (new, *(f"{new} {at}" for at in range(2, 99))) if n not in taken)


def _set(structure: Structure, listing: str, name: str, path: list[str], value: Any) -> None:
    key, *below = path
    if key == "every" and isinstance(value, str) and " a " in value:
        key = "rate"
    if value is None and key == "every":
        structure.set(listing, name, "rate", None)
    structure.set(listing, name, key, _with(structure.part(listing, name).get(key), below, value))


def _with(old: Any, path: list[str], value: Any) -> Any:
    """`old` with a value deep inside it. A mapping that is left empty goes."""
    if not path:
        return value
    new = dict(old or {})
    new[path[0]] = _with(new.get(path[0]), path[1:], value)
    return {key: each for key, each in new.items() if each is not None} or None


def _fits(scenario: Scenario, fork: str, text: str) -> bool:
    try:
        return bool(scenario.with_settings({fork: text}).model)
    except InputError:
        return False

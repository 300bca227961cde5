"""The model's text, to read and edit. model-text.widget.ts is its view.

Not marimo's code editor: a cell must rebuild that to change its text, and it then reports the new
text back as an edit, late enough to undo a newer change.
"""

import re

from flatout import InputError
from flatout.scenario import Scenario
from flatout.spec.keys import LISTINGS
from flatout.spec.words import settings_words
from flatout.spec.yaml_edit import with_changes
from flatout_view.bridge.build_files import bundle
from flatout_view.bridge.part import Load, Part
from flatout_view.bridge.widget import trait


class ModelText(Part):
    _esm = bundle("model-text")

    offer = trait({"text": "", "query": "", "note": "", "names": {}})
    """The scenario's text, its query, a note of the settings that the text lacks, and its names."""

    def __init__(self, load: Load) -> None:
        super().__init__()
        self._load = load
        self.on_show(self._follow)

    def do_type(self, text: str, since: str) -> dict[str, str]:
        """Runs a draft of the scenario `since`, once it has what the controls changed after that.

        Gives the draft as it then is, the scenario that it is in step with, and its error.
        """
        now = self.scenario
        if since and since != now.query:
            then = Scenario.from_link(since)
            if (then.example, then.edited) == (now.example, now.edited):
                before, after = (each.unforked.model.to_data() for each in (then, now))
                if (merged := with_changes(text, before, after)) is not None:
                    text, since = merged, now.query
        try:
            self._load(typed := now.with_text(text), step="text")
        except InputError as error:
            mend = " Remove the fork above the timeline." if "the fork at" in str(error) else ""
            said = re.sub("^line", "Line", str(error)) + "." * (str(error)[-1] != "?")
            problem = f"{said} The last good run is still shown.{mend}"
            return {"text": text, "since": since or now.query, "problem": problem}
        return {"text": text, "since": typed.query, "problem": ""}

    def do_return(self, query: str) -> None:
        """To the scenario that a draft was written over."""
        self._load(Scenario.from_link(query))

    def do_help(self) -> object:
        from flatout_view.model_text.keys_help import keys_help

        return keys_help()

    def _follow(self) -> None:
        scenario = self.scenario
        apart = settings_words(scenario.model, scenario.unwritten)
        note = apart and f"The run also has, apart from this text: {apart}."
        names = {each: [part.name for part in getattr(scenario.base, each)] for each in LISTINGS}
        self.offer = {"text": scenario.text, "query": scenario.query, "note": note, "names": names}

"""The tabs as a widget. `Traits` in contract.ts is the same type."""

from functools import cached_property
from typing import TYPE_CHECKING

from flatout.experiments.registry import STUDIES
from flatout.scenario import Address, pairs_of, read_question
from flatout_view.bridge.build_files import bundle
from flatout_view.bridge.part import Load, Part
from flatout_view.bridge.widget import trait

if TYPE_CHECKING:
    from flatout_view.questions.asking import Asking


class Questions(Part):
    _esm = bundle("questions")

    tabs = trait([{"value": s.name, "label": s.tab} for s in STUDIES.values() if s.tab])
    linked = trait("")
    """The address's question, which the view asks once it is on the page."""
    form = trait({"query": "", "intro": "", "fields": []})
    answer = trait("")
    stale = trait(False)
    loaded = trait("")
    time_left = trait("")
    pair_title = trait("")
    baseline = trait(b"")
    option = trait(b"")

    def __init__(self, address: Address, load: Load) -> None:
        question = read_question(pairs_of(address))
        super().__init__(linked=question.query if question.ask else "")
        self._load = load

    @cached_property
    def actions(self) -> "Asking":
        from flatout_view.questions.asking import Asking

        return Asking(self, self._load)

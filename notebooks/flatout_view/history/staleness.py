"""Marks a fit or a backtest that was not made with what the boxes now hold."""

from collections.abc import Callable, Mapping

People = Mapping[str, int | None]
Efforts = Mapping[str, str]

_STALE = (
    '<p class="h-question" role="status">This {0} is stale: it was made with other {1}. '
    "Press {2} to make it again.</p>"
)


class Staleness:
    def __init__(self, draw: Callable[..., None]) -> None:
        self._draw = draw
        self._made_with: dict[str, tuple[People, Efforts | None]] = {}
        self._efforts: Efforts = {}

    def making(self, part: str, people: People, efforts: Efforts | None = None) -> None:
        """Without `efforts`, the part does not depend on them."""
        self._made_with[part] = people, efforts
        self.compare(people, efforts)

    def forget(self, part: str) -> None:
        self._made_with.pop(part, None)
        self._draw(**{f"stale_{part}": ""})

    def compare(self, people: People | None, efforts: Efforts | None = None) -> None:
        """No `people` stands for boxes that hold no valid counts."""
        self._efforts = self._efforts if efforts is None else efforts
        marks = {}
        for part, (used_people, used_efforts) in self._made_with.items():
            other = "times of work" * (used_efforts not in (None, self._efforts))
            other = "head counts" if used_people != people else other
            marks[f"stale_{part}"] = other and _STALE.format(part, other, part.capitalize())
        self._draw(**marks)

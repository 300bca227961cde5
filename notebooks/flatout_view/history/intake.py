"""Which files are in hand. A history that was read stays in use until another has been."""

from dataclasses import replace

from flatout.history.importing import AmbiguousDatesError, UnclearStatusError
from flatout.history.importing.formats import PULLS, RUNS
from flatout.log.header import History
from flatout_view.history.reading import File, Reading

Opened = tuple[str, History] | None
"""The title and the header of an imported log that is on screen."""


class Intake:
    """Each method gives a reading that has been read, and only `accept` changes anything."""

    def __init__(self) -> None:
        self.held: Reading | None = None
        """The last that gave a history."""
        self.latest: Reading | None = None
        """The one whose controls are shown, which may have been refused."""
        self._chosen_zone: str | None = None

    def accept(self, reading: Reading, *, is_zone_chosen: bool = False) -> None:
        self.latest = reading
        if reading.found:
            self.held = reading
        is_asked = isinstance(reading.refusal, AmbiguousDatesError | UnclearStatusError)
        if is_zone_chosen and (reading.found or is_asked):
            self._chosen_zone = reading.options.get("zone", "UTC")

    def dropping(self, files: list[File], browser_zone: str, opened: Opened = None) -> Reading:
        """They replace those in hand, except that runs and pull requests join each other.

        A newer export of the history in hand, or else of the one `opened`, takes its choices.
        """
        held = None if self.held and self.held.sample_title else self.held
        again = _again(files, held, opened)
        if again and again.found and _is_newer(again, held, opened):
            return again
        alone = self.afresh(files, browser_zone)
        if again and _is_newer(alone, held, opened):
            return again  # refused, since reading it without the choices would change its meaning
        if not (held and held.found):
            return alone
        had = {source.name: source.format for source in held.found.files}
        if _formats(alone) == {RUNS.name} and PULLS.name in had.values():
            return _with(
                held, [file for file in held.files if had.get(file[0]) != RUNS.name], files
            )
        return _beside_runs(held, files, alone) if _is_of_runs(held, alone) else alone

    def afresh(self, files: list[File], browser_zone: str) -> Reading:
        return Reading(files, {"zone": self._chosen_zone or browser_zone}).read()

    def adding(self, files: list[File], browser_zone: str, opened: Opened = None) -> Reading:
        """Files that were refused are left behind, unless all that they need is an answer."""
        is_asked = self.latest and isinstance(
            self.latest.refusal, AmbiguousDatesError | UnclearStatusError
        )
        base = self.latest if is_asked else self.held
        if base is None or base.sample_title:
            return self.dropping(files, browser_zone, opened)
        if _formats(base) == {RUNS.name} and _is_of_runs(
            base, alone := self.afresh(files, browser_zone)
        ):
            return _beside_runs(base, files, alone)
        return _with(base, base.files, files)

    def removing(self, position: int) -> Reading | None:
        """None if no file would be left."""
        if self.latest is None:
            return None
        files = [file for at, file in enumerate(self.latest.files) if at != position]
        if self.held and files == self.held.files:
            return self.held
        return _with(self.latest, files, []) if files else None


def _again(files: list[File], held: Reading | None, opened: Opened) -> Reading | None:
    """The files, read with the choices that were made for the history before them."""
    if held:
        if not held.has_choices:
            return None
        return replace(held, files=files, layouts=[], like=held.title, remark="").read()
    if opened and opened[1].choices:
        return replace(Reading.with_choices(files, opened[1].choices), like=opened[0]).read()
    return None


def _is_newer(reading: Reading, held: Reading | None, opened: Opened) -> bool:
    """Whether it has the format of the history before it, and most of its headers."""
    if not (held and held.found):
        return opened is not None and opened[1].source in _formats(reading)
    headers = set(
        reading.found.headers if reading.found else getattr(reading.refusal, "headers", ())
    )
    before = set(held.found.headers)
    # A file that needs the same choices to be understood may seem to have another format.
    is_alike = held.found.format in _formats(reading) or headers == before
    return is_alike and 2 * len(headers & before) > len(headers | before)


def _is_of_runs(held: Reading, dropped: Reading) -> bool:
    return _formats(held) == {RUNS.name} and _formats(dropped) == {PULLS.name}


def _beside_runs(runs: Reading, files: list[File], alone: Reading) -> Reading:
    """Pull requests are worth more than runs, so runs that cannot join them are left out."""
    joined = _with(runs, runs.files, files)
    if joined.found or not alone.found:
        return joined
    reason = str(joined.refusal).partition("\n")[0].partition(". It has")[0]
    return replace(alone, remark=f"The runs are left out, since they cannot join these: {reason}.")


def _formats(reading: Reading) -> set[str]:
    if reading.found:
        return {source.format for source in reading.found.files}
    return {getattr(reading.refusal, "format", "")}


def _with(base: Reading, kept: list[File], added: list[File]) -> Reading:
    files = [file for file in kept if file not in added] + added
    # A format is chosen for one file, and would be forced on the runs or pull requests beside it.
    options = {k: v for k, v in base.options.items() if (k, v) != ("format", RUNS.name)}
    return replace(base, files=files, options=options, layouts=[], remark="").read()

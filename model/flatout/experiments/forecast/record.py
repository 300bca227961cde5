"""How a count's forecast fared at earlier moments of a history."""

from dataclasses import asdict, dataclass
from typing import Any

from flatout.experiments.forecast.ask import counted, span_words
from flatout.log.calendar import Calendar
from flatout.spec.durations import DAY

_FEWEST_CUTS_TO_DOUBT = 8
_POOR_RECORD = 0.7


@dataclass(frozen=True)
class Cut:
    """What "at least this many, with 85% confidence" was at an earlier moment, and what came."""

    at_us: int
    promised: int
    usual: int
    actual: int


@dataclass(frozen=True)
class Record:
    ahead_us: int
    cuts: tuple[Cut, ...]

    @property
    def kept(self) -> int:
        return sum(cut.actual >= cut.promised for cut in self.cuts)

    @property
    def usual_kept(self) -> int:
        return sum(cut.actual >= cut.usual for cut in self.cuts)

    @property
    def is_poor(self) -> bool:
        count = len(self.cuts)
        return count >= _FEWEST_CUTS_TO_DOUBT and self.kept < _POOR_RECORD * count

    @property
    def verdict(self) -> str:
        count = len(self.cuts)
        if not count:
            return "This history is too short to test the forecast on, so it has no record yet."
        empty = sum(not cut.promised for cut in self.cuts)
        trivially = f" In {empty} of them the 85% figure was 0, which cannot fail." * bool(empty)
        return (
            f"On this history's own past, the 85% figure held in {self.kept} of "
            f"{counted(count, 'test')} ({self.kept / count:.0%}), looking "
            f"{span_words(self.ahead_us)} ahead.{trivially} The usual method, which resamples past "
            f"throughput, held in {self.usual_kept}."
        )

    def to_data(self, calendar: Calendar) -> dict[str, Any]:
        count = len(self.cuts)
        rows = [asdict(cut) for cut in self.cuts]
        return {
            "verdict": self.verdict,
            "days": self.ahead_us / DAY,
            "cuts": count,
            "kept": self.kept / count if count else None,
            "usual_kept": self.usual_kept / count if count else None,
            "forecasts": [{"now": calendar.text(row.pop("at_us")), **row} for row in rows],
        }

"""Where one pull request was at each moment, from its rounds of review and its pushes."""

from bisect import bisect_left

from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.github.reviews import Round
from flatout.history.importing.github.runs import NEVER, TRIGGER_US, Push

STATIONS = ("draft", "code", "ci", "review", "merge")
DRAFT, CODE, CI, REVIEW, MERGE = range(5)

Stop = tuple[int, int, int]
"""A station, when the visit began, and when its work started or MISSING."""
_ENDED, _REVIEWED, _PUSHED = range(3)  # the order of ties


def route(created_us: int, left_us: int, rounds: list[Round], pushes: list[Push]) -> list[Stop]:
    """`left_us` is NEVER while it is open. Only the first push may be older than it."""
    walk = _Walk(created_us, left_us, rounds, pushes)
    moments = [(each.at_us, _REVIEWED, at) for at, each in enumerate(rounds)]
    for at, push in enumerate(pushes):
        if push is not walk.running and push.ended_us > created_us:
            moments.append((push.queued_us, _PUSHED, at))
        if created_us < push.ended_us < NEVER:
            is_instant = push.ended_us == push.queued_us
            moments.append((push.ended_us, _PUSHED + 1 if is_instant else _ENDED, at))
    for at_us, what, at in sorted(moments):
        if at_us > left_us:
            break
        if what == _REVIEWED:
            walk.reviewed(at)
        elif what == _PUSHED:
            walk.pushed(pushes[at])
        else:
            walk.ended(pushes[at])
    return walk.stops


def with_drafts(stops: list[Stop], spans: list[tuple[int, int]], left_us: int) -> list[Stop]:
    """Whatever else happens to a draft, it is its author's. Then it goes on from where it was."""
    for since_us, until_us in spans:
        if since_us >= left_us and since_us > stops[0][1]:
            break
        before = [(at, us, start if start <= since_us else MISSING) for at, us, start in stops]
        resumed = [(station, until_us, MISSING) for station, us, _ in stops if us <= until_us][-1:]
        after = [*resumed, *(stop for stop in stops if stop[1] > until_us)]
        stops = [stop for stop in before if stop[1] < since_us]
        stops += [(DRAFT, since_us, MISSING), *(after if until_us < left_us else ())]
    return stops


class _Walk:
    def __init__(
        self, created_us: int, left_us: int, rounds: list[Round], pushes: list[Push]
    ) -> None:
        self._left_us, self._rounds = left_us, rounds
        self._approved = False
        self.stops: list[Stop] = []
        self.running: Push | None = None
        self._latest = first = pushes[0] if pushes else None
        self._pushed_us = [push.queued_us for push in pushes if not push.is_merging]
        self._merges_us = [push.queued_us for push in pushes if push.is_merging]
        if first is None or first.is_merging:
            self._go(REVIEW, created_us)
        elif first.ended_us <= created_us:
            self._go(CODE if first.failed and len(pushes) > 1 else REVIEW, created_us)
        elif first.queued_us <= created_us + TRIGGER_US:
            self._test(first, created_us)
        else:
            is_reviewed_first = rounds and rounds[0].at_us < first.queued_us
            self._go(REVIEW if is_reviewed_first else CODE, created_us)

    @property
    def _station(self) -> int:
        return self.stops[-1][0]

    def pushed(self, push: Push) -> None:
        # A push that nobody asked for does not take a pull request out of review unless it fails.
        self._latest = push
        if push.is_merging:
            self._approved = True
            if self._station != MERGE:
                self._go(MERGE, push.queued_us)
        elif self._station == CODE:
            self._test(push, push.queued_us)
        elif self._station == CI:
            self.running = push

    def ended(self, push: Push) -> None:
        if push is not self._latest or self._station == CODE:
            return
        if push.failed and self._is_mended(push.ended_us, NEVER):
            self._go(CODE, push.ended_us)
        elif push.failed and push.is_merging and self._merges_us[-1] >= push.ended_us:
            self._go(MERGE, push.ended_us)  # it joins the queue again as it is
        elif self._station == CI:
            self._go(MERGE if self._approved else REVIEW, push.ended_us)

    def reviewed(self, position: int) -> None:
        at_us, self._approved = self._rounds[position]
        following = self._rounds[position + 1 : position + 2]
        if self._approved:
            is_stuck = self._station == CODE and not self._is_pushed(at_us, NEVER)
            if self._station == REVIEW or is_stuck:
                self._go(MERGE, at_us)
        elif self._station != CODE:
            is_mended = self._is_mended(at_us, following[0].at_us if following else NEVER)
            self._go(CODE if self._pushed_us and is_mended else REVIEW, at_us)

    def _is_pushed(self, from_us: int, to_us: int) -> bool:
        following = bisect_left(self._pushed_us, from_us)
        return following < len(self._pushed_us) and self._pushed_us[following] <= to_us

    def _is_mended(self, from_us: int, to_us: int) -> bool:
        """False if it went on with no new push: a failure was overruled, or a request withdrawn."""
        is_last_word = to_us == NEVER and not any(each.at_us > from_us for each in self._rounds)
        is_last_word &= not any(at_us >= from_us for at_us in self._merges_us)
        has_stopped = self._left_us in (NEVER, from_us)
        return self._is_pushed(from_us, to_us) or (is_last_word and has_stopped)

    def _test(self, push: Push, at_us: int) -> None:
        self._go(CI, at_us)
        self.running = push
        if push.started_us != MISSING:
            self.stops[-1] = (CI, at_us, min(max(push.started_us, at_us), self._left_us))

    def _go(self, station: int, at_us: int) -> None:
        if self.stops and self.stops[-1][2] > at_us:  # it left before its run had started
            self.stops[-1] = (*self.stops[-1][:2], MISSING)
        self.stops.append((station, at_us, MISSING))

"""Searches over whole numbers, for tests that are slow and that more of anything never fails."""

import heapq
from collections.abc import Callable, Sequence

from flatout.experiments.runs.trials import Work

Counts = tuple[int, ...]
Test = Callable[[Counts], Work[bool]]


def least(passes: Callable[[int], Work[bool]], guess: int, most: int) -> Work[int | None]:
    """The smallest number from 1 to `most` that passes, in few tries if `guess` is near."""
    failing, passing = 0, most + 1
    tried, step = min(max(guess, 1), most), 1
    while passing - failing > 1:
        if (yield from passes(tried)):
            passing = tried
        else:
            failing = tried
        if passing > most:
            tried = min(failing + step, most)
        elif not failing:
            tried = max(passing - step, 1)
        else:
            tried = (failing + passing) // 2
        step *= 2
    return passing if passing <= most else None


def lightest(
    passes: Test, floor: Counts, weights: Sequence[float], most_tries: int
) -> Work[list[Counts]]:
    """All that pass at the least weight, or none if `most_tries` are not enough to know.

    Counts rise from `floor`, but only where the weight is above zero.
    """

    def weight(counts: Counts) -> float:
        return round(sum(n * w for n, w in zip(counts, weights, strict=True) if w), 6)

    found: list[Counts] = []
    frontier, seen = [(weight(floor), floor)], {floor}
    for _ in range(most_tries):
        if not frontier or (found and frontier[0][0] > weight(found[0])):
            break
        counts = heapq.heappop(frontier)[1]
        if (yield from passes(counts)):
            found.append(counts)
            continue
        for index in (index for index, each in enumerate(weights) if each):
            if (more := replaced(counts, index, counts[index] + 1)) not in seen:
                seen.add(more)
                heapq.heappush(frontier, (weight(more), more))
    return found


def replaced(counts: Counts, index: int, count: int) -> Counts:
    return (*counts[:index], count, *counts[index + 1 :])

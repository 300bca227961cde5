"""Runs the corpus on several paths, and compares each with the first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from flatout.conformance.corpus import Case
from flatout.conformance.paths import EnginePath, Fingerprint
from flatout.engines.core_plan import RefusalError, beyond_the_core
from flatout.engines.running import Progress
from flatout.errors import InputError
from flatout.log.diff import Divergence, first_difference


@dataclass(frozen=True)
class Mismatch:
    case: Case
    reason: str
    difference: Divergence | None = None
    """Where the logs part, if they do. The reference is on the left."""


@dataclass
class Agreement:
    path: str
    agreed: Counter[str] = field(default_factory=Counter)
    """Cases, by group."""
    refused: Counter[str] = field(default_factory=Counter)
    """Cases beyond the core of the model that the path declined, by group."""
    first_mismatch: Mismatch | None = None


def compare_paths(
    reference: EnginePath,
    paths: Sequence[EnginePath],
    cases: Sequence[Case],
    progress: Progress | None = None,
) -> list[Agreement]:
    results = [Agreement(path.name) for path in paths]
    for done, case in enumerate(cases, start=1):
        expected = reference.fingerprint(case)
        for path, result in zip(paths, results, strict=True):
            try:
                found = path.fingerprint(case)
            except (InputError, ValueError) as error:
                # Every engine owes the core, so that none can pass by refusing.
                if isinstance(error, RefusalError) and any(beyond_the_core(case.model)):
                    result.refused[case.group] += 1
                elif result.first_mismatch is None:
                    result.first_mismatch = Mismatch(case, f"it failed: {error}")
                continue
            if found == expected:
                result.agreed[case.group] += 1
            elif result.first_mismatch is None:
                difference = first_difference(reference.log(case), path.log(case))
                result.first_mismatch = Mismatch(case, _reason(expected, found), difference)
        if progress:
            progress(done / len(cases))
    return results


def _reason(expected: Fingerprint, found: Fingerprint) -> str:
    if found.hash != expected.hash:
        return f"the run hash is {found.hash[:12]}, not {expected.hash[:12]}"
    pairs = enumerate(zip_longest(expected.numbers, found.numbers, fillvalue="absent"))
    at, (right, wrong) = next((at, pair) for at, pair in pairs if pair[0] != pair[1])
    return f"the events agree, but number {at} of the summary is {wrong}, not {right}"

"""What moving each input did to the advice, and what is said of it."""

from dataclasses import dataclass
from typing import Any

from flatout.experiments.answers import Answer, Provenance, Table
from flatout.experiments.levers.inputs import Input, Unit, as_text
from flatout.experiments.runs.intervals import Estimate
from flatout.experiments.runs.trials import Setup
from flatout.experiments.targets import Target
from flatout.log.claims import Claim, Says, listed
from flatout.log.metric_table import UNDEFINED, describe
from flatout.spec.durations import HOUR, MINUTE
from flatout.spec.model import Model
from flatout.spec.words import duration_words, is_assumed

SWING = 0.25
NOTHING = "no single change"
LADDERS = ((1 - SWING, 0.5), (1 + SWING, 2.0))
_METHOD = (
    f"Each time and chance is moved by ±{SWING:.0%} while the rest stay as they are, and the "
    "advice is worked out again. For the inputs that matter most, a flip is found by bisection "
    "between half and double the input, so its value is approximate."
)


@dataclass(frozen=True)
class Flip:
    factor: float
    value: str
    settings: dict[str, str]
    instead: str


@dataclass(frozen=True)
class Swing:
    """One input, 25% lower and 25% higher, and the nearest flip on each side."""

    input: Input
    low: Estimate
    high: Estimate
    flips: tuple[Flip, ...]
    reach: tuple[float, float]
    """The factors between which the advice was worked out again."""

    @property
    def width(self) -> float:
        return abs((self.high.mean or 0) - (self.low.mean or 0))

    def text(self, factor: float = 1) -> str:
        return value_text(self.input, factor)

    def said(self, factor: float = 1) -> str:
        """`text` as people say it: "25%", "30 min"."""
        value = self.input.value * factor
        if self.input.unit is Unit.CHANCE:
            return f"{100 * min(value, 1):.3g}%"
        return duration_words(value) if self.input.unit is Unit.DURATION else self.text(factor)

    def row(self) -> dict[str, Any]:
        below, above = (
            next((flip for flip in self.flips if (flip.factor > 1) == is_above), None)
            for is_above in (False, True)
        )
        return {
            "input": self.input.path,
            "value": self.text(),
            "at_minus_25": self.low.mean,
            "at_plus_25": self.high.mean,
            "flips_below": below and below.value,
            "then_below": below and below.instead,
            "flips_above": above and above.value,
            "then_above": above and above.instead,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity(Answer):
    setup: Setup
    target: Target | None
    tolerance: float
    varied: Model
    """The model as it is or, with a target, with the recommended or else unlimited servers."""
    recommendation: str
    metric: str
    centre: Estimate
    """`metric` in `varied`."""
    swings: tuple[Swing, ...]
    """The widest first."""
    ties: tuple[str, ...] = ()
    """The changes that are as good as the recommendation."""
    _is_proven: bool = True
    """False where another change may be better, and the runs cannot tell."""
    _catch: str = ""
    """The recommendation's, as a clause."""

    def claims(self) -> list[Claim]:
        catch = Claim(f"The catch in {self.recommendation} is that {self._catch}.")
        return self._to_measure() + self._robustness() + [catch] * bool(self._catch)

    def _is_assumed(self, swing: Swing) -> bool:
        return is_assumed(self.setup.model, swing.input.path)

    def _label(self, swing: Swing) -> str:
        return swing.input.label + " (assumed)" * self._is_assumed(swing)

    def _to_measure(self) -> list[Claim]:
        inputs = [swing.input for swing in self.swings if self._is_assumed(swing)]
        if not inputs:
            return []
        first = f"Measure the {inputs[0].label} first"
        if len(inputs) == 1:
            return [Claim(f"{first}: it is only assumed.")]
        return [Claim(f"{first}: of {len(inputs)} inputs that are only assumed, it matters most.")]

    def _robustness(self) -> list[Claim]:
        subject, claims = f"The recommendation, {self.recommendation},", []
        if self.ties:
            tie = f"{subject} is tied with {listed(list(self.ties))}, so any may come out ahead."
            subject, claims = "That advice", [Claim(tie, Says.TIED, self.ties)]
        elif self.recommendation == NOTHING:
            subject, claims = "That finding", [Claim(f"{NOTHING.capitalize()} clearly helps.")]
        flips = [(swing, flip) for swing in self.swings for flip in swing.flips]
        nearest = min(flips, key=lambda pair: abs(pair[1].factor - 1), default=None)
        tried = [s for s in self.swings if s.reach[0] <= 1 - SWING and s.reach[1] >= 1 + SWING]
        if not self.swings:
            return [*claims, Claim("The model has no time or chance to vary.")]
        is_near = nearest is not None and abs(nearest[1].factor - 1) <= SWING
        if is_near and self.recommendation == NOTHING and not self._is_proven:
            text = f"{self.setup.runs:,} runs are too few to rule out a change that does."
            return [*claims, Claim(text, Says.UNPROVEN)]
        if is_near:
            claims.append(Claim(f"{subject} is not safe from a 25% error in one input."))
        elif untried := [swing.input.label for swing in self.swings if swing not in tried]:
            text = f"{subject} could not be tried with a 25% error in {listed(untried)}"
            claims.append(Claim(f"{text}, since that model cannot be run.", Says.UNPROVEN))
        elif not self._is_proven:
            text = f"{subject} is the same with a 25% error in one input"
            doubt = f"{self.setup.runs:,} runs are too few to rule out a better change"
            return [*claims, Claim(f"{text}, but {doubt}.", Says.UNPROVEN)]
        else:
            text = f"{subject} is safe from a 25% error in one input."
            claims.append(Claim(text, Says.SAFE, tuple(swing.input.path for swing in tried)))
        if nearest:
            swing, flip = nearest
            text = (
                f"It flips when the {swing.input.label} {'rises' if flip.factor > 1 else 'falls'} "
                f"from {swing.said()} to about {swing.said(flip.factor)} ({flip.factor - 1:+.0%}): "
                f"then {flip.instead}."
            )
            return [*claims, Claim(text, Says.FLIPS, (swing.input.path,))]
        far = sum(swing.reach == (0.5, 2.0) for swing in self.swings)
        which = "any one input" if far == len(self.swings) else f"any of {far} inputs"
        return claims + [Claim(f"It holds when {which} is halved or doubled.")] * bool(far)

    def tables(self) -> list[Table]:
        metric = describe(self.metric)
        means = [end.mean for swing in self.swings for end in (swing.low, swing.high)]

        def cells(swing: Swing) -> list[str]:
            found = {flip.factor > 1: swing.said(flip.factor) for flip in reversed(swing.flips)}
            flips = (
                found.get(far > 1)
                or (UNDEFINED if far == reach else f"not sought past {swing.said(reach)}")
                for reach, (_, far) in zip(swing.reach, LADDERS, strict=True)
            )
            ends = (metric.text(end.mean, means) for end in (swing.low, swing.high))
            return [self._label(swing), swing.said(), *ends, *flips]

        heads = ["Input", "Value", f"{metric.column}, input 25% lower", "Input 25% higher"]
        rows = [cells(swing) for swing in sorted(self.swings, key=self._is_assumed, reverse=True)]
        return [Table("The inputs", [*heads, "Flips below", "Flips above"], rows)]

    def provenance(self) -> Provenance:
        request = {"target": self.target and str(self.target), "tolerance": self.tolerance}
        return Provenance("sensitivity", request, "How sure is the advice?", _METHOD)

    def to_data(self) -> dict[str, Any]:
        """As `flatout sensitivity --json` prints it."""
        inputs = [
            {
                "input": swing.input.path,
                "value": swing.text(),
                "low": {"value": swing.text(1 - SWING)} | vars(swing.low),
                "high": {"value": swing.text(1 + SWING)} | vars(swing.high),
                "searched": list(swing.reach),
                "flips": [vars(flip) for flip in swing.flips],
            }
            for swing in self.swings
        ]
        return self._common_data() | {
            "target": self.target and str(self.target),
            "recommendation": self.recommendation,
            "ties": list(self.ties),
            "metric": self.metric,
            "centre": vars(self.centre),
            "inputs": inputs,
        }

    def rows(self) -> list[dict[str, Any]]:
        return [swing.row() for swing in self.swings]


def value_text(guess: Input, factor: float, whole_minutes_from: int = HOUR) -> str:
    value = guess.value * factor
    if guess.unit is Unit.CHANCE:
        return f"{min(value, 1):.3g}"
    if guess.unit is Unit.NUMBER:
        return f"{value:,.2f}".rstrip("0").rstrip(".")
    is_long = value >= whole_minutes_from
    return as_text(guess.unit, round(value / MINUTE) * MINUTE if is_long else value)

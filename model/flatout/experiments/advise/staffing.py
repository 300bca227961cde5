"""The cheapest staffing that meets a target, and what is said of it."""

from dataclasses import dataclass
from typing import Any

from flatout.experiments.answers import OF_THE_MEAN, Answer, Provenance, Table, slow_to_settle
from flatout.experiments.by_kind import kinds_levels
from flatout.experiments.levers.crews import crews_of, weekly_hours
from flatout.experiments.registry import DEFAULT_TOLERANCE
from flatout.experiments.runs.trials import Setup, Trial
from flatout.experiments.targets import Target
from flatout.log.claims import Claim, Says, days_per_working_day, listed
from flatout.log.metric_table import COST, LEAD_TIME, ON_TIME, THROUGHPUT, describe
from flatout.spec.fitted import stage_of
from flatout.spec.network import is_endless, pools_of
from flatout.spec.traffic import final_era, sends_back

AS_MODELLED = "as modelled"
_NEXT_TO_NOTHING = 0.005
_MOST_SPELLED_OUT = 4
_METHOD = (
    "The search runs staffings on the same seeds, and the one it picks is run again on fresh "
    "seeds. An overloaded line never meets a deadline. A deadline counts the wait at the door, and "
    "a dropped ticket misses it."
)


@dataclass(frozen=True, eq=False)
class Team:
    """One staffing, and how it did."""

    servers: dict[str, int]
    settings: dict[str, str]
    trial: Trial
    meets: bool
    words: dict[str, str]
    """Each count as a sentence gives it, such as "5 reviewers"."""
    heads: int
    """People only, unless the model has none."""

    @property
    def label(self) -> str:
        return listed(list(self.words.values()) or ["as it is"])

    def outcome(self, target: Target) -> str:
        """With the reason, wherever the figure beside it would not give that."""
        reached = self.trial.mean(target.metric) or 0
        if self.meets:
            return "meets it" + ", but the backlog grows" * self.trial.overloaded
        if target.is_met(self.trial):
            return "misses it on fresh seeds"
        if reached >= target.at_least:
            return "misses it: overloaded, so a longer run would"
        is_close = target.amount(reached) == target.amount(target.at_least)
        return f"{'just ' * is_close}misses it" + ", overloaded" * self.trial.overloaded

    @property
    def cost(self) -> float:
        """Over the horizon, at the model's prices. Without any, the head count."""
        priced = self.trial.mean(COST)
        return self.heads if priced is None else priced

    def to_data(self, target: Target) -> dict[str, Any]:
        metrics = list(dict.fromkeys([target.metric, THROUGHPUT, LEAD_TIME, COST]))
        own: dict[str, Any] = {
            "servers": self.servers,
            "settings": self.settings,
            "meets": self.meets,
        }
        own |= {"outcome": self.outcome(target), "seed": self.trial.seed}
        return own | self.trial.to_data(metrics)


@dataclass(frozen=True, eq=False, repr=False)
class Staffing(Answer):
    setup: Setup
    target: Target
    today: Team
    """The staffing that the model ends with."""
    unlimited: Trial
    """With as many servers as there is work for."""
    best: Team | None
    confirmation: Team | None
    """The best again, on seeds that the search never saw."""
    teams: tuple[Team, ...]
    """Those that were run, the cheapest first."""
    is_exhaustive: bool
    """Whether every cheaper staffing was ruled out."""

    @property
    def is_priced(self) -> bool:
        return self.today.trial.mean(COST) is not None

    @property
    def cost_heading(self) -> str:
        if self.is_priced:
            return "Cost a day"
        return "Head count" if weekly_hours(self.setup.model) else "Servers"

    def claims(self) -> list[Claim]:
        best, again, target = self.best, self.confirmation, self.target
        if best is None or again is None:
            return [Claim(f"No staffing meets {target}. {self._why_not}", Says.OUT_OF_REACH)]
        confirmed = Claim(self._confirmed(again))
        if not best.servers:
            opening = "Every station has unlimited servers, so there is no staffing to choose"
            return [Claim(f"{opening} for {target}."), confirmed]
        kind = "cheapest staffing" if self.is_priced else "smallest staffing"
        kind += " found" * (not self.is_exhaustive)
        old = [self.today.words[name] for name in self._changed(best)]
        if not old:
            team = (
                f"{self._name(best) if self._is_short else 'the one'}, which the model already has"
            )
        elif self._is_short:
            team = f"{best.label} (the model has {self.today.label})"
        else:
            team = f"{self._name(best)} in place of {listed(old)}, and the rest {AS_MODELLED}"
        verb = "meets" if again.meets else "came near"
        says = Says.MEETS if again.meets else Says.UNPROVEN
        by_kind = kinds_levels(again.trial, ON_TIME if target.within_us else LEAD_TIME)
        remarks = (
            by_kind,
            self._price(best),
            self._bargain(best),
            self._unseen_wait(best),
        )
        return [
            Claim(f"The {kind} that {verb} {target} is {team}.", says, (best.label,)),
            confirmed,
            *(Claim(text.strip()) for text in remarks if text),
            *slow_to_settle(best.trial, "With that staffing"),
        ]

    @property
    def _is_short(self) -> bool:
        return len(self.today.servers) <= _MOST_SPELLED_OUT

    def _changed(self, team: Team) -> list[str]:
        return [name for name, count in team.servers.items() if count != self.today.servers[name]]

    def _name(self, team: Team) -> str:
        changed = [team.words[name] for name in self._changed(team)]
        return team.label if self._is_short else listed(changed or ["no change"])

    def tables(self) -> list[Table]:
        names = dict.fromkeys([self.target.metric, THROUGHPUT, LEAD_TIME])
        means = {name: [team.trial.mean(name) for team in self.teams] for name in names}

        def cells(team: Team) -> list[str]:
            roles = " and ".join(
                [AS_MODELLED] * (team is self.today) + ["best"] * (team is self.best)
            )
            price = describe(COST).text(team.cost / self.setup.days)
            return [
                self._name(team) + f" ({roles})" * bool(roles),
                price if self.is_priced else f"{team.cost:,.0f}",
                *(describe(name).text(team.trial.mean(name), means[name]) for name in names),
                team.outcome(self.target),
            ]

        heads = ["Staffing" if self._is_short else "Change in staffing"]
        heads += [self.cost_heading]
        heads += [describe(name).column for name in names]
        rows = [cells(team) for team in self.teams]
        return [Table("The staffings", [*heads, "Target"], rows, {len(heads)})]

    def provenance(self) -> Provenance:
        fresh = self.confirmation.trial if self.confirmation else None
        return Provenance(
            "advise",
            {"target": str(self.target)},
            f"What staffing meets {self.target}?",
            _METHOD,
            [(self.best.label, self.best.trial.model)] if self.best else [],
            f"confirmed on {fresh.seed} to {fresh.seed + fresh.runs - 1}" if fresh else "",
        )

    def _unseen_wait(self, best: Team) -> str:
        """A smaller team can meet a deadline just by taking fewer tickets from the backlog."""
        if not (self.target.within_us and is_endless(self.setup.model)):
            return ""
        new, old = (describe(THROUGHPUT).text(t.trial.mean(THROUGHPUT)) for t in (best, self.today))
        if not self.setup.model.arrivals.backlog:
            return f"This staffing deploys {new} a day, against {old} {AS_MODELLED}." * (new != old)
        return (
            " The backlog is endless, so the deadline counts only from a ticket's start: "
            f"this staffing deploys {new} a day, against {old} {AS_MODELLED}."
        )

    def _bargain(self, best: Team) -> str:
        """Servers that are paid only while busy buy a margin for next to nothing."""
        metric = self.target.metric
        cheap = (t for t in self.teams if t.meets and t.cost <= (1 + _NEXT_TO_NOTHING) * best.cost)
        alike = [team for team in cheap if not self._unpriced_changes(best, team)]
        top = max(alike, key=lambda team: team.trial.mean(metric) or 0, default=best)
        reached = top.trial.mean(metric) or 0
        if not self.is_priced or reached < (1 + DEFAULT_TOLERANCE) * (best.trial.mean(metric) or 0):
            return ""
        return f" For much the same cost, {self._name(top)} give {self.target.amount(reached)}."

    def _confirmed(self, team: Team) -> str:
        target, found = self.target, team.trial.estimate(self.target.metric)
        low, high = found.ci95 or (0, 0)
        text = (
            f"On fresh seeds it gives {target.phrase(target.amount(found.mean or 0))} "
            f"({OF_THE_MEAN} {target.amount(low)} to {target.amount(high)})"
        )
        if not team.meets:
            return f"{text}, which misses the target: add runs, or a margin."
        if low < target.at_least:
            return f"{text}, which is borderline."
        return f"{text}, though the backlog still grows." if team.trial.overloaded else f"{text}."

    def _price(self, team: Team) -> str:
        if not self.is_priced:
            return ""
        new, old = (describe(COST).text(each.cost / self.setup.days) for each in (team, self.today))
        text = f" It costs {new} a day" + ("." if new == old else f", against {old} {AS_MODELLED}.")
        if unpriced := self._unpriced_changes(self.today, team):
            text += f" That leaves out the {listed(unpriced)}, for which the model has no price."
        return text

    def _unpriced_changes(self, one: Team, other: Team) -> list[str]:
        crews = (crew for crew in crews_of(final_era(self.setup.model)) if not crew.pool.cost)
        return [crew.name() for crew in crews if one.servers[crew.key] != other.servers[crew.key]]

    @property
    def _why_not(self) -> str:
        trial, target = self.unlimited, self.target
        reached = target.phrase(target.amount(trial.mean(target.metric) or 0))
        if target.is_met(trial):
            return f"Only more servers than a station can have would give {reached}."
        model, arriving = trial.model, trial.mean("arrivals_per_day") or 0
        if target.within_us and trial.overloaded:
            return "Even with unlimited staff the line is overloaded, and its backlog grows."
        if not (target.within_us or is_endless(model)) and arriving < target.at_least:
            days = days_per_working_day(model)
            working = f" ({arriving * days:,.1f} a working day)" if days else ""
            return f"Only {arriving:,.1f} tickets arrive a day{working}."
        if delays := [stage_of(model, each.name) for each in model.stations if each.delay]:
            return (
                f"Even unlimited staff give only {reached}, since the model keeps the history's "
                f"time at {listed(list(dict.fromkeys(delays))[:_MOST_SPELLED_OUT])} as a delay, "
                "which may be mostly waiting. Advice without a target shows where that time goes."
            )
        causes = {
            "the time that the work itself takes": True,
            "rework": any(map(sends_back, model.stations)),
            "hours off duty": any(pool.hours for pool in pools_of(model)),
            "the wait for a departure": any(s.departs for s in model.stations),
            "dropped tickets": bool(trial.mean("dropped")),
            "the WIP limit": model.wip_limit is not None,
        }
        rest = listed([cause for cause, applies in causes.items() if applies])
        return f"Even unlimited staff give only {reached}; what remains is {rest}."

    def to_data(self) -> dict[str, Any]:
        """As `flatout advise --target … --json` prints it."""
        target = self.target
        return self._common_data() | {
            "target": str(target),
            "metric": target.metric,
            "best": self.best and self.best.to_data(target),
            "confirmation": self.confirmation and self.confirmation.to_data(target),
            "exhaustive": self.is_exhaustive,
            "today": self.today.to_data(target),
            "unlimited": self.unlimited.to_data([target.metric]),
            "staffings": [team.to_data(target) for team in self.teams],
        }

    def rows(self) -> list[dict[str, Any]]:
        metrics = list(dict.fromkeys([self.target.metric, THROUGHPUT, LEAD_TIME, COST]))
        return [
            {f"{name}.servers": count for name, count in team.servers.items()}
            | {name: team.trial.mean(name) for name in metrics}
            | {"overloaded": team.trial.overloaded, "meets": team.meets, "best": team is self.best}
            for team in self.teams
        ]

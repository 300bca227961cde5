"""A staffing search: what each staffing costs, against what it achieves."""

from flatout.experiments.advise.staffing import AS_MODELLED, Staffing, Team
from flatout.log.metric_table import COST, LEAD_TIME, describe
from flatout_view.report.markup import actions, capital, card, load_button
from flatout_view.report.plot import MOST_TAB_STOPS, dot, label, level, plot
from flatout_view.report.scales import Scale

_KEYS = {
    "a-meets": "meets the target",
    "a-misses": "misses it",
    "a-overloaded": "overloaded, so lead time is understated",
    "a-meets a-overloaded": "meets it, but overloaded",
}


def staffing_picture(found: Staffing, interactive: bool) -> str:
    teams = list(found.teams)
    charts = "".join(_chart(found, teams, m, interactive) for m in (LEAD_TIME, found.target.metric))
    button = ""
    if interactive and found.best and found.best.servers != found.today.servers:
        button = actions(load_button(found.best.label, found.best.settings, "Load this staffing"))
    return f'{button}<div class="a-cards">{charts}</div>'


def _price(found: Staffing, team: Team) -> float:
    return team.cost / found.setup.days if found.is_priced else team.heads


def _price_text(found: Staffing, team: Team) -> str:
    price = _price(found, team)
    return describe(COST).text(price) if found.is_priced else f"{price:,}"


def _roles(found: Staffing, team: Team) -> list[str]:
    named = {AS_MODELLED: found.today, "best": found.best}
    return [name for name, other in named.items() if other and other.servers == team.servers]


def _kind(team: Team) -> str:
    if team.trial.overloaded:
        return "a-meets a-overloaded" if team.meets else "a-overloaded"
    return "a-meets" if team.meets else "a-misses"


def _chart(found: Staffing, teams: list[Team], metric: str, interactive: bool) -> str:
    target, is_target = found.target, metric == found.target.metric
    known = [(team, mean) for team in teams if (mean := team.trial.mean(metric)) is not None]
    ceiling = found.unlimited.mean(metric)
    prices = [_price(found, team) for team in teams]
    x = Scale.over(prices if found.is_priced else [min(prices) - 0.5, max(prices) + 0.5])
    means = [mean for _, mean in known]
    y = Scale.of_metric(metric, [0, ceiling, *means, target.at_least if is_target else None])
    legend = {kind: text for kind, text in _KEYS.items() if any(_kind(t) == kind for t, _ in known)}
    marks = labels = ""
    if ceiling is not None:
        marks += level(y.at(ceiling), "a-theory")
        legend["a-key-theory"] = f"unlimited staff: {describe(metric).text(ceiling)}"
    if is_target:
        marks += level(y.at(target.at_least), "a-target")
        legend["a-key-target"] = f"target: {target}"
    # Those with a name are drawn last, on top.
    for team, mean in sorted(known, key=lambda pair: bool(_roles(found, pair[0]))):
        spot, roles = (x.at(_price(found, team)), y.at(mean)), _roles(found, team)
        text = (
            f"{team.label}: {describe(metric).label} {describe(metric).text(mean)}, "
            f"{found.cost_heading.lower()} {_price_text(found, team)}; {team.outcome(target)}"
        )
        is_stop = bool(roles) or len(known) <= MOST_TAB_STOPS
        kind = _kind(team) + " a-named" * bool(roles)
        marks += dot(spot, kind, text, team.settings if interactive else None, is_stop)
        if roles:
            is_below = roles == [AS_MODELLED] and spot[1] > 12
            labels += label(spot, capital(" and ".join(roles)), 24 if is_below else -15)
    title = _title(found, teams, metric)
    subtitle = "Each dot is a staffing that the search ran."
    if len(known) < len(teams):
        subtitle += f" Left out, since it is undefined for them: {len(teams) - len(known)}."
    across = (found.cost_heading, x.ticks(whole=not found.is_priced))
    up = (f"{describe(metric).heading}, {y.unit}", y.ticks())
    return card(title, subtitle, plot(marks + labels, f"{title}. {subtitle}", across, up), legend)


def _title(found: Staffing, teams: list[Team], metric: str) -> str:
    if metric == found.target.metric:
        meeting = sum(team.meets for team in teams)
        verb = "meet" if meeting > 1 else "meets"
        return f"{meeting or 'None'} of {len(teams)} staffings tried {verb} {found.target}"
    today = found.today.trial.mean(metric)
    other, name = (found.best.trial, "the best") if found.best else (found.unlimited, "unlimited")
    now, then = (
        ("undefined" if m is None else describe(metric).text(m))
        for m in (today, other.mean(metric))
    )
    return f"{describe(metric).label} is {now} {AS_MODELLED}, and {then} with {name} staffing"

"""Why a setting changes nothing in what ships, where the traffic equations can tell."""

from collections.abc import Mapping

from flatout.errors import InputError
from flatout.experiments.levers.crews import crews_of
from flatout.experiments.levers.inputs import with_texts
from flatout.experiments.runs.settling import has_known_capacity
from flatout.log.claims import Claim
from flatout.spec.model import Model
from flatout.spec.network import limit_name
from flatout.spec.settings import split_time
from flatout.spec.traffic import demand_per_us, final_era, traffic

_LATEST, _MOST_SAID = 3, 2
_SAME = 1.001


def no_effect_claims(base: Model, settings: Mapping[str, str]) -> list[Claim]:
    """Of the latest settings, each against the model with all the others."""
    found: dict[str, Claim] = {}
    for path in list(settings)[::-1][:_LATEST]:
        try:
            without = with_texts(base, {k: text for k, text in settings.items() if k != path})
            model = with_texts(base, settings)
        except InputError:  # the others need it
            continue
        if text := _why(without, model, split_time(path, base.start)[0]):
            found.setdefault(text, Claim(text, about=(path,)))
    return list(found.values())[:_MOST_SAID]


def _why(without: Model, model: Model, path: str) -> str:
    before, after = final_era(without), final_era(model)
    if (
        before.station_names != after.station_names
        or before.stations + before.pools == after.stations + after.pools
    ):
        return ""
    old, new = traffic(before), traffic(after)
    owners = [at for at, name in enumerate(after.station_names) if path.startswith(f"{name}.")]
    if owners and not (
        old.visits[owners[-1]] or new.visits[owners[-1]] or model.changes or model.initial
    ):
        return f"No ticket goes to {after.station_names[owners[-1]]}, so its settings do nothing."
    pairs = zip(old.capacity_per_us, new.capacity_per_us, strict=True)
    raised = [at for at, (was, now) in enumerate(pairs) if now > _SAME * was]
    demand, most = demand_per_us(after), min(old.capacity_per_us)
    is_alike = demand == demand_per_us(before) and old.passed_on[-1] == new.passed_on[-1]
    if not (raised and is_alike and has_known_capacity(before) and has_known_capacity(after)):
        return ""
    crew = next((each for each in crews_of(before) if path == f"{each.key}.servers"), None)
    if demand >= most:
        # An earlier period may have had another bottleneck.
        if min(new.capacity_per_us) > _SAME * most or traffic(model).tightest != new.tightest:
            return ""
        what = (
            f"More {crew.name()} ship"
            if crew
            else f"More capacity at {after.station_names[raised[0]]} ships"
        )
        limit = limit_name(after, new.tightest.stations, new.tightest.pools)
        return f"{what} no more, because the bottleneck is {limit}."
    has_pile = model.initial or demand_per_us(without) >= min(traffic(without).capacity_per_us)
    if crew is None or has_pile:
        return ""
    return (
        f"More {crew.name()} ship no more, because work arrives at a fixed rate and the line "
        "already ships it all. They can only shorten waits."
    )

"""Where lead time goes, by stage."""

from collections.abc import Sequence

from flatout.log.stage_times import StageTime
from flatout_view.report.markup import card
from flatout_view.report.scales import Scale
from flatout_view.report.strips import Strip, bar, strips


def stages_picture(times: Sequence[StageTime]) -> str:
    if len(times) < 2:
        return ""
    scale = Scale.over([0, 1], "%", 100)
    rows = (
        Strip(
            each.stage,
            bar(scale, 0, each.share),
            f"{each.share:.0%} of lead time",
            f"{each.share:.0%}",
            f"could save up to {each.saving} of p85",
            "accent",
        )
        for each in times
    )
    chart = strips(rows, scale, "share of lead time, %")
    return card("Where the time goes", "Of the tickets that finish.", chart)

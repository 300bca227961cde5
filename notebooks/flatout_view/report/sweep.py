"""A sweep: a curve for one setting, and a heat map for two."""

from flatout.experiments.sweep.sweep import Sweep
from flatout_view.report.curve import curve_html
from flatout_view.report.heat_map import heat_map_html
from flatout_view.report.markup import paragraph


def picture(sweep: Sweep, interactive: bool) -> str:
    drawn = (curve_html if len(sweep.axes) == 1 else heat_map_html)(sweep, interactive)
    return drawn + "".join(map(paragraph, sweep.notes()))

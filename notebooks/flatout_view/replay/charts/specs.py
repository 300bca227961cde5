"""The replay's charts, as Vega-Lite specs without data, so that no rerun waits for Altair.

The view fills in the named datasets and the params. A chart has two layers, and Vega draws each
once a run: "run" is uncovered up to the playhead, and the symbols of "now" ride on the playhead.
"""

from typing import Any

import altair as alt

# The view chooses the ticks, because round durations and dates are not round numbers.
X_DOMAIN = alt.param(name="x_domain", value=[0, 1])
X_TICKS = alt.param(name="x_ticks", value=[])
X_LABELS = alt.param(name="x_labels", value=[])
Y_DOMAIN = alt.param(name="y_domain", value=[0, 1])
Y_TICKS = alt.param(name="y_ticks", value=[])
Y_LABELS = alt.param(name="y_labels", value=[])
INK = alt.param(name="ink", value="black")
MUTED = alt.param(name="muted", value="gray")
LINE = alt.param(name="line", value="lightgray")
SURFACE = alt.param(name="surface", value="white")
ERROR = alt.param(name="error", value="firebrick")
PARAMS = (
    *(X_DOMAIN, X_TICKS, X_LABELS, Y_DOMAIN, Y_TICKS, Y_LABELS),
    *(INK, MUTED, LINE, SURFACE, ERROR),
)

# Rows carry their own colour, so that the palette is written once, in bridge/palette.ts.
ROW_COLOUR = alt.Color("colour:N").scale(None)
ROW_OPACITY = alt.Opacity("opacity:Q").scale(None)
STEPS: dict[str, Any] = {"interpolate": "step-after", "strokeJoin": "round"}
# Dashes are kept for the run without its forks, so that they mean one thing in every chart.
GHOST: dict[str, Any] = {"strokeDash": [4, 3], "strokeWidth": 1.25, "opacity": 0.55}


def templates() -> dict[str, dict[str, Any]]:
    """The specs by name, in the order in which they are shown."""
    charts = {
        "queues": queues(),
        "flow": flow(),
        "people": people(),
        "lead_time": lead_time(),
        "cumulative_flow": cumulative_flow(),
        "time_spent": time_spent(),
        "runs": runs(),
    }
    return {name: chart.to_dict() for name, chart in charts.items()}


def queues() -> alt.LayerChart:
    waiting = y_axis("count:Q", "Tickets waiting")
    ghost, lines = (
        over_time(name).encode(waiting, ROW_COLOUR, detail="station:N")
        for name in ("ghost", "queues")
    )
    return replay_chart(
        alt.Title("Where work waits", subtitle="A queue that keeps growing marks the bottleneck."),
        run=[
            off_duty(),
            spread("Tickets waiting", opacity=0.2),
            ghost.mark_line(**GHOST, **STEPS),
            lines.mark_line(strokeWidth=1.5, **STEPS),
        ],
        now=[line_ends(waiting)],
    )


def flow() -> alt.LayerChart:
    arrived, left, deployed, count = (
        y_axis(f"{field}:Q", "Tickets so far") for field in ("arrived", "left", "deployed", "count")
    )
    totals = over_time("totals")
    return replay_chart(
        alt.Title("Do deploys keep up?", subtitle="The gap is work that arrived and is not done."),
        run=[
            off_duty(),
            totals.mark_area(color=MUTED, opacity=0.2, **STEPS).encode(arrived, y2="left:Q"),
            totals.mark_area(color=ERROR, opacity=0.9, **STEPS).encode(left, y2="deployed:Q"),
            spread("Tickets so far", opacity=0.35),
            over_time("ghost").mark_line(color=INK, **GHOST, **STEPS).encode(deployed),
            totals.mark_line(strokeWidth=1, color=MUTED, **STEPS).encode(arrived),
            totals.mark_line(strokeWidth=2, color=INK, **STEPS).encode(deployed),
        ],
        now=[line_ends(count)],
    )


def lead_time() -> alt.LayerChart:
    duration = y_axis("duration_us:Q", "Lead time or age")
    deploys = (
        over_time("deploys")
        .mark_point(filled=True, opacity=0.5, strokeWidth=0)
        .encode(
            duration, ROW_COLOUR, alt.Shape("shape:N").scale(None), alt.Size("size:Q").scale(None)
        )
    )
    ghost, percentiles = (
        over_time(name).encode(duration, ROW_COLOUR, detail="line:N")
        for name in ("ghost", "percentiles")
    )
    ages = (
        over_time("ages")
        .mark_point(size=26, strokeWidth=1, color=INK, fill=SURFACE, opacity=1)
        .encode(duration)
    )
    return replay_chart(
        alt.Title(
            "How long a ticket takes", subtitle="Each deployed ticket, and the percentiles so far."
        ),
        run=[
            off_duty(),
            deploys,
            ghost.mark_line(**GHOST, **STEPS),
            percentiles.mark_line(**STEPS).encode(alt.StrokeWidth("width:Q").scale(None)),
        ],
        now=[ages],
    )


def cumulative_flow() -> alt.LayerChart:
    return replay_chart(
        alt.Title("Where work piles up", subtitle="Cumulative flow: look for a band that widens."),
        run=[off_duty(), bands("Tickets so far")],
        now=[],
    )


def time_spent() -> alt.LayerChart:
    return replay_chart(
        alt.Title(
            "Where a ticket's time goes",
            subtitle="The mean of deploys so far. Solid bands are work.",
        ),
        run=[off_duty(), bands("Time per ticket")],
        now=[],
    )


def people() -> alt.LayerChart:
    return replay_chart(
        alt.Title(
            "Where people's time goes", subtitle="Of their hours on duty in the last 7 days."
        ),
        run=[off_duty(), bands("Share of duty")],
        now=[],
    )


def runs() -> alt.LayerChart:
    """A histogram with a cell for each run. The view stacks them, because a click must find one."""
    top = y_axis("top:Q", "Runs")
    cells, replayed = (
        along(name, "from:Q").encode(top, x2="to:Q", y2="level:Q") for name in ("cells", "replayed")
    )
    gap = alt.StrokeWidth("gap_px:Q").scale(None)
    marker = along("replayed", "middle:Q").encode(y=alt.value(-2))
    return replay_chart(
        alt.Title("How much is luck?", subtitle="Each cell is one run. Click one to replay it."),
        run=[
            cells.mark_rect(color=MUTED, fillOpacity=0.45, stroke=SURFACE).encode(gap),
            along("replayed", "middle:Q").mark_rule(color=INK).encode(top, y2=alt.value(0)),
            replayed.mark_rect(color=INK, stroke=INK, strokeWidth=1),
            marker.mark_text(text="This run", color=INK, fontSize=11, baseline="bottom", dx=-2),
        ],
        now=[],
    )


def replay_chart(title: alt.Title, run: list[alt.Chart], now: list[alt.Chart]) -> alt.LayerChart:
    layers = {"run": run, "now": now}
    chart: alt.LayerChart = (
        alt.LayerChart(
            layer=[alt.LayerChart(layer=part, name=name) for name, part in layers.items() if part],
            title=title,
            width=300,
            height=116,
            # Fixed margins line the charts up with each other, whatever their labels.
            autosize="none",
            padding={"left": 56, "top": 16, "right": 6, "bottom": 26},
        )
        .add_params(*PARAMS)
        .configure_view(stroke=None)
        .configure_axis(
            domain=False,
            gridColor=LINE,
            tickColor=LINE,
            # Vega would otherwise drop every other one of the ticks that it is given.
            tickCount=100,
            labelColor=MUTED,
            labelFontSize=11,
            titleColor=MUTED,
            titleFontSize=11,
            titleFontWeight="normal",
        )
    )
    return chart


def over_time(dataset: str) -> alt.Chart:
    return along(dataset, "t_us:Q")


def along(dataset: str, field: str) -> alt.Chart:
    x = (
        alt.X(field, title=None)
        .scale(domain=X_DOMAIN, nice=False, zero=False)
        .axis(
            values=X_TICKS,
            labelExpr="x_labels[indexof(x_ticks, datum.value)]",
            labelFlush=12,
            labelFlushOffset=4,
            # Clear of the cover that hides the future, which reaches just below the plot.
            offset=4,
            tickSize=4,
            grid=False,
        )
    )
    chart: alt.Chart = alt.Chart(alt.NamedData(dataset)).encode(x)
    return chart


def y_axis(field: str, title: str) -> alt.Y:
    return (
        alt.Y(field, title=title)
        .stack(None)
        .scale(domain=Y_DOMAIN, nice=False, zero=False)
        .axis(
            values=Y_TICKS,
            labelExpr="y_labels[indexof(y_ticks, datum.value)]",
            labelPadding=6,
            titleX=-44,
            ticks=False,
        )
    )


def off_duty() -> alt.Chart:
    chart: alt.Chart = (
        over_time("off_duty").mark_rect(color=MUTED).encode(ROW_OPACITY, x2="until_us:Q")
    )
    return chart


def spread(title: str, opacity: float) -> alt.Chart:
    """From the 5th to the 95th percentile of the replications."""
    chart: alt.Chart = (
        over_time("spread")
        .mark_area(opacity=opacity)
        .encode(y_axis("high:Q", title), ROW_COLOUR, y2="low:Q", detail="series:N")
    )
    return chart


def bands(title: str) -> alt.Chart:
    """Areas that the view has stacked already, because it needs their top for the axis."""
    chart: alt.Chart = (
        over_time("bands")
        .mark_area()
        .encode(y_axis("top:Q", title), ROW_COLOUR, ROW_OPACITY, y2="bottom:Q", detail="band:N")
    )
    return chart


def line_ends(count: alt.Y) -> alt.Chart:
    """A dot where each line meets the playhead."""
    chart: alt.Chart = (
        over_time("ends")
        .mark_circle(size=56, opacity=1, stroke=SURFACE, strokeWidth=1.5)
        .encode(count, ROW_COLOUR)
    )
    return chart

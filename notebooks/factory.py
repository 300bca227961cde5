import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", css_file="page.css")


@app.cell
def _():
    import marimo as mo

    import flatout
    from flatout_view import page

    return flatout, mo, page


@app.cell(hide_code=True)
def _(page):
    page.narrate("""
    # Flatout
    Where does a team's work wait? The model below is a software factory. Edit it, and the run,
    the replay and every chart follow. It is the model that you came with, with your settings in it.
    """)
    return


@app.cell
def _():
    FACTORY = """\
    # The inputs are illustrative, not measured.
    version: 1
    name: Software factory
    question: Would more coding agents help, or one more reviewer?
    horizon: 14d
    arrivals:
      every: {exponential: 25m}
    stations:  # a ticket visits them in order, and deploys when it leaves the last
      - {name: code, servers: 3, role: agent, time: {exponential: 45m}}
      - {name: ci, servers: unlimited, role: runner, time: 10m, rework: {chance: 0.25, to: code}}
      - {name: review, servers: 1, role: reviewer, time: {exponential: 30m}}
    """
    return (FACTORY,)


@app.cell(hide_code=True)
def _(page):
    page.narrate("""
    ## The scenario, and its run
    A scenario is what a link holds: a model, settings over it, and a seed. It is the one state
    that the controls change. A run depends on nothing else, and gives a log of events.
    """)
    return


@app.cell
def _(mo, page):
    # Made once, so that the playhead and the focus outlive every rerun.
    player = page.Player(mo.query_params(), has_views=not page.is_editing())
    return (player,)


@app.cell
def _(FACTORY, mo, player):
    get_scenario, _set_state = mo.state(player.start_from(FACTORY))
    set_scenario = player.set_scenario
    # The player's own readings, for the cells that follow them.
    get_time, _set_time = mo.state(player.time_us)
    get_runs, _set_runs = mo.state(player.replications)
    player.connect(on_edit=_set_state, on_time=_set_time, on_replications=_set_runs)
    return get_runs, get_scenario, get_time, set_scenario


@app.cell
def _(flatout):
    def simulate(scenario):
        # Change this, and the replay, the bands and the figures all follow.
        return flatout.run(scenario.model, seed=scenario.run_seed)

    return (simulate,)


@app.cell
def _(get_scenario, player, simulate):
    scenario = get_scenario()
    # A drag calls `simulate` directly, and this cell gets the same log once the drag rests.
    # While a saved log or your own history is open, `log` is that, and `source` says so.
    log = player.run_with(simulate, scenario)
    source = player.source
    return log, scenario, source


@app.cell
def _(mo, player):
    mo.ui.anywidget(player)
    return


@app.cell
def _(page):
    # `flatout.run(..., engine="simpy")` runs this, and gives the same log as the faster default.
    page.engine_source()
    return


@app.cell(hide_code=True)
def _(page):
    page.narrate("""
    ## Charts at the playhead
    `get_time()` is the playhead, once it rests. `log.table` folds the log up to then into tidy
    rows: `"queues"`, `"deploys"`, `"visits"` or `"tickets"`.
    """)
    return


@app.cell
def _(mo, page):
    charts = mo.ui.switch(page.is_editing(), label="Draw the log up to the playhead with Altair")
    mo.Html(f'<section aria-label="Charts in Python">{charts}</section>')
    return (charts,)


@app.cell
async def _(charts, mo, page):
    # Flatout's own app fetches Altair only once the switch is on.
    mo.stop(page.is_own_app() and not charts.value)
    alt = await page.on_demand("altair")
    return (alt,)


@app.cell
def _(alt, charts, get_time, log, mo):
    mo.stop(not charts.value)
    alt.Chart(
        log.table("queues", until=get_time(), points=500), title="Queues", width="container"
    ).mark_line(interpolate="step-after").encode(
        alt.X("time_hours:Q", title="Hours"),
        alt.Y("waiting:Q", title="Tickets waiting"),
        alt.Color("station:N", title="Station", sort=None),
    ).properties(height=200)
    return


@app.cell
def _(alt, charts, get_time, log, mo):
    mo.stop(not charts.value)
    alt.Chart(
        log.table("deploys", until=get_time(), points=2000), title="Deploys", width="container"
    ).mark_line(interpolate="step-after").encode(
        alt.X("time_hours:Q", title="Hours"),
        alt.Y("deployed:Q", title="Tickets deployed"),
    ).properties(height=200, description=f"{log.state(get_time()).deployed} tickets deployed")
    return


@app.cell(hide_code=True)
def _(page):
    page.narrate("""
    ## Questions
    The forecast is `flatout.forecast(log, by="4w")`, from the playhead or from the model's runs.
    Each tab is a study of the scenario, as `flatout.advise(scenario.model)` is in a cell.
    """)
    return


@app.cell
def _(mo, page, player):
    # Each part is made once, and is told how to ask for a change. The cells below keep it fed.
    parts = [
        page.Questions(mo.query_params(), player.load),
        page.Describe(player.load),
        page.ModelText(player.load),
        page.YourHistory(player.load, player.open_log, player.close_log),
        page.LogFiles(player.open_log),
        page.Explainer(player.open_log),
    ]
    forecasts, tables = page.Forecasts(player.seek, player.open_log), page.Tables()
    mo.vstack([mo.ui.anywidget(_part) for _part in (forecasts, *parts, tables)], gap=0)
    return forecasts, parts, tables


@app.cell
def _(log, parts, scenario, source):
    for _part in parts:
        _part.show(scenario, log, source)
    return


@app.cell
def _(forecasts, get_runs, get_time, log, scenario, source, tables):
    forecasts.show(scenario, log, source, get_time())
    tables.show(log, get_runs(), get_time())
    return


@app.cell
def _(page):
    page.footer()
    return


if __name__ == "__main__":
    app.run()

import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Flatout: your own model")


@app.cell(hide_code=True)
def _(mo):
    mo.md("""
    # Your own model

    Agents write code, CI sends some of it back, and people review the rest. Here that factory,
    from Jacob Stephens's article "The Animation Is a Replay", is plain SimPy. A `Recorder` is told
    what happens to each ticket, and its log is replayed and measured like any other.
    Change a cell, press Shift+Enter, and everything below it follows.
    """)
    return


@app.cell
def _():
    import random
    from functools import partial

    import altair as alt
    import marimo as mo
    import simpy

    import flatout
    from flatout_view import replay, show

    return alt, flatout, mo, partial, random, replay, show, simpy


@app.cell
def _(flatout, random, simpy):
    def factory(seed, agents=3, reviewers=1, failure=0.25):
        """Two weeks of the factory, in minutes."""
        luck = random.Random(seed)
        env = simpy.Environment()
        coding = simpy.Resource(env, agents)
        reviewing = simpy.Resource(env, reviewers)
        stations = {"code": agents, "ci": None, "review": reviewers}
        record = flatout.Recorder(env, stations, unit="minutes")

        def life(ticket, rng):
            while True:
                with coding.request() as turn:
                    yield turn
                    record.start(ticket)
                    yield env.timeout(rng.expovariate(1 / 45))
                record.queue(ticket, "ci")
                record.start(ticket)
                yield env.timeout(10)
                if rng.random() >= failure:
                    break
                record.queue(ticket, "code")
            record.queue(ticket, "review")
            with reviewing.request() as turn:
                yield turn
                record.start(ticket)
                minutes = rng.expovariate(1 / 30)
                yield env.timeout(minutes)
            record.deploy(ticket)

        def arrivals():
            while True:
                yield env.timeout(luck.expovariate(1 / 25))
                # Each ticket has its own luck, so two teams on one seed get the same tickets.
                env.process(life(record.arrive(), random.Random(luck.getrandbits(64))))

        env.process(arrivals())
        env.run(until=14 * 24 * 60)
        return record.log()

    return (factory,)


@app.cell
def _(mo):
    _options = {"show_value": True, "debounce": True}
    agents = mo.ui.slider(1, 8, value=3, label="Agents", **_options)
    reviewers = mo.ui.slider(1, 4, value=1, label="Reviewers", **_options)
    failure = mo.ui.slider(0, 0.8, 0.05, value=0.25, label="CI fails", **_options)
    seed = mo.ui.number(0, step=1, value=42, label="Seed", debounce=True)
    mo.hstack([agents, reviewers, failure, seed], wrap=True)
    return agents, failure, reviewers, seed


@app.cell
def _(agents, factory, failure, mo, partial, replay, reviewers, seed):
    today = partial(factory, agents=agents.value, reviewers=reviewers.value, failure=failure.value)
    log = today(seed.value or 0)
    player = mo.ui.anywidget(replay(log))
    player
    return log, player, today


@app.cell(hide_code=True)
def _(mo):
    mo.md("""
    ## Your own chart

    `log.table` folds the log into tidy rows: `"queues"`, `"deploys"`, `"visits"` or `"tickets"`.
    This one stops at the playhead, so move that.
    """)
    return


@app.cell
def _(alt, log, player):
    alt.Chart(
        log.table("queues", until=player.time_us, points=500), width="container", height=200
    ).mark_line(interpolate="step-after").encode(
        alt.X("time_hours:Q", title="Hours"),
        alt.Y("waiting:Q", title="Tickets waiting"),
        alt.Color("station:N", title="Station", sort=None),
    )
    return


@app.cell(hide_code=True)
def _(mo):
    mo.md("""
    ## One run can mislead

    `replicate` calls the function on many seeds. `compare` gives each function the same seeds, and
    judges the differences seed by seed.
    """)
    return


@app.cell
def _(flatout, mo, today):
    found = flatout.replicate(today, runs=20)
    _low, _high = found.spread("deploys_per_day")
    mo.md(
        f"Over {found.runs} runs: **{found.headline}** "
        f"Nine runs in ten deploy {_low:.1f} to {_high:.1f} a day."
    )
    return


@app.cell
def _(mo):
    ask = mo.ui.run_button(label="Compare: one more agent, or one more reviewer?")
    ask
    return (ask,)


@app.cell
def _(agents, ask, flatout, mo, partial, reviewers, show, today):
    mo.stop(not ask.value)
    teams = {
        "Today": today,
        "One more agent": partial(today, agents=agents.value + 1),
        "One more reviewer": partial(today, reviewers=reviewers.value + 1),
    }
    show(flatout.compare(teams, runs=20))
    return


@app.cell(hide_code=True)
def _(mo):
    mo.md("""
    ## Your turn

    People hurry when they see a long queue, which no model file can say. In `factory`, below the
    line that draws a review's `minutes`, add:

    ```python
    if len(reviewing.queue) > 10:
        minutes *= 0.7
    ```

    Does review still need a second person? And what if one hurried review in five lets a fault
    through, so that the ticket goes round again?
    """)
    return


if __name__ == "__main__":
    app.run()

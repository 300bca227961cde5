import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium")


@app.cell
def _():
    import marimo as mo

    import flatout
    from flatout_view import replay, show

    return flatout, mo, replay, show


@app.cell
def _(mo):
    reviewers = mo.ui.slider(3, 8, value=5, label="Reviewers (people)", show_value=True)
    mo.vstack([mo.md("# Flatout in your own notebook\nChange the team, and replay it."), reviewers])
    return (reviewers,)


@app.cell
def _(flatout, mo, replay, reviewers):
    model = flatout.load("office-hours", {"review.servers": reviewers.value})
    log = flatout.run(model, seed=7)
    mo.ui.anywidget(replay(log))
    return log, model


@app.cell
def _(flatout, mo, model):
    mo.vstack([mo.md("## A result shows itself as a table"), flatout.theory(model)])
    return


@app.cell
def _(flatout, mo, model, show):
    comparison = flatout.compare(model, ["code.servers=6", "review.time.mean=25m"])
    mo.vstack([mo.md("## `show` draws it"), show(comparison)])
    return (comparison,)


@app.cell
def _(comparison, log, mo):
    _changes = comparison.to_frame().round(2)
    slowest = log.to_frame().nlargest(5, "lead_time_hours").round(1)
    mo.vstack([mo.md("## `to_frame` hands it to pandas"), _changes, slowest])
    return


if __name__ == "__main__":
    app.run()

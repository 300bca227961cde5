"""A fit of a history whose tickets have sizes."""

from datetime import datetime, timedelta

import numpy as np
import pytest

import flatout
from tests.history.exports import imported, text_of


def history(power, kinds=("",)):
    """Build takes 10 hours at 100 lines, or twice that for an agent, and Check takes 2 at any."""
    random, rows = np.random.default_rng(1), []
    for n in range(600):
        lines, kind = round(100 * random.lognormal(0, 1.2)) + 1, kinds[n % len(kinds)]
        build = 10 * (lines / 100) ** power * random.lognormal(0, 0.3) * (1 + (kind == "agent"))
        start = datetime(2025, 1, 6) + timedelta(hours=3 * n + random.uniform(0, 3))
        ends = (start + timedelta(hours=h) for h in np.cumsum([0, build, random.uniform(1, 3)]))
        rows.append((n, kind, lines, *ends))
    return imported(text_of([("ID", "Type", "Lines", "Build", "Check", "Done"), *rows])).log


@pytest.mark.parametrize("kinds", [("",), ("human", "agent")])
def test_the_model_draws_sizes_and_is_sized_only_where_they_show(kinds, tmp_path):
    log = history(0.6, kinds)
    found = flatout.fit(log)
    assert [each.sized for each in found.model.stations] == [pytest.approx(0.6, abs=0.05), 0]
    (path := tmp_path / "fitted.yaml").write_text(found.text)
    assert flatout.load(path) == found.model
    real, fitted = log.metrics(), flatout.run(found.model).metrics()
    for name in (each for each in real if each.endswith("lead_time_p85_hours")):
        assert fitted[name] == pytest.approx(real[name], rel=0.15)


def test_sizes_that_make_no_difference_are_left_out():
    assert "size" not in flatout.fit(history(0)).model.to_data().get("kinds", [{}])[0]

import numpy as np
import pytest
from scipy import stats

from flatout.experiments.runs.intervals import Estimate, estimate, t_quantile
from flatout.experiments.runs.replications import mser_5


@pytest.mark.parametrize("probability", [0.6, 0.975, 0.995, 0.9999])
def test_t_quantiles_are_scipys(probability):
    degrees = [*range(1, 12), 29, 30, 148, 149, 150, 151, 199, 10**6]
    ours = [t_quantile(probability, each) for each in degrees]
    assert ours == pytest.approx(stats.t.ppf(probability, degrees), rel=1e-7)


def test_an_estimate_leaves_nulls_out_and_counts_them():
    found = estimate(np.array([1, np.nan, 2, 6, np.nan]))
    assert (found.mean, found.sd, found.nulls) == (3, pytest.approx(7**0.5), 2)
    assert found.ci95 == pytest.approx(stats.t.interval(0.95, 2, 3, stats.sem([1, 2, 6])))


def test_fewer_than_two_values_have_no_interval():
    assert estimate(np.array([4, np.nan])) == Estimate(4, None, None, 1)
    assert estimate(np.array([np.nan])) == Estimate(None, None, None, 1)


@pytest.mark.parametrize("transient", [0, 20, 60])
def test_mser_5_drops_a_known_transient(transient):
    series = 10 + 0.1 * (-1.0) ** np.arange(200)
    series[:transient] = np.linspace(0, 8, transient)
    assert mser_5(series) == transient


def test_mser_5_finds_no_warm_up_in_a_series_that_keeps_growing():
    assert mser_5(np.arange(200.0)) is None

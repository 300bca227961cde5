import numpy as np
import pytest

from flatout.log.survival import at_risk, ended_one_way, surviving

# Five tickets by age: done, still open, dropped, done, still open.
DONE, DROPPED = np.array([1, 0, 0, 1, 0]), np.array([0, 0, 1, 0, 0])
RISK = at_risk(np.ones(5))


def test_an_open_ticket_counts_up_to_its_age():
    assert surviving(DONE + DROPPED, RISK) == pytest.approx([4 / 5, 4 / 5, 8 / 15, 4 / 15, 4 / 15])


def test_a_dropped_ticket_can_no_longer_be_done():
    done_by = ended_one_way(DONE, DONE + DROPPED, RISK)
    assert done_by == pytest.approx([1 / 5, 1 / 5, 1 / 5, 7 / 15, 7 / 15])

from datetime import date, datetime, timedelta, timezone
from pathlib import Path

import pytest

import flatout
from flatout.spec.typed_dates import is_date, read_date

FIRST = date(2018, 10, 1)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2018-10-01", FIRST),
        ("1 Oct 2018", FIRST),
        (" October 1st,  2018 ", FIRST),
        ("1. Oktober 2018", FIRST),
        ("01-Oct-18", FIRST),
        ("2018/10/1", FIRST),
        ("20181001", FIRST),
        ("1 août 2018", date(2018, 8, 1)),
        ("31/03/2025", date(2025, 3, 31)),
        ("3/31/25", date(2025, 3, 31)),
        ("04.04.2025", date(2025, 4, 4)),
        ("1 Oct 2018 3:30 pm", datetime(2018, 10, 1, 15, 30)),
        ("2018-10-01T09:00", datetime(2018, 10, 1, 9)),
        ("1 Oct 2018 09:00 CEST", datetime(2018, 10, 1, 9, tzinfo=timezone(timedelta(hours=2)))),
    ],
)
def test_a_date_is_read_as_people_write_it(text, meant):
    assert is_date(text)
    assert read_date(text) == meant


@pytest.mark.parametrize("text", ["7d", "1.5h", "4 weeks", "2 days 12 hours", "1d 1440m", "0"])
def test_a_duration_is_no_date(text):
    assert not is_date(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/10/2018", "reads two ways; write it as 2018-01-10 or as 2018-10-01"),
        ("31 Feb 2018", "not on the calendar"),
        ("2018-13-01", "not on the calendar"),
        ("next week", "is not a date"),
    ],
)
def test_a_date_that_is_unclear_is_refused_with_its_cause(text, cause):
    with pytest.raises(flatout.InputError, match=cause):
        read_date(text)


def test_every_question_takes_the_same_dates():
    log = flatout.open_log(Path(__file__).parents[1] / "fixtures/log-2-pull-requests.json.gz")

    def answers(day):
        forecast = flatout.forecast(log, by="1w", now=day)
        return log.state(day), forecast.verdict, flatout.load("factory", {"start": day})

    assert answers("26 Jan 2026") == answers("2026-01-26") != answers("27 Jan 2026")

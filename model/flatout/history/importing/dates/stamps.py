"""A column of dates as numbers, before its order and zone are settled."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flatout.history.importing.table import APART, BLANKS, Column, Integers, Mask, Numbering
from flatout.spec.date_spellings import Spelling, spelling_of
from flatout.spec.durations import DAY, HOUR, MINUTE, SECOND

MISSING = -(2**62)
"""In place of a time. It sorts first, and survives small sums."""

BLANK, UNREADABLE, LOCAL, ABSOLUTE, UNORDERED_LOCAL, UNORDERED_ABSOLUTE = range(6)
_TO_SHAPE = bytes.maketrans(
    b"123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", b"000000000abcdefghijklmnopqrstuvwxyz"
)
_ODD_SIGNS = {0xA0: " ", 0x202F: " ", 0x2009: " ", 0x200E: "", 0x200F: "", 0x200B: "", 0xFEFF: ""}
_ODD_SIGNS |= {ord(sign): "-" for sign in "−‐‑–年月"} | {ord("日"): ""}
_ODD_SIGNS |= {0x3000: " ", ord("時"): ":", ord("分"): ":", ord("秒"): ""}
_EASTERN_WEEKDAY = re.compile(r"[(\uff08][月火水木金土日][)\uff09]|[月火水木金土日]曜日")
_EASTERN_HALF = re.compile(r"(?:(午前|上午|오전)|午後|下午|오후) ?([\d:]+)")
_EASTERN_HALF_LAST = re.compile(r"(?:(午前|上午|오전)|午後|下午|오후)")
# As Jira writes dates in China and Korea: 17/三月/25 or 17/3월/25.
_EASTERN_MONTH = re.compile(r"/(\d\d?|十?[一二三四五六七八九十])[月월]/")
_EASTERN_MONTHS = {
    spelled: f"/{name}/"
    for number, (numeral, name) in enumerate(
        zip(
            [*"一二三四五六七八九十", "十一", "十二"],
            "jan feb mar apr may jun jul aug sep oct nov dec".split(),  # noqa: SIM905
            strict=True,
        ),
        1,
    )
    for spelled in (numeral, str(number), f"{number:02}")
}
_NUMBER = re.compile(r"\s*(0+)(?:[.,](0+))?\s*")
_YEARS = range(1971, 2200)
_EXCEL_DAYS_TO_1970 = 25_569
_MONTH_STARTS = np.arange("1970-01", "2201-02", dtype="M8[M]").astype("M8[D]").astype(np.int64)


@dataclass(frozen=True)
class Stamps:
    state: NDArray[np.uint8]
    us: Integers
    """Since 1970, or where the order is unknown, since that day's midnight."""
    numbers: NDArray[np.int16]
    """The three numbers of each date whose order is unknown, a row for each number."""

    @property
    def unordered(self) -> Mask:
        return self.state >= UNORDERED_LOCAL

    def days(self, order: str) -> Integers:
        """Each unordered date's day since 1970 in `order`, such as dmy, or MISSING."""
        numbers = dict(zip(order, self.numbers[:, self.unordered].astype(np.int64), strict=True))
        return _days(_full_year(numbers["y"]), numbers["m"], numbers["d"])


def stamps_of(column: Column, *, serials: bool = True) -> Stamps:
    """With `serials`, a number may be a spreadsheet's day count, or seconds since 1970."""
    parts = [_block(block, serials) for block in column.blocks] or [_blank(0)]
    return Stamps(
        np.concatenate([part.state for part in parts]),
        np.concatenate([part.us for part in parts]),
        np.concatenate([part.numbers for part in parts], axis=1),
    )


def _blank(size: int) -> Stamps:
    return Stamps(np.zeros(size, np.uint8), np.zeros(size, np.int64), np.zeros((3, size), np.int16))


def _block(text: str, serials: bool) -> Stamps:
    data = (text if text.isascii() else _plainer(text)).encode(errors="replace")
    shapes = Numbering()
    cells = data.translate(_TO_SHAPE).decode("latin-1").split(APART)
    codes = np.fromiter(map(shapes.__getitem__, cells), np.int32, len(cells))
    raw = np.frombuffer(data, np.uint8)
    starts = np.concatenate([[0], np.flatnonzero(raw == 0) + 1])
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    stamps = _blank(len(cells))
    for shape, rows in zip(shapes, groups, strict=True):
        if shape.strip() in BLANKS or shape.strip() == "0":
            continue
        stamps.state[rows] = UNREADABLE
        if spelling := spelling_of(shape):
            _read_dates(stamps, rows, spelling, raw, starts[rows])
        elif serials and (number := _NUMBER.fullmatch(shape)):
            _read_serials(stamps, rows, number, raw, starts[rows])
    return stamps


def _plainer(text: str) -> str:
    text = _EASTERN_MONTH.sub(lambda m: _EASTERN_MONTHS.get(m[1], m[0]), text)
    text = _EASTERN_WEEKDAY.sub(" ", text).replace("日", "日 ").translate(_ODD_SIGNS)
    text = _EASTERN_HALF.sub(lambda m: f" {m[2].rstrip(':')} {'am' if m[1] else 'pm'}", text)
    text = _EASTERN_HALF_LAST.sub(lambda m: "am" if m[1] else "pm", text)
    return re.sub(r":(?=\0|$)", "", text)


def _digits(raw: NDArray[np.uint8], starts: Integers, start: int, end: int) -> Integers:
    number = np.zeros(len(starts), np.int64)
    for at in range(start, end):
        number = number * 10 + (raw[at:][starts] - 48)
    return number


def _fraction(raw: NDArray[np.uint8], starts: Integers, span: tuple[int, int], of: int) -> Integers:
    places = min(span[1] - span[0], 10)
    share = _digits(raw, starts, span[0], span[0] + places) / 10**places
    return np.asarray(np.rint(share * of), dtype=np.int64)


def _read_dates(
    stamps: Stamps, rows: Integers, spelling: Spelling, raw: NDArray[np.uint8], starts: Integers
) -> None:
    def number(name: str) -> Integers:
        return _digits(raw, starts, *spelling.digits.get(name, (0, 0)))

    hour, minute, second = number("hour"), number("minute"), number("second")
    valid = ((hour < 24) | (hour + minute + second == 24)) & (minute < 60) & (second <= 60)
    if spelling.half:
        hour = np.where(hour > 12, hour, hour % 12 + 12 * (spelling.half == "p"))
    us = hour * HOUR + minute * MINUTE + second * SECOND
    if "fraction" in spelling.digits:
        us += _fraction(raw, starts, spelling.digits["fraction"], SECOND)
    if spelling.zone_hours is not None:
        offset = number("zone_hour") * HOUR + number("zone_minute") * MINUTE
        us -= spelling.zone_hours * HOUR + spelling.zone_sign * offset
        valid &= offset <= 18 * HOUR
    year, state = number("year"), LOCAL if spelling.zone_hours is None else ABSOLUTE
    start, end = spelling.digits["year"]
    if "first" in spelling.digits:
        stamps.numbers[:, rows] = number("first"), number("middle"), year
        state += UNORDERED_LOCAL - LOCAL
    else:
        month = number("month") + spelling.month
        days = _days(_full_year(year) if end - start == 2 else year, month, number("day"))
        valid &= days != MISSING
        us += np.where(valid, days, 0) * DAY
    stamps.us[rows] = us
    stamps.state[rows[valid]] = state
    if end - start == 4:  # the years that tools write for "never"
        stamps.state[rows[np.isin(year, (0, 1, 1753, 1899, 1900, 1969, 1970, 9999))]] = BLANK


def _read_serials(
    stamps: Stamps, rows: Integers, number: re.Match[str], raw: NDArray[np.uint8], starts: Integers
) -> None:
    unit = {5: DAY, 9: SECOND, 10: SECOND, 12: 1000, 13: 1000, 16: 1}.get(len(number[1]))
    if unit is None:
        return
    us = _digits(raw, starts, *number.span(1)) * unit
    if number[2]:
        us += _fraction(raw, starts, number.span(2), unit)
    if unit == DAY:  # a day's fraction is rounded, so the second is as near as it can say
        us = (us + SECOND // 2) // SECOND * SECOND - _EXCEL_DAYS_TO_1970 * DAY
    stamps.us[rows] = us
    valid = (us >= 365 * DAY) & (us < _MONTH_STARTS[-14] * DAY)
    stamps.state[rows[valid]] = LOCAL if unit == DAY else ABSOLUTE


def _full_year(year: Integers) -> Integers:
    return np.where(year < 70, year + 2000, np.where(year < 100, year + 1900, year))


def _days(year: Integers, month: Integers, day: Integers) -> Integers:
    valid = (year >= _YEARS.start) & (year < _YEARS.stop) & (month >= 1) & (month <= 12)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0)
    days = _MONTH_STARTS[months] + day - 1
    return np.where(valid & (day >= 1) & (days < _MONTH_STARTS[months + 1]), days, MISSING)

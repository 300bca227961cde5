"""How dates are spelled.

A cell's *shape* is its text with each digit as 0. A column has few shapes, so each is matched once
here, and NumPy then lifts the digits out of all the cells that have it.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

Span = tuple[int, int]

_MONTHS = [
    "january januar janner janvier janv enero janeiro gennaio januari stycznia январь января",
    "february februar fevrier febrero fevereiro febbraio februari luty lutego февраль февраля",
    "march marz maerz mrz mars marzo marco maart mrt marzec marca март марта",
    "april avril abril aprile kwiecien kwietnia апрель апреля",
    "may mai mayo maio maggio mei maj maja маи мая",
    "june juni juin junio junho giugno czerwiec czerwca июнь июня",
    "july juli juillet julio julho luglio lipiec lipca июль июля",
    "august aout agosto augustus augusti sierpien sierpnia август августа",
    "september septembre septiembre setembro settembre wrzesien wrzesnia сентябрь сентября",
    "october oktober octobre octubre outubro ottobre pazdziernika октябрь октября",
    "november novembre noviembre novembro listopad listopada ноябрь ноября",
    "december dezember decembre diciembre dezembro dicembre grudzien grudnia декабрь декабря",
]
# IST is left out, since it is as likely Irish or Israeli as Indian.
ZONE_HOURS = {
    "z": 0,
    "ut": 0,
    "utc": 0,
    "gmt": 0,
    "wet": 0,
    "west": 1,
    "bst": 1,
    "cet": 1,
    "cest": 2,
    "mez": 1,
    "mesz": 2,
    "eet": 2,
    "eest": 3,
    "jst": 9,
    "aest": 10,
    "aedt": 11,
    "nzst": 12,
    "nzdt": 13,
    "est": -5,
    "edt": -4,
    "cst": -6,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}
_WORD = r"[a-z\x80-\xff]{3,16}"
_WEEKDAY = (
    r"(?:(?:(?:mon|tue|wed|thu|fri|sat|sun|die|mit|don|fre|sam|son)[a-z]{0,7}|mo|di|mi|do|fr|sa|so)"
    r"\.?,? +)?"
)
_TIME = (
    r"(?P<hour>00?)(?:[:.h](?P<minute>00)(?:[:.](?P<second>00)(?:[.,:](?P<fraction>0+))?)?"
    r"|(?= *[ap]\.? ?m))(?: *(?P<half>[ap])\.? ?m\.?| uhr)?"
)
_ZONE = (
    r" *(?P<zone>[a-z]{1,4})?"
    r"(?: *(?P<sign>[+-])(?P<zone_hour>00?)(?::?(?P<zone_minute>00))?)?"
    r"(?: [a-z]{3,4}| ?\([^()]*\)|\[[a-z_/]+\])??"
)
_PACKED_TIME = r"(?P<hour>00):?(?P<minute>00):?(?P<second>00)?"
# After a bare date only Z or a whole offset is a zone: 2025-01-07-01 is a label.
_THEN_TIME = rf"(?:(?:t|_|,? +(?:at +|um +|- +)?|,){_TIME}|(?=(?:z| utc|[+-]00:00)? *$)){_ZONE}"
_YEAR, _DAY = r"(?P<year>0000|00)", r"(?P<day>00?)(?:st|nd|rd|th)?"
_PATTERNS = [
    re.compile(_WEEKDAY + pattern)
    for pattern in (
        rf"(?P<year>0000)[-/. ] ?(?P<month>00?)[-/. ] ?(?P<day>00?)\.?{_THEN_TIME}",
        rf"(?P<first>00?)[-/.] ?(?P<middle>00?)[-/.] ?{_YEAR}{_THEN_TIME}",
        rf"{_DAY}\.?[-/ ]?(?:de |of )?(?P<name>{_WORD})\.?,?[-/ ]?(?:de )?{_YEAR}{_THEN_TIME}",
        rf"(?P<name>{_WORD})\.?[-/ ]+{_DAY}(?:, *|[-/ ]){_YEAR}{_THEN_TIME}",
        rf"(?P<year>0000)[-/ ](?P<name>{_WORD})[-/ ]{_DAY}{_THEN_TIME}",
        rf"(?P<name>{_WORD}) +{_DAY} {_TIME}{_ZONE} (?P<year>0000)",
        rf"(?P<name>{_WORD}) +{_DAY} {_TIME} (?P<year>0000){_ZONE}",
        rf"(?P<year>0000)(?P<month>00)(?P<day>00)(?:[t ]?{_PACKED_TIME}{_ZONE})?",
    )
]
_WORDS = ("name", "half", "zone", "sign")
_LONGEST = 80


@dataclass(frozen=True)
class Spelling:
    digits: dict[str, Span]
    """Where each number is. `first` and `middle` are a day and a month, in an unknown order."""
    month: int = 0
    half: str | None = None
    """a or p, on a 12-hour clock."""
    zone_hours: int | None = None
    zone_sign: int = 0


@lru_cache(maxsize=4096)
def spelling_of(shape: str) -> Spelling | None:
    """None unless the whole of it is a date. `shape` is lower-case, with a character a byte."""
    inner = shape.lstrip(" \t\r\n'\"=")
    start, end = len(shape) - len(inner), len(shape.rstrip(" \t\r\n'\""))
    if not 0 < end - start <= _LONGEST:
        return None
    for pattern in _PATTERNS:
        if not (match := pattern.fullmatch(shape, start, end)):
            continue
        found = {name: text for name, text in match.groupdict().items() if text}
        month = _month(found["name"]) if "name" in found else 0
        zone = found.get("zone", "z" if "sign" in found else None)
        if month is None or (zone and zone not in ZONE_HOURS):
            continue
        return Spelling(
            {name: match.span(name) for name in found if name not in _WORDS},
            month,
            found.get("half"),
            ZONE_HOURS[zone] if zone else None,
            -1 if found.get("sign") == "-" else 1,
        )
    return None


def _month(word: str) -> int | None:
    text = word.encode("latin-1", "replace").decode(errors="replace").casefold()
    letters = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    months = [
        number
        for number, names in enumerate(_MONTHS, 1)
        if any(name.startswith(letters) for name in names.split())
    ]
    return months[0] if len(months) == 1 and len(letters) >= 3 else None

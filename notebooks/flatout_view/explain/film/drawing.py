"""The picture, as salabim's animation objects. Each looks into the live model at every frame."""

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

import salabim as sim

from flatout.engines.plan import UNLIMITED
from flatout.spec.durations import HOUR, MINUTE
from flatout_view.explain.film.factory import Factory, Station, Ticket

# Lengths are in points, from the top left. More pixels to a point would be sharper, but salabim
# holds every frame in memory.
_SCALE = 1.5
_WIDTH, _MARGIN, _HEADER, _ROW, _GAP = 600, 16, 72, 84, 14
_CARD_RIGHT, _QUEUE_HEAD, _FIRST_SERVER, _PITCH = 548, 286, 336, 34
_WAITING_SHOWN, _SERVERS_SHOWN, _DEPLOYED_SHOWN = 8, 6, 15
_INK, _MUTED, _LINE, _SUNKEN, _REWORK = "#1a2028", "#586271", "#dde1e7", "#f5f6f8", "#b92a2a"
# The page's hues, dark enough to carry a white number.
_COLOURS = ("#0072b2", "#b87a00", "#b8568d", "#3d8fc0", "#d55e00", "#8c7a00", "#6b3fc4", "#586271")
_DEPLOYED = "#12805c"
# Both come with salabim. The first has Japanese, and the second has accents, Greek and Cyrillic.
_FONT = str(Path(sim.__file__).with_name("mplus-1m-regular.ttf"))
_WIDER_FONT = str(Path(sim.__file__).with_name("DejaVuSansMono.ttf"))

TicketOf = Callable[[], Ticket | None]


class _Canvas:
    """A text, a size or a visibility may be a function, which salabim calls for each frame."""

    def __init__(self, env: Any, height: int) -> None:
        self._env, self._height = env, height
        size = {"width": round(_WIDTH * _SCALE), "height": round(height * _SCALE), "x1": _WIDTH}
        env.animation_parameters(animate=False, show_time=False, background_color=_SUNKEN, **size)

    def text(self, x: float, y: float, text: Any, size: int, anchor: str, **more: Any) -> None:
        style = {"font": _FONT, "fontsize": size, "text_anchor": anchor, "textcolor": _MUTED}
        sim.AnimateText(text=text, **self._at(x, y), **style | more)

    def name(self, x: float, y: float, name: str, size: int, longest: int) -> None:
        """`longest` counts a wide character, such as a Japanese one, as two."""
        ends = list(accumulate(2 if east_asian_width(letter) in "WF" else 1 for letter in name))
        text = name if ends[-1] <= longest else f"{name[: bisect(ends, longest - 2)]}…"
        if name.isascii() or ends[-1] > len(name):
            self.text(x, y, text, size, "w", textcolor=_INK)
        else:
            self.text(x, y, text, size * 5 // 6, "w", textcolor=_INK, font=_WIDER_FONT)

    def box(self, x: float, y: float, width: Any, height: float, fill: str, **more: Any) -> None:
        def corners() -> tuple[float, ...]:
            return 0, -height, width() if callable(width) else width, 0

        sim.AnimateRectangle(spec=corners, fillcolor=fill, **self._at(x, y), **more)

    def arrow(self, points: list[tuple[float, float]], colour: str) -> None:
        """Its last stretch goes down or to the left."""
        path = [value for x, y in points for value in (x, -y)]
        sim.AnimateLine(spec=path, linecolor=colour, linewidth=1.5, **self._at(0, 0))
        goes_down = points[-1][0] == points[-2][0]
        head = (0, -1, -4.5, 6, 4.5, 6) if goes_down else (-1, 0, 7, -4.5, 7, 4.5)
        sim.AnimatePolygon(spec=head, fillcolor=colour, linewidth=0, **self._at(*points[-1]))

    def ticket(self, x: float, y: float, ticket_of: TicketOf, colour: str, *, solid: bool) -> None:
        def visible() -> bool:
            return ticket_of() is not None

        def is_marked() -> bool:
            return bool((ticket := ticket_of()) and ticket.was_sent_back)

        def number() -> str:
            return str(ticket.number) if (ticket := ticket_of()) else ""

        fill, ink = (colour, "white") if solid else ("white", _INK)
        self.box(x - 13, y - 12, 26, 24, fill, linecolor=colour, linewidth=1.5, visible=visible)
        sizes = (15, 15, 15, 14, 11, 9)
        self.text(x + 0.5, y, number, 15, "c", textcolor=ink, fontsize=lambda: sizes[len(number())])
        self.dot(x + 12, y - 11, visible=is_marked)

    def dot(self, x: float, y: float, **more: Any) -> None:
        style = {"fillcolor": _REWORK, "linecolor": "white", "linewidth": 1}
        sim.AnimateCircle(radius=4.5, **self._at(x, y), **style, **more)

    def _at(self, x: float, y: float) -> dict[str, Any]:
        return {"x": x, "y": self._height - y, "env": self._env}


def draw(factory: Factory) -> None:
    tops = [_HEADER + row * (_ROW + _GAP) for row in range(len(factory.stations) + 1)]
    canvas = _Canvas(factory.env, tops[-1] + _ROW + 30)
    _draw_header(canvas, factory)
    for index, station in enumerate(factory.stations):
        _draw_station(canvas, station, factory.model.station_names[index], tops[index], index)
        if station.plan.parameters.visit.rework_chance:
            _draw_rework(canvas, tops[index], tops[station.rework_to], index)
    _draw_deployed(canvas, factory, tops[-1])
    legend = tops[-1] + _ROW + 15
    canvas.dot(_MARGIN + 5, legend)
    canvas.text(_MARGIN + 15, legend, "has been sent back", 13, "w")
    canvas.text(
        _WIDTH - _MARGIN, legend, f"salabim {sim.__version__}, seed {factory.seed}", 13, "e"
    )


def _draw_header(canvas: _Canvas, factory: Factory) -> None:
    env, right, length = factory.env, _WIDTH - _MARGIN, _WIDTH - 2 * _MARGIN

    def clock() -> str:
        return f"{int(env.t() // HOUR)}:{int(env.t() % HOUR // MINUTE):02}"

    canvas.name(_MARGIN, 28, factory.model.name or "Factory", 23, 26)
    canvas.text(right - 66, 29, lambda: f"{factory.arrived:,} arrived", 16, "e")
    canvas.text(right, 28, clock, 27, "e", textcolor=_INK)
    canvas.box(_MARGIN, 52, length, 4, _LINE)
    canvas.box(_MARGIN, 52, lambda: length * env.t() / factory.plan.horizon_us, 4, _INK)


def _draw_card(canvas: _Canvas, name: str, top: int, colour: str) -> None:
    canvas.box(_MARGIN, top, _CARD_RIGHT - _MARGIN, _ROW, "white", linecolor=_LINE, linewidth=1)
    canvas.box(_MARGIN, top, 4, _ROW, colour)
    canvas.name(_MARGIN + 14, top + 19, name, 19, 18)


def _draw_station(canvas: _Canvas, station: Station, name: str, top: int, index: int) -> None:
    colour, servers, middle = _COLOURS[index], station.servers, top + 52
    _draw_card(canvas, name, top, colour)
    canvas.arrow([(_WIDTH / 2 + 11, top + _ROW), (_WIDTH / 2 + 11, top + _ROW + _GAP - 1)], _MUTED)
    canvas.text(_QUEUE_HEAD + 13, top + 20, lambda: f"{len(station.waiting):,} waiting", 15, "e")
    for place in range(_WAITING_SHOWN):
        x = _QUEUE_HEAD - place * _PITCH
        canvas.ticket(x, middle, _member(station.waiting, place), colour, solid=False)
    of_all = "busy, no limit" if servers == UNLIMITED else f"of {servers:,} busy"
    canvas.text(_FIRST_SERVER - 16, top + 20, lambda: f"{len(station.serving):,} {of_all}", 15, "w")
    for server in range(min(servers, _SERVERS_SHOWN)):
        _draw_server(canvas, station, server, middle, colour)


def _draw_server(canvas: _Canvas, station: Station, server: int, y: int, colour: str) -> None:
    x = _FIRST_SERVER + server * (_PITCH + 2)

    def done() -> float:
        ticket = station.serving.get(server)
        if ticket is None or not ticket.work_us:
            return 0
        left_us = float(ticket.scheduled_time() - station.env.t())
        return 32 * max(0, 1 - left_us / ticket.work_us)

    canvas.box(x - 16, y - 16, 32, 32, _SUNKEN, linecolor=_LINE, linewidth=1)
    canvas.box(x - 16, y + 19, done, 3, colour, visible=lambda: done() > 0)
    canvas.ticket(x, y, lambda: station.serving.get(server), colour, solid=True)


def _draw_rework(canvas: _Canvas, top: int, target_top: int, index: int) -> None:
    x, start, end = _CARD_RIGHT + 16 + 3 * index, top + 58, target_top + 28
    canvas.arrow([(_CARD_RIGHT, start), (x, start), (x, end), (_CARD_RIGHT + 2, end)], _REWORK)


def _draw_deployed(canvas: _Canvas, factory: Factory, top: int) -> None:
    deployed = factory.deployed
    _draw_card(canvas, "deployed", top, _DEPLOYED)
    canvas.text(_CARD_RIGHT - 14, top + 20, lambda: f"{len(deployed):,} done", 15, "e")
    for place in range(_DEPLOYED_SHOWN):
        x = _MARGIN + 28 + place * _PITCH
        canvas.ticket(x, top + 52, _member(deployed, place, _DEPLOYED_SHOWN), _DEPLOYED, solid=True)


def _member(queue: Any, place: int, of_the_last: int | None = None) -> TicketOf:
    def ticket_of() -> Ticket | None:
        skipped = max(0, len(queue) - of_the_last) if of_the_last else 0
        return queue[skipped + place] if skipped + place < len(queue) else None

    return ticket_of

// Draws a frame as SVG over the cards.

import { setAttributes, svg, themedColour } from "../../bridge/dom.ts";
import type { Detour } from "./detours.ts";
import type { Frame, Seat, Token } from "./frame.ts";
import { along, distance, loopKey, type Point, toward } from "./geometry.ts";
import { Layer } from "./layer.ts";
import { mishapOutline, seatOutline, tokenOutline, trainOutline } from "./shapes.ts";

const CORNER_PX = 8;
const ARROW_PX = 4;
// A smaller token has no room for a sign.
const LEAST_MARKED_PX = 5;
const LETTER_PX = 6;
const BESIDE_LABEL_PX = 34;
const compact = new Intl.NumberFormat("en-US", { notation: "compact" }).format;
const colourOf = (station: number) => `--station:${themedColour(station)}`;

function seatClass({ busy, offDuty, retiring }: Seat): string {
  return `seat${busy ? " busy" : ""}${offDuty ? " off-duty" : ""}${retiring ? " retiring" : ""}`;
}

function tokenLook(token: Token) {
  const { mishap, sentBack, isDefect, kind } = token;
  // A ring's stroke is thick, and half of it lies outside the radius.
  const radius = mishap
    ? Math.max(token.radius, LEAST_MARKED_PX)
    : token.radius - (sentBack ? 0.75 : 0);
  return {
    d: tokenOutline(token, radius, kind) + (mishap ? mishapOutline(token, radius, mishap) : ""),
    class: `token${mishap ? ` ${mishap}` : sentBack ? " sent-back" : ""}${isDefect ? " defect" : ""}`,
    style: colourOf(token.station),
    "data-ticket": token.id,
  };
}

function detourShape({ look, label: text }: Detour, route: Point[]): SVGElement {
  const [start, out, back, end] = route;
  const at = ({ x, y }: Point) => `${x} ${y}`;
  const corner = (from: Point, via: Point, to: Point) =>
    `L${at(toward(via, from, CORNER_PX))}Q${at(via)} ${at(toward(via, to, CORNER_PX))}`;
  const neck = toward(end, back, ARROW_PX);
  const barb = (side: number) =>
    at({ x: neck.x + side * (end.y - neck.y), y: neck.y + side * (end.x - neck.x) });
  const line = `M${at(start)}${corner(start, out, back)}${corner(out, back, end)}L${at(end)}`;
  const shape = svg(
    "g",
    { class: `loop ${look}` },
    svg("path", { class: "dashed", d: line }),
    svg("path", { d: `M${barb(1)}L${at(end)}L${barb(-1)}` }),
  );
  if (!text || distance(out, back) < LETTER_PX * text.length + BESIDE_LABEL_PX) return shape;
  const middle = along([out, back], 0.5);
  const label = svg("text", { ...middle }, text);
  if (out.y !== back.y) setAttributes(label, { transform: `rotate(90 ${at(middle)})` });
  shape.append(label);
  return shape;
}

export class Painter {
  private readonly loops = svg("g");
  private readonly seats = new Layer("path");
  private readonly halo = new Layer("circle");
  private readonly overflows = new Layer("text");
  private readonly tokens = new Layer("path");
  readonly element = svg(
    "svg",
    { class: "drawing", "aria-hidden": "true" },
    this.loops,
    ...[this.seats, this.overflows, this.tokens, this.halo].map((layer) => layer.element),
  );

  drawDetours(detours: Detour[], routes: Map<string, Point[]>): void {
    const routeOf = ({ from, to }: Detour) => routes.get(loopKey(from, to)) as Point[];
    // Lines must pass behind labels: first those with none, and then from the outermost lane in.
    const depth = ({ label, lane }: Detour) => (label ? Math.abs(lane) : Number.MAX_SAFE_INTEGER);
    const inwards = [...detours].sort((one, other) => depth(other) - depth(one));
    this.loops.replaceChildren(...inwards.map((detour) => detourShape(detour, routeOf(detour))));
  }

  draw({ tokens, seats, overflows, chosen }: Frame): void {
    this.seats.draw(
      seats.map((seat) => ({
        d: (seat.isTrain ? trainOutline : seatOutline)(seat, seat.size),
        class: seatClass(seat),
        style: colourOf(seat.station),
      })),
    );
    this.overflows.draw(overflows.map(({ x, y, count }) => ({ x, y, text: `+${compact(count)}` })));
    this.tokens.draw(tokens.map(tokenLook));
    // A ticket with no token of its own is among an overflow's number, so the ring goes round that.
    const onNumber = overflows.some(({ x, y }) => x === chosen?.x && y === chosen.y);
    const r = onNumber ? 19 : 10;
    this.halo.draw(chosen ? [{ cx: chosen.x, cy: chosen.y, r, class: "halo" }] : []);
  }
}

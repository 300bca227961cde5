// Outlines as SVG paths. A ticket's colour is its station, so its kind is its shape.

import type { Point } from "./geometry.ts";

/** Corners in radii, sized so that every shape looks as heavy as the first kind's circle. */
const POLYGONS = [
  [0, -1.25, 1.25, 0, 0, 1.25, -1.25, 0],
  [0, -1.1, 1.15, 0.9, -1.15, 0.9],
  [-0.85, -0.85, 0.85, -0.85, 0.85, 0.85, -0.85, 0.85],
  [0, 1.1, 1.15, -0.9, -1.15, -0.9],
];
/** Later kinds share the last shape. */
export const SHAPED_KINDS = POLYGONS.length + 1;

const tenths = (length: number) => Math.round(length * 10) / 10;

export function tokenOutline({ x, y }: Point, radius: number, kind: number): string {
  if (kind <= 0) {
    const r = tenths(radius);
    return `M${tenths(x - r)} ${tenths(y)}a${r} ${r} 0 0 0 ${2 * r} 0a${r} ${r} 0 0 0 ${-2 * r} 0z`;
  }
  const corners = POLYGONS[Math.min(kind, POLYGONS.length) - 1];
  return `M${corners.map((reach, at) => tenths((at % 2 ? y : x) + reach * radius)).join(" ")}z`;
}

export type Mishap = "set-aside" | "conflict";

/** To go inside a hollow token: a pause sign, or a cross. */
export function mishapOutline({ x, y }: Point, radius: number, mishap: Mishap): string {
  const r = tenths(radius * 0.45);
  const from = (across: number) => `M${tenths(x + across * r)} ${tenths(y - r)}`;
  if (mishap === "set-aside") return `${from(-0.6)}v${2 * r}${from(0.6)}v${2 * r}`;
  return `${from(-1)}l${2 * r} ${2 * r}${from(1)}l${-2 * r} ${2 * r}`;
}

export function seatOutline({ x, y }: Point, size: number): string {
  const r = Math.min(Math.round(size / 4), 7);
  const side = size - 2 * r;
  const turn = (dx: number, dy: number) => `a${r} ${r} 0 0 1 ${dx * r} ${dy * r}`;
  const start = `M${tenths(x - side / 2)} ${tenths(y - size / 2)}`;
  return `${start}h${side}${turn(1, 1)}v${side}${turn(-1, 1)}h${-side}${turn(-1, -1)}v${-side}${turn(1, -1)}z`;
}

/** A seat on two wheels. */
export function trainOutline(at: Point, size: number): string {
  const r = tenths(Math.max(size / 11, 1.5));
  const wheel = (side: number) =>
    `M${tenths(at.x + (side * size) / 5 - r)} ${tenths(at.y + size / 2)}a${r} ${r} 0 0 0 ${2 * r} 0`;
  return seatOutline(at, size) + wheel(-1) + wheel(1);
}

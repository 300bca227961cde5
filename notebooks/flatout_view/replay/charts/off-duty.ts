// The stretches in which people are off duty or on holiday, as shading behind a chart.

import type { PoolMeta, Scene } from "../scene.ts";
import { within } from "../timeline/zoom.ts";
import { DAY } from "./format.ts";
import type { Reading, Span } from "./source.ts";

const WEEK = 7 * DAY;
// Narrower stripes would only flicker: nights go first, then weekends.
const NARROWEST_PX = 3;
const OPACITY = 0.09;
const HOLIDAY_OPACITY = 0.26;

type Shifts = [number, number][];

const withHours = ({ meta }: Scene): PoolMeta[] =>
  [...meta.stations, ...meta.pools].filter(({ shifts }) => shifts);

/** Each calendar once, however many keep it. */
function calendars(scene: Scene): Shifts[] {
  const kept = withHours(scene).map(({ shifts }) => shifts as Shifts);
  return [...new Map(kept.map((shifts) => [shifts.join(), shifts])).values()];
}

/** From each close to the next opening; the last one reaches into the next week. */
function breaks(shifts: Shifts): Shifts {
  return shifts
    .map(([, close], at): [number, number] => [close, shifts[at + 1]?.[0] ?? shifts[0][0] + WEEK])
    .filter(([from, until]) => until > from);
}

function isWideEnough([from, until]: [number, number], span: Span, pixels: number): boolean {
  return ((until - from) / (span.to_us - span.from_us)) * pixels >= NARROWEST_PX;
}

/** The model's holidays, and more faintly those that only a pool has. */
export function holidays({ meta }: Scene, span: Span): object[] {
  const isForAll = ([from, until]: [number, number]) =>
    meta.holidays.some(([first, end]) => first <= from && until <= end);
  const own = meta.pools.flatMap(({ days_off }) => days_off).filter((days) => !isForAll(days));
  const rows = (days: Shifts, opacity: number) =>
    within(days, span).map(([t_us, until_us]) => ({ t_us, until_us, opacity }));
  return [...rows(meta.holidays, HOLIDAY_OPACITY), ...rows(own, HOLIDAY_OPACITY / 2)];
}

/** Calendars share the ink, so the shade is darkest where all of them are off. */
export function offDuty(scene: Scene, span: Span, pixels: number): object[] {
  const all = calendars(scene);
  const opacity = OPACITY / Math.sqrt(all.length);
  const rows = holidays(scene, span);
  for (const [from, until] of all
    .flatMap(breaks)
    .filter((gap) => isWideEnough(gap, span, pixels))) {
    const first_us = (Math.floor((span.from_us - until) / WEEK) + 1) * WEEK;
    for (let week_us = first_us; week_us + from < span.to_us; week_us += WEEK) {
      const t_us = Math.max(week_us + from, span.from_us);
      rows.push({ t_us, until_us: Math.min(week_us + until, span.to_us), opacity });
    }
  }
  return rows;
}

export function offDutyKeys(scene: Scene, span: Span, pixels: number, colour: string): Reading[] {
  const key = (label: string, opacity: number): Reading => ({
    label,
    value: "",
    key: "area",
    colour,
    opacity,
  });
  const keys = holidays(scene, span).length > 0 ? [key("Holiday", 2 * HOLIDAY_OPACITY)] : [];
  const names = withHours(scene).map(({ name }) => name);
  if (names.length === 0) return keys;
  const who = names.length > 2 ? `${names.length} stations` : names.join(" or ");
  const whole = calendars(scene)
    .flatMap(breaks)
    .every((gap) => isWideEnough(gap, span, pixels));
  // The floor names the pools that are off duty, and a longer legend would leave the screen.
  const label =
    scene.meta.pools.length > 0
      ? `Off duty${whole ? "" : " (zoom in)"}`
      : `${who} off duty${whole ? "" : " (zoom in for short breaks)"}`;
  return [key(label, 2 * OPACITY), ...keys];
}

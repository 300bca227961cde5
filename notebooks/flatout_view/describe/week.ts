// A week as 10,080 minutes that are on or off, and the hours or departures that say so.

import type { Week } from "./contract.ts";

export const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
export const DAY_MINUTES = 1440;

export function minutesOf(week: Week | null): Uint8Array {
  const minutes = new Uint8Array(7 * DAY_MINUTES);
  for (const [from, until] of week?.spans ?? []) minutes.fill(1, from, until);
  return minutes;
}

export const clock = (minute: number): string =>
  [Math.floor(minute / 60), minute % 60].map((part) => `${part}`.padStart(2, "0")).join(":");

/** As a model writes them. Days that have the same span are named together. */
export function textsOf(minutes: Uint8Array, areMoments: boolean): string[] {
  const days = new Map<string, number[]>();
  const at = (minute: number) => minutes[(minute + minutes.length) % minutes.length];
  let carried = 0;
  // Twice round, so that Monday knows what Sunday's night shift has covered.
  for (let day = -1; day < 7; day++) {
    const midnight = day * DAY_MINUTES;
    for (let from = carried; from < DAY_MINUTES; from++) {
      carried = 0;
      if (!at(midnight + from)) continue;
      let until = from + 1;
      while (!areMoments && until < from + DAY_MINUTES && at(midnight + until)) until++;
      if (until === from + DAY_MINUTES) until = DAY_MINUTES;
      carried = Math.max(until - DAY_MINUTES, 0);
      const span = areMoments ? clock(from) : `${clock(from)}-${clock(carried || until)}`;
      if (day >= 0) days.set(span, [...(days.get(span) ?? []), day]);
      from = until - 1;
    }
  }
  return [...days].map(([span, listed]) => `${dayRanges(listed)} ${span}`);
}

function dayRanges(days: number[]): string {
  const firsts = days.filter((day) => !days.includes(day - 1));
  const lasts = days.filter((day) => !days.includes(day + 1));
  const ends = firsts.map((first, at) => [...new Set([DAYS[first], DAYS[lasts[at]]])]);
  return ends.map((each) => each.join("-")).join(",");
}

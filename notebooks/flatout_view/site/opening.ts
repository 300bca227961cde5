// Whether an address asks for a run that was made at build time, and at what moment.

import { QUESTION_KEYS, RESERVED_KEYS } from "../bridge/address.ts";
import { DAY, HOUR, MINUTE, SECOND, WEEK } from "../bridge/durations.ts";

const UNITS: Record<string, number> = { w: WEEK, d: DAY, h: HOUR, m: MINUTE, s: SECOND };
const OTHER_KEYS = [...RESERVED_KEYS, ...QUESTION_KEYS];
const UNTOLD_KEYS = ["v", "t", "hash", "view"];
const LONGEST_SETTING = 60;
const PART = /(\d+(?:\.\d+)?)([wdhms])/g;

export interface Built {
  query: string;
  hash: string;
  time_us: number;
  path: string;
}

/**
 * `all` has them by example, and "" for the page's own model. Any other address gives null, since
 * only Python can tell what it means.
 */
export function builtFor(search: string, all: Record<string, Built>): Built | null {
  const example = new URLSearchParams(search).get("example");
  if (example === "" || !Object.hasOwn(all, example ?? "")) return null;
  const built = all[example ?? ""];
  const own = new URLSearchParams(built.query);
  if (example !== null) own.set("example", example);
  let time_us = built.time_us;
  for (const [key, value] of new URLSearchParams(search)) {
    if (key === "t") {
      if (value === "" || value.replace(PART, "") !== "") return null;
      const parts = [...value.matchAll(PART)];
      time_us = Math.round(parts.reduce((sum, [, count, unit]) => sum + +count * UNITS[unit], 0));
    } else if (key === "hash") {
      if (value === "" || !built.hash.startsWith(value)) return null;
    } else if (own.get(key) !== value && !OTHER_KEYS.includes(key)) return null;
  }
  return { ...built, time_us };
}

/** What an address asks for, as far as that can be told without Python. */
export function linkedSettings(search: string): string[] {
  return [...new URLSearchParams(search)]
    .filter(([key]) => ![...RESERVED_KEYS, ...UNTOLD_KEYS].includes(key))
    .map(([key, value]) => {
      if (key === "model") return "its own model";
      const [path, when] = key.split("@");
      const text = `${path} = ${value}${when ? ` from ${when}` : ""}`;
      return text.length > LONGEST_SETTING ? `${text.slice(0, LONGEST_SETTING)}…` : text;
    });
}

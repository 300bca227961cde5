// The ways off the straight line: rework and defects go back beneath it, and bypasses over it.

import type { SceneMeta } from "../scene.ts";
import { assignLanes } from "./geometry.ts";

/** -1 is the entrance, and one past the last station is the deploy. */
export interface Detour {
  from: number;
  to: number;
  look: "rework" | "defects" | "bypass";
  label: string;
  /** From 1 outwards; a bypass has the other side's, from -1. */
  lane: number;
}

const MOST_NAMED = 2;

function whoPasses(kinds: number[], names: string[]): string {
  if (kinds.length >= names.length) return "all pass by";
  if (kinds.length > MOST_NAMED) return `${kinds.length} kinds pass by`;
  const who = kinds.map((kind) => names[kind]).join(" and ");
  return `${who} ${kinds.length > 1 ? "pass" : "passes"} by`;
}

export function detoursOf({ loops, bypasses, has_defects, stations, kinds }: SceneMeta): Detour[] {
  const back: [number, number][] = has_defects ? [...loops, [stations.length, -1]] : loops;
  const beneath = assignLanes(back);
  const over = assignLanes(bypasses.map(({ from, to }) => [to, from]));
  // Lanes are too close for a word each, so the longest loop is labelled for them all.
  const reaches = loops.map(([from, to]) => from - to);
  const longest = reaches.lastIndexOf(Math.max(...reaches));
  return [
    ...back.map(([from, to], at): Detour => {
      const look = to < 0 ? "defects" : "rework";
      return { from, to, look, label: to < 0 || at === longest ? look : "", lane: beneath[at] };
    }),
    ...bypasses.map(({ from, to, kinds: passing }, at): Detour => {
      return { from, to, look: "bypass", label: whoPasses(passing, kinds), lane: -over[at] };
    }),
  ];
}

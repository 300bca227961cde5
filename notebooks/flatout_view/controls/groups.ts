// Sorts the controls into groups, and keeps a slider between its neighbours.

import { DAY, HOUR, MINUTE, SECOND } from "../bridge/durations.ts";
import type { Control } from "./contract.ts";

export interface Group {
  name: string;
  station: number;
  controls: Control[];
}

const LENGTHS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: SECOND };

/** In the order of their first controls. Two parts may share a name, and stay apart. */
export function groupsOf(controls: Control[]): Group[] {
  const groups = new Map<string, Group>();
  for (const control of controls) {
    const { group: name, station } = control;
    const key = `${control.part}`;
    const group = groups.get(key) ?? { name, station, controls: [] };
    groups.set(key, group);
    group.controls.push(control);
  }
  return [...groups.values()];
}

/** The control, with a slider that stops at the last step before a neighbour's value. */
export function bounded(control: Control, others: Map<string, Control>): Control {
  const { step, min, max } = control;
  const stepsTo = (path: string | null) => {
    const other = others.get(path ?? "");
    if (!other) return null;
    const value = ((other.value ?? 0) * LENGTHS[other.suffix]) / LENGTHS[control.suffix];
    return Number(((value - min) / step).toFixed(6));
  };
  const [least, most] = [stepsTo(control.at_least), stepsTo(control.at_most)];
  const at = (steps: number) => Number((min + Math.max(steps, 0) * step).toPrecision(12));
  return {
    ...control,
    min: least === null ? min : at(Math.ceil(least)),
    max: most === null ? max : Math.min(max, at(Math.floor(most))),
  };
}

// A fork is a setting that applies from a moment on.

import { DAY, dateAndTime, exactDate, exactDuration } from "../bridge/durations.ts";
import type { Control } from "./contract.ts";

/** The query's key for a control: from `fork_us` on, or for the whole run if that is null. */
export function settingKey(
  path: string,
  fork_us: number | null,
  epoch_ms: number | null = null,
): string {
  if (fork_us === null) return path;
  return `${path}@${epoch_ms === null ? exactDuration(fork_us) : exactDate(fork_us, epoch_ms)}`;
}

/** The control with the value in force at `t_us`, and a slider that reaches that value. */
export function controlAt(control: Control, t_us: number): Control {
  const step = control.steps?.findLast(([from_us]) => from_us <= t_us);
  if (!step) return control;
  const [, value] = step;
  const { min, max } = control;
  return { ...control, value, min: Math.min(min, value ?? min), max: Math.max(max, value ?? max) };
}

/** "day 7 at 03:20" or "6 Dec 2027 at 03:20": exact, so that two forks never read the same. */
export function forkTime(t_us: number, epoch_ms: number | null = null): string {
  const day = epoch_ms === null ? `day ${Math.floor(t_us / DAY)}` : dateAndTime(t_us, epoch_ms)[0];
  return [
    day,
    ...exactDate(t_us, epoch_ms ?? 0)
      .split("T")
      .slice(1),
  ].join(" at ");
}

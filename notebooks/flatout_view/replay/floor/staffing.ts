// Servers and their duty at a moment.

import { upcoming, WEEK } from "../../bridge/durations.ts";
import type { Duty, PoolMeta, SceneMeta, StationMeta } from "../scene.ts";
import { within } from "../timeline/zoom.ts";

// A timetable may never meet its servers' hours.
const DEPARTURES_TRIED = 200;

/** null is unlimited or unknown. */
export function serversAt({ staffing }: PoolMeta, t_us: number): number | null {
  return staffing.findLast(([from_us]) => from_us <= t_us)?.[1] ?? null;
}

/** Who serves a station: the pools that it shares, or else its own servers. */
export function poolsAt({ pools }: SceneMeta, station: StationMeta): PoolMeta[] {
  return station.pools.length > 0 ? station.pools.map((pool) => pools[pool]) : [station];
}

const breakAt = ({ days_off }: Duty, t_us: number) =>
  days_off.find(([from_us, until_us]) => from_us <= t_us && t_us < until_us);

const onHoliday = (duty: Duty, t_us: number): boolean => breakAt(duty, t_us) !== undefined;

export function onDuty(duty: Duty, t_us: number): boolean {
  if (!duty.shifts) return true;
  const inWeek = t_us % WEEK;
  const inShift = duty.shifts.some(([open, close]) => open <= inWeek && inWeek < close);
  return inShift && !onHoliday(duty, t_us);
}

/** `t_us` itself if that is on duty, and otherwise when duty next begins. */
export function nextOpen(duty: Duty, t_us: number): number {
  const { shifts } = duty;
  while (shifts && !onDuty(duty, t_us)) {
    const inWeek = t_us % WEEK;
    const opens = shifts.find(([open]) => open > inWeek)?.[0] ?? WEEK + shifts[0][0];
    t_us = breakAt(duty, t_us)?.[1] ?? t_us - inWeek + opens;
  }
  return t_us;
}

/** The first after `t_us` that finds one of `pools` on duty; null if there is none. */
export function nextDeparture(departs: Duty, pools: PoolMeta[], t_us: number): number | null {
  for (let tried = 0; tried < DEPARTURES_TRIED; tried++) {
    const leaves_us = nextOpen(departs, t_us + 1);
    if (pools.some((pool) => onDuty(pool, leaves_us))) return leaves_us;
    t_us = Math.min(...pools.map((pool) => nextOpen(pool, leaves_us))) - 1;
  }
  return null;
}

export function offDutyBetween({ shifts, days_off }: Duty, from_us: number, to_us: number): number {
  if (!shifts) return 0;
  const dutyBy = (t_us: number) =>
    shifts.reduce((sum, [open, close]) => {
      const thisWeek = Math.max(0, Math.min(t_us % WEEK, close) - open);
      return sum + Math.floor(t_us / WEEK) * (close - open) + thisWeek;
    }, 0);
  const lost_us = within(days_off, { from_us, to_us }).reduce(
    (sum, [from, until]) => sum + dutyBy(until) - dutyBy(from),
    0,
  );
  return to_us - from_us - (dutyBy(to_us) - dutyBy(from_us) - lost_us);
}

/** Why none of `pools` can start work, or "". */
export function stoppage(pools: PoolMeta[], t_us: number, epoch_ms: number | null): string {
  const staffed = pools.filter((pool) => serversAt(pool, t_us) !== 0);
  if (staffed.length === 0) return `no ${pools[0].role[1]}`;
  const opens_us = Math.min(...staffed.map((pool) => nextOpen(pool, t_us)));
  if (opens_us === t_us) return "";
  const why = staffed.every((pool) => onHoliday(pool, t_us)) ? "holiday until" : "back";
  return `${why} ${upcoming(opens_us, t_us, epoch_ms)}`;
}

export function everRetires({ staffing }: PoolMeta): boolean {
  const counts = staffing.map(([, servers]) => servers ?? Number.POSITIVE_INFINITY);
  return counts.some((servers, at) => at > 0 && servers < counts[at - 1]);
}

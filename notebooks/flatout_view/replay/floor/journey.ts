// One ticket's events, told as steps.

import { roughDuration } from "../../bridge/durations.ts";
import { type Duty, EVENT_TYPES, type EventType, type Scene } from "../scene.ts";
import { offDutyBetween, poolsAt } from "./staffing.ts";

export interface Step {
  t_us: number;
  station: number;
  text: string;
  /** How long it lasted; "" when it took no time. */
  lasted: string;
}

const WORDS: Record<EventType, (station: string) => string> = {
  arrive: (station) => `Waits for ${station}`,
  hold: () => "Waits at the door",
  admit: (station) => `Admitted, waits for ${station}`,
  queue: (station) => `Waits for ${station}`,
  rework: (station) => `Sent back to ${station}`,
  retry: (station) => `Its batch failed, waits for ${station}`,
  enter: (station) => `At ${station}`,
  start: (station) => `In ${station}`,
  deploy: () => "Deployed",
  drop: () => "Dropped",
  interrupt: (station) => `Interrupted at ${station}`,
};

const isFinal = (type: EventType) => type === "deploy" || type === "drop";

const START = EVENT_TYPES.indexOf("start");
const INTERRUPT = EVENT_TYPES.indexOf("interrupt");

/** A batch is the tickets that one server starts at one instant. */
function batchSize(scene: Scene, start: number): number {
  const { t_us, type, station, server } = scene.events;
  const pool = scene.poolOf(start);
  let size = 0;
  for (let at = scene.replayed(t_us[start] - 1); t_us[at] === t_us[start]; at++) {
    if (type[at] === START && station[at] === station[start] && server[at] === server[start])
      size += Number(scene.poolOf(at) === pool);
  }
  return size;
}

/** Of the ticket that a deploy brings back, which may be due after the horizon. */
function defectWords(scene: Scene, deploy: number): string {
  const { id, kind } = scene.events;
  if (!scene.meta.has_defects || kind[deploy] === 0) return "";
  const defect = scene.tables.fold.arrivals.find((index) => scene.cause(index) === id[deploy]);
  return ` with a defect, which returns ${defect ? `as ticket ${id[defect]}` : "after the run"}`;
}

function startWords(scene: Scene, start: number): string {
  const { batch, departs, pools } = scene.meta.stations[scene.events.station[start]];
  const { name, role } = scene.poolOf(start);
  const who =
    pools.length > 0 ? `, with ${role[0]} ${scene.events.server[start] + 1} of ${name}` : "";
  if (batch === 1) return who;
  const size = batchSize(scene, start);
  return who + (size > 1 ? `, ${departs ? "on a train" : "in a batch"} of ${size}` : ", alone");
}

/** What its server was called away to, which starts in the same instant. */
function callWords(scene: Scene, interrupt: number): string {
  const { t_us, type, station, server, id } = scene.events;
  const left = scene.previous(interrupt);
  for (let at = scene.replayed(t_us[interrupt] - 1); t_us[at] === t_us[interrupt]; at++) {
    if (type[at] !== START || id[at] === id[left] || server[at] !== server[left]) continue;
    if (scene.poolOf(at) !== scene.poolOf(left)) continue;
    return `, for ticket ${id[at]} at ${scene.meta.stations[station[at]].name}`;
  }
  return "";
}

/** The stations that a ticket passes by on its way to where an event puts it. */
function passedBy(scene: Scene, index: number): string {
  const { bypasses, stations } = scene.meta;
  const { type, station, kind } = scene.event(index);
  if (!["arrive", "queue", "deploy"].includes(type)) return "";
  const from = scene.events.station[scene.previous(index)] ?? -1;
  const to = type === "deploy" ? stations.length : station;
  const isTaken = bypasses.some(
    (way) => way.from === from && way.to === to && way.kinds.includes(kind),
  );
  const passed = isTaken ? stations.slice(from + 1, to) : [];
  return passed.map(({ name }) => name).join(", ");
}

function arrivalWords(scene: Scene, index: number): string {
  const cause = scene.cause(index);
  return cause < 0 ? "Arrived" : `Returned as a defect of ticket ${cause}`;
}

function wording(scene: Scene, index: number): string {
  const { type, station } = scene.event(index);
  const { stations, is_history } = scene.meta;
  const text = WORDS[type](stations[station]?.name ?? "");
  if (type === "interrupt") return text + callWords(scene, index);
  if (scene.isConflict(index)) return `${text} by a conflict`;
  if (type === "start") {
    const isResumed = scene.events.type[scene.previous(index)] === INTERRUPT;
    return (isResumed ? `${text} again` : text) + startWords(scene, index);
  }
  if (type === "deploy") return text + defectWords(scene, index);
  if (type !== "drop") return text;
  const before = scene.previous(index);
  const last = stations[scene.events.station[before]];
  if (!last) return text;
  const gaveUp = !is_history && scene.events.type[before] !== START;
  return gaveUp ? `Gave up waiting for ${last.name}` : `${text} at ${last.name}`;
}

/** Work pauses with its own server. A wait for several pools has no one calendar. */
function dutyAt(scene: Scene, index: number): Duty | undefined {
  if (scene.events.type[index] === START) return scene.poolOf(index);
  const station = scene.meta.stations[scene.events.station[index]];
  const pools = station ? poolsAt(scene.meta, station) : [];
  return pools.length === 1 ? pools[0] : undefined;
}

function length(duty: Duty | undefined, from_us: number, to_us: number, open: boolean) {
  const whole = `${roughDuration(to_us - from_us)}${open ? " and counting" : ""}`;
  const off_us = duty ? offDutyBetween(duty, from_us, to_us) : 0;
  if (off_us === 0) return whole;
  return `${whole}, ${off_us < to_us - from_us ? roughDuration(off_us) : "all"} off duty`;
}

export function stepsOf(scene: Scene, history: number[]): Step[] {
  return history.flatMap((index): Step[] => {
    const { t_us, type, station } = scene.event(index);
    const open = scene.next(index) >= scene.length;
    const end_us = open ? scene.meta.horizon_us : scene.events.t_us[scene.next(index)];
    const instant = isFinal(type) || end_us === t_us;
    const passed = passedBy(scene, index);
    const passing = passed ? [{ t_us, station: -1, text: `Passed ${passed} by`, lasted: "" }] : [];
    // A wait of no length says nothing; being sent back does, however briefly.
    if (instant && (type === "queue" || type === "admit" || type === "hold")) return passing;
    let text = wording(scene, index);
    if (type === "arrive") {
      const arrival = { t_us, station: -1, text: arrivalWords(scene, index), lasted: "" };
      if (instant) return [arrival, ...passing];
      if (passed) passing.unshift(arrival);
      else text = `${arrival.text}, waits for ${scene.meta.stations[station].name}`;
    }
    const lasted = instant ? "" : length(dutyAt(scene, index), t_us, end_us, open);
    return [...passing, { t_us, station: isFinal(type) ? -1 : station, text, lasted }];
  });
}

/** How the ticket ends up, over the whole run. */
export function outcomeOf(scene: Scene, history: number[]): string {
  const first = scene.event(history[0]);
  const last = scene.event(history[history.length - 1]);
  if (isFinal(last.type)) {
    return `${WORDS[last.type]("")} after ${roughDuration(last.t_us - first.t_us)}`;
  }
  const what = scene.meta.is_history ? "history" : "run";
  return `Unfinished when the ${what} ends, ${roughDuration(scene.meta.horizon_us - first.t_us)} old`;
}

// A run small enough to follow by hand: two tickets, two stations, one of them sent back.

import {
  busyAt,
  DEPLOYED,
  DOOR,
  DROPPED,
  EVENT_TYPES,
  type EventType,
  Scene,
  type SceneMeta,
  waitingAt,
} from "../../notebooks/flatout_view/replay/scene.ts";

const [CODE, REVIEW] = [0, 1];
export type Row = [
  t_us: number,
  type: EventType,
  id: number,
  station: number,
  server?: number,
  kind?: number,
];
const LOG: Row[] = [
  [100, "arrive", 1, CODE],
  [100, "start", 1, CODE],
  [200, "arrive", 2, CODE],
  [300, "queue", 1, REVIEW],
  [300, "start", 2, CODE],
  [300, "start", 1, REVIEW],
  [400, "rework", 1, CODE],
  [500, "queue", 2, REVIEW],
  [500, "start", 1, CODE],
  [500, "start", 2, REVIEW],
  [600, "deploy", 2, -1],
];

export const META: SceneMeta = {
  hash: "",
  horizon_us: 1000,
  epoch_ms: null,
  zone: "UTC",
  named_zone: null,
  is_history: false,
  stations: ["code", "review"].map((name) => ({
    name,
    staffing: [[0, 1]],
    role: ["server", "servers"],
    shifts: null,
    days_off: [],
    batch: 1,
    pools: [],
    departs: null,
  })),
  pools: [],
  kinds: [],
  ticket_names: null,
  loops: [[REVIEW, CODE]],
  bypasses: [],
  has_defects: false,
  has_interruptions: false,
  has_conflicts: false,
  supplies: [],
  usual_size: null,
  size_unit: null,
  holidays: [],
  block: LOG.length,
};

const ENDS: Partial<Record<EventType, number>> = { hold: DOOR, deploy: DEPLOYED, drop: DROPPED };

type Tables = Record<string, Record<string, number[]>>;

function tables(log: Row[]): Tables {
  const all = [...log.keys()];
  const ofTicket = (index: number) => all.filter((other) => log[other][2] === log[index][2]);
  const next = all.map((index) => ofTicket(index).find((other) => other > index) ?? log.length);
  const places = log.map(
    ([, type, , station]) => ENDS[type] ?? (type === "start" ? busyAt : waitingAt)(station),
  );
  const byPlace = Array.from({ length: busyAt(REVIEW) + 1 }, (_, place) =>
    all.filter((index) => places[index] === place),
  );
  return {
    events: {
      t_us: log.map((event) => event[0]),
      type: log.map((event) => EVENT_TYPES.indexOf(event[1])),
      id: log.map((event) => event[2]),
      station: log.map((event) => event[3]),
      server: log.map((event) => event[4] ?? (event[1] === "start" ? 0 : -1)),
      kind: log.map((event) => event[5] ?? 0),
    },
    fold: {
      entries: byPlace.flat(),
      exits: byPlace.flatMap((entries) =>
        entries.map((index) => next[index]).sort((a, b) => a - b),
      ),
      offsets: [0, ...byPlace.map((_, place) => byPlace.slice(0, place + 1).flat().length)],
      next,
      previous: all.map((index) => next.indexOf(index)),
      origin: all.map((index) => ofTicket(index)[0]),
      arrivals: all.filter((index) => log[index][1] === "arrive"),
      reach: [0, log.length],
    },
  };
}

/** The run above, or another on the same two stations. */
export function workedRun(log = LOG, meta: Partial<SceneMeta> = {}, more: Tables = {}): Scene {
  const values: number[] = [];
  const layout: Record<string, Record<string, unknown>> = {};
  for (const [name, table] of Object.entries({ ...tables(log), ...more })) {
    layout[name] = {};
    for (const [column, numbers] of Object.entries(table)) {
      layout[name][column] = ["int32", 4 * values.length, numbers.length];
      values.push(...numbers);
    }
  }
  const json = JSON.stringify({ meta: { ...META, block: log.length, ...meta }, layout });
  const head = Buffer.from(json.padEnd(4 * Math.ceil(json.length / 4)));
  const words = (numbers: number[]) => new Uint8Array(Int32Array.from(numbers).buffer);
  const bytes = Buffer.concat([words([head.length]), head, words(values)]);
  return new Scene(new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
}

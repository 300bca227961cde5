// A run as the view sees it: the log's columns and the fold's index, both built by Python
// (scene.py, flatout/log/fold.py). This file only searches them.

export const EVENT_TYPES = [
  "arrive",
  "hold",
  "admit",
  "queue",
  "rework",
  "retry",
  "enter",
  "start",
  "deploy",
  "drop",
  "interrupt",
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

// Every event moves its ticket to a place, where the ticket stays until its next event.
export const DOOR = 0;
export const DEPLOYED = 1;
export const DROPPED = 2;
export const waitingAt = (station: number): number => 3 + 2 * station;
export const busyAt = (station: number): number => 4 + 2 * station;

export interface Duty {
  /** [open, close) in microseconds within each week from t = 0; null is always. */
  shifts: [number, number][] | null;
  /** [from, until) in time order, whatever the shifts say. */
  days_off: [number, number][];
}

/** A station's own servers, or those that stations share. */
export interface PoolMeta extends Duty {
  name: string;
  /** What they are called: "reviewer" and "reviewers". */
  role: [one: string, many: string];
  /** [from when, how many] in time order, starting at 0; null is unlimited or unknown. */
  staffing: [number, number | null][];
}

export interface StationMeta extends PoolMeta {
  /** The most tickets that one server takes at once. */
  batch: number;
  /** Positions in the scene's `pools`. A station that has any has no servers of its own. */
  pools: number[];
  /** A train's timetable, as shifts of one microsecond. */
  departs: Duty | null;
}

/** A way past some stations. -1 is the entrance, and one past the last station is the deploy. */
export interface Bypass {
  from: number;
  to: number;
  kinds: number[];
}

/** A kind with `at_once`. Its table "agents:KIND" has each agent's tickets. */
export interface Supply {
  kind: number;
  role: [one: string, many: string];
  /** The stations at which people serve. */
  by_people: number[];
}

export interface SceneMeta {
  hash: string;
  horizon_us: number;
  /** The date at t = 0, as if its zone were UTC; null when it is just "Monday 00:00". */
  epoch_ms: number | null;
  /** Such as "UTC+01:00"; "" for a model, whose dates have none. */
  zone: string;
  /** A zone whose clocks may change, such as "Europe/Berlin", and its offset at t = 0. */
  named_zone: { name: string; offset_ms: number } | null;
  is_history: boolean;
  stations: StationMeta[];
  pools: PoolMeta[];
  kinds: string[];
  /** Ticket n's own name is ticket_names[n - 1]; null when tickets only have numbers. */
  ticket_names: string[] | null;
  /** The [from, to] stations of each rework loop that the log shows. */
  loops: [number, number][];
  bypasses: Bypass[];
  has_defects: boolean;
  has_interruptions: boolean;
  has_conflicts: boolean;
  supplies: Supply[];
  /** The size of a ticket that is drawn neither large nor small; null if all are alike. */
  usual_size: number | null;
  /** Of a history's sizes, such as "lines". */
  size_unit: string | null;
  /** [from, until) of the model's. A pool's own are only among its `days_off`. */
  holidays: [number, number][];
  /** How many entries share one leaf of the `reach` tree. */
  block: number;
}

export interface LogEvent {
  t_us: number;
  type: EventType;
  id: number;
  /** -1 where the event has none. */
  station: number;
  server: number;
  kind: number;
}

const ARRAY_TYPES = {
  float64: Float64Array,
  float32: Float32Array,
  int32: Int32Array,
  int8: Int8Array,
  uint8: Uint8Array,
};
export type Column = Float64Array | Float32Array | Int32Array | Int8Array | Uint8Array;
export type Table = Record<string, Column>;
type Layout = Record<string, Record<string, [keyof typeof ARRAY_TYPES, number, number]>>;

/** Reads what flatout_view/packing.py wrote: a JSON head, then named tables of columns. */
export function unpack<Meta>(view: DataView): { meta: Meta; tables: Record<string, Table> } {
  // A copy of our own, because typed arrays need an aligned start.
  const buffer = new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice().buffer;
  const headLength = view.getUint32(0, true);
  const head: { meta: Meta; layout: Layout } = JSON.parse(
    new TextDecoder().decode(new Uint8Array(buffer, 4, headLength)),
  );
  const tables: Record<string, Table> = {};
  for (const [name, columns] of Object.entries(head.layout)) {
    tables[name] = Object.fromEntries(
      Object.entries(columns).map(([column, [type, offset, length]]) => [
        column,
        new ARRAY_TYPES[type](buffer, 4 + headLength + offset, length),
      ]),
    );
  }
  return { meta: head.meta, tables };
}

/** The first position in [low, high) of a sorted column whose value exceeds `limit`. */
export function firstAbove(column: Column, limit: number, low = 0, high = column.length): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (column[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Scene {
  readonly meta: SceneMeta;
  /** Everything that was packed, the charts' series included. */
  readonly tables: Record<string, Table>;
  readonly events: Table;
  private readonly fold: Table;

  constructor(packed: DataView) {
    ({ meta: this.meta, tables: this.tables } = unpack<SceneMeta>(packed));
    this.events = this.tables.events;
    this.fold = this.tables.fold;
  }

  get length(): number {
    return this.events.t_us.length;
  }

  /** How many events have happened by `t_us`. The other searches take this, not a time. */
  replayed(t_us: number): number {
    return firstAbove(this.events.t_us, t_us);
  }

  count(place: number, replayed: number): number {
    const { entries, exits, offsets } = this.fold;
    const [low, high] = [offsets[place], offsets[place + 1]];
    const last = replayed - 1;
    return firstAbove(entries, last, low, high) - firstAbove(exits, last, low, high);
  }

  arrived(replayed: number): number {
    return firstAbove(this.fold.arrivals, replayed - 1);
  }

  /** The events that put the tickets now in `place` there, oldest first, `limit` at most. */
  occupants(place: number, replayed: number, limit: number): number[] {
    const { entries, offsets, next, reach } = this.fold;
    const low = offsets[place];
    const high = firstAbove(entries, replayed - 1, low, offsets[place + 1]);
    const found: number[] = [];
    const search = (node: number, from: number, to: number): void => {
      if (found.length >= limit || to <= low || from >= high || reach[node] < replayed) return;
      if (to - from > this.meta.block) {
        search(2 * node, from, (from + to) / 2);
        search(2 * node + 1, (from + to) / 2, to);
        return;
      }
      for (let at = Math.max(from, low); at < Math.min(to, high) && found.length < limit; at++) {
        if (next[entries[at]] >= replayed) found.push(entries[at]);
      }
    };
    search(1, 0, (reach.length / 2) * this.meta.block);
    return found;
  }

  event(index: number): LogEvent {
    const { t_us, type, id, station, server, kind } = this.events;
    return {
      t_us: t_us[index],
      type: EVENT_TYPES[type[index]],
      id: id[index],
      station: station[index],
      server: EVENT_TYPES[type[index]] === "start" ? server[index] : -1,
      kind: kind[this.origin(index)],
    };
  }

  /** For a start, the position in its station's `pools` of the one that serves; otherwise 0. */
  choiceOfPool(start: number): number {
    return this.meta.stations[this.events.station[start]].pools.length && this.events.kind[start];
  }

  /** Whose server a start takes. */
  poolOf(start: number): PoolMeta {
    const station = this.meta.stations[this.events.station[start]];
    return this.meta.pools[station.pools[this.choiceOfPool(start)]] ?? station;
  }

  /** For any event of a defect, the ticket whose deploy brought it; otherwise -1. */
  cause(index: number): number {
    return this.meta.has_defects ? this.events.server[this.origin(index)] : -1;
  }

  /** Whether the event is a rework that only the deploys made meanwhile brought about. */
  isConflict(index: number): boolean {
    return EVENT_TYPES[this.events.type[index]] === "rework" && this.events.kind[index] !== 0;
  }

  /** Of ticket `id`; null if all are alike, or its own is not known. */
  size(id: number): number | null {
    return this.tables.tickets?.size?.[id - 1] || null;
  }

  /** The same ticket's event before this one, or -1. */
  previous(index: number): number {
    return this.fold.previous[index];
  }

  /** The same ticket's event after this one, or `length`. */
  next(index: number): number {
    return this.fold.next[index];
  }

  /** The same ticket's `arrive` event. */
  origin(index: number): number {
    return this.fold.origin[index];
  }

  /** Every event of ticket `id`; tickets are numbered from 1 as they arrive. */
  history(id: number): number[] {
    const found: number[] = [];
    const first = this.fold.arrivals[id - 1] ?? this.length;
    for (let index = first; index < this.length; index = this.next(index)) found.push(index);
    return found;
  }
}

/** Whether a run uses an optional place, so that a chart names only those. */
export function everVisited(scene: Scene, place: number): boolean {
  const { offsets } = scene.tables.fold;
  return offsets[place + 1] > offsets[place];
}

const loose = (name: string): string => name.replace(/^#/, "").toLowerCase();

/** A bare number would not read as a name. */
export function ticketTitle(names: string[] | null, id: number): string {
  const name = names?.[id - 1] ?? `${id}`;
  return /^\d+$/.test(name) ? `Ticket ${name}` : name;
}

/** Its number. An exact match comes first; then case and a leading # do not matter. */
export function ticketNamed(names: string[], typed: string): number | null {
  const wanted = loose(typed);
  return names.indexOf(typed) + 1 || names.findIndex((name) => loose(name) === wanted) + 1 || null;
}

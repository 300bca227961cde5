// Where everything on the floor is at a moment. It is a pure function of the log and the time,
// so scrubbing backwards shows the same pictures as playing forwards.
//
// A ticket travels just before its event and lands at the event's time. Stepping to an event
// therefore shows the ticket where the counts say that it is.

import type { Scene } from "../scene.ts";
import { busyAt, DEPLOYED, DOOR, DROPPED, EVENT_TYPES, waitingAt } from "../scene.ts";
import { along, batchSlots, type FloorPlan, type Grid, loopKey, type Point } from "./geometry.ts";
import type { Mishap } from "./shapes.ts";
import { onDuty, serversAt } from "./staffing.ts";

export interface Token extends Point {
  id: number;
  /** Whose colour it wears; -1 outside the stations. */
  station: number;
  kind: number;
  radius: number;
  sentBack: boolean;
  /** A deploy brought it. */
  isDefect: boolean;
  /** Its person was called away from it, or a conflict sent it back. */
  mishap?: Mishap;
}

export interface Seat extends Point {
  station: number;
  size: number;
  busy: boolean;
  offDuty: boolean;
  /** Its server was removed, and is finishing its last ticket. */
  retiring: boolean;
  isTrain: boolean;
}

export interface Frame {
  tokens: Token[];
  seats: Seat[];
  /** How many more there are than a grid has room for. */
  overflows: (Point & { count: number })[];
  /** The chosen ticket, even when it is beyond a grid's room or has left. */
  chosen: Point | null;
}

const TOKEN_RADIUS = 5;
const MOST_ARRIVING = 12;
const START = EVENT_TYPES.indexOf("start");
const DEPLOY = EVENT_TYPES.indexOf("deploy");
const REWORK = EVENT_TYPES.indexOf("rework");
const INTERRUPT = EVENT_TYPES.indexOf("interrupt");

/** A token's area follows its size, from a speck up to what its place has room for. */
function scaleOf(scene: Scene, id: number): number {
  const { usual_size } = scene.meta;
  if (usual_size === null) return 1;
  return Math.min(
    1.25,
    Math.max(0.4, 0.8 * Math.sqrt((scene.size(id) ?? usual_size) / usual_size)),
  );
}

/** How long a journey lasts: a few events' worth, so that a busy log is no more of a blur. */
export function travelTime({ meta, length }: Scene): number {
  return meta.horizon_us / Math.max(length / 2, 200);
}

function placeOf(scene: Scene, index: number): number {
  const { type, station } = scene.event(index);
  if (type === "deploy") return DEPLOYED;
  if (type === "drop") return DROPPED;
  if (type === "hold" || station < 0) return DOOR;
  return type === "start" ? busyAt(station) : waitingAt(station);
}

class Composer {
  readonly frame: Frame = { tokens: [], seats: [], overflows: [], chosen: null };
  private readonly replayed: number;

  constructor(
    private readonly scene: Scene,
    private readonly plan: FloorPlan,
    private readonly t_us: number,
    private readonly travel_us: number,
  ) {
    this.replayed = scene.replayed(t_us);
  }

  addArrivals(): void {
    const { scene, plan, t_us, travel_us } = this;
    const arrived = scene.arrived(this.replayed);
    for (const index of scene.tables.fold.arrivals.subarray(arrived, arrived + MOST_ARRIVING)) {
      const left_us = scene.events.t_us[index] - t_us;
      if (left_us >= travel_us) return;
      const isDefect = scene.cause(index) >= 0;
      const back = isDefect && plan.loops.get(loopKey(plan.stations.length, -1));
      const from = back ? [plan.deployed, ...back, plan.entrance] : [plan.entrance];
      const at = this.enRoute(from, -1, index, 1 - left_us / travel_us);
      const id = scene.events.id[index];
      const look = {
        kind: scene.events.kind[index],
        radius: TOKEN_RADIUS * scaleOf(scene, id),
        sentBack: false,
      };
      this.frame.tokens.push({ ...at, id, station: -1, isDefect, ...look });
    }
  }

  addQueue(place: number, station: number, grid: Grid): void {
    const room = this.makeRoom(grid, this.scene.count(place, this.replayed));
    this.scene.occupants(place, this.replayed, room).forEach((index, slot) => {
      this.addToken(index, station, grid.slots[slot], TOKEN_RADIUS);
    });
  }

  /** A pool's free people belong to no station, so only its busy ones have a seat here. */
  addServers(station: number, grid: Grid): void {
    const { scene, replayed, t_us } = this;
    const meta = scene.meta.stations[station];
    const servers = serversAt(meta, t_us) ?? 0;
    const busy = scene.count(busyAt(station), replayed);
    const room = this.makeRoom(grid, Math.max(servers, Math.ceil(busy / meta.batch)));
    const working = this.bySeat(scene.occupants(busyAt(station), replayed, room * meta.batch));
    // A server keeps its own seat, unless the numbers run past the seats that there is room for.
    const packed = [...working.keys()].some((seat) => seat < 0 || seat >= room);
    const seated = packed ? new Map([...working.values()].entries()) : working;
    const size = grid.pitch - Math.min(4, Math.round(grid.pitch / 7));
    const isTrain = meta.departs !== null;
    grid.slots.slice(0, room).forEach((at, seat) => {
      const batch = seated.get(seat) ?? [];
      const busy = batch.length > 0;
      if (seat >= servers && !busy) return;
      const pool = busy ? scene.poolOf(batch[0]) : meta;
      const limit = serversAt(pool, t_us);
      const retiring = busy && limit !== null && scene.events.server[batch[0]] >= limit;
      const offDuty = !onDuty(pool, t_us);
      this.frame.seats.push({ ...at, station, size, busy, offDuty, retiring, isTrain });
      if (!busy) return;
      // A train has no size of its own, so its load sets the size of the tickets in it.
      const { slots, radius } = batchSlots(
        at,
        size,
        isTrain ? Math.max(batch.length, 9) : meta.batch,
      );
      batch.slice(0, slots.length).forEach((index, member) => {
        this.addToken(index, station, slots[member], radius);
      });
    });
  }

  choose(id: number, history: number[]): void {
    const latest = history.findLast((index) => index < this.replayed);
    const token = this.frame.tokens.find((drawn) => drawn.id === id);
    if (token || latest === undefined) this.frame.chosen = token ?? null;
    else this.frame.chosen = this.gridOf(latest)?.overflow ?? this.landing(latest);
  }

  /** How many slots of the grid to fill, noting the rest as an overflow. */
  private makeRoom(grid: Grid, count: number): number {
    if (count <= grid.slots.length) return grid.slots.length;
    this.frame.overflows.push({ ...grid.overflow, count: count - grid.kept });
    return grid.kept;
  }

  /** Each pool numbers its servers from 0. -1 if the log does not say who works. */
  private seatOf(start: number): number {
    const { server, station } = this.scene.events;
    const first = this.plan.stations[station[start]].firstSeats?.[this.scene.choiceOfPool(start)];
    return server[start] + (first ?? 0);
  }

  private bySeat(starts: number[]): Map<number, number[]> {
    const batches = new Map<number, number[]>();
    for (const index of starts) {
      const seat = this.seatOf(index);
      // Imported history may not say who worked: then each ticket gets a seat.
      const key = seat < 0 ? -1 - index : seat;
      if (!batches.get(key)?.push(index)) batches.set(key, [index]);
    }
    return batches;
  }

  private addToken(index: number, station: number, slot: Point, radius: number): void {
    const { scene } = this;
    const { t_us: times, id, type } = scene.events;
    const next = scene.next(index);
    const cause = placeOf(scene, index) === busyAt(station) ? scene.previous(index) : index;
    const kind = scene.events.kind[scene.origin(index)];
    const sentBack = type[cause] === REWORK;
    const isDefect = scene.cause(index) >= 0;
    const token: Token = {
      x: slot.x,
      y: slot.y,
      id: id[index],
      station,
      kind,
      radius: radius * scaleOf(scene, id[index]),
      sentBack,
      isDefect,
    };
    if (type[index] === INTERRUPT) token.mishap = "set-aside";
    else if (scene.isConflict(cause)) token.mishap = "conflict";
    if (next < scene.length) {
      // The hop to a server is brief, because that server's last ticket is still leaving it.
      const isHop = type[next] === START && !scene.meta.stations[station]?.departs;
      const journey_us = isHop ? this.travel_us / 5 : this.travel_us;
      const travel_us = Math.min(journey_us, (times[next] - times[index]) / 2);
      const left_us = times[next] - this.t_us;
      if (left_us < travel_us) {
        Object.assign(token, this.enRoute([slot], station, next, 1 - left_us / travel_us));
        token.sentBack = type[next] === REWORK;
        token.mishap = scene.isConflict(next) ? "conflict" : undefined;
      }
    }
    this.frame.tokens.push(token);
  }

  private enRoute(from: Point[], station: number, event: number, progress: number): Point {
    const { scene } = this;
    const { t_us: times, type, station: stations } = scene.events;
    // A ticket that finds a free server never stands in the queue: it goes straight there.
    let last = event;
    while (times[scene.next(last)] === times[event]) last = scene.next(last);
    const to = type[event] === DEPLOY ? this.plan.stations.length : stations[event];
    const passesBy = to > station + 1 && placeOf(scene, last) !== DOOR;
    const detour =
      (type[event] === REWORK || passesBy) && this.plan.loops.get(loopKey(station, to));
    return along([...from, ...(detour || []), this.landing(last)], progress);
  }

  private gridOf(index: number): Grid | null {
    const place = placeOf(this.scene, index);
    if (place === DEPLOYED || place === DROPPED) return null;
    if (place === DOOR) return this.plan.door;
    const station = this.scene.events.station[index];
    return this.plan.stations[station][place === busyAt(station) ? "servers" : "queue"];
  }

  /** The spot at which an event leaves its ticket. */
  private landing(index: number): Point {
    const { scene, plan } = this;
    const place = placeOf(scene, index);
    const grid = this.gridOf(index);
    if (!grid) return place === DEPLOYED ? plan.deployed : plan.dropped;
    const { t_us, server } = scene.event(index);
    const slot = server >= 0 ? this.seatOf(index) : scene.count(place, scene.replayed(t_us)) - 1;
    return grid.slots[slot] ?? grid.overflow;
  }
}

export interface Choice {
  id: number;
  history: number[];
}

/** With a `travel_us` of 0 nothing is ever between places. */
export function composeFrame(
  scene: Scene,
  plan: FloorPlan,
  t_us: number,
  travel_us: number,
  choice: Choice | null,
): Frame {
  const composer = new Composer(scene, plan, t_us, travel_us);
  composer.addArrivals();
  composer.addQueue(DOOR, -1, plan.door);
  plan.stations.forEach(({ queue, servers }, station) => {
    composer.addQueue(waitingAt(station), station, queue);
    composer.addServers(station, servers);
  });
  if (choice) composer.choose(choice.id, choice.history);
  return composer.frame;
}

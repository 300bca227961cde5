// Shapes on the floor, in pixels: grids of slots, and the routes that tickets travel.

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Grid {
  slots: Point[];
  /** How many slots still hold tokens when there are too many, leaving room for the "+N". */
  kept: number;
  /** The middle of that room. */
  overflow: Point;
  pitch: number;
}

export interface FloorPlan {
  entrance: Point;
  door: Grid;
  /** `firstSeats` has the seat at which each of a station's pools begins. */
  stations: { queue: Grid; servers: Grid; firstSeats?: number[] }[];
  deployed: Point;
  dropped: Point;
  /** The route of each detour, by `loopKey`. */
  loops: Map<string, Point[]>;
}

const LANE_PX = 16;
const BYPASS_LANE_PX = 12;
const MOST_LANES = 4;
const QUEUE_PITCH_PX = 14;
const MOST_QUEUE_COLUMNS = 20;
const SERVER_PITCHES_PX = [28, 21, 14];
const BATCH_PITCHES_PX = [56, 42, ...SERVER_PITCHES_PX];
const LEAST_MEMBER_PX = 8;
const OVERFLOW_PX = 40;

export const loopKey = (from: number, to: number): string => `${from}>${to}`;
export const centre = (box: Box): Point => ({
  x: box.x + box.width / 2,
  y: box.y + box.height / 2,
});

const fitting = (length: number, pitch: number) => Math.max(1, Math.floor(length / pitch));

/** Fills column by column from the right, so that a queue grows away from its servers like a bar. */
export function queueGrid(box: Box): Grid {
  const pitch = QUEUE_PITCH_PX;
  const rows = fitting(box.height, pitch);
  const columns = Math.min(fitting(box.width, pitch), MOST_QUEUE_COLUMNS);
  const right = box.x + box.width;
  const slots = Array.from({ length: rows * columns }, (_, slot) => ({
    x: right - (Math.floor(slot / rows) + 0.5) * pitch,
    y: box.y + ((slot % rows) + 0.5) * pitch,
  }));
  const keptColumns = Math.max(0, Math.min(columns, Math.floor((box.width - OVERFLOW_PX) / pitch)));
  const overflow = { x: right - keptColumns * pitch - OVERFLOW_PX / 2, y: centre(box).y };
  return { slots, kept: keptColumns * rows, overflow, pitch };
}

/** Fills row by row, in the largest size at which `servers` of them fit. */
export function serverGrid(box: Box, servers: number, batches = false): Grid {
  const capacity = (pitch: number) => fitting(box.width, pitch) * fitting(box.height, pitch);
  const fits = (pitch: number) =>
    pitch <= Math.min(box.width, box.height) && capacity(pitch) >= servers;
  const pitch = (batches ? BATCH_PITCHES_PX : SERVER_PITCHES_PX).find(fits) ?? QUEUE_PITCH_PX;
  const columns = Math.min(fitting(box.width, pitch), MOST_QUEUE_COLUMNS);
  const slots = Array.from({ length: columns * fitting(box.height, pitch) }, (_, slot) => ({
    x: box.x + ((slot % columns) + 0.5) * pitch,
    y: box.y + (Math.floor(slot / columns) + 0.5) * pitch,
  }));
  const kept = Math.max(0, slots.length - Math.min(columns, Math.ceil(OVERFLOW_PX / pitch)));
  const last = slots[slots.length - 1];
  return { slots, kept, overflow: { x: (slots[kept].x + last.x) / 2, y: last.y }, pitch };
}

/** Where the members of a batch of up to `most` sit in a seat: as many as can be told apart. */
export function batchSlots(seat: Point, size: number, most: number) {
  const side = Math.max(
    1,
    Math.min(Math.ceil(Math.sqrt(most)), Math.floor(size / LEAST_MEMBER_PX)),
  );
  const pitch = (size - 4) / side;
  const offset = (cell: number) => (cell - (side - 1) / 2) * pitch;
  const slots = Array.from({ length: side * side }, (_, slot) => ({
    x: seat.x + offset(slot % side),
    y: seat.y + offset(Math.floor(slot / side)),
  }));
  return { slots, radius: Math.min(size * 0.29, pitch * 0.35) };
}

/** The lane of each loop, from 1. Short loops run innermost, and overlapping ones apart. */
export function assignLanes(loops: [number, number][]): number[] {
  const lanes = loops.map(() => 0);
  const reach = (loop: number) => loops[loop][0] - loops[loop][1];
  for (const loop of [...loops.keys()].sort((one, other) => reach(one) - reach(other))) {
    const [from, to] = loops[loop];
    const taken = lanes.filter((_, other) => loops[other][1] <= from && loops[other][0] >= to);
    lanes[loop] = 1;
    while (taken.includes(lanes[loop]) && lanes[loop] < MOST_LANES) lanes[loop]++;
  }
  return lanes;
}

/** How far from the cards a lane runs. */
export const depthOf = (lane: number): number => (lane > 0 ? LANE_PX : -BYPASS_LANE_PX) * lane;

/** Out of one card and into another: beneath a row or right of a column, or else opposite. */
export function loopRoute(from: Box, to: Box, lane: number, vertical: boolean): Point[] {
  const side = Math.sign(lane);
  const depth = depthOf(lane) + 2;
  // Each lane meets a card at its own spot, so that two loops never share a line.
  const leaves = 0.66 + 0.07 * Math.abs(lane);
  const across = (start: number, length: number, away: number) =>
    start + (side > 0 ? length : 0) + side * away;
  const beside = (box: Box, share: number, away: number): Point =>
    vertical
      ? { x: across(box.x, box.width, away), y: box.y + share * box.height }
      : { x: box.x + share * box.width, y: across(box.y, box.height, away) };
  return [
    beside(from, leaves, 0),
    beside(from, leaves, depth),
    beside(to, 1 - leaves, depth),
    beside(to, 1 - leaves, 2),
  ];
}

export const distance = (one: Point, other: Point) => Math.hypot(other.x - one.x, other.y - one.y);

/** The point `share` of the way along a route. */
export function along(route: Point[], share: number): Point {
  const legs = route.slice(1).map((end, leg) => distance(route[leg], end));
  let left = share * legs.reduce((sum, length) => sum + length, 0);
  for (const [leg, length] of legs.entries()) {
    if (left < length) return toward(route[leg], route[leg + 1], left);
    left -= length;
  }
  return route[route.length - 1];
}

export function toward(from: Point, to: Point, length: number): Point {
  const share = length / (distance(from, to) || 1);
  return { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
}

export function nearest<Found extends Point>(points: Found[], to: Point, within: number) {
  let found: Found | undefined;
  for (const point of points) {
    if (distance(point, to) <= (found ? distance(found, to) : within)) found = point;
  }
  return found;
}

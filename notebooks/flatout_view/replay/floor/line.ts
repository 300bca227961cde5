// One run's line of cards, and the plan that measuring them gives.

import type { Scene } from "../scene.ts";
import { EntranceCard, ExitCard, StationCard } from "./cards.ts";
import { type Detour, detoursOf } from "./detours.ts";
import {
  type Box,
  centre,
  depthOf,
  type FloorPlan,
  loopKey,
  loopRoute,
  queueGrid,
  serverGrid,
} from "./geometry.ts";

// Past this, a history's stations seldom form a line, and their loops would be a tangle.
const MOST_IN_A_LINE = 8;

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

export class Line {
  private readonly entrance: EntranceCard;
  private readonly stations: StationCard[];
  private readonly exit: ExitCard;
  readonly detours: Detour[];
  private readonly seats: number[][];

  constructor(
    readonly scene: Scene,
    private readonly list: HTMLElement,
  ) {
    this.entrance = new EntranceCard(scene);
    this.stations = scene.meta.stations.map((_, station) => new StationCard(scene, station));
    this.exit = new ExitCard(scene);
    const wraps = scene.meta.is_history && this.stations.length > MOST_IN_A_LINE;
    list.classList.toggle("wraps", wraps);
    this.detours = wraps ? [] : detoursOf(scene.meta);
    const lanes = this.detours.map(({ lane }) => lane);
    this.seats = this.stations.map((card) => card.mostServers);
    list.style.setProperty("--stations", `${this.stations.length}`);
    list.style.setProperty("--digits", `${String(scene.arrived(scene.length)).length}`);
    // One lane is always kept, so that the page does not jump when rework is turned off.
    list.style.setProperty("--lanes", `${depthOf(Math.max(1, ...lanes))}px`);
    list.style.setProperty("--bypasses", `${depthOf(Math.min(0, ...lanes))}px`);
    list.classList.toggle("has-pools", scene.meta.pools.length > 0);
    list.classList.toggle("has-door", this.entrance.hasDoor);
    const cards = [this.entrance, ...this.stations, this.exit];
    list.replaceChildren(...cards.map((card) => card.element));
  }

  drawCounts(t_us: number): void {
    const replayed = this.scene.replayed(t_us);
    this.entrance.draw(replayed);
    for (const card of this.stations) card.draw(t_us, replayed);
    this.exit.draw(replayed);
  }

  measure(): FloorPlan {
    const origin = this.list.getBoundingClientRect();
    const boxOf = (element: Element): Box => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return { x: x - origin.x, y: y - origin.y, width, height };
    };
    const cards = this.stations.map((card) => boxOf(card.element));
    const vertical = boxOf(this.exit.element).y > cards[0].y + cards[0].height;
    const stops = [boxOf(this.entrance.element), ...cards, boxOf(this.exit.element)];
    const loops = this.detours.map(({ from, to, lane }) => {
      const route = loopRoute(stops[from + 1], stops[to + 1], lane, vertical);
      return [loopKey(from, to), route] as const;
    });
    return {
      entrance: centre(boxOf(this.entrance.spot)),
      door: queueGrid(boxOf(this.entrance.door)),
      stations: this.stations.map((card, station) => ({
        queue: queueGrid(boxOf(card.queue)),
        servers: serverGrid(boxOf(card.servers), sum(this.seats[station]), card.takesBatches),
        firstSeats: this.seats[station].map((_, pool, all) => sum(all.slice(0, pool))),
      })),
      deployed: centre(boxOf(this.exit.spot)),
      dropped: centre(boxOf(this.exit.dropped)),
      loops: new Map(loops),
    };
  }
}

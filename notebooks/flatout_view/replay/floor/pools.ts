// The shared pools, under the line: each person in the colour of the station where they work.

import { html, setAttributes, setText, themedColour, withSeparators } from "../../bridge/dom.ts";
import { busyAt, type Scene } from "../scene.ts";
import { onDuty, serversAt, stoppage } from "./staffing.ts";

// A larger pool is only counted.
const MOST_DRAWN = 24;

/** The station at which each of a pool's busy servers works, by the server's number. */
export function postsOf(scene: Scene, pool: number, t_us: number): Map<number, number> {
  const replayed = scene.replayed(t_us);
  const posts = new Map<number, number>();
  scene.meta.stations.forEach(({ pools }, station) => {
    if (!pools.includes(pool)) return;
    for (const start of scene.occupants(busyAt(station), replayed, Number.POSITIVE_INFINITY)) {
      if (pools[scene.choiceOfPool(start)] === pool) posts.set(scene.events.server[start], station);
    }
  });
  return posts;
}

/** Such as "3 at code, 1 at review, 2 free". */
export function poolWords({ meta }: Scene, pool: number, posts: Map<number, number>, t_us: number) {
  const stopped = stoppage([meta.pools[pool]], t_us, meta.epoch_ms);
  if (!onDuty(meta.pools[pool], t_us)) {
    return posts.size > 0 ? `${stopped}, ${withSeparators(posts.size)} paused` : stopped;
  }
  const counts = meta.stations.map(() => 0);
  for (const station of posts.values()) counts[station]++;
  const parts = counts.flatMap((count, station) =>
    count ? `${withSeparators(count)} at ${meta.stations[station].name}` : [],
  );
  const servers = serversAt(meta.pools[pool], t_us);
  if (servers === null) return parts.join(", ") || "all free";
  const free = servers - [...posts.keys()].filter((server) => server < servers).length;
  return [...parts, `${withSeparators(free)} free`].join(", ");
}

export class PoolCard {
  readonly element: HTMLElement;
  private readonly size = html("span");
  private readonly people: HTMLElement[];
  private readonly words: HTMLElement;

  constructor(
    private readonly scene: Scene,
    private readonly pool: number,
  ) {
    const { name, staffing } = scene.meta.pools[pool];
    const most = Math.max(...staffing.map(([, servers]) => servers ?? Number.POSITIVE_INFINITY));
    this.people = Array.from({ length: most > MOST_DRAWN ? 0 : most }, () => html("i"));
    this.words = html("p", { "data-testid": `pool-${name}` });
    const people = html("span", { class: "people", "aria-hidden": "true" }, ...this.people);
    this.element = html("li", {}, html("h3", { title: name }, name), this.size, people, this.words);
  }

  draw(t_us: number): void {
    const { scene, pool } = this;
    const meta = scene.meta.pools[pool];
    const [posts, servers] = [postsOf(scene, pool, t_us), serversAt(meta, t_us)];
    const count = servers === null ? "unlimited" : withSeparators(servers);
    const role = meta.role[servers === 1 ? 0 : 1];
    setText(this.size, meta.role[1] === meta.name ? count : `${count} ${role}`);
    const words = poolWords(scene, pool, posts, t_us);
    setText(this.words, words);
    setAttributes(this.words, { title: words });
    const duty = onDuty(meta, t_us) ? "" : " off-duty";
    this.people.forEach((person, server) => {
      const station = posts.get(server);
      const idle = server < (servers ?? 0) ? "free" : "absent";
      setAttributes(person, {
        class: (station === undefined ? idle : "busy") + duty,
        style: `--station:${themedColour(station ?? -1)}`,
      });
    });
  }
}

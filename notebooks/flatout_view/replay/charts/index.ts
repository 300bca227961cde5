// Mounts the replay's charts and decides when they are drawn.

import { element } from "../../bridge/dom.ts";
import type { MountCharts } from "../contract.ts";
import type { Runs } from "../runs.ts";
import type { Scene } from "../scene.ts";
import { Card } from "./card.ts";
import css from "./charts.css";
import { cumulativeFlow } from "./cumulative-flow.ts";
import { flow } from "./flow.ts";
import { leadTime } from "./lead-time.ts";
import { people } from "./people.ts";
import { queues } from "./queues.ts";
import { RunsCard } from "./runs-card.ts";
import type { Inks, MakeSource, Span } from "./source.ts";
import { timeSpent } from "./time-spent.ts";

/** The source of each spec in specs.py. */
const SOURCES: Record<string, MakeSource> = {
  queues,
  flow,
  people,
  lead_time: leadTime,
  cumulative_flow: cumulativeFlow,
  time_spent: timeSpent,
};
/** These also show the rest of the run, faintly. */
const WITH_BANDS = ["queues", "flow"];

// A zoom or a resize can change on every frame, and a whole redraw costs more than a frame.
const REDRAW_PAUSE_MS = 80;

export const mountCharts: MountCharts = (
  host,
  { runs: histogramSpec, ...specs },
  onSeek,
  onChoose,
) => {
  // A shadow root of their own keeps the charts' class names and the host's apart.
  const root = host.appendChild(element("div", ""));
  const grid = element("div", "charts");
  root.attachShadow({ mode: "open" }).append(element("style", "", css), grid);
  const font = getComputedStyle(grid).fontFamily || "system-ui, sans-serif";
  const histogram = new RunsCard(histogramSpec, font, onChoose, () => redrawOnly([histogram]));
  histogram.node.dataset.testid = "chart-runs";
  histogram.node.hidden = true;
  const made = new Map<string, Card>();
  let cards: Card[] = [];
  let everyCard: (Card | RunsCard)[] = [];

  function cardOf(name: string): Card {
    if (!SOURCES[name]) throw new Error(`The chart "${name}" has no source of data`);
    const card: Card =
      made.get(name) ??
      new Card(
        specs[name],
        SOURCES[name],
        font,
        onSeek,
        () => redrawOnly([card]),
        WITH_BANDS.includes(name),
      );
    card.node.dataset.testid = `chart-${name}`;
    made.set(name, card);
    return card;
  }

  /** A card is slow to make, so that of the pools waits for a run that has some. */
  function arrange(hasPools: boolean): void {
    const names = Object.keys(specs).filter((name) => hasPools || name !== "people");
    if (names.length !== cards.length) {
      cards = names.map(cardOf);
      everyCard = [...cards, histogram];
      grid.replaceChildren(...everyCard.map((card) => card.node));
    }
    grid.dataset.cards = `${everyCard.filter(({ node }) => !node.hidden).length}`;
  }
  arrange(false);

  let scene: Scene | undefined;
  let ghost: Scene | null = null;
  let runs: Runs | null = null;
  let replayed = 0;
  let zoom: Span | undefined;
  let dark = false;
  let playhead_us = 0;
  const stale = new Set<Card | RunsCard>();
  let redrawn_ms = 0;
  let pause: ReturnType<typeof setTimeout> | undefined;
  let drawing: Promise<unknown> = Promise.resolve();
  let queued: Promise<void> | undefined;

  async function draw(): Promise<void> {
    queued = undefined;
    const shown = scene;
    if (!shown) return;
    if (stale.size > 0) {
      if (grid.clientWidth === 0) width = 0;
      const [span, inks] = [spanOf(shown, zoom), readInks(grid, dark)];
      const drawn = [...stale].map((card) =>
        card instanceof Card
          ? card.drawRun(shown, ghost, runs, span, inks)
          : runs && card.draw(runs, replayed, inks),
      );
      stale.clear();
      await Promise.all(drawn);
      redrawn_ms = performance.now();
    }
    const t_us = Math.min(playhead_us, shown.meta.horizon_us);
    for (const card of cards) card.drawNow(t_us);
  }

  /** A Vega view must finish one run before the next, so requests in between share one draw. */
  function request(): Promise<void> {
    queued ??= drawing.then(draw, draw);
    drawing = queued;
    return queued;
  }

  function redraw(): Promise<void> {
    clearTimeout(pause);
    pause = undefined;
    return redrawOnly(everyCard);
  }

  function redrawOnly(changed: (Card | RunsCard)[]): Promise<void> {
    for (const card of changed) stale.add(card);
    return request();
  }

  function redrawSoon(): void {
    pause ??= setTimeout(redraw, redrawn_ms + REDRAW_PAUSE_MS - performance.now());
  }

  let width = grid.clientWidth;
  const resizes = new ResizeObserver(() => {
    if (grid.clientWidth === 0) return; // in another view
    if (grid.clientWidth !== width) redrawSoon();
    width = grid.clientWidth;
  });
  resizes.observe(grid);

  return {
    show(next, nextGhost) {
      // A zoom belongs to its horizon: the whole of a short run is only a part of a longer one.
      if (scene && scene.meta.horizon_us === zoom?.to_us && zoom.from_us === 0) zoom = undefined;
      scene = next;
      ghost = nextGhost;
      stale.clear();
      arrange(next.meta.pools.length > 0);
      return redraw();
    },
    showRuns(next, nextReplayed) {
      const changed: (Card | RunsCard)[] =
        next === runs ? [] : WITH_BANDS.flatMap((name) => made.get(name) ?? []);
      if (next !== runs || nextReplayed !== replayed) changed.push(histogram);
      // The histogram's coming or going changes its neighbours' widths.
      if ((next === null) !== (runs === null)) changed.push(...cards);
      runs = next;
      replayed = nextReplayed;
      histogram.node.hidden = runs === null;
      arrange(Boolean(scene?.meta.pools.length));
      return redrawOnly(changed);
    },
    seek(t_us) {
      playhead_us = t_us;
      return request();
    },
    zoom(from_us, to_us) {
      const before = scene && spanOf(scene, zoom);
      zoom = { from_us, to_us };
      const allStale = stale.size === everyCard.length;
      if (!allStale && (before?.from_us !== from_us || before.to_us !== to_us)) redrawSoon();
    },
    theme(isDark) {
      dark = isDark;
      void redraw();
    },
    destroy() {
      scene = undefined;
      ghost = null;
      clearTimeout(pause);
      resizes.disconnect();
      for (const card of [...made.values(), histogram]) card.destroy();
      root.remove();
    },
  };
};

function spanOf({ meta }: Scene, zoom: Span | undefined): Span {
  const from_us = Math.max(0, zoom?.from_us ?? 0);
  const to_us = Math.min(meta.horizon_us, zoom?.to_us ?? Number.POSITIVE_INFINITY);
  return from_us < to_us ? { from_us, to_us } : { from_us: 0, to_us: Math.max(1, meta.horizon_us) };
}

/** A canvas knows no CSS variables, so the browser resolves them on a probe. */
function readInks(within: HTMLElement, dark: boolean): Inks {
  const probe = within.appendChild(element("span", ""));
  probe.hidden = true;
  const [ink, muted, line, surface, error] = ["ink", "muted", "line", "surface", "error"].map(
    (name) => {
      probe.style.color = `var(--${name})`;
      return getComputedStyle(probe).color;
    },
  );
  probe.remove();
  return { dark, ink, muted, line, surface, error };
}

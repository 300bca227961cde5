// The band that holds the middle 90% of the replications, behind the replayed run.

import type { Runs, Series } from "../runs.ts";
import type { Scene } from "../scene.ts";
import type { Axis } from "./axes.ts";
import { type Reading, type Span, timesAcross } from "./source.ts";

// As many as Python samples.
const STEPS = 200;
// What all the bands share, so that drawing takes the same time for any number of stations.
const CORNERS = 2_400;

const hasSpread = (runs: Runs | null): runs is Runs => runs !== null && runs.meta.banded > 1;

export function spreadOf(
  runs: Runs | null,
  scene: Scene,
  span: Span,
  bands: { series: Series; colour: string }[],
) {
  const times = timesAcross(span, Math.min(STEPS, CORNERS / bands.length));
  const rows = !hasSpread(runs)
    ? []
    : bands.flatMap(({ series, colour }) => {
        const edges = times.map((t_us) => ({ t_us, series, colour, ...runs.bandAt(series, t_us) }));
        return edges.some(({ high }) => high > 0) ? edges : [];
      });
  const whole = span.from_us === 0 && span.to_us >= scene.meta.horizon_us;
  return {
    /** What the axis must reach. A zoom is for the replayed run's detail, so there bands are cut. */
    highest: whole ? rows.reduce((most, { high }) => Math.max(most, high), 0) : 0,
    within({ domain: [from, to] }: Axis) {
      const cut = (count: number): number => Math.min(Math.max(count, from), to);
      return rows.map((row) => ({ ...row, low: cut(row.low), high: cut(row.high) }));
    },
  };
}

export function spreadKeys(runs: Runs | null, colour: string): Reading[] {
  if (!hasSpread(runs)) return [];
  const label = `5–95% of ${runs.meta.banded} runs`;
  return [{ label, value: "", key: "area", colour, opacity: 0.3 }];
}

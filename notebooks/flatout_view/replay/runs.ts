// The replications so far, as runs.py packed them.

import type { Figure } from "./contract.ts";
import { firstAbove, type Table, unpack } from "./scene.ts";

export interface RunsMeta {
  /** Run n has the seed `seed + n`; null where a changed `simulate` chooses its own. */
  seed: number | null;
  done: number;
  total: number;
  /** How many runs the bands are of. They may come before the figures do. */
  banded: number;
  /** Why they stopped early; may be empty. */
  problem: string;
  /** Of the runs' means; empty until some are done. The figures match the panel's, in order. */
  headline: string;
  /** Of the runs behind the figures, such as "of 14d". Empty until there are figures. */
  basis: string;
  figures: Figure[];
}

/** One run starts empty, so it can keep up where the replications will not. */
export function headlineOpening(runs: Pick<RunsMeta, "headline" | "done" | "total">): string {
  return !runs.headline && runs.done < runs.total ? "First look, from one run: " : "";
}

export type Measure = "deploys_per_day" | "lead_time_p85_us";
export type Series = "deployed" | `queue:${number}`;

export class Runs {
  readonly meta: RunsMeta;
  private readonly tables: Record<string, Table>;

  constructor(packed: DataView) {
    ({ meta: this.meta, tables: this.tables } = unpack<RunsMeta>(packed));
  }

  /** One for each run; NaN where it deployed nothing, and so has no lead time. */
  values(measure: Measure): number[] {
    return Array.from(this.tables.values?.[measure] ?? []);
  }

  /** The 5th and 95th percentiles, straight between samples. Some runs must be done. */
  bandAt(series: Series, t_us: number): { low: number; high: number } {
    const times = this.tables.samples.t_us;
    const after = Math.min(firstAbove(times, t_us), times.length - 1);
    const share = (t_us - times[after - 1]) / (times[after] - times[after - 1] || 1);
    const edge = ({ [series]: counts }: Table): number =>
      counts[after - 1] + share * (counts[after] - counts[after - 1]);
    return { low: edge(this.tables.low), high: edge(this.tables.high) };
  }
}

// The histogram of the replications, and the ways to choose which of them is replayed.

import { button, element, html, setAttributes, setAvailable, setText } from "../../bridge/dom.ts";
import type { Measure, Runs } from "../runs.ts";
import { countAxis } from "./axes.ts";
import { captionOf } from "./card.ts";
import { formatDuration } from "./format.ts";
import { type Cell, histogram, ranked, typicalRun, worstRun } from "./histogram.ts";
import { Plot } from "./plot.ts";
import type { Inks } from "./source.ts";

const MEASURES: Record<Measure, string> = {
  deploys_per_day: "Throughput",
  lead_time_p85_us: "p85 lead time",
};
// In a taller column the gaps between cells would leave nothing of them.
const TALLEST_WITH_GAPS = 60;
const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};

export class RunsCard {
  readonly node = element("figure", "card runs");
  private readonly plot: Plot;
  private readonly tooltip = element("div", "tooltip");
  private readonly reading = element("p", "subtitle");
  private readonly typical = button({ title: "Replay the median run" }, () =>
    this.choose(typicalRun(this.values)),
  );
  private readonly worst = button({ title: "Replay the worst run by this measure" }, () =>
    this.choose(worstRun(this.values, this.measure)),
  );
  private measure: Measure = "deploys_per_day";
  private values: number[] = [];
  private cells: Cell[] = [];
  private seed: number | null = null;
  /** The replayed run, or the last one asked for: keys can be pressed faster than Python answers. */
  private chosen = 0;
  private readonly asked = new Set<number>();

  constructor(
    spec: object,
    font: string,
    private readonly onChoose: (run: number) => void,
    onMeasure: () => void,
  ) {
    this.plot = new Plot(spec, font);
    const options = Object.entries(MEASURES).map(([value, name]) =>
      html("option", { value }, name),
    );
    const select = html("select", { "aria-label": "Measure of the runs" }, ...options);
    select.onchange = () => {
      this.measure = select.value as Measure;
      onMeasure();
    };
    this.typical.append("Typical");
    this.worst.append("Worst");
    const choices = html("div", { class: "choices" }, select, this.typical, this.worst);
    const { node } = this.plot;
    this.node.append(captionOf(spec), node, html("div", {}, choices, this.reading));

    setAttributes(node, { role: "slider", tabindex: 0, "aria-label": "Replayed run, by rank" });
    node.append(this.tooltip);
    this.tooltip.hidden = true;
    node.onclick = (event) => this.choose(this.runAt(event.offsetX, event.offsetY));
    node.onkeydown = (event) => this.step(event);
    node.onpointermove = (event) => this.explain(event.offsetX, event.offsetY);
    node.onpointerleave = () => {
      this.tooltip.hidden = true;
    };
  }

  async draw(runs: Runs, replayed: number, inks: Inks): Promise<void> {
    const width = this.plot.room();
    await Promise.resolve(); // as in Card.drawRun
    this.values = runs.values(this.measure);
    this.seed = runs.meta.seed;
    if (replayed === this.chosen || !this.asked.has(replayed)) {
      this.chosen = replayed;
      this.asked.clear();
    }
    const { x, cells } = histogram(this.values, this.measure);
    this.cells = cells;
    const y = countAxis(0, Math.max(0, ...cells.map(({ level }) => level + 1)));
    const reading = `Replaying ${this.describe(replayed)}`;
    setText(this.reading, reading);
    setAttributes(this.plot.node, {
      "aria-valuemin": 1,
      "aria-valuemax": Math.max(1, this.values.length),
      "aria-valuenow": Math.max(1, ranked(this.values).indexOf(replayed) + 1),
      "aria-valuetext": reading,
    });
    for (const each of [this.typical, this.worst]) setAvailable(each, this.values.length > 0);

    const rows = cells.map((cell) => ({
      ...cell,
      middle: (cell.from + cell.to) / 2,
      top: cell.level + 1,
      gap_px: y.domain[1] > TALLEST_WITH_GAPS ? 0 : 1,
    }));
    const data = { cells: rows, replayed: rows.filter(({ run }) => run === replayed) };
    await this.plot.drawRun({ width, x, y, inks, data, symbols: undefined });
    // Whole runs have no playhead, so no future is covered.
    this.plot.drawNow(Number.POSITIVE_INFINITY, []);
  }

  destroy(): void {
    this.plot.destroy();
  }

  private describe(run: number): string {
    const seed = this.seed === null ? "" : `, seed ${this.seed + run}`;
    const [name, value] = [`run ${run}${seed}`, this.values[run]];
    if (value === undefined) return name;
    if (Number.isNaN(value)) return `${name}: no deploys`;
    if (this.measure === "deploys_per_day") return `${name}: ${value.toFixed(1)} a day`;
    return `${name}: ${formatDuration(value)}`;
  }

  private choose(run: number | undefined): void {
    if (run === undefined) return;
    this.asked.add(this.chosen).add(run);
    this.chosen = run;
    this.onChoose(run);
  }

  private step(event: KeyboardEvent): void {
    if (!(event.key in KEY_STEPS) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const order = ranked(this.values);
    const rank = order.indexOf(this.chosen) + KEY_STEPS[event.key];
    this.choose(order[Math.min(Math.max(rank, 0), order.length - 1)]);
  }

  /** The nearest cell of the nearest column, because a cell is too small to hit with a finger. */
  private runAt(x: number, y: number): number | undefined {
    const across = ({ from, to }: Cell) => Math.abs(this.plot.xOf((from + to) / 2) - x);
    const up = ({ level }: Cell) => Math.abs(this.plot.yOf(level + 0.5) - y);
    return this.cells.toSorted((a, b) => across(a) - across(b) || up(a) - up(b))[0]?.run;
  }

  private explain(x: number, y: number): void {
    const run = this.runAt(x, y);
    this.tooltip.hidden = run === undefined;
    if (run === undefined) return;
    this.tooltip.replaceChildren(element("div", "moment", `Replay ${this.describe(run)}`));
    const left = Math.min(x + 12, this.plot.node.clientWidth - this.tooltip.offsetWidth);
    this.tooltip.style.translate = `${Math.max(0, left)}px ${y + 16}px`;
  }
}

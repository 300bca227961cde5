// One chart on the page: its heading, plot, legend and tooltip.

import { element, html } from "../../bridge/dom.ts";
import type { Runs } from "../runs.ts";
import type { Scene } from "../scene.ts";
import { clocksOf } from "../timeline/zone.ts";
import { timeAxis } from "./axes.ts";
import { formatMoment, HOUR } from "./format.ts";
import { Legend } from "./legend.ts";
import { Plot } from "./plot.ts";
import type { Inks, MakeSource, Point, Reading, Source, Span } from "./source.ts";

const POINTER_REACH_PX = 10;
const TOOLTIP_ROWS = 10;

interface Titled {
  title: { text: string; subtitle: string };
}

export function captionOf(spec: object): HTMLElement {
  const { text, subtitle } = (spec as Titled).title;
  const caption = element("figcaption", "caption");
  caption.append(element("h3", "title", text), element("p", "subtitle", subtitle));
  return caption;
}

export class Card {
  readonly node = element("figure", "card");
  private readonly plot: Plot;
  private readonly legend = new Legend();
  private readonly tooltip = element("div", "tooltip");
  private readonly select = html("select", { hidden: "" });
  private offered = "";
  private readonly title: string;
  private drawn?: {
    source: Source;
    heading: string;
    points: Point[];
    moment(t_us: number): string;
  };
  private t_us = 0;

  constructor(
    spec: object,
    private readonly makeSource: MakeSource,
    font: string,
    onSeek: (t_us: number) => void,
    onChoice: () => void,
    showsFuture: boolean,
  ) {
    this.title = (spec as Titled).title.text;
    this.plot = new Plot(spec, font, showsFuture);
    const caption = captionOf(spec);
    caption.prepend(this.select);
    this.select.onchange = onChoice;
    this.node.append(caption, this.plot.node, this.legend.node);

    const { node } = this.plot;
    node.role = "img";
    node.append(this.tooltip);
    this.tooltip.hidden = true;
    // The layers ignore the pointer, so offsets are always measured from the plot.
    node.onclick = (event) => {
      this.tooltip.hidden = true;
      if (this.drawn) onSeek(this.plot.timeAt(event.offsetX));
    };
    node.onpointermove = (event) => this.explain(event.offsetX, event.offsetY);
    node.onpointerleave = () => {
      this.tooltip.hidden = true;
    };
  }

  async drawRun(
    scene: Scene,
    ghost: Scene | null,
    runs: Runs | null,
    span: Span,
    inks: Inks,
  ): Promise<void> {
    const { epoch_ms } = scene.meta;
    const { zone, local } = clocksOf(scene.meta);
    const make = () =>
      this.makeSource(scene, inks, ghost, runs, Math.max(0, this.select.selectedIndex));
    let source = make();
    const width = this.plot.room();
    // Every card measures before any changes the page, which is then laid out once for all.
    await Promise.resolve();
    if (this.offer(source.choices)) source = make();
    const { y, data, points = [] } = source.run(span, width);
    const seconds = span.to_us - span.from_us <= 2 * HOUR;
    const moment = (t_us: number): string => formatMoment(local(t_us), epoch_ms, seconds, zone);
    const heading = `${this.title} (chart), ${moment(span.from_us)} to ${moment(span.to_us)}`;
    this.drawn = { source, heading, points, moment };
    // The last values are usually the longest, so they set the room that each one gets.
    const readings = source.readings(scene.meta.horizon_us);
    this.legend.show([...readings, ...(source.keys?.(span, width) ?? [])]);
    const x = timeAxis(span, epoch_ms, width, local);
    await this.plot.drawRun({ width, x, y, inks, data, symbols: source.now?.symbols });
  }

  drawNow(t_us: number): void {
    if (!this.drawn) return;
    const { source, heading, moment } = this.drawn;
    this.t_us = t_us;
    const readings = source.readings(t_us);
    this.legend.update(readings);
    this.plot.drawNow(t_us, source.now?.pins(t_us) ?? []);
    const summary = readings.map(({ label, value }) => `${label} ${value}`).join("; ");
    this.plot.node.ariaLabel = `${heading}. At ${moment(t_us)}: ${summary}.`;
  }

  destroy(): void {
    this.plot.destroy();
  }

  /** A rerun keeps the reader's choice. True if new options have put an end to it. */
  private offer({ name, options }: Source["choices"] = { name: "", options: [] }): boolean {
    const listed = JSON.stringify(options);
    if (listed === this.offered) return false;
    const wasChosen = this.select.selectedIndex > 0;
    this.offered = listed;
    this.select.replaceChildren(...options.map((option) => html("option", {}, option)));
    this.select.hidden = options.length === 0;
    this.select.ariaLabel = name;
    return wasChosen;
  }

  /** Shows what is under the pointer; past the playhead, only the time that a click goes to. */
  private explain(x: number, y: number): void {
    if (!this.drawn) return;
    const { source, points, moment } = this.drawn;
    const point = this.nearest(points, x, y);
    const t_us = point?.t_us ?? this.plot.timeAt(x);
    const past = t_us <= this.t_us;
    let readings: Reading[] = [];
    if (past) readings = point ? [point.reading()] : source.readings(t_us);
    if (readings.length > TOOLTIP_ROWS) readings = readings.filter(({ value }) => value !== "0");
    const list = new Legend();
    list.show(readings.slice(0, TOOLTIP_ROWS));
    const heading = past ? moment(t_us) : `Go to ${moment(t_us)}`;
    this.tooltip.replaceChildren(element("div", "moment", heading), list.node);
    if (readings.length > TOOLTIP_ROWS) {
      this.tooltip.append(element("div", "moment", `and ${readings.length - TOOLTIP_ROWS} more`));
    }
    this.tooltip.hidden = false;
    const width = this.tooltip.offsetWidth;
    const left = x + 12 + width <= this.plot.node.clientWidth ? x + 12 : x - 12 - width;
    this.tooltip.style.translate = `${Math.max(0, left)}px ${y + 12}px`;
  }

  private nearest(points: Point[], x: number, y: number): Point | undefined {
    let found: Point | undefined;
    let least = POINTER_REACH_PX;
    for (const point of points) {
      const distance = Math.hypot(this.plot.xOf(point.t_us) - x, this.plot.yOf(point.y) - y);
      if (point.t_us <= this.t_us && distance < least) [found, least] = [point, distance];
    }
    return found;
  }
}

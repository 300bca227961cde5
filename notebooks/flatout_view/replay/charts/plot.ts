// Draws one spec. Vega paints the axes and the "run" layer into a bitmap once a run; a seek only
// slides a cover and the playhead over it, which the browser does without painting again.

import { parse, type Spec, View } from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { element } from "../../bridge/dom.ts";
import type { Axis } from "./axes.ts";
import { Needle, SYMBOL_PX } from "./needle.ts";
import type { Datasets, Inks, Pin, Symbols } from "./source.ts";

type Margins = Record<"left" | "top" | "right" | "bottom", number>;

// Marks on the plot's edge stick out by up to this much, so the cover does too.
const OVERHANG_PX = 4;

export interface Picture {
  width: number;
  x: Axis;
  y: Axis;
  inks: Inks;
  data: Datasets;
  symbols: Symbols | undefined;
}

export class Plot {
  readonly node = element("div", "plot");
  private readonly margins: Margins;
  private readonly height: number;
  private readonly views: Record<"run" | "now", View>;
  private readonly bitmap = element("canvas", "bitmap");
  private readonly futureCover = element("div", "future-cover");
  private readonly needle = new Needle();
  private sheet?: { key: string; canvas: Promise<HTMLCanvasElement> };
  private width = 1;
  private scale = 1;
  private domains = { x: [0, 1], y: [0, 1] };

  /** With `showsFuture`, the rest of the run shows faintly through the cover. */
  constructor(
    template: object,
    font: string,
    private readonly showsFuture = false,
  ) {
    // The title is set in HTML, where it wraps; the card describes the chart to screen readers.
    const untitled = { ...template, title: undefined } as TopLevelSpec;
    const { spec } = compile(untitled, {
      config: { font, aria: false, background: "transparent" },
    });
    this.margins = spec.padding as Margins;
    this.height = spec.height as number;
    const { left, top, bottom } = this.margins;
    this.node.style.height = `${top + this.height + bottom}px`;
    const layer = (name: string, changes: Partial<Spec> = {}): View => {
      const marks = spec.marks?.filter((mark) => mark.name?.startsWith(`${name}_`));
      return new View(parse({ ...spec, marks, ...changes }), { renderer: "none", hover: false });
    };
    const padding = { left: SYMBOL_PX / 2, right: SYMBOL_PX / 2, top: 0, bottom: 0 };
    this.views = { run: layer("run"), now: layer("now", { axes: [], padding }) };
    const rail = element("div", "rail");
    rail.style.inset = `0 0 ${bottom - OVERHANG_PX}px ${left}px`;
    rail.append(this.futureCover);
    this.node.append(this.bitmap, rail, this.needle.node);
  }

  /** The width that the page now leaves between the margins. */
  room(): number {
    return Math.max(1, this.node.clientWidth - this.margins.left - this.margins.right);
  }

  async drawRun({ width, x, y, inks, data, symbols }: Picture): Promise<void> {
    this.width = width;
    this.scale = devicePixelRatio;
    this.domains = { x: x.domain, y: y.domain };
    const { dark: _, ...colours } = inks;
    const signals = { width, ...axisSignals("x", x), ...axisSignals("y", y), ...colours };
    const externalContext = this.blankBitmap(inks.surface);
    await fed(this.views.run, signals, data).toCanvas(this.scale, { externalContext });
    const sheet = symbols && (await this.renderSymbols(symbols, colours));

    const gridlines = y.ticks.map(
      (tick) =>
        `linear-gradient(${inks.line} 0 0) 0 ${Math.round(this.yOf(tick))}px / 100% 1px no-repeat`,
    );
    const veil = `color-mix(in srgb, ${inks.surface} ${this.showsFuture ? 70 : 100}%, transparent)`;
    this.futureCover.style.background = [...gridlines, veil].join();
    this.needle.prepare(sheet, this.margins.top, this.height, this.scale, inks.muted);
  }

  drawNow(t_us: number, pins: Pin[]): void {
    const [from_us, to_us] = this.domains.x;
    // Whole device pixels, because a layer between two would be resampled.
    const x =
      Math.round(this.xOf(Math.min(Math.max(t_us, from_us), to_us)) * this.scale) / this.scale;
    const shift = x - this.margins.left + (t_us >= to_us ? this.margins.right : 0);
    this.futureCover.style.transform = `translateX(${shift}px)`;
    if (t_us < from_us || t_us > to_us) this.needle.hide();
    else
      this.needle.move(
        x,
        pins.map(({ symbol, y }) => ({ symbol, y: this.yOf(y) })),
      );
  }

  /** Pixels from the plot's left edge. */
  xOf(t_us: number): number {
    const [from, to] = this.domains.x;
    return this.margins.left + ((t_us - from) / (to - from)) * this.width;
  }

  /** Pixels from the plot's top edge. */
  yOf(value: number): number {
    const [from, to] = this.domains.y;
    return this.margins.top + ((to - value) / (to - from)) * this.height;
  }

  timeAt(x: number): number {
    const [from, to] = this.domains.x;
    const share = Math.min(1, Math.max(0, (x - this.margins.left) / this.width));
    return Math.round(from + share * (to - from));
  }

  destroy(): void {
    for (const view of Object.values(this.views)) view.finalize();
  }

  /** Vega paints straight into it, because a new canvas for each run is slow to make and to free. */
  private blankBitmap(surface: string): CanvasRenderingContext2D {
    const { bitmap, scale } = this;
    const { left, top, right, bottom } = this.margins;
    const width = Math.floor((left + this.width + right) * scale);
    const height = Math.floor((top + this.height + bottom) * scale);
    if (bitmap.width !== width || bitmap.height !== height)
      Object.assign(bitmap, { width, height });
    bitmap.style.width = `${width / scale}px`;
    // An opaque bitmap is copied to the screen; a translucent one would be blended on every frame.
    const context = bitmap.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
    context.resetTransform();
    context.fillStyle = surface;
    context.fillRect(0, 0, width, height);
    return context;
  }

  /** One symbol under another, each in a square of its own. */
  private renderSymbols({ dataset, field, rows }: Symbols, colours: object) {
    const key = JSON.stringify([dataset, field, rows, colours, this.scale]);
    if (key === this.sheet?.key) return this.sheet.canvas;
    const height = rows.length * SYMBOL_PX;
    const placed = rows.map((row, index) => ({ ...row, t_us: 0, [field]: index + 0.5 }));
    const signals = { ...colours, width: 0, height, y_domain: [rows.length, 0] };
    const canvas = fed(this.views.now, signals, { [dataset]: placed }).toCanvas(this.scale);
    this.sheet = { key, canvas };
    return canvas;
  }
}

function fed(view: View, signals: object, data: Datasets): View {
  for (const [name, value] of Object.entries(signals)) {
    // Vega takes any new array for a change, and would lay an unchanged axis out again.
    if (JSON.stringify(value) !== JSON.stringify(view.signal(name))) view.signal(name, value);
  }
  for (const [name, rows] of Object.entries(data)) view.data(name, rows);
  return view;
}

function axisSignals(name: string, { domain, ticks, labels }: Axis): Record<string, unknown> {
  return { [`${name}_domain`]: domain, [`${name}_ticks`]: ticks, [`${name}_labels`]: labels };
}

// Hours or departures on a picture of the week: drag over it, use the keys, or type them below.

import { html, setAttributes } from "../bridge/dom.ts";
import type { Week } from "./contract.ts";
import { clock, DAY_MINUTES, DAYS, minutesOf, textsOf } from "./week.ts";

type Cell = [day: number, hour: number];

const MOVES: Record<string, Cell> = {
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
};
const KEYS = "Arrows move, Space switches an hour, and Shift with an arrow extends that.";

export class WeekPicture {
  readonly element: HTMLElement;
  private readonly cells = DAYS.map((day) =>
    Array.from({ length: 24 }, (_, hour) =>
      html("td", { role: "gridcell", tabindex: -1, "aria-label": `${day} ${clock(hour * 60)}` }),
    ),
  );
  private minutes = minutesOf(null);
  /** A drag, or a run of shifted arrows, makes a rectangle from here on or off. */
  private stroke: { from: Cell; isOn: boolean; before: Uint8Array } | null = null;
  private isDragging = false;

  constructor(
    label: string,
    private readonly areMoments: boolean,
    private readonly onEdit: (texts: string[]) => void,
  ) {
    const hours = [0, 6, 12, 18].map((hour) => html("th", { colspan: 6 }, clock(hour * 60)));
    const rows = this.cells.map((row, day) => html("tr", {}, html("th", {}, DAYS[day]), ...row));
    const attributes = { class: "week", role: "grid", "aria-multiselectable": "true" };
    this.element = html(
      "table",
      { ...attributes, "aria-label": `${label}, by the hour`, "aria-description": KEYS },
      html("colgroup", {}, html("col", { class: "days" }), html("col", { span: 24 })),
      html("thead", { "aria-hidden": "true" }, html("tr", {}, html("td"), ...hours)),
      html("tbody", {}, ...rows),
    );
    this.cells[0][9].tabIndex = 0;
    this.listenToPointer();
    this.element.addEventListener("keydown", (event) => this.press(event));
  }

  show(week: Week | null): void {
    if (this.isDragging) return;
    this.minutes = minutesOf(week);
    this.draw();
  }

  focus(): void {
    this.element.querySelector<HTMLElement>("[tabindex='0']")?.focus();
  }

  private listenToPointer(): void {
    const under = ({ clientX, clientY }: PointerEvent): Cell => {
      const [first, last] = [this.cells[0][0], this.cells[6][23]].map((cell) =>
        cell.getBoundingClientRect(),
      );
      const within = (share: number, count: number) =>
        Math.min(Math.max(Math.floor(share * count), 0), count - 1);
      return [
        within((clientY - first.top) / (last.bottom - first.top), 7),
        within((clientX - first.left) / (last.right - first.left), 24),
      ];
    };
    this.element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !this.cellOf(event.target)) return;
      this.element.setPointerCapture(event.pointerId);
      this.isDragging = true;
      this.begin(under(event));
    });
    this.element.addEventListener("pointermove", (event) => {
      if (this.isDragging) this.paint(under(event));
    });
    this.element.addEventListener("lostpointercapture", () => {
      this.isDragging = false;
      this.commit();
    });
  }

  private press(event: KeyboardEvent): void {
    const [here, move] = [this.cellOf(event.target), MOVES[event.key]];
    if (!here || !(move || event.key === " " || event.key === "Enter")) return;
    event.preventDefault();
    if (!move) {
      this.begin(here);
      this.commit();
      return;
    }
    const next: Cell = [here[0] + move[0], here[1] + move[1]];
    const cell = this.cells[next[0]]?.[next[1]];
    if (!cell) return;
    for (const each of this.cells.flat()) each.tabIndex = each === cell ? 0 : -1;
    cell.focus();
    if (!event.shiftKey) this.stroke = null;
    else {
      if (!this.stroke) this.begin(here);
      this.paint(next);
      this.commit();
    }
  }

  private cellOf(target: EventTarget | null): Cell | null {
    const at = this.cells.flat().indexOf(target as HTMLTableCellElement);
    return at < 0 ? null : [Math.floor(at / 24), at % 24];
  }

  private begin(from: Cell): void {
    this.stroke = { from, isOn: this.share(from) === 0, before: this.minutes };
    this.paint(from);
  }

  private paint(to: Cell): void {
    if (!this.stroke) return;
    const { from, isOn, before } = this.stroke;
    this.minutes = before.slice();
    for (let day = Math.min(from[0], to[0]); day <= Math.max(from[0], to[0]); day++) {
      for (let hour = Math.min(from[1], to[1]); hour <= Math.max(from[1], to[1]); hour++) {
        const start = day * DAY_MINUTES + hour * 60;
        this.minutes.fill(0, start, start + 60);
        if (isOn) this.minutes.fill(1, start, start + (this.areMoments ? 1 : 60));
      }
    }
    this.draw();
  }

  private commit(): void {
    this.onEdit(textsOf(this.minutes, this.areMoments));
  }

  private share([day, hour]: Cell): number {
    const start = day * DAY_MINUTES + hour * 60;
    return this.minutes.subarray(start, start + 60).reduce((sum, each) => sum + each, 0) / 60;
  }

  private draw(): void {
    for (const [day, row] of this.cells.entries()) {
      for (const [hour, cell] of row.entries()) {
        const share = this.share([day, hour]);
        const isPart = share > 0 && share < 1 && !this.areMoments;
        setAttributes(cell, { "aria-selected": `${share > 0}`, class: isPart ? "part" : "" });
      }
    }
  }
}

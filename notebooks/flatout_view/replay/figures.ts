// The key figures: the range of nine runs in ten once there are some, and how far those have got.

import { html, setText } from "../bridge/dom.ts";
import type { Figure } from "./contract.ts";
import type { RunsMeta } from "./runs.ts";

export class Figures {
  private readonly done = html("span", { "data-testid": "runs-done" }, "0");
  private readonly total = new Text();
  private readonly meaning = html("span");
  private readonly length = html("span");
  private readonly progress = html("progress", { "aria-label": "Replications done" });
  private readonly basis = html(
    "div",
    { class: "basis", hidden: "" },
    html("dt", {}, this.meaning),
    html("dd", {}, html("strong", {}, this.done, this.total), " ", this.length, this.progress),
  );
  readonly element = html("dl", { class: "figures" }, this.basis);

  /** `replayed` are the figures of the run on screen. */
  show(replayed: Figure[], runs: RunsMeta | null): void {
    const entries = replayed.map((own, index) => {
      const mean = runs?.figures[index];
      if (mean) return entry(mean, `${mean.note}, this run ${own.value}`);
      return entry(own, runs ? "this run" : own.note);
    });
    while (this.basis.nextSibling) this.basis.nextSibling.remove();
    this.element.append(...entries);

    const { done, total } = runs ?? { done: 0, total: 0 };
    this.basis.hidden = total === 0;
    setText(this.meaning, runs?.basis ? "Nine runs in ten fall in these ranges" : "Replicating…");
    setText(this.length, done === total ? (runs?.basis ?? "") : "");
    setText(this.done, `${done}`);
    this.total.data = done < total ? ` of ${total}` : total === 1 ? " run" : " runs";
    Object.assign(this.progress, { max: total || 1, value: done, hidden: done === total });
  }
}

function entry({ label, value }: Figure, note: string): HTMLElement {
  const amount = html("strong", {}, value);
  const text = html("dd", {}, amount, " ", html("span", {}, note));
  return html("div", {}, html("dt", {}, label), text);
}

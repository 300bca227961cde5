// The view of widget.py. A draft with an error is the reader's work: it takes in what the controls
// change, and is kept when another model replaces it.

import { type Bridge, widget } from "../bridge/bridge.ts";
import { button, html, setText } from "../bridge/dom.ts";
import { namePart } from "../bridge/navigation.ts";
import styles from "./model-text.css";

interface Traits {
  offer: { text: string; query: string; note: string };
}

const PAUSE_MS = 400;

function modelOf(query: string): string {
  const keys = new URLSearchParams(query);
  return `${keys.get("example")} ${keys.get("model")}`;
}

class Editor {
  private readonly area = html("textarea", {
    "aria-label": "Model YAML",
    "aria-describedby": "problem",
    spellcheck: "false",
  });
  private readonly numbers = html("pre", { "aria-hidden": "true" });
  private readonly problem = html("p", { id: "problem", class: "problem", role: "alert" });
  private readonly note = html("p", { class: "note" });
  private readonly restore = button({ hidden: "" }, () => this.restoreDraft(), "Restore my draft");
  readonly element = html(
    "section",
    { class: "model", "aria-labelledby": "heading" },
    html("header", {}, html("h2", { id: "heading" }, "The model, as text"), this.restore),
    html("div", { class: "sheet" }, this.numbers, this.area),
    this.problem,
    this.note,
  );
  /** The query of the scenario that the text is in step with. */
  private since = "";
  private draft = "";
  private unanswered = 0;
  private pause: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly bridge: Bridge<Traits>) {
    this.area.addEventListener("input", () => {
      this.number();
      clearTimeout(this.pause);
      this.pause = setTimeout(() => this.send(), PAUSE_MS);
    });
    this.area.addEventListener("blur", () => this.pause !== undefined && this.send());
    bridge.watch({ offer: (offer) => this.take(offer) });
    for (const part of ["model", "describe"]) namePart(part, this.element, bridge.signal);
  }

  private take({ text, query, note }: Traits["offer"]): void {
    setText(this.note, note);
    if (query === this.since || this.pause !== undefined || this.unanswered > 0) return;
    if (this.problem.textContent && modelOf(query) === modelOf(this.since)) {
      this.send();
      return;
    }
    if (this.problem.textContent) {
      this.draft = this.area.value;
      this.restore.hidden = false;
    }
    this.since = query;
    this.show(text, "");
  }

  private restoreDraft(): void {
    this.restore.hidden = true;
    this.since = "";
    this.show(this.draft, "");
    this.area.focus();
    this.send();
  }

  private async send(): Promise<void> {
    clearTimeout(this.pause);
    this.pause = undefined;
    const sent = { text: this.area.value, since: this.since };
    this.unanswered++;
    const { text, since, problem } = await this.bridge
      .call<typeof sent & { problem: string }>("type", sent)
      .then(
        ({ data }) => data,
        (error: Error) => ({ ...sent, problem: error.message }),
      );
    this.unanswered--;
    if (this.area.value === sent.text) this.show(text, problem);
    if (this.area.value === text || text === sent.text) this.since = since;
  }

  private show(text: string, problem: string): void {
    // Setting the same text would move the caret.
    if (this.area.value !== text) this.area.value = text;
    this.number();
    setText(this.problem, problem);
    this.area.ariaInvalid = `${problem !== ""}`;
  }

  private number(): void {
    const lines = this.area.value.split("\n");
    this.numbers.replaceChildren(...lines.map((line) => html("div", {}, line)));
  }
}

export default widget<Traits>([styles], (bridge) => new Editor(bridge).element, "model");

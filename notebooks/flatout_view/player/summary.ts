// The top of the page: what was run, what came of it, and anything the reader should know.

import { button, html, iconButton, setText } from "../bridge/dom.ts";
import type { Notice } from "../replay/contract.ts";
import { Figures } from "../replay/figures.ts";
import { headlineOpening, type Runs } from "../replay/runs.ts";
import type { Panel } from "./contract.ts";
import type { Share } from "./share.ts";

const HASH_DIGITS = 12;
const LONG_HEADLINE = 180;
const LEVEL_WORDS = { info: "Note", warning: "Warning", error: "Error" };

export class Summary {
  readonly bar: HTMLElement;
  /** The list of models, and the question that the chosen one poses. */
  readonly choice: HTMLElement;
  readonly element: HTMLElement;
  private readonly title = html("span", { class: "model-name" });
  private readonly running = html("span", { class: "running", role: "status" });
  private readonly hash = html("code", { "data-testid": "run-hash" });
  private readonly run = html("span", { class: "run", hidden: "" }, "Run ", this.hash);
  readonly headline = html("p", { class: "headline", "data-testid": "headline" });
  private readonly noEffect = html("p", { class: "no-effect", "data-testid": "no-effect" });
  private readonly question = html("p", { class: "question", "data-testid": "question" });
  private readonly figures = new Figures();
  private readonly notices = html("div", { class: "notices" });
  private readonly back: HTMLElement;
  /** Dismissed notices stay here, out of the page, until Python stops sending them. */
  private shown = new Map<string, HTMLElement>();

  constructor(share: Share, picker: HTMLElement, navigation: HTMLElement, onBack: () => void) {
    this.back = button({ class: "primary", hidden: "" }, onBack, "Back to the model");
    this.bar = html(
      "div",
      { class: "bar" },
      html("h1", {}, html("span", { class: "brand" }, "Flatout"), " ", this.title),
      navigation,
      html("div", { class: "state" }, this.running, html("slot", { name: "status" }), this.run),
      html(
        "div",
        { class: "actions" },
        html("slot", { name: "actions" }),
        share.undo,
        share.button,
        this.back,
      ),
    );
    this.choice = html("div", { class: "choice" }, picker, this.question);
    const parts = [
      share.fallback,
      this.headline,
      this.noEffect,
      this.figures.element,
      this.notices,
    ];
    this.element = html("header", { class: "summary" }, ...parts);
  }

  show(panel: Panel, runs: Runs | null): void {
    const { title, question, examples, headline, figures } = panel;
    this.back.hidden = !panel.opened;
    setText(this.title, title);
    // The picker already names a chosen example.
    this.title.classList.toggle("unseen", !panel.opened && examples.some(({ chosen }) => chosen));
    setText(this.question, question);
    const said = runs?.meta.headline || headline;
    setText(this.headline, said);
    const opening = said && runs ? headlineOpening(runs.meta) : "";
    this.headline.dataset.opening = opening;
    this.headline.classList.toggle("long", opening.length + said.length > LONG_HEADLINE);
    setText(this.noEffect, panel.no_effect);
    this.figures.show(figures, runs?.meta ?? null);
  }

  showHash(hash: string | null): void {
    this.run.hidden = hash === null;
    this.hash.title = hash ?? "";
    setText(this.hash, hash?.slice(0, HASH_DIGITS) ?? "");
  }

  showRunning(running: boolean): void {
    setText(this.running, running ? "Running…" : "");
  }

  /** A notice that is already up is left alone, so that it is announced once. */
  showNotices(notices: Notice[]): void {
    const wanted = new Map<string, HTMLElement>();
    for (const notice of notices) {
      const key = `${notice.level} ${notice.text}`;
      wanted.set(key, wanted.get(key) ?? this.shown.get(key) ?? this.addNotice(notice));
    }
    for (const [key, element] of this.shown) if (!wanted.has(key)) element.remove();
    this.shown = wanted;
  }

  /** In answer to a new request, the same complaint is news again. */
  forgetDismissed(): void {
    for (const [key, element] of this.shown) if (!element.parentNode) this.shown.delete(key);
  }

  private addNotice({ level, text }: Notice): HTMLElement {
    const element = html(
      "div",
      { class: `notice ${level}`, role: level === "info" ? "status" : "alert" },
      html("strong", {}, LEVEL_WORDS[level]),
      html("p", {}, text),
      iconButton("close", "Dismiss", () => element.remove()),
    );
    this.notices.append(element);
    return element;
  }
}

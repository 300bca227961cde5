// The view of widget.py. A draft with an error is the reader's work: it takes in what the controls
// change, and is kept over a reload and when another model replaces it.

import { type Bridge, widget } from "../bridge/bridge.ts";
import { button, html, setText } from "../bridge/dom.ts";
import { guide } from "../bridge/manual.ts";
import { namePart } from "../bridge/navigation.ts";
import { load } from "../bridge/on-demand.ts";
import { page } from "../bridge/page.ts";
import { keep, kept, keysFrom } from "../bridge/storage.ts";
import type { Help, Sheet, SheetOptions } from "./contract.ts";
import styles from "./model-text.css";
import { PlainSheet } from "./plain-sheet.ts";

interface Traits {
  offer: { text: string; query: string; note: string; names: Record<string, string[]> };
  paths: Record<string, string>;
}

interface Draft {
  text: string;
  /** The query of the scenario that it was written over, which has its forks. */
  since: string;
  team?: string;
}

const PAUSE_MS = 400;
const DRAFT = "flatout draft 1 ";

function modelOf(query: string): string {
  const keys = new URLSearchParams(query);
  return `${keys.get("example")} ${keys.get("model")}`;
}

const newKey = () => `${DRAFT}${Date.now()}`;

/** The newest first. */
function drafts(): [string, Draft][] {
  const all = keysFrom(DRAFT).map((key): [string, Draft] => [key, kept(key) as Draft]);
  return all
    .filter(([, draft]) => typeof draft?.text === "string")
    .sort(([a], [b]) => b.localeCompare(a));
}

class Editor {
  private readonly options: SheetOptions = {
    names: () => this.bridge.get("offer").names,
    onInput: () => {
      clearTimeout(this.pause);
      this.pause = setTimeout(() => this.send(), PAUSE_MS);
    },
    onLeave: () => this.pause !== undefined && this.send(),
  };
  private readonly plain = new PlainSheet(this.options);
  private sheet: Sheet = this.plain;
  private readonly problem = html("p", { id: "problem", class: "problem", role: "alert" });
  private readonly note = html("p", { class: "note" });
  private readonly restore = button({ hidden: "" }, () => this.restoreDraft(), "Restore my draft");
  private readonly discard = button({ hidden: "" }, () => this.discardDraft(), "Discard my draft");
  private readonly enlarge = button(
    { class: "enlarge", "aria-pressed": "false" },
    () => this.resize(),
    "Enlarge",
  );
  readonly element = html(
    "section",
    { class: "model", "aria-labelledby": "heading" },
    html(
      "header",
      {},
      html("h2", { id: "heading" }, "The model, as text"),
      guide("model.html", "the model's keys"),
      this.restore,
      this.discard,
      this.enlarge,
    ),
    this.plain.element,
    this.problem,
    this.note,
  );
  /** The query of the scenario that the text is in step with. */
  private since = "";
  /** Where the text in hand is kept while it has an error. */
  private key = newKey();
  private answered: Promise<unknown> = Promise.resolve();
  private unanswered = 0;
  private pause: ReturnType<typeof setTimeout> | undefined;
  private isUpgrading = false;

  constructor(private readonly bridge: Bridge<Traits>) {
    const { signal } = bridge;
    bridge.watch({ offer: (offer) => this.take(offer) });
    this.element.addEventListener("toggle", () => {
      if (this.element.popover && !this.element.matches(":popover-open")) this.resize();
    });
    namePart("model", this.element, signal);
    for (const event of ["pointermove", "focusin"]) {
      this.plain.element.addEventListener(event, () => this.upgrade());
    }
    // What was typed in the last moment has yet to be judged.
    addEventListener("pagehide", () => (this.pause ?? this.unanswered) && this.keepDraft(), {
      signal,
    });
    page.textProblem = async () => {
      this.options.onLeave();
      await this.answered;
      return this.problem.textContent ?? "";
    };
  }

  private take({ text, query, note }: Traits["offer"]): void {
    setText(this.note, note);
    if (query === this.since || this.pause !== undefined || this.unanswered > 0) return;
    if (this.problem.textContent && modelOf(query) === modelOf(this.since)) {
      this.send();
      return;
    }
    const own = this.since
      ? undefined
      : drafts().find(([, { since }]) => modelOf(since) === modelOf(query));
    [this.since, this.key] = [query, newKey()];
    this.show(text, "");
    if (own) this.resume(...own);
  }

  private resume(key: string, { text, since }: Draft): void {
    [this.key, this.since] = [key, since];
    this.show(text, "");
    this.send();
    this.upgrade();
  }

  private async restoreDraft(): Promise<void> {
    const [key, draft] = drafts()[0] ?? [];
    if (!key) return;
    page.nextTeam = draft.team ? { id: draft.team, query: draft.since } : undefined;
    this.unanswered++;
    // The text alone is worth having, even if its scenario no longer runs.
    await this.bridge.call("return", { query: draft.since }).catch(() => (draft.since = ""));
    this.unanswered--;
    this.resume(key, draft);
    this.sheet.focus();
  }

  private discardDraft(): void {
    const isInHand = Boolean(this.problem.textContent);
    keep(isInHand ? this.key : drafts()[0]?.[0], null);
    const { text, query } = this.bridge.get("offer");
    this.since = query;
    this.show(text, "");
    this.sheet.focus();
  }

  private keepDraft(): void {
    keep(this.key, { text: this.sheet.read(), since: this.since, team: page.team });
  }

  private send(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
    const sent = { text: this.sheet.read(), since: this.since };
    this.unanswered++;
    this.answered = this.bridge
      .call<typeof sent & { problem: string }>("type", sent)
      .then(
        ({ data }) => data,
        (error: Error) => ({ ...sent, problem: error.message }),
      )
      .then(({ text, since, problem }) => {
        this.unanswered--;
        const isCurrent = this.sheet.read() === sent.text;
        if (isCurrent || text === sent.text) this.since = since;
        if (!isCurrent) return;
        if (!problem) keep(this.key, null);
        this.show(text, problem);
        if (problem) this.keepDraft();
      });
  }

  private show(text: string, problem: string): void {
    this.sheet.show(text, problem);
    setText(this.problem, problem);
    this.restore.hidden = problem !== "" || drafts().every(([key]) => key === this.key);
    this.discard.hidden = problem === "" && this.restore.hidden;
  }

  private resize(): void {
    // As a popover it is above all else, though it stays in the rail.
    const isLarge = this.element.toggleAttribute("popover");
    if (isLarge) this.element.showPopover();
    this.enlarge.ariaPressed = `${isLarge}`;
    this.sheet.focus();
  }

  /** If the editor cannot be fetched, the plain box stays, and the next touch tries again. */
  private async upgrade(): Promise<void> {
    if (this.isUpgrading) return;
    this.isUpgrading = true;
    try {
      const [{ replace }, help] = await Promise.all([
        load<typeof import("./code-editor.ts")>(this.bridge, "code-editor.js"),
        this.bridge.call<Help>("help"),
      ]);
      this.sheet = replace(this.plain.area, help.data, this.options);
      this.sheet.show(this.sheet.read(), this.problem.textContent ?? "");
    } catch {
      setTimeout(() => (this.isUpgrading = false), 10_000);
    }
  }
}

export default widget<Traits>([styles], (bridge) => new Editor(bridge).element, "model");

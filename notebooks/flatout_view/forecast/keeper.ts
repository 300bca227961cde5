// The button that keeps a history on this device, and brings it back on the way into Your team.

import type { Bridge } from "../bridge/bridge.ts";
import { button, html, setText } from "../bridge/dom.ts";
import type { Traits } from "./contract.ts";
import { forget, type Kept, keep, recall } from "./kept.ts";

const KEEP = "Keep this on this device";
const FORGET = "Forget it";
const KEPT = "This browser keeps the history, its titles and the question.";
const ANOTHER = "This browser keeps another history.";

export interface Asker {
  question(): Kept["question"];
  /** The question to ask of the history that is about to open. */
  expect(question: Kept["question"]): void;
}

export class Keeper {
  private readonly keepButton = button({}, () => this.attempt(() => this.keepAll()), KEEP);
  private readonly forgetButton = button({}, () => this.attempt(() => this.forgetAll()), FORGET);
  private readonly said = html("span", { role: "status" });
  readonly element = html(
    "div",
    { class: "keeper" },
    this.keepButton,
    this.forgetButton,
    this.said,
  );
  private hasKept = false;
  private mayRecall = true;
  private problem = "";
  /** Storage is changed in the order asked, so that nothing is written after "Forget it". */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly bridge: Bridge<Traits>,
    private readonly asker: Asker,
  ) {
    const views = new MutationObserver(() => this.recallInView());
    views.observe(document.documentElement, { attributeFilter: ["data-view"] });
    bridge.signal.addEventListener("abort", () => views.disconnect());
    this.attempt(async () => {
      this.hasKept = (await recall()) !== null;
    });
    this.recallInView();
  }

  /** After each change of the question or of the log. */
  follow(): void {
    if (this.bridge.get("is_opened")) this.mayRecall = false;
    if (!this.isOfKept) {
      this.draw();
      return;
    }
    this.attempt(async () => {
      if (!this.isOfKept) return;
      if (this.bridge.get("kept") === "older") await this.keepAll();
      else await keep({ question: this.asker.question() });
    });
  }

  private get isOfKept(): boolean {
    return this.hasKept && this.bridge.get("is_opened") && this.bridge.get("kept") !== "";
  }

  private recallInView(): void {
    if (!this.mayRecall || document.documentElement.dataset.view !== "team") return;
    this.attempt(async () => {
      const kept = await recall();
      if (!kept || !this.mayRecall || this.bridge.get("is_opened")) return;
      this.mayRecall = false;
      this.asker.expect(kept.question);
      await this.bridge.upload([new File([kept.history], "kept")], Number.POSITIVE_INFINITY, "");
      await this.bridge.call("recall");
    });
  }

  private async keepAll(): Promise<void> {
    const content = (await this.bridge.call("keep")).content as DataView<ArrayBuffer>;
    const history = await new Blob([content]).arrayBuffer();
    try {
      await keep({ history, question: this.asker.question() });
    } catch (error) {
      await this.bridge.call("forget");
      throw new Error(`The browser would not store it: ${(error as Error).message}`);
    }
    this.hasKept = true;
  }

  private async forgetAll(): Promise<void> {
    await forget();
    this.hasKept = false;
    await this.bridge.call("forget");
  }

  private attempt(work: () => Promise<void>): void {
    this.queue = this.queue
      .then(work)
      .then(
        () => "",
        (error: Error) => error.message,
      )
      .then((problem) => {
        this.problem = problem;
        this.draw();
      });
  }

  private draw(): void {
    const isOpened = this.bridge.get("is_opened");
    const hadFocus = this.element.matches(":focus-within");
    this.element.hidden = !isOpened && !this.problem;
    this.keepButton.hidden = !isOpened || this.isOfKept;
    this.forgetButton.hidden = !this.hasKept;
    setText(this.said, this.problem || (this.isOfKept ? KEPT : this.hasKept ? ANOTHER : ""));
    if (hadFocus) (this.keepButton.hidden ? this.forgetButton : this.keepButton).focus();
  }
}

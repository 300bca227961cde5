// "Copy link", the address bar that is kept equal to it, and Back and Undo across scenarios.

import * as address from "../bridge/address.ts";
import { button, html, icon, iconButton, setAvailable, setText } from "../bridge/dom.ts";
import { goTo } from "../bridge/navigation.ts";
import { page } from "../bridge/page.ts";
import type { RequestPacer } from "../controls/requests.ts";
import type { Panel } from "./contract.ts";

const CONFIRMATION_MS = 2000;
const TEXT_IS_WRONG = ": mend the text";
// A drag, or a spell of typing, is one step to undo.
const ONE_STEP_MS = 1500;

export interface Source {
  pacer: RequestPacer;
  t_us(): number;
  /** Resolves once Python has taken all that was asked, in any widget; at once if it is not live. */
  caughtUp(): Promise<unknown>;
}

export class Share {
  readonly button: HTMLButtonElement;
  readonly undo = iconButton("reset", "Undo the last change", address.undo);
  readonly fallback: HTMLElement;
  private readonly label = html("span", { "aria-live": "polite" }, "Copy link");
  private readonly field = html("input", { type: "text", readonly: "" });
  private panel: Panel | null = null;
  private changed_ms = 0;
  private confirming: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly source: Source,
    signal: AbortSignal,
  ) {
    const attributes = { class: "share", "aria-label": "Copy link", hidden: "" };
    this.button = button(attributes, () => this.copy(), icon("link"), this.label);
    this.undo.hidden = true;
    this.fallback = html(
      "div",
      { class: "link-field", hidden: "" },
      html("label", {}, "Link to this moment", this.field),
      iconButton("close", "Hide the link", () => {
        this.fallback.hidden = true;
        this.button.focus();
      }),
    );
    addEventListener("popstate", () => this.followAddress(), { signal });
  }

  /** A replay without a query is in someone else's notebook, whose address is not ours. */
  show(panel: Panel): void {
    const { query, step, opened } = panel;
    const [last, now_ms] = [this.panel, performance.now()];
    this.button.hidden = query === null || opened;
    this.undo.hidden = query === null;
    if (this.button.hidden) this.fallback.hidden = true;
    if (query === null) return;
    this.panel = panel;
    const isChange = last !== null && (query !== last.query || (opened && !last.opened));
    const goesOn = step !== "" && step === last?.step && now_ms - this.changed_ms < ONE_STEP_MS;
    if (isChange) this.changed_ms = now_ms;
    const isStep = isChange && !goesOn && step !== "back" && step !== "link";
    // The address keeps the scenario and its moment while a log is open, so a reload loses nothing.
    if (opened) address.setAddress(location.href, isStep ? "log" : undefined);
    else address.setAddress(this.address(address.ownAddress), isStep ? "edit" : undefined);
    this.refresh();
  }

  /** The playhead has come to rest. */
  settle(): void {
    if (!this.panel || this.panel.opened || this.source.pacer.busy) return;
    address.setAddress(this.address(address.ownAddress));
    this.refresh();
  }

  async ownAddress(): Promise<string> {
    const { pacer } = this.source;
    await this.source.caughtUp();
    if (!this.panel || this.panel.opened) return location.href;
    return this.address(address.ownAddress, pacer.busy ? pacer.wanted : undefined);
  }

  private refresh(): void {
    setAvailable(this.undo, address.canUndo());
    if (!this.fallback.hidden) this.field.value = this.address(address.sharedLink);
  }

  private followAddress(): void {
    if (!this.panel) return;
    const linked = new URLSearchParams(address.linkedQuery(location.href));
    for (const key of ["t", "hash"]) linked.delete(key);
    const isShown = `${linked}` === this.source.pacer.wanted && !this.panel.opened;
    if (!isShown) this.source.pacer.restart(`${linked}`, "back");
    this.refresh();
  }

  private address(write: typeof address.sharedLink, wanted?: string): string {
    const { query, hash } = this.panel as Panel;
    const run = wanted ? { query: wanted, hash: "" } : { query: query ?? "", hash };
    return write(location.href, { ...run, t_us: this.source.t_us() });
  }

  private async copy(): Promise<void> {
    const { pacer } = this.source;
    const wasBusy = pacer.busy;
    const link = this.source.caughtUp().then(async () => {
      // The link would be of the run before what was typed.
      if (wasBusy && !pacer.busy && pacer.refusal) throw pacer.refusal;
      if (await page.textProblem?.()) {
        goTo("model");
        throw TEXT_IS_WRONG;
      }
      this.field.value = this.address(address.sharedLink, pacer.busy ? pacer.wanted : undefined);
      if (this.panel?.needs_code && page.shareNotebook)
        this.field.value = await page.shareNotebook();
      return new Blob([this.field.value], { type: "text/plain" });
    });
    // Asked for within the press, as Safari needs, though the text comes later.
    const write = async () =>
      navigator.clipboard.write([new ClipboardItem({ "text/plain": link })]);
    const [made, written] = await Promise.allSettled([link, write()]);
    if (made.status === "rejected") {
      return this.confirm(`Not copied${made.reason === TEXT_IS_WRONG ? TEXT_IS_WRONG : ""}`);
    }
    if (written.status === "fulfilled") return this.confirm("Copied");
    this.fallback.hidden = false;
    this.field.focus();
    this.field.select();
  }

  private confirm(text: string): void {
    setText(this.label, text);
    clearTimeout(this.confirming);
    this.confirming = setTimeout(() => setText(this.label, "Copy link"), CONFIRMATION_MS);
  }
}

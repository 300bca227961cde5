// The view of widget.py. Python draws nothing until the section is opened.

import { type Bridge, type Status, widget } from "../bridge/bridge.ts";
import { button, html, section, setText } from "../bridge/dom.ts";
import { guide } from "../bridge/manual.ts";
import { goTo, namePart } from "../bridge/navigation.ts";
import { Body } from "./body.ts";
import type { Action, Part, Traits } from "./contract.ts";
import { FetchForm } from "./fetch-form.ts";
import styles from "./section.css";

const INVITATION = "Name a GitHub repository, or bring an export from Jira, Linear or a board.";
const TOO_LARGE = "Export a shorter period, or use flatout import on the command line.";

class YourHistory {
  private readonly body = new Body(
    (action, part) => (part ? this.attempt(part, () => this.act(action)) : this.act(action)),
    () => this.bridge.call("stop"),
    (adding) => {
      this.adding = adding;
      this.picker.click();
    },
  );
  private readonly toggle = button({ class: "toggle" }, () =>
    this.setOpen(Boolean(this.body.element.hidden)),
  );
  private readonly picker = html("input", {
    type: "file",
    multiple: "",
    hidden: "",
    "data-testid": "history-files",
  });
  readonly element = section(
    "Your history",
    [html("p", {}, INVITATION), this.toggle, guide("guides/forecast.html", "bringing a history")],
    this.picker,
    this.body.element,
  );
  private unanswered = 0;
  /** Why the last call was refused. */
  private refusal: Status | null = null;
  private uploading = false;
  private adding = false;

  constructor(private readonly bridge: Bridge<Traits>) {
    this.setOpen(false);
    this.picker.addEventListener("change", () => {
      this.upload([...(this.picker.files ?? [])], this.adding);
      this.adding = false;
      this.picker.value = "";
    });
    for (const name of ["dragover", "dragleave", "drop"] as const) {
      this.element.addEventListener(name, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        this.element.classList.toggle("dragging", name === "dragover");
        if (name === "drop") this.upload([...event.dataTransfer.files]);
      });
    }
    const readFetched = () => this.attempt("welcome", () => this.act({ name: "fetched" }));
    this.body.element.prepend(new FetchForm(bridge, readFetched).element);
    bridge.watch({ parts: (parts) => this.body.show(parts), status: () => this.drawStatus() });
    namePart("history", this.element, bridge.signal, () => this.setOpen(true));
  }

  private drawStatus(): void {
    if (this.unanswered === 0) this.body.showStatus(this.refusal ?? this.bridge.get("status"));
  }

  private async setOpen(open: boolean): Promise<void> {
    this.body.element.hidden = !open;
    this.toggle.ariaExpanded = `${open}`;
    this.toggle.ariaLabel = `${open ? "Close" : "Open"} your history`;
    setText(this.toggle, open ? "Close" : "Open");
    if (open && !this.bridge.get("parts").welcome) {
      await this.attempt("welcome", () => this.act({ name: "open" }));
    }
  }

  private act(action: Action): Promise<unknown> {
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";
    return this.bridge.call("act", { forms: {}, zone, ...action });
  }

  /** Its wait, and its problem if it has one, are shown below `part`. */
  private async attempt(part: Part, work: () => Promise<unknown>): Promise<void> {
    this.body.showStatus({ part, progress: null, problem: "" }, true);
    this.unanswered++;
    this.refusal = await work().then(
      () => null,
      (error: Error) => ({ part, progress: null, problem: error.message }),
    );
    this.unanswered--;
    this.drawStatus();
  }

  private async upload(files: File[], adding = false): Promise<void> {
    if (files.length === 0 || this.uploading) return;
    this.uploading = true;
    goTo("history");
    await this.setOpen(true);
    await this.attempt("welcome", async () => {
      await this.bridge.upload(files, this.bridge.get("most_bytes"), TOO_LARGE);
      await this.act({ name: adding ? "add" : "read" });
    });
    this.uploading = false;
  }
}

export default widget<Traits>([styles], (bridge) => new YourHistory(bridge).element, "history");

// The editor's top bar: marimo's file store, and what the reader can do with the file.

import { button, html, setText } from "../bridge/dom.ts";
import { guide } from "../bridge/manual.ts";
import { page } from "../bridge/page.ts";
import type { Edits } from "./edits.ts";
import { pack, packedCode, withoutModelOf, withPackedCode } from "./links.ts";
import type { Kept, Kernel } from "./python.ts";
import { leaveLink } from "./questions.ts";

const DOWNLOAD_GRACE_MS = 60_000;
// marimo waits about this long before it sends a control's value.
const CONTROL_RESTS_MS = 300;
const BUSY_CELL = "[data-status=running], [data-status=queued]";
const PRIVATE_KEYS = ["session_id", "access_token"];
const STYLE_SHEET = /^(app = marimo\.App\([^)]*?)(,\s*css_file="[^"]*"|css_file="[^"]*",?)/m;
const NOT_KEPT = "This browser will not keep your edits: download them before you leave.";
const ASKS = "holds your code and this run, and its reader is asked before the code runs.";

/** From flatout_site/marimo_assets.py. An earlier save may end first, with older code. */
const marimo = globalThis as { marimoLastSave?: Promise<void> };

export class Bar {
  private readonly status = html("span", { role: "status", "data-testid": "editor-status" });
  private readonly resetting = button({}, () => this.reset(), "Reset");
  private readonly field = html("input", { readonly: "", "aria-label": "Link", hidden: "" });
  private readonly isLinked = packedCode(location.href) !== null;
  private isKept = true;
  private isLeaving = false;
  private saves = 0;

  /** `code` is what marimo opens. With a link's model in it, it is not yet an edit. */
  constructor(
    private readonly edits: Edits,
    private code: Promise<string>,
    private readonly kernel: Kernel,
    private readonly file: string,
  ) {
    const sharing = button({}, () => this.tell(this.share()), "Share notebook");
    const saving = button({}, () => this.tell(this.download()), "Download .py");
    const actions = html("div", { class: "actions" }, sharing, saving, this.resetting);
    document.getElementById("bar")?.append(this.status, actions, this.field);
    document.querySelector("#bar nav")?.append(guide("guides/notebook.html", "the editor"));
    if (this.isLinked) this.status.after(leaveLink("Leave it"));
    addEventListener("storage", ({ key }) => {
      if (key !== edits.key) return;
      this.say("Another tab has saved this notebook. The last edit wins.", true);
    });
    // marimo would ask about the very edits that are being reset.
    addEventListener("beforeunload", (event) => this.isLeaving && event.stopImmediatePropagation());
    page.shareNotebook = async () => linkTo((await this.kept()).code);
    this.update();
  }

  readFile(): Promise<string> {
    return this.code;
  }

  async saveFile(code: string): Promise<void> {
    this.saves++;
    const before = this.code;
    this.code = Promise.resolve(code);
    // A late save of the same code must not take away the link that was just made.
    if (this.isLeaving || code.trim() === (await before).trim()) return;
    this.isKept = this.edits.save(code);
    this.update();
  }

  say(text: string, isProblem = false): void {
    setText(this.status, text);
    this.status.classList.toggle("problem", isProblem);
  }

  private update(): void {
    const { isEdited, isOfOlderSite, canUndoReset } = this.edits;
    const edits = isEdited ? "Your edits are saved in this browser." : "Edit any cell.";
    const newer = isOfOlderSite ? " The site now has a newer notebook, which Reset opens." : "";
    this.say(`${this.isLinked ? "This notebook is from a link. " : ""}${edits}${newer}`);
    if (!this.isKept) this.say(NOT_KEPT, true);
    setText(this.resetting, canUndoReset ? "Undo reset" : "Reset");
    this.resetting.disabled = !isEdited && !canUndoReset;
    this.field.hidden = true;
  }

  /** The code, with the scenario and the controls' values in it. */
  private async kept(): Promise<Kept> {
    this.say("Saving…");
    const isStarted = () => document.querySelector(".cm-editor") !== null;
    // Without an address, a notebook that has yet to start holds all there is.
    const isAsWritten = !isStarted() && location.search === "";
    if (!isAsWritten) {
      await page.editsAnswered;
      do await new Promise((later) => setTimeout(later, CONTROL_RESTS_MS));
      while (!isStarted() || document.querySelector(BUSY_CELL));
      await this.save();
    }
    const code = await this.code;
    const kept = isAsWritten ? { code, lost: [] } : await this.kernel.kept(code);
    this.update();
    return kept;
  }

  /** marimo saves a second after the last key, so it is made to save what was just typed. */
  private async save(): Promise<void> {
    const saves = this.saves;
    document.getElementById("save-button")?.click();
    await marimo.marimoLastSave;
    if (this.saves === saves) throw new Error("The notebook could not be saved: try again.");
  }

  private tell(lost: Promise<string[]>): void {
    lost.then(
      (names) => {
        if (names.length === 0) return;
        this.say(`Its reader may get another run, since it cannot hold ${names.join(", ")}.`, true);
      },
      (error: Error) => this.say(error.message, true),
    );
  }

  private async share(): Promise<string[]> {
    const { code, lost } = await this.kept();
    this.field.value = await linkTo(code);
    this.field.hidden = false;
    this.field.select();
    try {
      await navigator.clipboard.writeText(this.field.value);
      this.say(`Copied. The link ${ASKS}`);
    } catch {
      this.say(`Copy this link. It ${ASKS}`);
    }
    return lost;
  }

  private async download(): Promise<string[]> {
    const { code, lost } = await this.kept();
    // The page's style sheet does not go with the file. A build adds it again.
    const alone = new Blob([code.replace(STYLE_SHEET, "$1")], { type: "text/x-python" });
    const href = URL.createObjectURL(alone);
    html("a", { href, download: this.file }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_GRACE_MS);
    return lost;
  }

  private async reset(): Promise<void> {
    this.isLeaving = true;
    const { code, canUndoReset } = this.edits;
    if (canUndoReset) this.edits.undoReset();
    else {
      this.edits.reset();
      history.replaceState(null, "", await withoutModelOf(code, location.href));
    }
    location.reload();
  }
}

async function linkTo(code: string): Promise<string> {
  const link = new URL(withPackedCode(location.href, await pack(code)));
  for (const key of PRIVATE_KEYS) link.searchParams.delete(key);
  return link.href;
}

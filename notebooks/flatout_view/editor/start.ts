// The entry of the pages that hold a notebook in marimo's editor. It chooses the code, asks before
// a link's code runs, and gives the bar its buttons. flatout_site/editor.py writes the page.

import { button, html, setText } from "../bridge/dom.ts";
import {
  checkPresent,
  checkWebAssembly,
  firstOutput,
  keepOfflineCopy,
  notebookCode,
  startMarimo,
} from "../site/notebook.ts";
import { Edits } from "./edits.ts";
import { pack, packedCode, unpack, visible, withoutModelOf, withPackedCode } from "./links.ts";

const DOWNLOAD_GRACE_MS = 60_000;
const PRIVATE_KEYS = ["session_id", "access_token"];
const STYLE_SHEET = /^(app = marimo\.App\([^)]*?)(,\s*css_file="[^"]*"|css_file="[^"]*",?)/m;
const NOT_KEPT = "This browser will not keep your edits: download them before you leave.";

const element = (id: string) => document.getElementById(id) as HTMLElement;
const start: { page: string; file: string; python: string[] } = JSON.parse(
  element("start").textContent ?? "",
);
const marimo = globalThis as unknown as {
  __MARIMO_MOUNT_CONFIG__: { fileStores: object[] };
  /** From flatout_site/marimo_assets.py. An earlier save may end first, with older code. */
  marimoLastSave?: Promise<void>;
};
const linked = packedCode(location.href);
const ownAddress = () => withPackedCode(location.href, null);
const status = html("span", { role: "status", "data-testid": "editor-status" });

function say(text: string, isProblem = false): void {
  setText(status, text);
  status.classList.toggle("problem", isProblem);
}

/** A new fragment alone would not load the page again. */
function leaveLink(label: string): HTMLElement {
  const link = html("a", { href: ownAddress() }, label);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState(null, "", ownAddress());
    location.reload();
  });
  return link;
}

function askToRun(code: string): Promise<void> {
  return new Promise((agree) => {
    const run = () => {
      question.remove();
      agree();
    };
    const lines = code.trimEnd().split("\n").length;
    const question = html(
      "main",
      { id: "consent", "data-testid": "consent" },
      html("h1", {}, "This link holds a notebook"),
      html(
        "p",
        {},
        `Its ${lines} lines of Python come from whoever made the link, and have not been run. `,
        "They could read and change what this site keeps in your browser, read any file that you ",
        "open here, and send it elsewhere. Run them only if you trust the sender or the code.",
      ),
      html("pre", { tabindex: 0, role: "region", "aria-label": "The code" }, visible(code)),
      html("p", {}, button({}, run, "Run this notebook"), leaveLink("No, open the site's own")),
    );
    element("bar").after(question);
  });
}

/** marimo's file store, and what the reader can do with the file. */
class Bar {
  private readonly resetting = button({}, () => this.reset(), "Reset");
  private readonly field = html("input", { readonly: "", "aria-label": "Link", hidden: "" });
  private isKept = true;
  private isLeaving = false;

  constructor(private readonly edits: Edits) {
    const sharing = button({}, () => this.withCode((code) => this.share(code)), "Share notebook");
    const saving = button({}, () => this.withCode(download), "Download .py");
    const actions = html("div", { class: "actions" }, sharing, saving, this.resetting);
    element("bar").append(status, actions, this.field);
    if (linked !== null) status.after(leaveLink("Leave it"));
    addEventListener("storage", ({ key }) => {
      if (key === edits.key) say("Another tab has saved this notebook. The last edit wins.", true);
    });
    // marimo would ask about the very edits that are being reset.
    addEventListener("beforeunload", (event) => this.isLeaving && event.stopImmediatePropagation());
    this.update();
  }

  readFile(): string {
    return this.edits.code;
  }

  saveFile(code: string): void {
    // A late save of the same code must not take away the link that was just made.
    if (this.isLeaving || code.trim() === this.edits.code.trim()) return;
    this.isKept = this.edits.save(code);
    this.update();
  }

  private update(): void {
    const { isEdited, isOfOlderSite, canUndoReset } = this.edits;
    const edits = isEdited ? "Your edits are saved in this browser." : "Edit any cell.";
    const newer = isOfOlderSite ? " The site now has a newer notebook, which Reset opens." : "";
    say(`${linked === null ? "" : "This notebook is from a link. "}${edits}${newer}`);
    if (!this.isKept) say(NOT_KEPT, true);
    setText(this.resetting, canUndoReset ? "Undo reset" : "Reset");
    this.resetting.disabled = !isEdited && !canUndoReset;
    this.field.hidden = true;
  }

  /** marimo saves a second after the last key, so first it is made to save what was just typed. */
  private async withCode(use: (code: string) => unknown): Promise<void> {
    const save = document.getElementById("save-button");
    if (save && document.querySelector(".cm-editor")) {
      say("Saving…");
      save.click();
      try {
        await marimo.marimoLastSave;
      } catch {
        return say("The notebook could not be saved: try again.", true);
      }
      this.update();
    }
    await use(this.edits.code);
  }

  private async share(code: string): Promise<void> {
    const link = new URL(withPackedCode(location.href, await pack(code)));
    for (const key of PRIVATE_KEYS) link.searchParams.delete(key);
    this.field.value = link.href;
    this.field.hidden = false;
    this.field.select();
    try {
      await navigator.clipboard.writeText(link.href);
      say("Copied. The link holds your code, and its reader is asked before that runs.");
    } catch {
      say("Copy this link. It holds your code, and its reader is asked before that runs.");
    }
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

function download(code: string): void {
  // The page's style sheet does not go with the file.
  const alone = code.replace(STYLE_SHEET, "$1");
  const href = URL.createObjectURL(new Blob([alone], { type: "text/x-python" }));
  html("a", { href, download: start.file }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_GRACE_MS);
}

/** The app and the notebook show the same scenario, so a move between them keeps it. */
function keepScenario(): void {
  const link = element("bar").querySelector("a") as HTMLAnchorElement;
  const follow = () => {
    const { search, hash } = new URL(ownAddress());
    link.href = `./${search}${hash}`;
  };
  for (const event of ["pointerdown", "focus", "click"]) link.addEventListener(event, follow);
}

async function open(): Promise<void> {
  if (start.page === "notebook.html") keepScenario();
  addEventListener("hashchange", () => {
    const now = packedCode(location.href);
    if (now !== linked && (now !== null || location.hash === "")) location.reload();
  });
  checkWebAssembly();
  const key = `flatout ${new URL(start.page, location.href).pathname}`;
  const edits =
    linked === null
      ? new Edits(key, notebookCode())
      : new Edits(`${key}#${linked}`, await unpack(linked));
  if (linked !== null && !edits.isKnown) {
    element("loading").hidden = true;
    await askToRun(edits.code);
    element("loading").hidden = false;
    edits.save(edits.code);
  }
  marimo.__MARIMO_MOUNT_CONFIG__.fileStores.push(new Bar(edits));
  await startMarimo(() => {});
  element("loading").hidden = true;
  firstOutput().then(keepOfflineCopy);
  await checkPresent(start.python);
}

open().catch((error: Error) => {
  const notice = element("loading");
  notice.replaceChildren(
    error.message,
    " ",
    linked === null ? "" : leaveLink("Open the site's own."),
  );
  notice.role = "alert";
  notice.hidden = false;
});

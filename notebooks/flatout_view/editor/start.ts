// The entry of the pages that hold a notebook in marimo's editor. It chooses the code, and asks
// before a link's code runs. flatout_site/editor.py writes the page.

import { linkedQuery, RESERVED_KEYS } from "../bridge/address.ts";
import {
  checkPresent,
  checkWebAssembly,
  firstOutput,
  keepOfflineCopy,
  notebookCode,
  startMarimo,
} from "../site/notebook.ts";
import { Bar } from "./bar.ts";
import { Edits } from "./edits.ts";
import { packedCode, unpack, withPackedCode } from "./links.ts";
import { Kernel, opened } from "./python.ts";
import { askToRun, askWhichScenario, leaveLink } from "./questions.ts";

interface Start {
  page: string;
  file: string;
  python: string[];
  /** For opening.py, if the notebook has a scenario. */
  bare: { worker: string; wheels: string[]; has_own_model: boolean } | null;
}

const NOT_RUN =
  "A cell was still running when you left, so none has been run. Mend it, and then run them all.";
const OF_ANY_RUN = ["v", "t", "hash"];

const element = (id: string) => document.getElementById(id) as HTMLElement;
const start: Start = JSON.parse(element("start").textContent ?? "");
const { __MARIMO_MOUNT_CONFIG__: marimo } = globalThis as unknown as {
  __MARIMO_MOUNT_CONFIG__: {
    fileStores: object[];
    config: { runtime: { auto_instantiate: boolean } };
  };
};
const linked = packedCode(location.href);

/** The app and the notebook show the same scenario, so a move between them keeps it. */
function keepScenario(): void {
  const link = element("bar").querySelector("a") as HTMLAnchorElement;
  const follow = () => {
    const { search, hash } = new URL(withPackedCode(location.href, null));
    link.href = `./${search}${hash}`;
  };
  for (const event of ["pointerdown", "focus", "click"]) link.addEventListener(event, follow);
}

/** The notebook, fit for this release, with the address's model in its cell unless it has its own. */
async function codeToOpen(edits: Edits): Promise<string> {
  const { bare } = start;
  const [siteCode, query] = [notebookCode(), linkedQuery(location.href)];
  const isPlain = [...new URLSearchParams(query).keys()].every((key) => OF_ANY_RUN.includes(key));
  if (!bare || (edits.code === siteCode && isPlain && !bare.has_own_model)) return edits.code;
  const [folder, ...packages] = ["pyodide/", ...bare.wheels].map(
    (path) => new URL(path, location.href).href,
  );
  const found = await opened(bare.worker, {
    folder,
    packages,
    given: [edits.code, siteCode, query, edits.cameWith],
  }).catch((error) => console.error(error));
  // The reader must still reach their edits.
  if (!found) return edits.code;
  if (linked !== null) return found.own;

  // On a reload the address is the notebook's own, and may hold what a control has changed since.
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const isKept = edits.isEdited && visit?.type === "reload" && history.state?.flatoutOpened;
  const isLinks = isKept || !found.is_a_choice || (await askWhichScenario());
  const address = new URL(location.href);
  if (isLinks && found.example) address.searchParams.set("example", found.example);
  if (!isLinks) {
    const kept = [...address.searchParams].filter(([key]) => RESERVED_KEYS.includes(key));
    [address.search, address.hash] = [`${new URLSearchParams(kept)}`, ""];
  }
  history.replaceState(history.state, "", address);
  if (isKept || !isLinks) return found.own;
  edits.cameWith = found.model;
  if (edits.isEdited) edits.save(found.linked);
  return found.linked;
}

/** A saved cell that never ends would otherwise run again before it could be mended. */
function holdCellsIfStuck(kernel: Kernel, edits: Edits): boolean {
  const key = `${edits.key} stuck`;
  try {
    const wasStuck = sessionStorage.getItem(key) !== null && edits.isEdited;
    sessionStorage.removeItem(key);
    addEventListener("pagehide", () => kernel.isStuck && sessionStorage.setItem(key, "1"));
    marimo.config.runtime.auto_instantiate = !wasStuck;
    return wasStuck;
  } catch {
    return false; // without storage, no edit is kept either
  }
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
    await askToRun(edits.code);
    edits.save(edits.code);
  }
  const [code, kernel] = [codeToOpen(edits), new Kernel()];
  const bar = new Bar(edits, code, kernel, start.file);
  if (holdCellsIfStuck(kernel, edits)) bar.say(NOT_RUN, true);
  marimo.fileStores.push(bar);
  await Promise.all([startMarimo(() => {}), code, checkPresent(start.python)]);
  history.replaceState({ ...history.state, flatoutOpened: true }, "");
  element("loading").hidden = true;
  firstOutput().then(keepOfflineCopy);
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

// The built site's entry. It replays the address's run before marimo loads, and the notebook's
// widget then takes over this same view (site/handover.ts), so nothing moves when that is live.

import type { RenderProps } from "@anywidget/types";
import { linkedQuery } from "../bridge/address.ts";
import { Binding } from "../player/binding.ts";
import type { MountCharts } from "../replay/contract.ts";
import { Runs } from "../replay/runs.ts";
import { NOTEBOOK_PACKAGES } from "./bare.ts";
import { codeButtons } from "./code.ts";
import { builtView, inSite, Python } from "./first-view.ts";
import { Loading } from "./loading.ts";
import {
  checkPresent,
  checkWebAssembly,
  fetched,
  keepOfflineCopy,
  startMarimo,
} from "./notebook.ts";
import { type Built, builtFor } from "./opening.ts";

/** Written into the page by flatout_site/first_screen.py. */
interface Start {
  built: Record<string, Built>;
  files: Record<"charts" | "specs" | "worker", string>;
  lock: string;
  /** The sizes of the files that the notebook's Python starts with, and of those that a run needs. */
  python: Record<string, number>;
  bare: Record<string, number>;
}

// Replications that take longer are left to the notebook, which they would hold up.
const RUNS_SECONDS = 1;

const start: Start = JSON.parse(document.getElementById("start")?.textContent ?? "");
const host = document.getElementById("replay") as HTMLElement;
const binding = new Binding(host);
const loading = new Loading();
const total = (sizes: Record<string, number>) => Object.values(sizes).reduce((a, b) => a + b, 0);
const fail = (error: Error) => loading.fail(error.message);
// A hidden tab paints nothing, and should load all the same.
const painted = () =>
  document.hidden || new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

function startPython(packages: string[]): Python {
  checkWebAssembly();
  return new Python(start.files.worker, start.lock, packages);
}

/** If the run fails, the page waits for the notebook, which may know why. */
async function runLink(query: string): Promise<Python> {
  loading.fillPage(query);
  const paths = Object.keys(start.bare);
  const python = startPython(paths.filter((path) => path.endsWith(".whl")).map(inSite));
  loading.link(total(start.bare));
  const made = python.view(query).catch((error) => console.warn(error));
  const view = await Promise.race([made, checkPresent(paths).then(() => made)]);
  if (!view) return python;
  loading.leavePage();
  binding.showFirst(view);
  const { done, total: wanted } = new Runs(view.runs).meta;
  if (done < wanted) {
    python.view(query, RUNS_SECONDS).then(({ runs }) => binding.showFirstRuns(runs), console.warn);
  }
  return python;
}

async function loadCharts(): Promise<[MountCharts, Record<string, object>]> {
  const [module, specs] = await Promise.all([
    import(inSite(start.files.charts)),
    fetched(start.files.specs).then((response) => response.json()),
  ]);
  return [module.mountCharts, specs];
}

function takeOver({ model }: RenderProps): () => void {
  loading.finish();
  document.documentElement.classList.add("live");
  binding.whenLive.then(painted).then(keepOfflineCopy);
  return binding.connect(model, null);
}

async function open(): Promise<void> {
  const query = linkedQuery(location.href);
  const built = builtFor(query, start.built);
  if (built) binding.showFirst({ ...(await builtView(built.path)), time_us: built.time_us });
  // The charts' code loads beside a link's run, but must not come before a run that is ready.
  const linked = built ? null : runLink(query);
  const shown = linked ? linked.then(painted) : await painted();
  const [charts] = await Promise.all([loadCharts(), shown]);
  binding.replay.setCharts(...charts);
  const python = (await linked) ?? startPython(NOTEBOOK_PACKAGES);
  python.prepareNotebook().catch(fail);
  await startMarimo((share) => loading.notebook(share));
  loading.python(total(start.python));
  await checkPresent(Object.keys(start.python));
}

binding.replay.views.start();
host.append(codeButtons(() => binding.replay.address()));
Object.assign(globalThis, { flatoutTakeOver: takeOver });
open().catch(fail);

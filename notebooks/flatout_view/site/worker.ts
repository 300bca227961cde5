// The app's one Python. It starts while marimo's scripts load, and first runs any link, by the
// function that makes the examples' files at build time. Then marimo's own worker script moves in.

import { NOTEBOOK_PACKAGES, type Pyodide, type Start, startPyodide } from "./bare.ts";

export type Request = { query: string; seconds: number } | "notebook" | { marimo: string };

/** The packed view, or what went wrong. */
export type Answer = ArrayBuffer | string;

type Pack = (query: string, seconds: number) => { toJs(): Uint8Array<ArrayBuffer> };

interface Controller {
  pyodide: Pyodide;
  bootstrap(): Promise<Pyodide>;
}

const PACK = `
from flatout_view.player.shown import first_view, pack_view
lambda query, seconds: pack_view(first_view(query, seconds))
`;
const IMPORT_MARIMO = `
import functools, sys
from msgspec import structs
from marimo._runtime import patches

# marimo's own imports Jedi first, which the app does not load.
patches.patch_recursion_limit = lambda limit: sys.setrecursionlimit(limit)
# To read its settings, marimo has the same few classes' annotations evaluated 300 times.
structs._get_class_annotations = functools.cache(structs._get_class_annotations)
`;

async function view(python: Promise<Pyodide>, query: string, seconds: number): Promise<Answer> {
  try {
    return (await python).runPython<Pack>(PACK)(query, seconds).toJs().buffer;
  } catch (error) {
    return `${error}`;
  }
}

async function withMarimo(python: Promise<Pyodide>): Promise<Pyodide> {
  const pyodide = await python;
  await pyodide.loadPackage(NOTEBOOK_PACKAGES);
  pyodide.runPython(IMPORT_MARIMO);
  return pyodide;
}

/** marimo's script puts its controller on `self`, and then asks it to start a Pyodide. */
function lendToMarimo(python: () => Promise<Pyodide>): void {
  let lent: Controller | undefined;
  Object.defineProperty(self, "controller", {
    get: () => lent,
    set(controller: Controller) {
      controller.bootstrap = async () => (controller.pyodide = await python());
      lent = controller;
    },
  });
}

/** marimo writes to its worker at once, so its messages wait until its script is there. */
function holdMessages(): () => void {
  const held: unknown[] = [];
  self.onmessage = ({ data }) => held.push(data);
  return () => {
    self.onmessage = null;
    for (const data of held) dispatchEvent(new MessageEvent("message", { data }));
  };
}

// Later messages come by a port, since those to the worker itself are marimo's.
function begin({ data, ports: [port] }: MessageEvent<Start>): void {
  const library = startPyodide(data);
  let notebook: Promise<Pyodide> | undefined;
  const forNotebook = () => (notebook ??= withMarimo(library));
  lendToMarimo(forNotebook);
  const passMessagesOn = holdMessages();
  port.onmessage = async ({ data }: MessageEvent<Request>) => {
    // marimo tells of a failure when it asks for this Python.
    if (data === "notebook") forNotebook().catch(() => {});
    else if ("marimo" in data) await import(data.marimo).then(passMessagesOn, reportError);
    else port.postMessage(await view(library, data.query, data.seconds));
  };
}

addEventListener("message", begin, { once: true });

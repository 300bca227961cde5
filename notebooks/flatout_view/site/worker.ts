// Runs a link in Pyodide without marimo, by the function that makes the examples' files at build time.

import { barePython, type Wheels } from "./bare.ts";

export interface Request extends Wheels {
  query: string;
  allRuns: boolean;
}

/** The packed view, or what went wrong. */
export type Answer = ArrayBuffer | string;

type Pack = (query: string, allRuns: boolean) => { toJs(): Uint8Array<ArrayBuffer> };

let started: Promise<Pack> | undefined;

const PACK = `
from flatout_view.player.shown import first_view, pack_view
lambda query, all_runs: pack_view(first_view(query, all_runs=all_runs))
`;

addEventListener("message", async ({ data }: MessageEvent<Request>) => {
  try {
    started ??= barePython<Pack>(data, PACK);
    const { buffer } = (await started)(data.query, data.allRuns).toJs();
    postMessage(buffer, { transfer: [buffer] });
  } catch (error) {
    postMessage(`${error}`);
  }
});

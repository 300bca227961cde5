// A link's run before the notebook is live: from a file that the build made, or from a bare Python.

import type { FirstView } from "../player/binding.ts";
import { unpack } from "../replay/scene.ts";
import { fetched } from "./notebook.ts";
import type { Answer, Request } from "./worker.ts";

// Replications that take longer are left to the notebook, which they would slow.
const RUNS_PATIENCE_MS = 4000;

/** Takes the bytes of `pack_view`. */
function firstView(packed: ArrayBuffer): FirstView {
  const { meta, tables } = unpack<Pick<FirstView, "panel" | "time_us">>(new DataView(packed));
  const [scene, ghost, runs] = ["scene", "ghost", "runs"].map((name) => {
    const { buffer, byteOffset, byteLength } = tables.parts[name];
    return new DataView(buffer, byteOffset, byteLength);
  });
  return { ...meta, scene, ghost, runs };
}

/** The build gzips it, because a host would not know that it could. */
export async function builtView(path: string): Promise<FirstView> {
  const unpacked = (await fetched(path)).body?.pipeThrough(new DecompressionStream("gzip"));
  return firstView(await new Response(unpacked).arrayBuffer());
}

/** Python with the library alone, which starts in a fraction of the notebook's time. */
export class BarePython {
  private readonly worker: Worker;
  private readonly wheels: string[];

  constructor(script: string, wheels: string[]) {
    this.worker = new Worker(script, { type: "module" });
    this.wheels = wheels.map((path) => new URL(path, location.href).href);
  }

  view(query: string, allRuns = false): Promise<FirstView> {
    return new Promise((resolve, reject) => {
      this.worker.onerror = ({ message }) => reject(new Error(message));
      this.worker.onmessage = ({ data }: MessageEvent<Answer>) =>
        typeof data === "string" ? reject(new Error(data)) : resolve(firstView(data));
      if (allRuns) setTimeout(reject, RUNS_PATIENCE_MS, new Error("The runs take too long."));
      const folder = new URL("pyodide/", location.href).href;
      this.worker.postMessage({ folder, wheels: this.wheels, query, allRuns } satisfies Request);
    });
  }

  close(): void {
    this.worker.terminate();
  }
}

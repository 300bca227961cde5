// A link's run before the notebook is live: from a file that the build made, or from Python.

import type { FirstView } from "../player/binding.ts";
import { unpack } from "../replay/scene.ts";
import type { Start } from "./bare.ts";
import { fetched } from "./notebook.ts";
import type { Answer, Request } from "./worker.ts";

const MARIMO_WORKER = /\/assets\/worker-[^/]*\.js$/;

export const inSite = (path: string) => new URL(path, location.href).href;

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

/** The page's end of worker.ts. */
export class Python {
  private readonly port: MessagePort;
  private readonly failed: Promise<never>;

  /** marimo gets this worker when it asks for one of its own. */
  constructor(script: string, lock: string, packages: string[]) {
    const worker = new Worker(script, { type: "module" });
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    this.failed = new Promise((_, reject) => {
      worker.addEventListener("error", () => reject(new Error(`${script} did not load: reload.`)));
    });
    const start: Start = { folder: inSite("pyodide/"), lock: inSite(lock), packages };
    worker.postMessage(start, [port2]);
    const own = Worker;
    globalThis.Worker = new Proxy(own, {
      construct: (_, [url, options]) => {
        if (!MARIMO_WORKER.test(url)) return new own(url, options);
        globalThis.Worker = own;
        this.send({ marimo: url });
        return worker;
      },
    });
  }

  /** With the replications that `seconds` allow. */
  view(query: string, seconds = 0): Promise<FirstView> {
    return new Promise((resolve, reject) => {
      this.failed.catch(reject);
      this.port.onmessage = ({ data }: MessageEvent<Answer>) =>
        typeof data === "string" ? reject(new Error(data)) : resolve(firstView(data));
      this.send({ query, seconds });
    });
  }

  /** Loads marimo's half. It rejects if the worker never ran, and otherwise never settles. */
  prepareNotebook(): Promise<never> {
    this.send("notebook");
    return this.failed;
  }

  private send(request: Request): void {
    this.port.postMessage(request);
  }
}

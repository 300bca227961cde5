// The editor's two ways to Python: a bare one for opening.py, and marimo's own kernel for kernel.py.

import type { Opening, Request } from "./worker.ts";

/** A Python of its own, since the answer is the code that marimo is waiting for. */
export function opened(script: string, request: Request): Promise<Opening> {
  const worker = new Worker(script, { type: "module" });
  return new Promise<Opening>((resolve, reject) => {
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.onmessage = ({ data }) =>
      data.problem ? reject(new Error(data.problem)) : resolve(data);
    worker.postMessage(request);
  }).finally(() => worker.terminate());
}

export interface Kept {
  code: string;
  /** What is on screen, and could not be written into the code. */
  lost: string[];
}

const PULSE_MS = 1000;
const STUCK_MS = 5000;

export class Kernel {
  private readonly port: Promise<MessagePort>;
  private asked_ms = Number.POSITIVE_INFINITY;

  /** Make it before marimo starts, which keeps its worker to itself. */
  constructor() {
    this.port = new Promise((resolve) => {
      globalThis.Worker = class extends Worker {
        constructor(...given: ConstructorParameters<typeof Worker>) {
          super(...given);
          this.addEventListener("message", (event) => {
            if (event.data !== "flatout") return;
            event.stopImmediatePropagation();
            resolve(event.ports[0]);
          });
        }
      };
    });
    this.port.then(() => this.takePulse());
  }

  /** Whether a cell has been running for a while. marimo cannot tell, since it hears nothing then. */
  get isStuck(): boolean {
    return performance.now() - this.asked_ms > STUCK_MS;
  }

  async kept(code: string): Promise<Kept> {
    const answer = JSON.parse(await this.ask(code));
    if (answer.problem) throw new Error(answer.problem);
    return answer;
  }

  private async ask(code: string): Promise<string> {
    const [port, reply] = [await this.port, new MessageChannel()];
    port.postMessage(code, [reply.port2]);
    return new Promise((resolve) => {
      reply.port1.onmessage = ({ data }) => resolve(data);
    });
  }

  private async takePulse(): Promise<void> {
    this.asked_ms = performance.now();
    await this.ask("");
    this.asked_ms = Number.POSITIVE_INFINITY;
    setTimeout(() => this.takePulse(), PULSE_MS);
  }
}

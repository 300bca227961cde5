// A view's end of the bridge. widget.py is the other: its state comes as traits, and `call` asks it.

import type { AnyModel, RenderProps } from "@anywidget/types";
import base from "./base.css";
import { html } from "./dom.ts";
import { dock, goTo } from "./navigation.ts";
import { commitTypingOnPress, page } from "./page.ts";
import { watchTheme } from "./theme.ts";

export interface Status {
  /** The part of the view that the work concerns. */
  part: string;
  /** From 0 to 1; null when no work is under way. */
  progress: number | null;
  problem: string;
}

export interface Reply<Data> {
  data: Data;
  content: DataView | undefined;
}

interface Message {
  id: string;
  data: unknown;
  problem: string;
  save_as: string;
  go_to: string;
}

type State<Traits> = Traits & { status: Status; styles: string };
type Appliers<Traits> = { [Name in keyof Traits]?: (value: Traits[Name]) => void };

// marimo sends bytes as text, so a large file in one piece would need many times its size.
const CHUNK_BYTES = 2_000_000;
const DOWNLOAD_GRACE_MS = 60_000;
const TYPES: Record<string, string> = {
  csv: "text/csv",
  html: "text/html",
  json: "application/json",
  yaml: "application/yaml",
};

export class Bridge<Traits = object> {
  private readonly closing = new AbortController();
  /** Aborted when the view is removed. */
  readonly signal = this.closing.signal;
  private readonly waiting = new Map<string, (reply: Message, content?: DataView) => void>();
  private sent: Promise<unknown> = Promise.resolve();

  /** Unless it `edits` the scenario itself, a call waits for the edits that came before it. */
  constructor(
    private readonly model: AnyModel,
    private readonly edits = false,
  ) {
    this.listen("msg:custom", (reply: Message, buffers?: DataView[]) => {
      this.waiting.get(reply.id)?.(reply, buffers?.[0]);
      this.waiting.delete(reply.id);
    });
  }

  get<Name extends keyof State<Traits>>(name: Name): State<Traits>[Name] {
    return this.model.get(name as string);
  }

  set<Name extends keyof Traits>(name: Name, value: Traits[Name]): void {
    this.model.set(name as string, value);
    this.model.save_changes();
  }

  /**
   * Applies every trait now, and later those that change: together, and in the order given. While
   * `isDue` says no, changes are kept. Returns the function that applies those.
   */
  watch(appliers: Appliers<State<Traits>>, isDue = () => true): () => void {
    const names = Object.keys(appliers) as (keyof State<Traits>)[];
    const changed = new Set(names);
    const apply = () => {
      if (!isDue() || this.signal.aborted) return;
      for (const name of names) if (changed.delete(name)) appliers[name]?.(this.get(name) as never);
    };
    for (const name of names) {
      this.listen(`change:${String(name)}`, () => {
        changed.add(name);
        queueMicrotask(apply);
      });
    }
    apply();
    return apply;
  }

  /** Runs Python's `do_NAME`. The traits that it changed come first. A refusal rejects. */
  call<Data>(name: string, details = {}, content?: ArrayBuffer): Promise<Reply<Data>> {
    return new Promise((resolve, reject) => {
      // Not a count, since every view of a widget hears every reply.
      const id = `${Math.random()}`;
      this.waiting.set(id, ({ data, problem, save_as, go_to }, content) => {
        if (problem) return reject(new Error(problem));
        if (save_as) save(save_as, content as DataView<ArrayBuffer>);
        if (go_to) goTo(go_to);
        resolve({ data: data as Data, content });
      });
      const before = [this.sent, this.edits || editsTaken()];
      const send = () => this.model.send({ id, name, details }, undefined, content && [content]);
      this.sent = Promise.all(before).then(send);
      if (!this.edits) page.callsSent = Promise.all([page.callsSent, this.sent]).then(() => {});
    });
  }

  /** Sends files, which Python's next action gets from `take_files`. */
  async upload(files: File[], most_bytes: number, mend: string): Promise<void> {
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    if (bytes > most_bytes) {
      const [given, most] = [Math.ceil(bytes / 1e6), most_bytes / 1e6];
      throw new Error(`That is ${given} MB, and the page takes ${most} MB. ${mend}`);
    }
    for (const [index, file] of files.entries()) {
      for (let offset = 0; offset === 0 || offset < file.size; offset += CHUNK_BYTES) {
        const piece = file.slice(offset, offset + CHUNK_BYTES);
        const content = await piece.arrayBuffer().catch(() => {
          throw new Error("That could not be read. Give files, not a folder, and try again.");
        });
        await this.call("chunk", { index, name: file.name, offset }, content);
      }
    }
  }

  close(): void {
    this.closing.abort();
  }

  // biome-ignore lint/suspicious/noExplicitAny: each event has arguments of its own
  private listen(event: string, listener: (...details: any[]) => void): void {
    this.model.on(event, listener);
    this.signal.addEventListener("abort", () => this.model.off(event, listener));
  }
}

async function editsTaken(): Promise<void> {
  await page.editsAnswered;
  await page.rest?.();
}

function save(name: string, content: DataView<ArrayBuffer>): void {
  const type = TYPES[name.slice(name.lastIndexOf(".") + 1)];
  const href = URL.createObjectURL(new Blob([content], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_GRACE_MS);
}

/** Gives `host` the page's colours and type, and returns the element to fill. */
export function themed(host: HTMLElement, signal: AbortSignal, ...sheets: string[]): HTMLElement {
  const content = html("div", { class: "replay" });
  host.attachShadow({ mode: "open" }).append(html("style", {}, base, ...sheets), content);
  commitTypingOnPress(host);
  signal.addEventListener(
    "abort",
    watchTheme(({ dark }) => content.classList.toggle("dark", dark)),
  );
  return content;
}

/** The default export of a NAME.widget.ts. In the app it leaves its cell for the frame's `slot`. */
export function widget<Traits>(
  sheets: string[],
  mount: (bridge: Bridge<Traits>) => HTMLElement,
  slot: string,
) {
  return {
    render({ model, el }: RenderProps): () => void {
      const bridge = new Bridge<Traits>(model);
      const [host, drawn] = [el.appendChild(html("div", { class: "part" })), html("style")];
      const content = themed(host, bridge.signal, ...sheets);
      content.before(drawn);
      bridge.watch({ styles: (text: string) => drawn.replaceChildren(text) } as object);
      dock(host, slot, bridge.signal);
      content.append(mount(bridge));
      return () => {
        bridge.close();
        host.remove();
      };
    },
  };
}

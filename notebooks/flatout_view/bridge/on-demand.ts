// Files that are fetched only when they are used. part.py is the other end.

import type { Bridge } from "./bridge.ts";

type Holder = Bridge<{ paths: Record<string, string> }>;

let failures = 0;

/** The URL of a file in static/on-demand/. */
export async function asset(bridge: Holder, name: string): Promise<string> {
  const path = bridge.get("paths")[name];
  if (path) return new URL(path, location.href).href;
  const { content } = await bridge.call("asset", { name });
  const type = name.endsWith(".js") ? "text/javascript" : "";
  return URL.createObjectURL(new Blob([content as DataView<ArrayBuffer>], { type }));
}

export async function load<Module>(bridge: Holder, name: string): Promise<Module> {
  const url = await asset(bridge, name);
  // A browser remembers a failed import by its URL.
  return import(failures ? `${url}#${failures}` : url).catch(() => {
    failures++;
    throw new Error(`${name} could not be fetched: check your connection, or reload.`);
  });
}

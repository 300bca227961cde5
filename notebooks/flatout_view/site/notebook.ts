// Starts marimo, which the build has held back so that the first screen comes first.

/** marimo would only spin if one of Python's files were missing. Offline, this finds nothing. */
export async function checkPresent(paths: string[]): Promise<void> {
  await Promise.all(
    paths.map(async (path) => {
      // Some hosts answer every HEAD so.
      if ((await isMissing(path, "HEAD")) && (await isMissing(path, "GET"))) throw lacking(path);
    }),
  );
}

async function isMissing(path: string, method: string): Promise<boolean> {
  const response = await fetch(path, { method, cache: "no-store" }).catch(() => null);
  await response?.body?.cancel();
  return response?.status === 404;
}

export function checkWebAssembly(): void {
  if (typeof WebAssembly !== "object") {
    throw new Error("This browser has WebAssembly turned off: allow it, or use another browser.");
  }
}

/** Call it once the page is live, so that keeping a copy never slows a first visit. */
export function keepOfflineCopy(): void {
  navigator.serviceWorker?.register("offline.js").catch(() => {
    // A private window may refuse. The page then needs the network each time.
  });
}

/** Resolves once marimo has drawn a cell's output. */
export function firstOutput(): Promise<void> {
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector("#root .output")) return;
      observer.disconnect();
      resolve();
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
}

export const notebookCode = (): string =>
  decodeURIComponent(document.querySelector("marimo-code")?.textContent ?? "").trim();

const lacking = (path: string) =>
  new Error(`The site lacks ${path}: upload its whole folder again.`);

export async function fetched(path: string): Promise<Response> {
  const response = await fetch(path).catch(() => null);
  if (response?.ok) return response;
  if (response?.status === 404) throw lacking(path);
  throw new Error(`${path} could not be fetched: check your connection, and reload.`);
}

/** Resolves when marimo's own files are in, and tells the share of them so far. */
export async function startMarimo(onProgress: (share: number) => void): Promise<void> {
  const held = [...(document.getElementById("marimo") as HTMLTemplateElement).content.children];
  let loaded = 0;
  const start = (tag: Element) =>
    new Promise<void>((resolve, reject) => {
      // A script has to be made anew to run.
      const live = document.createElement(tag.localName);
      for (const { name, value } of tag.attributes) live.setAttribute(name, value);
      const path = tag.getAttribute("href") ?? tag.getAttribute("src");
      live.onerror = () => reject(new Error(`${path} did not load: reload, or upload it again.`));
      live.onload = () => {
        onProgress(++loaded / held.length);
        resolve();
      };
      document.head.append(live);
    });
  onProgress(0);
  await Promise.all(held.map(start));
}

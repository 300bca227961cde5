// For a worker: Pyodide without marimo, which starts in a fraction of marimo's time.

/** Pyodide skips what Flatout depends on once it has Flatout, and marimo asks for the last. */
export const NOTEBOOK_PACKAGES = ["marimo-base", "flatout", "anywidget", "pyodide-http"];

export interface Start {
  /** Pyodide's. */
  folder: string;
  /** Wheels by their addresses, or packages by their names in the lock file. */
  packages: string[];
  lock?: string;
}

export interface Pyodide {
  loadPackage(names: string[]): Promise<unknown>;
  /** The value of the code's last expression. */
  runPython<Value>(code: string): Value;
}

export async function startPyodide({ folder, packages, lock }: Start): Promise<Pyodide> {
  const { loadPyodide } = await import(`${folder}pyodide.mjs`);
  const files = { indexURL: folder, packageBaseUrl: folder, ...(lock && { lockFileURL: lock }) };
  // marimo counts on None for null.
  return loadPyodide({ ...files, packages, convertNullToNone: true });
}

// For a worker: Pyodide with the library alone, which starts in a fraction of marimo's time.

export interface Wheels {
  /** Pyodide's. */
  folder: string;
  wheels: string[];
}

/** The value of the code's last expression. */
export async function barePython<Value>({ folder, wheels }: Wheels, code: string): Promise<Value> {
  const { loadPyodide } = await import(`${folder}pyodide.mjs`);
  return (await loadPyodide({ indexURL: folder, packages: wheels })).runPython(code);
}

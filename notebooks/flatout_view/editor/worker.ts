// Runs opening.py in Pyodide without marimo.

import { type Start, startPyodide } from "../site/bare.ts";

export interface Request extends Start {
  /** The arguments of `opening`. */
  given: string[];
}

/** opening.py says what each is. */
export interface Opening {
  own: string;
  linked: string;
  model: string;
  is_a_choice: boolean;
  example: string;
}

const OPENING = `
import json
from flatout_view.editor.opening import opening
lambda *given: json.dumps(opening(*given))
`;

addEventListener("message", async ({ data }: MessageEvent<Request>) => {
  try {
    const opening = (await startPyodide(data)).runPython<(...given: string[]) => string>(OPENING);
    postMessage(JSON.parse(opening(...data.given)));
  } catch (error) {
    postMessage({ problem: `${error}` });
  }
});

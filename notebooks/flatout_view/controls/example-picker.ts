// The choice of a model: an example, or the one that the reader last edited.

import { html } from "../bridge/dom.ts";
import type { Choices } from "./contract.ts";

const EDITED = "edited model";
// For this tab only, so that it outlives a reload and goes when the tab does.
const STORED = `flatout edited model 1 ${location.pathname}`;

export class ExamplePicker {
  readonly element = html("select", { "aria-label": "Example", hidden: "" });
  private edited = stored(() => sessionStorage.getItem(STORED));
  private listed = "";

  constructor(onChoose: (query: string) => void) {
    this.element.addEventListener("change", () => {
      const example = this.element.value;
      onChoose(example === EDITED ? `${this.edited}` : `${new URLSearchParams({ example })}`);
    });
  }

  /** While `awaited`, Python's choice is older than the one on screen. */
  show({ examples, query, opened }: Choices, awaited: boolean): void {
    this.element.hidden = examples.length === 0;
    const chosen = examples.find((example) => example.chosen);
    if (query && !chosen && query !== this.edited) {
      this.edited = query;
      stored(() => sessionStorage.setItem(STORED, query));
    }
    if (awaited) return;
    const options = examples.map(({ name, title }) => html("option", { value: name }, title));
    if (this.edited) options.unshift(html("option", { value: EDITED }, "Edited model"));
    if (opened) options.unshift(html("option", { value: "", disabled: "" }, "Opened log"));
    // Replacing the options would close the list under the reader's pointer.
    const listed = JSON.stringify(options.map(({ value, text }) => [value, text]));
    if (listed !== this.listed) this.element.replaceChildren(...options);
    this.listed = listed;
    this.element.value = opened ? "" : (chosen?.name ?? EDITED);
  }
}

/** A browser may refuse storage. The list then lasts until a reload. */
function stored<Found>(use: () => Found): Found | null {
  try {
    return use();
  } catch {
    return null;
  }
}

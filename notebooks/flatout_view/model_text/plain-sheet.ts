// The model's text in a plain box, which costs the first screen nothing. See code-editor.ts.

import { html } from "../bridge/dom.ts";
import type { Sheet, SheetOptions } from "./contract.ts";

export class PlainSheet implements Sheet {
  readonly area = html("textarea", {
    "aria-label": "Model YAML",
    "aria-describedby": "problem",
    spellcheck: "false",
  });
  private readonly numbers = html("pre", { "aria-hidden": "true" });
  readonly element = html("div", { class: "sheet" }, this.numbers, this.area);

  constructor({ onInput, onLeave }: SheetOptions) {
    this.area.addEventListener("input", () => {
      this.number();
      onInput();
    });
    this.area.addEventListener("blur", onLeave);
  }

  read(): string {
    return this.area.value;
  }

  focus(): void {
    this.area.focus();
  }

  show(text: string, problem: string): void {
    // Setting the same text would move the caret.
    if (this.area.value !== text) this.area.value = text;
    this.number();
    this.area.ariaInvalid = `${problem !== ""}`;
  }

  private number(): void {
    const lines = this.area.value.split("\n");
    this.numbers.replaceChildren(...lines.map((line) => html("div", { "data-text": line })));
  }
}

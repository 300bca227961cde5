// Holds the parts that Python drew, and turns what is done in them into actions.

import type { Status } from "../bridge/bridge.ts";
import { button, html, setText } from "../bridge/dom.ts";
import { type Action, PARTS, type Part, type Traits } from "./contract.ts";

const CONFIRMATION_MS = 2000;

const actOf = (element: Element) => element.getAttribute("data-act") ?? "";

async function copy(pressed: HTMLElement): Promise<void> {
  const code = pressed.previousElementSibling as HTMLElement;
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
  } catch {
    getSelection()?.selectAllChildren(code);
    return;
  }
  setText(pressed, "Copied");
  setTimeout(() => setText(pressed, "Copy"), CONFIRMATION_MS);
}

export class Body {
  readonly element = html("div", { class: "inside body a-answer", hidden: "" });
  private readonly parts = new Map(
    PARTS.map((name) => [name, html("div", { class: "part", "data-testid": `history-${name}` })]),
  );
  private readonly modelling = html(
    "details",
    { hidden: "" },
    html("summary", {}, "Fit a model, and backtest it"),
  );
  private drawn: Traits["parts"] = {};
  private readonly bar = html("progress", { "aria-label": "Progress" });
  private readonly stop = button({}, () => this.onStop(), "Stop");
  private readonly working = html("div", { class: "working", hidden: "" }, this.bar, this.stop);
  private readonly problem = html("p", { class: "problem", role: "alert" });

  /** An action with no `part` shows no wait. */
  constructor(
    private readonly onAct: (action: Action, part?: Part) => void,
    private readonly onStop: () => void,
    onPick: (adding: boolean) => void,
  ) {
    const zones = ["UTC", ...Intl.supportedValuesOf("timeZone")].map((value) =>
      html("option", { value }),
    );
    const suggested = html("datalist", { id: "h-zones" }, ...zones);
    const parts = [...this.parts.values()];
    const ofModel = parts.splice(PARTS.indexOf("people"));
    this.modelling.append(html("div", { class: "h-folded" }, ...ofModel));
    this.element.append(...parts, this.modelling, this.working, this.problem, suggested);
    this.element.addEventListener("click", ({ target }) => {
      const pressed = (target as Element).closest("button");
      if (pressed?.dataset.act) this.act(pressed);
      else if (pressed?.hasAttribute("data-copy")) copy(pressed);
      else if (pressed?.hasAttribute("data-pick")) onPick(pressed.dataset.pick === "add");
    });
    this.element.addEventListener("submit", (event) => {
      // The browser would put the fields into the address.
      event.preventDefault();
      const form = event.target as HTMLFormElement;
      if (!form.hasAttribute("data-live")) this.act(form);
    });
    this.element.addEventListener("change", ({ target }) => {
      const { form, name } = target as HTMLInputElement;
      if (form?.hasAttribute("data-live")) this.act(form, name);
    });
    this.element.addEventListener("input", ({ target }) => {
      const isHeadCount = (target as HTMLInputElement).form?.getAttribute("data-act") === "fit";
      if (isHeadCount) this.onAct({ name: "count", forms: this.forms() });
    });
  }

  /** A part that is unchanged keeps what was typed in it; one that changes keeps the focus. */
  show(parts: Traits["parts"]): void {
    const controls = (part: Element) => [
      ...part.querySelectorAll<HTMLElement>("button, input, select, pre"),
    ];
    for (const [name, part] of this.parts) {
      if (parts[name] === this.drawn[name]) continue;
      const focused = controls(part).find((each) => each.matches(":focus"));
      const namesakes = () =>
        controls(part).filter(
          (each) => each.getAttribute("name") === focused?.getAttribute("name"),
        );
      const position = namesakes().indexOf(focused as HTMLElement);
      const folds = () => [...part.querySelectorAll("details:has(> .h-folded)")];
      const nameOf = (fold: Element) => fold.firstElementChild?.textContent;
      const opened = folds()
        .filter((fold) => fold.hasAttribute("open"))
        .map(nameOf);
      part.innerHTML = parts[name] ?? "";
      for (const fold of folds()) if (opened.includes(nameOf(fold))) fold.setAttribute("open", "");
      if (focused) (namesakes()[position] ?? controls(part)[0])?.focus({ preventScroll: true });
    }
    this.modelling.hidden = !parts.people;
    this.drawn = parts;
  }

  /** With `waiting`, Python is busy with something that tells no progress and cannot be stopped. */
  showStatus({ part, progress, problem }: Status, waiting = false): void {
    const above = this.parts.get((part || "welcome") as Part);
    if (above?.nextSibling !== this.working) above?.after(this.working, this.problem);
    this.working.hidden = progress === null && !waiting;
    this.stop.hidden = progress === null;
    if (progress === null) this.bar.removeAttribute("value");
    else this.bar.value = progress;
    this.element.ariaBusy = `${!this.working.hidden}`;
    setText(this.problem, problem);
  }

  private act(source: HTMLElement, changed?: string): void {
    const [part] = [...this.parts].find(([, each]) => each.contains(source)) as [Part, unknown];
    this.onAct({ name: actOf(source), forms: this.forms(), changed }, part);
  }

  private forms(): Action["forms"] {
    const forms = [...this.element.querySelectorAll("form")].map((form) => [
      actOf(form),
      [...new FormData(form)],
    ]);
    return Object.fromEntries(forms);
  }
}

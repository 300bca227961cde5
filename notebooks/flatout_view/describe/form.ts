// Lays out fields. An input outlives each answer from Python, so it keeps the focus and its typing.

import { button, html, setText } from "../bridge/dom.ts";
import type { Edit, Field, Path, Refusal } from "./contract.ts";
import { INPUTS, type Input } from "./inputs.ts";

const keyOf = (path: Path) => JSON.stringify(path);

/** Unlike `replaceChildren`, this leaves alone what is in place, which may have the focus. */
export function arrange(parent: Element, children: Element[]): void {
  for (const old of [...parent.children]) if (!children.includes(old)) old.remove();
  for (const [at, child] of children.entries()) {
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  }
}

class Row {
  readonly element: HTMLElement;
  readonly inner: Form | null = null;
  private readonly mark = html("small", { class: "mark" });
  private readonly input: Input | null = null;

  constructor(field: Field, edit: Edit, nested: () => Form) {
    const { type, label, help, path, first } = field;
    const title = html("span", { class: "label" }, label, " ", this.mark);
    this.element = html("div", { class: `field ${type}` });
    if (type !== "group") {
      const make = INPUTS[type] as (field: Field, send: (value: unknown) => void) => Input;
      this.input = make(field, (value) => edit(path, value));
      const entry = html("div", { class: "entry" }, ...this.input.nodes);
      const control = entry.querySelector<HTMLElement>("input, select");
      title.addEventListener("click", () =>
        type === "flag" ? control?.click() : control?.focus(),
      );
      this.element.append(title, entry);
    } else if (first) {
      this.input = INPUTS.flag({ ...field, type: "flag", value: null }, (isOn) =>
        edit(path, isOn && first),
      ) as Input;
      this.element.append(html("label", {}, ...this.input.nodes, title));
    } else this.element.append(title);
    if (help) this.element.dataset.help = help;
    for (const control of help ? this.element.querySelectorAll("input, select") : []) {
      control.setAttribute("aria-description", help);
    }
    if (type === "group") {
      this.inner = nested();
      this.element.append(this.inner.element);
    }
    if (type === "group" || type === "names") {
      Object.assign(this.element, { role: "group", ariaLabel: label });
    }
  }

  show(field: Field, isRefused: boolean): void {
    setText(this.mark, field.mark);
    // A refused value stays in its box, beside the reason.
    if (!isRefused) this.input?.show(field.value);
    this.element.classList.toggle("refused", isRefused);
  }
}

export class Form {
  readonly element = html("div", { class: "form" });
  private readonly problem = html("p", { class: "problem", role: "alert" });
  private readonly more = button({ class: "quiet more" }, () => {
    this.isUnfolded = !this.isUnfolded;
    this.show(this.fields);
  });
  private rows = new Map<string, Row>();
  private fields: Field[] = [];
  private isUnfolded = false;

  constructor(private readonly edit: Edit) {}

  /** `refusal` is of the last edit. Returns whether it found its field. */
  show(fields: Field[], refusal?: Refusal): boolean {
    const rows = new Map<string, Row>();
    const [main, others]: HTMLElement[][] = [[], []];
    let isTold = false;
    this.problem.remove();
    for (const field of fields) {
      const key = JSON.stringify([field.path, field.type, field.label, field.options, field.first]);
      const old = this.rows.get(key);
      const row = old ?? new Row(field, this.edit, () => new Form(this.edit));
      const isRefused = keyOf(field.path) === keyOf(refusal?.path ?? []);
      // Once it is in sight it stays where it is, though it be given or lose a value.
      row.element.dataset.place ??= field.main ? "main" : "folded";
      row.show(field, isRefused && !["group", "names", "flag", "choice"].includes(field.type));
      if (row.inner?.show(field.fields, refusal) || isRefused) isTold = true;
      if (isRefused) row.element.append(this.problem);
      rows.set(key, row);
      (row.element.dataset.place === "main" ? main : others).push(row.element);
    }
    [this.rows, this.fields] = [rows, fields];
    setText(this.problem, refusal?.text ?? "");
    // A lone group of them, such as prices, would otherwise be a heading over a button.
    const folds = others.length > 0 && main.length > 0;
    this.more.ariaExpanded = `${this.isUnfolded}`;
    setText(this.more, this.isUnfolded ? "Fewer" : `${others.length} more`);
    const rest = this.isUnfolded || !folds ? others : [];
    arrange(this.element, [...main, ...(folds ? [this.more] : []), ...rest]);
    return isTold;
  }

  /** For the form of another part, whose fields may have the same paths. */
  clear(): void {
    this.rows.clear();
    this.isUnfolded = false;
  }

  focus(): void {
    const first = this.element.querySelector<HTMLElement>("input, select");
    first?.focus({ preventScroll: true });
    if (first instanceof HTMLInputElement) first.select();
  }
}

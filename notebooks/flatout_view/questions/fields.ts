// A control for each kind of field. They are updated in place, so that typing and the focus last.

import { button, html, iconButton, setAvailable, setText } from "../bridge/dom.ts";
import type { Choice, Field } from "./contract.ts";

export interface FieldView {
  element: HTMLElement;
  show(field: Field): void;
}
type OnEdit = (values: string[]) => void;

const VALUE = "<value>";
const MOST_IN_SIGHT = 6;

function textBox(label: string, placeholder: string, onChange: () => void): HTMLInputElement {
  const attributes = { type: "text", "aria-label": label, placeholder, spellcheck: "false" };
  const box = html("input", { ...attributes, autocapitalize: "off", autocomplete: "off" });
  box.addEventListener("change", () => {
    box.defaultValue = box.value;
    onChange();
  });
  return box;
}

/** Leaves alone what is being typed and has yet to be sent. */
function fill(box: HTMLInputElement, text: string): void {
  if (box.value !== box.defaultValue && box.matches(":focus")) return;
  box.value = box.defaultValue = text;
}

function offer(select: HTMLSelectElement, choices: Choice[], chosen: string, label = ""): void {
  // A link may name something that the list leaves out.
  const known = choices.some(({ value }) => value === chosen);
  const all = known ? choices : [...choices, { value: chosen, label: label || chosen }];
  if (select.dataset.listed !== JSON.stringify(all)) {
    select.dataset.listed = JSON.stringify(all);
    select.replaceChildren(...all.map(({ value, label }) => html("option", { value }, label)));
  }
  select.value = chosen;
}

function labelled(field: Field, ...children: Node[]): HTMLElement {
  const label = html("span", { class: "label" }, field.label);
  return html("div", { class: `field ${field.kind} ${field.key}` }, label, ...children);
}

class Suggestions {
  private readonly offered = html("div");
  private readonly more = button({ hidden: "" }, () => this.unfold());
  readonly element = html("div", { class: "suggestions" }, this.offered, this.more);
  private choices: Choice[] = [];
  private isFolded = true;

  constructor(
    private readonly prefix: string,
    private readonly onPick: (value: string) => void,
  ) {}

  show(choices: Choice[], isAvailable: (value: string) => boolean): void {
    this.choices = choices;
    const isFolded = this.isFolded && choices.length > 2 * MOST_IN_SIGHT;
    const buttons = this.offered.children;
    while (buttons.length > choices.length) this.offered.lastChild?.remove();
    choices.forEach(({ value, label }, index) => {
      const shown = (buttons[index] as HTMLElement | undefined) ?? this.add(index);
      setText(shown, this.prefix + label);
      setAvailable(shown, isAvailable(value));
      shown.hidden = isFolded && index >= MOST_IN_SIGHT;
    });
    setText(this.more, `${choices.length - MOST_IN_SIGHT} more…`);
    this.more.hidden = !isFolded;
    this.element.hidden = choices.length === 0;
  }

  private unfold(): void {
    const folded = [...this.offered.querySelectorAll<HTMLElement>("[hidden]")];
    for (const each of folded) each.hidden = false;
    [this.isFolded, this.more.hidden] = [false, true];
    folded[0]?.focus();
  }

  private add(index: number): HTMLElement {
    const added = button({}, () => {
      if (added.ariaDisabled !== "true") this.onPick(this.choices[index].value);
    });
    return this.offered.appendChild(added);
  }
}

function text(first: Field, onEdit: OnEdit): FieldView {
  const send = (value: string) => onEdit(value.trim() ? [value.trim()] : []);
  const box = textBox(first.label, first.placeholder, () => send(box.value));
  const suggestions = new Suggestions("", send);
  return {
    element: labelled(first, html("div", { class: "row" }, box, suggestions.element)),
    show({ values: [value = ""], choices }) {
      fill(box, value);
      suggestions.show(choices, (each) => each !== value);
    },
  };
}

function choice(first: Field, onEdit: OnEdit): FieldView {
  const select = html("select", { "aria-label": first.label });
  select.addEventListener("change", () => onEdit([select.value]));
  return {
    element: labelled(first, select),
    show: ({ choices, values }) => offer(select, choices, values[0]),
  };
}

/** Makes an option from one of the model's inputs and a value, so that nobody needs its path. */
function ownOption(onAdd: (option: string) => void) {
  let inputs: Field["own"] = [];
  const select = html("select", { "aria-label": "What to change" });
  const box = textBox("Its new value", "", () => {});
  const add = button({}, send, "Add");
  function choose(): void {
    const now = inputs.find(({ value }) => value === select.value)?.now;
    box.placeholder = `now ${now}`;
    box.hidden = add.hidden = now === undefined;
  }
  function send(): void {
    const value = box.value.trim();
    box.focus();
    if (!value || add.ariaDisabled === "true") return;
    onAdd(select.value.split(VALUE).join(value));
    box.value = box.defaultValue = select.value = "";
    choose();
    select.focus();
  }
  select.addEventListener("change", choose);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // or the same press opens the list, which takes the focus
    send();
  });
  return {
    element: html("div", { class: "row own" }, select, box, add),
    show(own: Field["own"], hasRoom: boolean): void {
      inputs = own;
      const chosen = own.some(({ value }) => value === select.value) ? select.value : "";
      offer(select, [{ value: "", label: "Change something…" }, ...own], chosen);
      setAvailable(add, hasRoom);
      choose();
    },
  };
}

/** Each value in words, and a box for the next. One that cannot be read stays in its box. */
function list(first: Field, onEdit: OnEdit): FieldView {
  let words: Field["words"] = {};
  const typed = () => rows.map(({ box }) => box.value.trim()).filter(Boolean);
  const send = (values: string[]) => {
    place(values);
    // One empty value says "none", where no value at all would ask for the defaults.
    onEdit(values.length > 0 ? values : [""]);
  };
  const rows = Array.from({ length: first.most }, (_, index) => {
    const name = `${first.key} ${index + 1}`;
    const box = textBox(name[0].toUpperCase() + name.slice(1), first.placeholder, () =>
      send(typed()),
    );
    const remove = iconButton("close", `Remove ${name}`, () => {
      box.value = box.defaultValue = "";
      send(typed());
      if (remove.hidden) box.focus();
    });
    const said = html("p", { class: "said", id: `said-${index}` }, html("span"), html("small"));
    remove.setAttribute("aria-describedby", said.id);
    return { box, said, remove, element: html("div", { class: "joined" }, box, said, remove) };
  });
  function place(values: string[]): void {
    rows.forEach(({ box, said, remove, element }, index) => {
      fill(box, values[index] ?? "");
      const [called = "", gloss = ""] = words[box.value] ?? [];
      setText(said.children[0] as HTMLElement, called);
      setText(said.children[1] as HTMLElement, gloss);
      const hadFocus = box.matches(":focus");
      [box.hidden, said.hidden] = [called !== "", called === ""];
      element.hidden = index > values.length;
      remove.hidden = index >= values.length;
      if (hadFocus && box.hidden) remove.focus();
    });
  }
  const add = (value: string) => send([...new Set([...typed(), value])].slice(0, first.most));
  const [suggestions, own] = [new Suggestions("+ ", add), ownOption(add)];
  const boxes = html("div", { class: "boxes" }, ...rows.map(({ element }) => element));
  return {
    element: labelled(first, own.element, boxes, suggestions.element),
    show(field) {
      const { values, choices, most } = field;
      const offered = Object.fromEntries(choices.map(({ value, label }) => [value, [label]]));
      words = { ...offered, ...field.words };
      place(values);
      own.show(field.own, values.length < most);
      suggestions.show(choices, (value) => values.length < most && !values.includes(value));
    },
  };
}

function splitAxis(axis: string): [path: string, values: string] {
  const at = axis.lastIndexOf("=");
  return at < 0 ? [axis, ""] : [axis.slice(0, at), axis.slice(at + 1).replace("..", " to ")];
}

function axes(first: Field, onEdit: OnEdit): FieldView {
  let ranges = new Map<string, string>();
  function send(): void {
    const chosen = rows.filter(({ select }) => select.value);
    const axisOf = (path: string, values: string) => (values ? `${path}=${values}` : path);
    onEdit(chosen.map(({ select, box }) => axisOf(select.value, box.value.trim())));
  }
  const rows = ["Setting", "Second setting"].map((name) => {
    const select = html("select", { "aria-label": name });
    const box = textBox(`${name}'s values`, first.placeholder, send);
    select.addEventListener("change", () => {
      box.value = box.defaultValue = ranges.get(select.value) ?? "";
      send();
    });
    const row = html("div", { class: "row" }, select, box);
    return { select, box, element: labelled({ ...first, label: name }, row) };
  });
  return {
    element: html("div", { class: "together" }, ...rows.map(({ element }) => element)),
    show({ values, choices, words }) {
      ranges = new Map(choices.map(({ value }) => splitAxis(value)));
      const paths = choices.map(({ value, label }) => ({ value: splitAxis(value)[0], label }));
      const none = { value: "", label: "None: draw a curve" };
      rows.forEach(({ select, box }, index) => {
        const [path, range] = splitAxis(values[index] ?? "");
        const [taken] = splitAxis(values[1 - index] ?? "");
        const free = paths.filter(({ value }) => value !== taken);
        offer(select, index === 0 ? free : [none, ...free], path, words[values[index]]?.[0]);
        fill(box, range || (ranges.get(path) ?? ""));
        box.hidden = !path;
      });
    },
  };
}

export function fieldView(field: Field, onEdit: OnEdit): FieldView {
  return { text, choice, list, axes }[field.kind](field, onEdit);
}

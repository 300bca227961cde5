// The question's boxes. `Form` in asking.py has the same names.

import { html, setAttributes } from "../bridge/dom.ts";
import type { Subject } from "./contract.ts";

export type Values = Record<string, string>;

const SOURCES = { model: "The model's runs", log: "This run, up to the playhead" };
const ASKS = { by: "How many?", tickets: "When?" };
const ANY_TICKETS = { "": "Any tickets" };
const LABELS = {
  source: "Forecast from",
  epic: "About",
  ask: "Question",
  by: "By (2027-03-31, 4w or 3m)",
  tickets: "Tickets",
  now: "Look back from",
  split: "Day of the change",
  since: "From (optional)",
  until: "To (optional)",
  from: "Learn from",
  skip: "Skip (2026-12-21..2027-01-03)",
  share: "Share of the effort",
};
type Name = keyof typeof LABELS;
const NAMES = Object.keys(LABELS) as Name[];
const FOLDED: Name[] = ["from", "skip", "share"];
const DAYS: Name[] = ["now", "from"];

const options = (texts: Values) =>
  Object.entries(texts).map(([value, text]) => html("option", { value }, text));

function control(name: Name): HTMLInputElement | HTMLSelectElement {
  const texts = { source: SOURCES, ask: ASKS, epic: ANY_TICKETS }[name as string];
  if (texts) return html("select", { name }, ...options(texts));
  return html("input", { type: "text", name, autocomplete: "off" });
}

const byName = <Value>(make: (name: Name) => Value) =>
  Object.fromEntries(NAMES.map((name) => [name, make(name)])) as Record<Name, Value>;

export class Form {
  readonly controls = byName(control);
  private readonly fields = byName((name) =>
    html("label", { class: "field" }, html("span", {}, LABELS[name]), this.controls[name]),
  );
  readonly main = this.row(NAMES.filter((name) => !FOLDED.includes(name)));
  private readonly summary = html("summary");
  readonly more = html("details", {}, this.summary, this.row(FOLDED));
  private epics = "";

  get values(): Values {
    return byName((name) => this.controls[name].value);
  }

  set values(values: Values) {
    // The epics are listed only once Python has seen the log.
    if (values.epic) this.listEpics([[values.epic, values.epic]]);
    for (const name of NAMES) {
      if (DAYS.includes(name)) this.controls[name].setAttribute("type", "text");
      this.controls[name].value =
        values[name] ?? { source: "model", ask: "by" }[name as string] ?? "";
    }
    this.more.open = FOLDED.some((name) => values[name]);
  }

  /** Shows the boxes that the question uses, and gives their names. */
  show(question: string, subject: Subject | null): string[] {
    const { ask, epic, source } = this.controls;
    const isOpened = Boolean(subject?.is_opened);
    const hasEpics = isOpened && Boolean(subject?.epics.length);
    const learns = isOpened || source.value === "log";
    const shown =
      question === "when"
        ? [
            isOpened ? "now" : "source",
            ...(hasEpics ? ["epic"] : []),
            ...(hasEpics && epic.value ? ["by"] : ["ask", ask.value, "share"]),
            ...(learns ? ["from", "skip"] : []),
          ]
        : ["split", "since", "until"];
    for (const name of NAMES) this.fields[name].hidden = !shown.includes(name);
    this.more.hidden = question !== "when";
    this.summary.textContent = learns ? "Weeks to learn from, and share" : "Share of the count";
    return shown;
  }

  describe(subject: Subject): void {
    for (const name of NAMES) {
      this.controls[name].setAttribute("placeholder", subject.defaults[name] ?? "");
    }
    for (const name of DAYS) {
      const box = this.controls[name];
      const isDay = subject.first_date && /^(\d{4}-\d\d-\d\d)?$/.test(box.value);
      setAttributes(box, { type: isDay ? "date" : "text", min: subject.first_date ?? "" });
    }
    this.listEpics(subject.epics);
  }

  private listEpics(epics: Subject["epics"]): void {
    if (this.epics === JSON.stringify(epics)) return;
    this.epics = JSON.stringify(epics);
    const { epic } = this.controls;
    const chosen = epic.value;
    const listed = epics.map(([value, text]) => html("option", { value }, text));
    epic.replaceChildren(...options(ANY_TICKETS), ...listed);
    epic.value = epics.some(([name]) => name === chosen) ? chosen : "";
  }

  private row(names: Name[]): HTMLElement {
    return html("div", { class: "fields" }, ...names.map((name) => this.fields[name]));
  }
}

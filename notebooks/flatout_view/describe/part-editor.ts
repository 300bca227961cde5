// The model's stations, pools and kinds: choose one, change it, add one, move it or remove it.

import type { Bridge } from "../bridge/bridge.ts";
import { button, html, setAvailable, setText, tinted } from "../bridge/dom.ts";
import type { Field, Panel, Path, Refusal, Traits } from "./contract.ts";
import { Form } from "./form.ts";

interface Sheet {
  outline: Record<string, string[]>;
  has_arrivals: boolean;
  /** A list and a name in it; ["arrivals", ""]; or ["", ""] for the whole model. */
  subject: [string, string];
  fields: Field[];
  note?: string;
}

const LISTINGS = {
  stations: ["Stations", "station", "The steps that work goes through, in order"],
  pools: ["Pools", "pool", "People who work at several stations"],
  kinds: ["Kinds", "kind", "Classes of work, such as features and bugs"],
};

export class PartEditor implements Panel {
  readonly title = "Edit the team";
  private readonly form = new Form((path, value) => this.ask("set", value, path));
  private readonly outline = html("div", { class: "outline" });
  private readonly heading = html("h3");
  private readonly help = html("p", { class: "help", "aria-hidden": "true" });
  private readonly note = html("p", { class: "note", role: "status" });
  private readonly problem = html("p", { class: "problem", role: "alert" });
  private readonly earlier = button({}, () => this.ask("move", -1), "Move earlier");
  private readonly later = button({}, () => this.ask("move", 1), "Move later");
  private readonly remove = button({}, () => this.ask("remove").then(() => this.focus()), "Remove");
  private readonly tools = html("div", { class: "buttons" }, this.earlier, this.later, this.remove);
  readonly element = html(
    "div",
    { class: "panel" },
    this.outline,
    html("div", { class: "subject" }, this.heading, this.tools),
    this.note,
    this.problem,
    html("div", { class: "room" }, this.form.element),
    this.help,
  );
  private sheet: Sheet | null = null;
  private listed = "";
  /** Each request waits for the last, whose answer may have renamed the part. */
  private answered = Promise.resolve();

  constructor(private readonly bridge: Bridge<Traits>) {
    for (const event of ["focusin", "pointerover"]) {
      this.form.element.addEventListener(event, ({ target }) => {
        const help = (target as Element).closest<HTMLElement>("[data-help]")?.dataset.help;
        if (help) setText(this.help, help);
      });
    }
  }

  async open([listing = "", name = "", action = ""]: string[]): Promise<void> {
    await this.choose(listing, name);
    if (action === "add") await this.add(listing);
  }

  focus(): void {
    this.form.focus();
  }

  follow(): void {
    this.request(() => ["form", this.subject], [], true);
  }

  private get subject() {
    const [listing, name] = this.sheet?.subject ?? ["", ""];
    return { listing, name };
  }

  private choose(listing: string, name: string): Promise<void> {
    return this.request(() => ["form", { listing, name }]);
  }

  private async add(listing: string): Promise<void> {
    const after = () => (this.subject.listing === listing ? this.subject.name : "");
    await this.request(() => ["reshape", { action: "add", listing, name: after() }]);
    this.focus();
  }

  private ask(action: string, value: unknown = null, path: Path = []): Promise<void> {
    return this.request(() => ["reshape", { action, ...this.subject, value, path }], path);
  }

  private request(call: () => [string, object], path: Path = [], isEcho = false): Promise<void> {
    this.answered = this.answered.then(() =>
      this.bridge.call<Sheet>(...call()).then(
        ({ data }) => {
          const isOther = `${data.subject}` !== `${this.sheet?.subject}`;
          if (isOther && `${path}` !== "name") this.form.clear();
          if (!isEcho) setText(this.note, data.note ?? "");
          this.show(data);
        },
        ({ message }: Error) => {
          const text = `${message[0].toUpperCase()}${message.slice(1)}. Nothing was changed.`;
          if (this.sheet) this.show(this.sheet, { path, text });
          else setText(this.problem, text);
        },
      ),
    );
    return this.answered;
  }

  private show(sheet: Sheet, refusal?: Refusal): void {
    this.sheet = sheet;
    const [listing, name] = sheet.subject;
    const [names, words] = [sheet.outline[listing] ?? [], LISTINGS[listing as "kinds"]];
    const whole = listing ? "Arrivals" : "The whole team";
    setText(this.heading, words ? `The ${words[1]} “${name}”` : whole);
    this.tools.hidden = !words;
    setAvailable(this.earlier, names[0] !== name);
    setAvailable(this.later, names.at(-1) !== name);
    const isTold = this.form.show(sheet.fields, refusal);
    setText(this.problem, isTold ? "" : (refusal?.text ?? ""));
    this.drawOutline(sheet);
  }

  private drawOutline({ outline, has_arrivals, subject }: Sheet): void {
    const listed = JSON.stringify([outline, has_arrivals]);
    if (listed !== this.listed) {
      const chip = (listing: string, name: string, label = name) =>
        button({ value: `${[listing, name]}` }, () => this.choose(listing, name), label);
      const row = (label: string, help: string, ...chips: HTMLElement[]) => {
        const attributes = { class: "buttons", role: "group", "aria-label": label };
        return html("div", attributes, html("small", { title: help }, label), ...chips);
      };
      const rows = Object.entries(LISTINGS).map(([listing, [label, one, help]]) => {
        const chips = outline[listing].map((name, at) =>
          listing === "stations" ? tinted(chip(listing, name), at) : chip(listing, name),
        );
        const add = button({ class: "add", title: help }, () => this.add(listing), `Add a ${one}`);
        return row(label, help, ...chips, add);
      });
      const arrivals = has_arrivals ? [chip("arrivals", "", "Arrivals")] : [];
      const whole = row("Team", "", chip("", "", "Name, dates and limits"), ...arrivals);
      this.outline.replaceChildren(...rows, whole);
    }
    this.listed = listed;
    for (const chip of this.outline.querySelectorAll<HTMLButtonElement>("button[value]")) {
      chip.ariaPressed = `${chip.value === `${subject}`}`;
    }
  }
}

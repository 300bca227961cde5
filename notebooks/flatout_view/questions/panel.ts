// The tabs above the replay, and the open one's form, progress, answer and downloads.

import { undo } from "../bridge/address.ts";
import type { Status } from "../bridge/bridge.ts";
import {
  button,
  html,
  iconButton,
  section,
  setAttributes,
  setAvailable,
  setText,
} from "../bridge/dom.ts";
import { guide } from "../bridge/manual.ts";
import { goTo } from "../bridge/navigation.ts";
import { Answer } from "./answer.ts";
import type { Action, Choice, Form } from "./contract.ts";
import { type FieldView, fieldView } from "./fields.ts";
import { Tabs } from "./tabs.ts";

const FILES = { html: "Download the report", csv: "Download CSV", json: "Download JSON" };

export class Panel {
  readonly element: HTMLElement;
  readonly answer: Answer;
  private question = new URLSearchParams();
  private readonly tabs: Tabs;
  private views = new Map<string, FieldView>();
  private readonly intro = html("p", { class: "intro" });
  private readonly reset = iconButton("reset", "Back to the defaults", () =>
    this.edit([...this.views.keys()].map((key) => [key, []])),
  );
  private readonly fields = html("div", { class: "fields" });
  private readonly progress = html("progress", { "aria-label": "Work done" });
  private readonly problem = html("p", { class: "problem", role: "alert" });
  private readonly timeLeft = html("p", { class: "time-left", "data-testid": "time-left" });
  private readonly reportTimeLeft = html("p", { class: "time-left", role: "status" });
  private readonly files = html("div", { class: "buttons" });
  private readonly loadedText = html("span", { role: "status" });
  private readonly loaded: HTMLElement;
  private readonly panel: HTMLElement;

  constructor(
    tabs: Choice[],
    private readonly onAsk: (query: string) => void,
    onAct: (action: Action) => void,
  ) {
    this.tabs = new Tabs(tabs, (name) => this.open(name));
    this.answer = new Answer(onAct);
    for (const [suffix, label] of Object.entries(FILES)) {
      const page = location.origin + location.pathname;
      this.files.append(button({}, () => onAct(["download", { suffix, page }]), label));
    }
    this.loaded = html(
      "div",
      { class: "loaded" },
      this.loadedText,
      button({}, () => goTo("replay"), "Show the replay"),
      button({}, undo, "Undo"),
    );
    this.panel = html(
      "div",
      { id: "panel", class: "inside panel", role: "tabpanel", hidden: "" },
      html("div", { class: "lead" }, this.intro, this.reset),
      this.fields,
      this.progress,
      this.timeLeft,
      this.problem,
      this.answer.element,
      this.files,
      this.reportTimeLeft,
      this.loaded,
    );
    const beside = [this.tabs.element, guide("guides/agents.html", "deciding on a change")];
    this.element = section("Which change would help?", beside, this.panel);
  }

  get isOpen(): boolean {
    return !this.panel.hidden;
  }

  showForm({ query, intro, fields }: Form): void {
    this.question = new URLSearchParams(query);
    this.showTab();
    setText(this.intro, intro);
    const keys = fields.map(({ key }) => key);
    if (`${keys}` !== `${[...this.views.keys()]}`) {
      this.views = new Map(
        fields.map((field) => [
          field.key,
          fieldView(field, (values) => this.edit([[field.key, values]])),
        ]),
      );
      this.fields.replaceChildren(...[...this.views.values()].map((view) => view.element));
    }
    for (const field of fields) this.views.get(field.key)?.show(field);
    this.reset.hidden = fields.length === 0;
    setAvailable(
      this.reset,
      keys.some((key) => this.question.has(key)),
    );
  }

  showStatus({ progress, problem }: Status, stale: boolean, loaded: string): void {
    this.showWork(progress, stale);
    this.showProblem(problem);
    setText(this.loadedText, loaded);
    this.loaded.hidden = !loaded;
    this.answer.element.hidden = false;
    this.files.hidden = !this.answer.element.firstChild;
  }

  /** Beside its cause: the bar, or else the button that asked for a report. */
  showTimeLeft(text: string, isAnswering: boolean): void {
    setText(this.timeLeft, isAnswering ? text : "");
    setText(this.reportTimeLeft, isAnswering ? "" : text);
  }

  showProblem(text: string): void {
    setText(this.problem, text);
  }

  private showWork(progress: number | null, stale: boolean): void {
    setAttributes(this.panel, { "aria-busy": `${progress !== null}` });
    if (progress) this.progress.value = progress;
    else this.progress.removeAttribute("value");
    // Dimmed, but a press still counts: it may come straight after typing.
    this.answer.element.classList.toggle("stale", stale);
  }

  private showTab(): void {
    const open = this.question.get("ask") ?? "";
    this.tabs.show(open);
    this.panel.hidden = !open;
    setAttributes(this.panel, { "aria-labelledby": `tab-${open}` });
  }

  private open(name: string): void {
    this.showForm({ query: `${this.question}`, intro: "", fields: [] });
    this.showStatus({ part: "", progress: 0, problem: "" }, true, "");
    this.edit([["ask", name ? [name] : []]]);
    this.answer.element.hidden = this.files.hidden = true;
    this.showTab();
  }

  private edit(changes: [key: string, values: string[]][]): void {
    for (const [key, values] of changes) {
      this.question.delete(key);
      for (const value of values) this.question.append(key, value);
    }
    this.showWork(0, true);
    this.onAsk(`${this.question}`);
  }
}

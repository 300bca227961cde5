// The view of widget.py. Python draws nothing until a question is opened.

import { linkedForecast, setAddress, withForecast } from "../bridge/address.ts";
import { type Bridge, widget } from "../bridge/bridge.ts";
import { button, html, section, setAvailable, setText } from "../bridge/dom.ts";
import { namePart, showLinked } from "../bridge/navigation.ts";
import type { Subject, Traits } from "./contract.ts";
import { Marker } from "./marker.ts";
import styles from "./section.css";

const INVITATION = "How many by a date, which open tickets are at risk, and what a change did.";
const QUESTIONS = { when: "When will it be done?", split: "Did it help?" };
const SOURCES = { model: "The model's runs", log: "This run, up to the playhead" };
const ASKS = { by: "How many?", tickets: "When?" };
const CONFIRMATION_MS = 2000;

const box = (name: string) => html("input", { type: "text", name, autocomplete: "off" });

function choice(name: string, texts: Record<string, string>): HTMLSelectElement {
  const options = Object.entries(texts).map(([value, text]) => html("option", { value }, text));
  return html("select", { name }, ...options);
}

function field(label: string, control: HTMLElement): HTMLElement {
  return html("label", { class: "field" }, html("span", {}, label), control);
}

class Forecasts {
  private question = "";
  private unanswered = 0;
  /** Why the last call was refused. */
  private refusal = "";
  private readonly controls = {
    source: choice("source", SOURCES),
    ask: choice("ask", ASKS),
    by: box("by"),
    tickets: box("tickets"),
    share: box("share"),
    split: box("split"),
    since: box("since"),
    until: box("until"),
  };
  private readonly fields = {
    source: field("Forecast from", this.controls.source),
    ask: field("Question", this.controls.ask),
    by: field("By (2027-03-31, or 4w)", this.controls.by),
    tickets: field("Tickets", this.controls.tickets),
    share: field("Share of the effort", this.controls.share),
    split: field("Day of the change", this.controls.split),
    since: field("From (optional)", this.controls.since),
    until: field("To (optional)", this.controls.until),
  };
  private readonly form = html("div", { class: "fields" }, ...Object.values(this.fields));
  private readonly toggles = Object.entries(QUESTIONS).map(([name, label]) =>
    button({ name }, () => this.open(name === this.question ? "" : name), label),
  );
  private readonly playhead = html("input", {
    type: "range",
    step: "any",
    "aria-label": "Forecast's start",
  });
  private readonly now = html("span");
  private readonly toEnd = button({}, () => this.seek(Number(this.playhead.max)), "To the end");
  private readonly clock = html("div", { class: "clock" }, this.now, this.playhead, this.toEnd);
  private readonly marker = new Marker(
    (text) => {
      this.controls.split.value = text;
    },
    () => this.ask(),
  );
  private readonly bar = html("progress", { "aria-label": "Progress" });
  private readonly problem = html("p", { class: "problem", role: "alert" });
  private readonly answer = html("div", { class: "part", "data-testid": "forecast-answer" });
  private readonly openNow = html("div", { class: "part", "data-testid": "forecast-open" });
  private readonly copy = button({ class: "copy" }, () => this.copyWords(), "Copy the answer");
  private readonly body = html(
    "div",
    { class: "inside a-answer", hidden: "" },
    ...[this.form, this.clock, this.marker.element, this.bar, this.problem],
    ...[this.answer, this.openNow],
  );
  private readonly about = html("p", {}, INVITATION);
  readonly element = section(
    "Forecast",
    [this.about, html("div", { class: "buttons" }, ...this.toggles)],
    this.body,
  );

  constructor(private readonly bridge: Bridge<Traits>) {
    this.openLinked();
    this.form.append(this.copy);
    this.form.addEventListener("change", () => this.ask());
    this.playhead.addEventListener("input", () => this.fillPlayhead());
    this.playhead.addEventListener("change", () => this.seek(this.playhead.valueAsNumber));
    this.openNow.addEventListener("click", ({ target }) => {
      const pressed = (target as Element).closest("button");
      if (pressed?.dataset.sort) this.call("sort", { key: pressed.dataset.sort });
      else if (pressed) this.call("save");
    });
    bridge.watch({
      timeline: (markup) => this.marker.showChart(markup),
      answer: (markup) => {
        this.answer.innerHTML = markup;
        this.copy.hidden = !markup;
      },
      open_now: (markup) => this.showOpen(markup),
      subject: () => this.draw(),
      status: () => this.draw(),
    });
    namePart("forecast", this.element, bridge.signal, () => this.open("when"));
    // Back changes the scenario, and leaves the question.
    addEventListener("popstate", () => this.draw(), { signal: bridge.signal });
  }

  private openLinked(): void {
    const linked = linkedForecast(location.href);
    const question = linked.get("forecast") ?? "";
    if (!Object.hasOwn(QUESTIONS, question)) return;
    const { ask, source, ...boxes } = this.controls;
    for (const [name, each] of Object.entries(boxes)) each.value = linked.get(name) ?? "";
    ask.value = linked.has("tickets") ? "tickets" : "by";
    source.value = linked.get("source") === "log" ? "log" : "model";
    this.open(question);
    showLinked(this.element);
  }

  /** With its defaults written out. What is asked of an opened log stays out of the address. */
  private keepInAddress(names: string[], subject: Subject | null): void {
    const asked = new URLSearchParams();
    if (this.question && subject && !subject.is_opened) {
      asked.set("forecast", this.question);
      for (const [name, { value }] of Object.entries(this.controls)) {
        const text = value.trim() || subject.defaults[name];
        if (text && name !== "ask" && names.includes(name)) asked.set(name, text);
      }
    }
    if (`${asked}` === `${linkedForecast(location.href)}`) return;
    setAddress(withForecast(location.href, `${asked}`));
  }

  private open(question: string): Promise<void> {
    if (question !== this.question) this.answer.hidden = this.openNow.hidden = true;
    this.question = question;
    return this.ask();
  }

  private ask(): Promise<void> {
    const values = Object.entries(this.controls).map(([name, { value }]) => [name, value]);
    return this.call("ask", { form: { question: this.question, ...Object.fromEntries(values) } });
  }

  private seek(t_us: number): void {
    this.call("seek", { t_us: Math.round(t_us) });
  }

  private async call(name: string, details = {}): Promise<void> {
    this.unanswered++;
    this.draw();
    this.refusal = await this.bridge.call(name, details).then(
      () => "",
      (error: Error) => error.message,
    );
    this.unanswered--;
    this.draw();
  }

  private draw(): void {
    const { question, controls } = this;
    const [subject, status] = [this.bridge.get("subject"), this.bridge.get("status")];
    const isBusy = this.unanswered > 0 || status.progress !== null;
    const hasModel = !subject?.is_opened;
    const shown =
      question === "when"
        ? [hasModel ? "source" : "", "ask", controls.ask.value, "share"]
        : ["split", "since", "until"];
    for (const [name, each] of Object.entries(this.fields)) each.hidden = !shown.includes(name);
    if (subject || !question) this.keepInAddress(shown, subject);
    setText(this.about, (question && subject?.about) || INVITATION);
    for (const toggle of this.toggles) toggle.ariaPressed = `${toggle.name === question}`;
    this.body.hidden = !question;
    this.body.ariaBusy = `${isBusy}`;
    this.marker.element.hidden = question !== "split";
    this.clock.hidden =
      question !== "when" || !subject || (hasModel && controls.source.value === "model");
    if (!isBusy) this.answer.hidden = this.openNow.hidden = false;
    setAvailable(this.copy, !isBusy);
    if (status.progress) this.bar.value = status.progress;
    else this.bar.removeAttribute("value");
    // What answers an older call must not pull a slider that has moved on.
    if (this.unanswered > 0) return;
    setText(this.problem, this.refusal || status.problem);
    if (!subject) return;
    for (const [name, control] of Object.entries(controls)) {
      control.setAttribute("placeholder", subject.defaults[name] ?? "");
    }
    this.marker.show(subject, controls.split.value.trim() || subject.defaults.split);
    this.playhead.max = `${subject.end_us}`;
    this.playhead.value = `${subject.now_us}`;
    this.playhead.ariaValueText = subject.now;
    this.fillPlayhead();
    setText(this.now, subject.now);
    setAvailable(this.toEnd, subject.now_us < subject.end_us);
  }

  private fillPlayhead(): void {
    const { valueAsNumber, max, style } = this.playhead;
    style.setProperty("--filled", `${valueAsNumber / Number(max)}`);
  }

  /** A heading that sorted the table keeps the focus. */
  private showOpen(markup: string): void {
    const key = this.openNow.querySelector<HTMLElement>("[data-sort]:focus")?.dataset.sort;
    this.openNow.innerHTML = markup;
    this.openNow.querySelector<HTMLElement>(`[data-sort="${key}"]`)?.focus({ preventScroll: true });
  }

  /** With its notes, so that the sentence is not forwarded without what it rests on. */
  private async copyWords(): Promise<void> {
    if (this.body.ariaBusy === "true") return;
    const lines = [...this.answer.querySelectorAll(".a-verdict, .f-notes > li")];
    try {
      await navigator.clipboard.writeText(lines.map((line) => line.textContent).join("\n"));
    } catch {
      getSelection()?.selectAllChildren(lines[0]);
      return;
    }
    setText(this.copy, "Copied");
    setTimeout(() => setText(this.copy, "Copy the answer"), CONFIRMATION_MS);
  }
}

export default widget<Traits>([styles], (bridge) => new Forecasts(bridge).element, "forecast");

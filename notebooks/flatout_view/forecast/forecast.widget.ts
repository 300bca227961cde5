// The view of widget.py. Python draws nothing until a question is opened, as one is with a history.

import { linkedForecast, linkedSource, setAddress, withForecast } from "../bridge/address.ts";
import { type Bridge, widget } from "../bridge/bridge.ts";
import { button, html, section, setAvailable, setText } from "../bridge/dom.ts";
import { guide } from "../bridge/manual.ts";
import { namePart, showLinked } from "../bridge/navigation.ts";
import type { Subject, Traits } from "./contract.ts";
import { Form, type Values } from "./form.ts";
import { Keeper } from "./keeper.ts";
import { Marker } from "./marker.ts";
import styles from "./section.css";

const INVITATION = "How many by a date, which open tickets are at risk, and what a change did.";
const QUESTIONS = { when: "When will it be done?", split: "Did it help?" };
const CONFIRMATION_MS = 2000;

const namesRepository = () => linkedSource(location.href).has("repo");
const part = (id: string) => html("div", { class: "part", "data-testid": id });

class Forecasts {
  private question = "";
  private isOpened = false;
  /** The model's question while a history is open, and the history's while none is. */
  private putAside: Values | null = null;
  private unanswered = 0;
  /** Why the last call was refused. */
  private refusal = "";
  private readonly form = new Form();
  private readonly keeper: Keeper;
  private readonly toggles = Object.entries(QUESTIONS).map(([name, label]) =>
    // A history always has a question open.
    button({ name }, () => this.open(name === this.question && !this.isOpened ? "" : name), label),
  );
  private readonly playhead = html("input", {
    type: "range",
    step: "any",
    "aria-label": "Forecast's start",
  });
  private readonly now = html("span");
  private readonly toEnd = button({}, () => this.goToEnd(), "To the end");
  private readonly clock = html("div", { class: "clock" }, this.now, this.playhead);
  private readonly marker = new Marker(
    (text) => {
      this.form.controls.split.value = text;
    },
    () => this.ask(),
  );
  private readonly bar = html("progress", { "aria-label": "Progress" });
  private readonly problem = html("p", { class: "problem", role: "alert" });
  private readonly answer = part("forecast-answer");
  private readonly epics = part("forecast-epics");
  private readonly openNow = part("forecast-open");
  private readonly parts = [this.answer, this.epics, this.openNow];
  private readonly copy = button({}, () => this.copyWords(), "Copy the answer");
  private readonly report = button({}, () => this.call("report"), "Download the week's report");
  private readonly options = html("div", { class: "options" }, this.form.more);
  private readonly body = html(
    "div",
    { class: "inside a-answer", hidden: "" },
    ...[this.form.main, this.options, this.clock, this.marker.element, this.bar, this.problem],
    this.answer,
    html("div", { class: "beside" }, this.epics, this.openNow),
  );
  private readonly about = html("p", {}, INVITATION);
  readonly element = section(
    "Forecast",
    [
      this.about,
      html("div", { class: "buttons" }, ...this.toggles),
      guide("guides/forecast.html#ask-when", "forecasts"),
    ],
    this.body,
  );

  constructor(private readonly bridge: Bridge<Traits>) {
    this.keeper = new Keeper(bridge, {
      question: () => this.asked,
      expect: (question) => {
        this.putAside ??= question;
      },
    });
    this.options.append(this.keeper.element);
    this.form.main.append(this.toEnd, html("div", { class: "sending" }, this.copy, this.report));
    this.openLinked();
    for (const each of [this.form.main, this.form.more]) {
      each.addEventListener("change", () => this.ask());
    }
    this.playhead.addEventListener("input", () => this.fillPlayhead());
    this.playhead.addEventListener("change", () => this.seek(this.playhead.valueAsNumber));
    for (const each of this.parts) each.addEventListener("click", (event) => this.press(event));
    bridge.watch({
      is_opened: (isOpened) => this.followSource(isOpened),
      timeline: (markup) => this.marker.showChart(markup),
      answer: (markup) => redraw(this.answer, markup),
      epics: (markup) => redraw(this.epics, markup),
      open_now: (markup) => redraw(this.openNow, markup),
      subject: () => this.draw(),
      status: () => this.draw(),
      kept: () => this.keeper.follow(),
    });
    namePart("forecast", this.element, bridge.signal, () => this.open("when"));
    // Back changes the scenario, and leaves the question.
    addEventListener("popstate", () => this.draw(), { signal: bridge.signal });
  }

  private get asked(): Values {
    return { question: this.question, ...this.form.values };
  }

  private openLinked(): void {
    const linked = linkedForecast(location.href);
    const question = linked.get("forecast") ?? "";
    if (!Object.hasOwn(QUESTIONS, question)) return;
    const asked = {
      ...Object.fromEntries(linked),
      ask: linked.has("tickets") ? "tickets" : "by",
      source: linked.get("source") === "log" ? "log" : "model",
    };
    if (namesRepository()) {
      this.putAside = { ...asked, question };
      return;
    }
    this.form.values = asked;
    this.open(question);
    showLinked(this.element);
  }

  /** The first history takes over any question that is open. From then on each has its own. */
  private followSource(isOpened: boolean): void {
    if (isOpened === this.isOpened) return;
    const next = this.putAside ?? this.asked;
    [this.isOpened, this.putAside] = [isOpened, this.asked];
    this.form.values = next;
    this.open(next.question || (isOpened ? "when" : ""));
  }

  /** With its defaults written out. What is asked of a file stays out of the address. */
  private keepInAddress(names: string[], subject: Subject | null): void {
    // The question there is then the fetched history's, which may be yet to come.
    if (namesRepository() && !(this.isOpened && subject?.is_opened)) return;
    const asked = new URLSearchParams();
    if (this.question && subject && (namesRepository() || !(subject.is_opened || this.isOpened))) {
      asked.set("forecast", this.question);
      for (const [name, value] of Object.entries(this.form.values)) {
        const text = value.trim() || subject.defaults[name];
        if (text && name !== "ask" && names.includes(name)) asked.set(name, text);
      }
    }
    if (`${asked}` === `${linkedForecast(location.href)}`) return;
    setAddress(withForecast(location.href, `${asked}`));
  }

  private open(question: string): Promise<void> {
    if (question !== this.question) for (const each of this.parts) each.hidden = true;
    this.question = question;
    return this.ask();
  }

  private ask(): Promise<void> {
    this.keeper.follow();
    return this.call("ask", { form: this.asked, of_opened: this.isOpened });
  }

  private press({ target }: Event): void {
    const { sort, save, epic, split } = (target as Element).closest("button")?.dataset ?? {};
    if (sort) this.call("sort", { key: sort });
    else if (save !== undefined) this.call("save");
    else if (epic || split) {
      const chosen = this.form.controls[epic ? "epic" : "split"];
      chosen.value = (epic || split) as string;
      chosen.focus();
      this.ask();
    }
  }

  private goToEnd(): void {
    if (this.isOpened) {
      this.form.controls.now.value = "";
      this.form.controls.now.focus();
      this.ask();
    } else this.seek(Number(this.playhead.max));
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
    const { question, isOpened } = this;
    const { controls } = this.form;
    const [subject, status] = [this.bridge.get("subject"), this.bridge.get("status")];
    const isBusy = this.unanswered > 0 || status.progress !== null;
    const shown = this.form.show(question, subject);
    if (subject || !question) this.keepInAddress(shown, subject);
    setText(this.about, (question && subject?.about) || INVITATION);
    for (const toggle of this.toggles) toggle.ariaPressed = `${toggle.name === question}`;
    this.body.hidden = !question;
    this.body.ariaBusy = `${isBusy}`;
    this.marker.element.hidden = question !== "split";
    this.clock.hidden =
      question !== "when" || !subject || isOpened || controls.source.value === "model";
    this.toEnd.hidden = isOpened ? question !== "when" || !controls.now.value : this.clock.hidden;
    this.copy.hidden = !this.bridge.get("answer");
    this.report.hidden = this.copy.hidden || question !== "when" || !isOpened;
    if (!isBusy) for (const each of this.parts) each.hidden = false;
    setAvailable(this.copy, !isBusy);
    if (status.progress) this.bar.value = status.progress;
    else this.bar.removeAttribute("value");
    // What answers an older call must not pull a slider that has moved on.
    if (this.unanswered > 0) return;
    setText(this.problem, this.refusal || status.problem);
    if (!subject || subject.is_opened !== isOpened) return;
    this.form.describe(subject);
    this.marker.show(subject, controls.split.value.trim() || subject.defaults.split);
    this.playhead.max = `${subject.end_us}`;
    this.playhead.value = `${subject.now_us}`;
    this.playhead.ariaValueText = subject.now;
    this.fillPlayhead();
    setText(this.now, subject.now);
    setAvailable(this.toEnd, isOpened || subject.now_us < subject.end_us);
  }

  private fillPlayhead(): void {
    const { valueAsNumber, max, style } = this.playhead;
    style.setProperty("--filled", `${valueAsNumber / Number(max)}`);
  }

  /** With what came and its notes, so that the sentence is not forwarded without them. */
  private async copyWords(): Promise<void> {
    if (this.body.ariaBusy === "true") return;
    const lines = [...this.answer.querySelectorAll(".a-verdict, .f-came, .f-notes > li")];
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

/** A fold stays open, and a heading that sorted the table keeps the focus. */
function redraw(element: HTMLElement, markup: string): void {
  const key = element.querySelector<HTMLElement>("[data-sort]:focus")?.dataset.sort;
  const wasOpen = element.querySelector("details[open]");
  element.innerHTML = markup;
  if (wasOpen) element.querySelector("details")?.toggleAttribute("open", true);
  element.querySelector<HTMLElement>(`[data-sort="${key}"]`)?.focus({ preventScroll: true });
}

export default widget<Traits>([styles], (bridge) => new Forecasts(bridge).element, "forecast");

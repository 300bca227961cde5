// One question at a time. Each answer rewrites the model, so the floor and the headline follow it.

import type { Bridge } from "../../bridge/bridge.ts";
import { button, html, setAvailable, setText } from "../../bridge/dom.ts";
import { askQuestion } from "../../bridge/navigation.ts";
import { page } from "../../bridge/page.ts";
import { keep, kept } from "../../bridge/storage.ts";
import { ANSWERS, newTeamId, teams } from "../../controls/teams.ts";
import type { Field, Panel, Path, Refusal, Traits } from "../contract.ts";
import { arrange, Form } from "../form.ts";

type Answers = Record<string, unknown>;
type Step = Record<string, unknown>;

interface Page {
  title: string;
  help: string;
  keys: string[];
  fields: Field[];
  is_measured: boolean;
}

interface Doubt {
  text: string;
  keys: string[];
  mends: { label: string; answers: Answers }[];
}

interface Described {
  query: string;
  pages: Page[];
  doubts: Doubt[];
  /** What is most worth asking of this team, as a link's query. */
  question: string;
}

/** The answers that wrote the scenario `query`. */
interface Kept {
  given: Answers;
  measured: Answers;
  query: string;
}

const STEP_NAMES = ["QA", "Security review", "Staging"];

/** One that an earlier look at the interview left with nothing but defaults. */
function unansweredTeam(): string | undefined {
  return teams().find(({ id, query }) => {
    const own = kept<Kept>(ANSWERS + id);
    return own?.query === query && Object.keys({ ...own.given, ...own.measured }).length === 0;
  })?.id;
}

export class Interview implements Panel {
  readonly title = "Describe your team";
  private readonly form = new Form((path, value) => this.answer(path, value));
  private readonly places = html("ol", { class: "places", "aria-label": "Questions" });
  private readonly heading = html("h3", { id: "asked" });
  private readonly help = html("p", { class: "help" });
  private readonly note = html("p", { class: "note", role: "status" });
  private readonly problem = html("p", { class: "problem", role: "alert" });
  private readonly doubts = html("div", { class: "doubts", role: "status" });
  private readonly addStep = button({}, () => this.newStep(), "Add a step");
  private readonly back = button({}, () => this.turn(-1), "Back");
  private readonly next = button({ class: "primary" }, () => this.turn(1), "Next");
  private readonly skip = button({}, () => this.finish(), "Skip the rest");
  private readonly fromHistory = button(
    {},
    () => this.begin({}, this.history ?? {}),
    "Start from your history",
  );
  private readonly afresh = button({}, () => this.begin({}, {}), "Start a new team");
  readonly element = html(
    "div",
    { class: "panel interview" },
    this.places,
    html(
      "div",
      { class: "panel", role: "group", "aria-labelledby": "asked" },
      html("div", {}, this.heading, this.help),
      this.form.element,
      html("div", { class: "buttons" }, this.addStep),
    ),
    this.problem,
    this.doubts,
    this.note,
    html(
      "div",
      { class: "buttons" },
      this.back,
      this.next,
      this.skip,
      html("span"),
      this.fromHistory,
      this.afresh,
    ),
  );
  private id = "";
  private now: Kept = { given: {}, measured: {}, query: "" };
  /** The answers behind each scenario, for Undo. */
  private readonly earlier = new Map<string, Kept>();
  private described: Described | null = null;
  private history: Answers | null = null;
  private at = 0;
  private refusal: Refusal | undefined;
  private answered = Promise.resolve();
  private unanswered = 0;

  constructor(
    private readonly bridge: Bridge<Traits>,
    private readonly close: () => void,
  ) {
    this.form.element.addEventListener("keydown", (event) => {
      const { key, target } = event;
      if (key !== "Enter" || !(target instanceof HTMLInputElement)) return;
      event.preventDefault(); // or the same press works a button of the next question
      target.dispatchEvent(new Event("change"));
      this.turn(1);
    });
  }

  async open(): Promise<void> {
    type Measured = { measured: Answers | null; is_open: boolean; problem: string };
    const { measured, is_open, problem } = (await this.bridge.call<Measured>("measure")).data;
    const own = kept<Kept>(ANSWERS + page.team);
    this.history = measured;
    if (measured && (is_open || !own)) await this.begin({}, measured);
    else if (!own) await this.begin({}, {});
    else if (own.query === this.bridge.get("query"))
      await this.begin(own.given, own.measured, page.team);
    else {
      await this.begin(own.given, own.measured);
      setText(
        this.note,
        "You changed this team by hand. That one is kept, and this is a copy of its answers.",
      );
    }
    if (problem) setText(this.note, problem);
  }

  focus(): void {
    if (!this.addStep.hidden && this.steps.length === 0)
      this.addStep.focus({ preventScroll: true });
    else this.form.focus();
  }

  /** Undo brings back earlier answers. Any other change is by hand, which an answer would wipe out. */
  follow(): void {
    const query = this.bridge.get("query");
    if (this.unanswered > 0 || query === this.now.query) return;
    const earlier = this.earlier.get(query);
    if (earlier) this.send(() => earlier.given);
    else this.close();
  }

  private async begin(
    given: Answers,
    measured: Answers,
    id = unansweredTeam() ?? newTeamId(),
  ): Promise<void> {
    await this.answered;
    [this.id, this.now, this.at] = [id, { given, measured, query: "" }, 0];
    this.earlier.clear();
    this.form.clear();
    const isMeasured = Object.keys(measured).length > 0;
    const skipped = "Questions that your history answered are ticked, and Next passes them by.";
    setText(this.note, isMeasured ? skipped : "");
    await this.send(() => given);
    this.focus();
  }

  private get steps(): Step[] {
    return (this.now.given.steps ?? this.now.measured.steps ?? []) as Step[];
  }

  private answer(path: Path, value: unknown): void {
    const [key, at, inner] = path;
    const without = (answers: Answers, gone: string) =>
      Object.fromEntries(Object.entries(answers).filter(([each]) => each !== gone));
    // An empty box goes back to its default.
    const put = (answers: Answers, where: string) =>
      value === null ? without(answers, where) : { ...answers, [where]: value };
    this.send(() => {
      if (key !== "steps") return put(this.now.given, key);
      const change = (step: Step) => (inner ? [put(step, inner)] : []);
      const steps = this.steps.flatMap((step, index) => (index === +at ? change(step) : [step]));
      if (!inner) this.form.clear();
      return { ...this.now.given, steps };
    }, path);
  }

  private async newStep(): Promise<void> {
    await this.send(() => {
      const taken = this.steps.map(({ name }) => name);
      const name = STEP_NAMES.find((each) => !taken.includes(each)) ?? `Step ${taken.length + 1}`;
      return { ...this.now.given, steps: [...this.steps, { name }] };
    });
    const name = this.form.element.querySelector<HTMLInputElement>(
      ":scope > :last-child [type=text]",
    );
    name?.focus();
    name?.select();
  }

  private send(answers: () => Answers, path: Path = []): Promise<void> {
    this.unanswered++;
    this.answered = this.answered.then(async () => {
      const asked = { given: answers(), measured: this.now.measured };
      page.nextTeam = { id: this.id };
      try {
        this.described = (await this.bridge.call<Described>("describe", { ...asked, path })).data;
        this.now = { ...asked, query: this.described.query };
        this.earlier.set(this.now.query, this.now);
        keep(ANSWERS + this.id, this.now);
        this.refusal = undefined;
      } catch (error) {
        const { message } = error as Error;
        this.refusal = { path, text: `${message[0].toUpperCase()}${message.slice(1)}.` };
      }
      // An earlier answer's reply would put old values back into boxes that were typed in since.
      if (--this.unanswered === 0 || this.refusal) this.draw();
    });
    return this.answered;
  }

  /** It waits for what was just typed, and stays if that was refused. */
  private async turn(by: number): Promise<void> {
    const wasAsking = this.unanswered > 0;
    await this.answered;
    if (wasAsking && this.refusal) return;
    const pages = this.described?.pages ?? [];
    let to = this.at + by;
    while (by > 0 && pages[to]?.is_measured) to += by;
    if (to >= pages.length) await this.finish();
    else this.go(Math.max(to, 0));
  }

  private go(to: number): void {
    [this.at, this.refusal] = [to, undefined];
    this.form.clear();
    this.draw();
    this.focus();
  }

  private async finish(): Promise<void> {
    const wasAsking = this.unanswered > 0;
    await this.answered;
    if (!this.described || (wasAsking && this.refusal)) return;
    this.close();
    askQuestion(this.described.question);
  }

  private draw(): void {
    const { pages, doubts } = this.described ?? { pages: [], doubts: [] };
    const shown = pages[this.at];
    const isTold = this.form.show(shown?.fields ?? [], this.refusal);
    setText(this.problem, isTold ? "" : (this.refusal?.text ?? ""));
    if (!shown) return;
    setText(this.heading, shown.title);
    setText(this.help, shown.help);
    const isLast = this.at === pages.length - 1;
    setText(this.next, isLast ? "See the answer" : "Next");
    setAvailable(this.back, this.at > 0);
    this.skip.hidden = isLast;
    this.addStep.hidden = !shown.keys.includes("steps");
    const isUntouched = Object.keys({ ...this.now.given, ...this.now.measured }).length === 0;
    this.afresh.hidden = this.at > 0 || isUntouched;
    this.fromHistory.hidden =
      this.at > 0 || !this.history || Object.keys(this.now.measured).length > 0;
    this.drawPlaces(pages);
    this.drawDoubts(doubts);
  }

  private drawPlaces(pages: Page[]): void {
    const place = ({ title }: Page, at: number) =>
      html(
        "li",
        {},
        button({ title, "aria-label": `${at + 1}. ${title}` }, () => this.go(at)),
      );
    if (this.places.children.length === 0) this.places.append(...pages.map(place));
    for (const [at, each] of [...this.places.querySelectorAll("button")].entries()) {
      const isKnown = pages[at].is_measured || pages[at].keys.some((key) => key in this.now.given);
      setText(each, isKnown && at !== this.at ? "✓" : `${at + 1}`);
      each.ariaCurrent = at === this.at ? "step" : null;
    }
  }

  private drawDoubts(doubts: Doubt[]): void {
    const element = (doubt: Doubt) => {
      const key = JSON.stringify(doubt);
      const old = [...this.doubts.children].find(
        (each) => (each as HTMLElement).dataset.key === key,
      );
      const mend = ({ label, answers }: Doubt["mends"][0]) =>
        button(
          {},
          () => this.send(() => ({ ...this.now.given, ...answers })).then(() => this.next.focus()),
          label,
        );
      const mends = html("div", { class: "buttons" }, ...doubt.mends.map(mend));
      return (
        old ?? html("div", { class: "doubt", "data-key": key }, html("p", {}, doubt.text), mends)
      );
    };
    const isNew = doubts.length > this.doubts.children.length;
    arrange(this.doubts, doubts.map(element));
    if (isNew) this.doubts.scrollIntoView({ block: "nearest" });
  }
}

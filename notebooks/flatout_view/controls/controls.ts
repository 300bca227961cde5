// The model's parameters in their groups. They set the whole run, or in a fork the rest of it.

import { button, html, icon, iconButton, setAvailable, setText, tinted } from "../bridge/dom.ts";
import { guide } from "../bridge/manual.ts";
import { openPanel } from "../bridge/navigation.ts";
import type { Choices, Control } from "./contract.ts";
import { controlAt, forkTime, settingKey } from "./forks.ts";
import { bounded, type Group, groupsOf } from "./groups.ts";
import { ListParameter, Parameter, TextParameter } from "./parameter.ts";
import type { RequestPacer } from "./requests.ts";

function additions(): HTMLElement {
  const add = (one: string) =>
    button(
      { "aria-label": `New ${one}` },
      () => openPanel("edit", `${one}s`, "", "add"),
      `+ ${one}`,
    );
  return html("div", { class: "buttons additions" }, ...["station", "pool", "kind"].map(add));
}

export class Controls {
  readonly element: HTMLElement;
  private readonly groups = html("div", { class: "groups" });
  private readonly title = html("span", { "aria-live": "polite" });
  private readonly problem = html("p", { id: "refusal", class: "problem", role: "alert" });
  private readonly reset = button(
    { class: "quiet" },
    () => this.pacer.edit(this.changedKeys.map((key) => [key, null])),
    icon("reset"),
    "Reset changes",
  );
  private readonly done = button({ class: "primary" }, () => this.fork(null), "Done");
  private parameters = new Map<string, Parameter | TextParameter | ListParameter>();
  private panel: Choices | null = null;
  private fork_us: number | null = null;
  private changedKeys: string[] = [];
  private shape = "";
  /** The groups that show all their controls. */
  private readonly unfolded = new Set<string>();

  constructor(
    private readonly pacer: RequestPacer,
    private readonly onFork: (fork_us: number | null) => void,
  ) {
    const title = html("h2", {}, this.title);
    const help = guide("reference.html#simulate", "the controls and the replay");
    const heading = html("div", { class: "heading" }, title, help, this.reset, this.done);
    this.element = html(
      "section",
      { class: "controls", hidden: "" },
      heading,
      this.groups,
      additions(),
    );
  }

  /** Whether the pacer's refusal stands under the control that caused it. */
  get explainsRefusal(): boolean {
    return this.problem.isConnected;
  }

  show(panel: Choices): void {
    const { controls } = panel;
    this.panel = panel;
    this.element.hidden = controls.length === 0;
    // The inputs outlive a rerun, so the one in use keeps its focus and its drag.
    const shape = JSON.stringify(
      controls.map(({ path, station, label, unlimited, options }) => [
        path,
        station,
        label,
        unlimited,
        options,
      ]),
    );
    if (shape !== this.shape) this.rebuild(controls);
    this.shape = shape;
    this.draw();
  }

  /** From now on the controls change the run from `fork_us`; with null, from its start. */
  fork(fork_us: number | null): void {
    if (fork_us === this.fork_us) return;
    this.fork_us = fork_us;
    this.onFork(fork_us);
    this.draw();
  }

  /** Ends a fork that a run of this length never reaches. */
  limitFork(horizon_us: number): void {
    if (this.fork_us !== null && this.fork_us >= horizon_us) this.fork(null);
  }

  focus(): void {
    this.title.scrollIntoView({ block: "nearest" });
    this.groups.querySelector<HTMLElement>("[type=range]:enabled")?.focus({ preventScroll: true });
  }

  draw(): void {
    if (!this.panel) return;
    const { controls, forks, query, epoch_ms } = this.panel;
    const { fork_us, pacer } = this;
    const forking = fork_us !== null;
    this.element.classList.toggle("forking", forking);
    this.done.hidden = !forking;
    setText(this.title, forking ? `Changes from ${forkTime(fork_us, epoch_ms)} on` : "Parameters");
    const settings = new URLSearchParams(query ?? "");
    // A link can hold settings that have no control; the model that they apply to stays.
    this.changedKeys = [...settings.keys()].filter(
      (key) => this.parameters.has(key) || key.includes(".") || forks.some((f) => f.key === key),
    );
    setAvailable(this.reset, this.changedKeys.length > 0 && !pacer.isRestarting);
    const now = new Map(controls.map((c) => [c.path, forking ? controlAt(c, fork_us) : c]));
    let refused: Control | null = null;
    for (const [path, control] of now) {
      const parameter = this.parameters.get(path);
      if (!parameter) continue;
      const key = settingKey(path, fork_us, epoch_ms);
      const isRefused = !refused && Boolean(pacer.refusal?.paths.includes(key));
      const locked = pacer.isRestarting || (forking && !control.steps);
      const { element } = parameter;
      if (isRefused) refused = control;
      // A refused value stays in its box, beside the reason.
      parameter.show(bounded(control, now), pacer.awaits(key) || isRefused);
      element.classList.toggle("changed", settings.has(key));
      element.classList.toggle("refused", isRefused);
      element.classList.toggle("locked", locked);
      element.title = locked && forking ? "This cannot change during a run" : "";
      for (const input of element.querySelectorAll<HTMLInputElement>("input, button, select")) {
        if (input.disabled !== locked) input.disabled = locked;
        if (input.type !== "button") input.ariaInvalid = isRefused ? "true" : null;
      }
    }
    if (refused) this.explain(refused);
    else this.problem.remove();
  }

  private explain(refused: Control): void {
    const { element } = this.parameters.get(refused.path) as Parameter;
    // It stands under its control, so the path that it starts with would only be in the way.
    const text = (this.pacer.refusal?.text ?? "").replace(
      /^(the \w+ at \S+: )?[^:;]*[.\]_][^:;]*: /,
      "",
    );
    // The model holds a chance from 0 to 1, but this box takes it in percent.
    let said = refused.unit === "%" && /0 to 1/.test(text) ? "Give 0 to 100%" : text;
    if (refused.period_us && /empty value/.test(text)) said = "Give a number above 0";
    setText(this.problem, `${said}. The last good run is still shown.`);
    if (this.problem.parentNode !== element) element.append(this.problem);
  }

  private rebuild(controls: Control[]): void {
    const focused = this.groups.querySelector<HTMLInputElement>("input:focus");
    this.parameters = new Map();
    this.groups.replaceChildren(...groupsOf(controls).map((group) => this.newGroup(group)));
    [...this.groups.querySelectorAll("input")]
      .find(({ type, ariaLabel }) => type === focused?.type && ariaLabel === focused.ariaLabel)
      ?.focus();
  }

  private newGroup({ name, station, controls }: Group): HTMLElement {
    const { part } = controls[0];
    const label = `Edit ${part[1] ? name : "the run"}`;
    const edit = iconButton("edit", label, () => openPanel("edit", ...part));
    const title = html("h3", { title: name }, part[1] || name);
    const head = html("div", { class: "heading" }, title, edit);
    const parameters = controls.map((control) => this.newParameter(control));
    const group = html("div", { class: "group" }, head, ...parameters);
    const [key, folded] = [`${part}`, controls.filter(({ main }) => !main).length];
    const more = button({ class: "quiet more" }, () => {
      if (!this.unfolded.delete(key)) this.unfolded.add(key);
      fold();
    });
    const fold = () => {
      const isOpen = this.unfolded.has(key);
      group.classList.toggle("folded", !isOpen);
      more.ariaExpanded = `${isOpen}`;
      // So short, to leave the heading its line.
      setText(more, isOpen ? "" : `+${folded}`);
      more.ariaLabel = more.title = `${isOpen ? "Fewer" : `${folded} more`} controls of ${name}`;
    };
    fold();
    if (folded > 0) head.append(more);
    return tinted(group, station);
  }

  private newParameter(control: Control): HTMLElement {
    const edit = (path: string, text: string) =>
      this.pacer.edit([[settingKey(path, this.fork_us, this.panel?.epoch_ms), text]]);
    const Kind = control.ticked ? ListParameter : control.text === null ? Parameter : TextParameter;
    const parameter = new Kind(control, edit);
    parameter.show(control, false);
    parameter.element.classList.toggle("main", control.main);
    this.parameters.set(control.path, parameter);
    return parameter.element;
  }
}

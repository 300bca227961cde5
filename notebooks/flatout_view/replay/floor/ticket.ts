// The chosen ticket's history, as a row of steps that seek.

import { button, html, iconButton, setText, tinted, withSeparators } from "../../bridge/dom.ts";
import { calendarDay, dateAndTime, elapsed } from "../../bridge/durations.ts";
import type { Scene } from "../scene.ts";
import { ticketTitle } from "../scene.ts";
import { clocksOf, unshifted } from "../timeline/zone.ts";
import type { Choice } from "./frame.ts";
import { outcomeOf, type Step, stepsOf } from "./journey.ts";

// With a rework chance near 1, one ticket can have most of a log's events.
const STEPS_AT_ONCE = 200;

export class TicketHistory {
  readonly element: HTMLElement;
  private readonly name = html("h3");
  private readonly outcome = html("span");
  private readonly list = html("ol", { class: "steps scrolls" });
  private weekly = false;
  private epoch_ms: number | null = null;
  private local = unshifted;
  private steps: Step[] = [];
  private buttons: HTMLButtonElement[] = [];
  private current: HTMLButtonElement | undefined;

  constructor(
    private readonly onSeek: (t_us: number) => void,
    onClose: () => void,
    /** The run's name, where there are two. */
    private readonly run = "",
  ) {
    const heading = html(
      "div",
      { class: "heading" },
      html("div", { "aria-live": "polite" }, this.name, this.outcome),
      iconButton("close", "Close the history", onClose),
    );
    const label = run ? `${run}'s journey` : "Ticket history";
    const attributes = { class: "ticket", "aria-label": label, hidden: "" };
    this.element = html("section", attributes, heading, this.list);
    this.element.addEventListener("keydown", ({ key }) => key === "Escape" && onClose());
  }

  show(scene: Scene, choice: Choice | null): void {
    this.element.hidden = !choice;
    this.steps = choice ? stepsOf(scene, choice.history) : [];
    this.buttons = [];
    this.list.replaceChildren();
    if (!choice) return;
    const { id, history } = choice;
    const { ticket_names, kinds, stations, pools } = scene.meta;
    this.epoch_ms = scene.meta.epoch_ms;
    this.local = clocksOf(scene.meta).local;
    this.weekly =
      [...stations, ...pools].some(({ shifts }) => shifts) ||
      stations.some(({ departs }) => departs);
    const name = ticketTitle(ticket_names, id);
    setText(this.name, this.run ? `${this.run}: ${name}` : name);
    if (history.length === 0) {
      const tickets = withSeparators(scene.arrived(scene.length));
      setText(this.outcome, `Not in this run, which has ${tickets} tickets`);
      return;
    }
    const kind = kinds.length > 1 ? `${kinds[scene.event(history[0]).kind]} · ` : "";
    const [size, unit] = [scene.size(id), scene.meta.size_unit];
    const amount = size?.toLocaleString("en-US", { maximumFractionDigits: size < 1 ? 2 : 1 });
    const large = amount ? `${unit ? `${amount} ${unit}` : `size ${amount}`} · ` : "";
    setText(this.outcome, kind + large + outcomeOf(scene, history));
    this.listMore();
  }

  draw(t_us: number): void {
    const current = this.buttons[this.steps.findLastIndex((step) => step.t_us <= t_us)];
    if (current === this.current) return;
    this.current?.removeAttribute("aria-current");
    this.current = current;
    if (!current) return;
    current.setAttribute("aria-current", "step");
    // Not scrollIntoView, which would move the page as well.
    const { offsetLeft, offsetWidth } = current;
    const { scrollLeft, clientWidth } = this.list;
    if (offsetLeft < scrollLeft || offsetLeft + offsetWidth > scrollLeft + clientWidth) {
      this.list.scrollLeft = offsetLeft - (clientWidth - offsetWidth) / 2;
    }
  }

  private listMore(): void {
    const listed = this.buttons.length;
    for (const { t_us, station, text, lasted } of this.steps.slice(
      listed,
      listed + STEPS_AT_ONCE,
    )) {
      const day = this.weekly ? ` ${calendarDay(t_us, null)}` : "";
      const moment =
        this.epoch_ms === null
          ? elapsed(t_us) + day
          : dateAndTime(this.local(t_us), this.epoch_ms).join(" ");
      const when = html("small", {}, moment, lasted && ` · ${lasted}`);
      const step = button({}, () => this.onSeek(t_us), html("span", {}, text), " ", when);
      this.buttons.push(tinted(step, station));
      this.list.append(html("li", {}, step));
    }
    const left = this.steps.length - this.buttons.length;
    if (left === 0) return;
    const showMore = () => {
      const first = this.buttons.length;
      this.list.lastChild?.remove();
      this.listMore();
      this.buttons[first].focus();
    };
    this.list.append(html("li", {}, button({}, showMore, `${withSeparators(left)} more steps`)));
  }
}

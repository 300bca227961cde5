// The factory floor: the line of cards, the drawing over it, and the choice of a ticket to follow.

import { html, iconButton, setAttributes } from "../../bridge/dom.ts";
import type { Scene } from "../scene.ts";
import { ticketNamed } from "../scene.ts";
import { AgentsCard } from "./agents.ts";
import { type Choice, composeFrame, type Token, travelTime } from "./frame.ts";
import { type FloorPlan, nearest } from "./geometry.ts";
import { legendItems } from "./legend.ts";
import { Line } from "./line.ts";
import { Painter } from "./painter.ts";
import { PoolCard } from "./pools.ts";

// Wider than a token, so that a finger can hit one.
const REACH_PX = 16;

export class Floor {
  readonly element: HTMLElement;
  private readonly list = html("ol", { class: "line" });
  // Focusable, because a long line scrolls.
  private readonly scroller = html("div", {
    class: "scrolls",
    role: "group",
    "aria-label": "Floor",
    tabindex: 0,
  });
  private readonly pools = html("ul", { class: "pools", "aria-label": "Agents and pools" });
  private poolCards: (PoolCard | AgentsCard)[] = [];
  private readonly legend = html("ul", { class: "legend", "aria-hidden": "true" });
  private readonly painter = new Painter();
  private readonly number = html("input", { min: 1, autocomplete: "off" });
  private names: string[] | null = null;
  private readonly stillness = matchMedia("(prefers-reduced-motion: reduce)");
  private readonly resizes = new ResizeObserver(() => this.remeasure());
  private line: Line | null = null;
  private plan: FloorPlan | null = null;
  private tokens: Token[] = [];
  private choice: Choice | null = null;
  private t_us = 0;

  constructor(private readonly onChoose: (id: number | null) => void) {
    const surface = html("div", { class: "surface" }, this.list, this.painter.element);
    this.scroller.append(surface);
    const picker = html(
      "div",
      { class: "joined" },
      iconButton("left", "Previous ticket on the floor", () => this.chooseNeighbour(-1)),
      this.number,
      iconButton("right", "Next ticket on the floor", () => this.chooseNeighbour(1)),
    );
    const hint = html("span", { class: "hint" }, "Click a ticket for its history, or pick one");
    this.element = html(
      "div",
      { class: "floor" },
      this.scroller,
      this.pools,
      html("div", { class: "footer" }, this.legend, hint, picker),
    );
    surface.addEventListener("click", (event) => {
      const token = this.tokenUnder(event);
      if (token) onChoose(token.id);
    });
    surface.addEventListener("pointermove", (event) => {
      surface.style.cursor = this.tokenUnder(event) ? "pointer" : "";
    });
    this.number.addEventListener("change", () => this.chooseTyped());
    this.number.addEventListener("input", () => this.number.setCustomValidity(""));
    this.resizes.observe(this.list);
  }

  show(scene: Scene): void {
    this.line = new Line(scene, this.list);
    this.poolCards = [
      ...scene.meta.supplies.map((supply) => new AgentsCard(scene, supply, this.onChoose)),
      ...scene.meta.pools.map((_, pool) => new PoolCard(scene, pool)),
    ];
    this.pools.replaceChildren(...this.poolCards.map((card) => card.element));
    this.legend.replaceChildren(...legendItems(scene));
    this.plan = null;
    this.names = scene.meta.ticket_names;
    setAttributes(
      this.number,
      this.names
        ? { type: "text", placeholder: "Name", "aria-label": "Ticket name" }
        : { type: "number", placeholder: "#", "aria-label": "Ticket number" },
    );
  }

  highlight(choice: Choice | null): void {
    this.choice = choice;
    this.number.value = choice ? (this.names?.[choice.id - 1] ?? `${choice.id}`) : "";
    this.number.setCustomValidity("");
  }

  /** At rest, each ticket is drawn where the counts say that it is, not on its way elsewhere. */
  draw(t_us: number, moving = false): void {
    this.t_us = t_us;
    if (!this.line) return;
    const { scene } = this.line;
    this.line.drawCounts(t_us);
    for (const card of this.poolCards) card.draw(t_us);
    if (!this.plan) {
      this.plan = this.line.measure();
      this.painter.drawDetours(this.line.detours, this.plan.loops);
    }
    const travel_us = moving && !this.stillness.matches ? travelTime(scene) : 0;
    const frame = composeFrame(scene, this.plan, t_us, travel_us, this.choice);
    this.tokens = frame.tokens;
    this.painter.draw(frame);
  }

  focus(): void {
    this.scroller.focus({ preventScroll: true });
  }

  destroy(): void {
    this.resizes.disconnect();
  }

  private remeasure(): void {
    this.plan = null;
    this.draw(this.t_us);
  }

  private tokenUnder({ clientX, clientY }: MouseEvent): Token | undefined {
    const origin = this.list.getBoundingClientRect();
    return nearest(this.tokens, { x: clientX - origin.x, y: clientY - origin.y }, REACH_PX);
  }

  private chooseTyped(): void {
    const typed = this.number.value.trim();
    const id = this.names ? ticketNamed(this.names, typed) : Number(typed);
    if (typed && id === null) {
      this.number.setCustomValidity("No ticket has this name.");
      this.number.reportValidity();
    } else this.onChoose(typed ? id : null);
  }

  private chooseNeighbour(direction: 1 | -1): void {
    const { tokens } = this;
    const current = tokens.findIndex(({ id }) => id === this.choice?.id);
    const from = current < 0 && direction < 0 ? 0 : current;
    const neighbour = tokens.at((from + direction) % tokens.length);
    if (neighbour) this.onChoose(neighbour.id);
  }
}

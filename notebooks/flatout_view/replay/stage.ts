// The replay proper: the floor, the chosen ticket and the timeline, all under one playhead.

import { html } from "../bridge/dom.ts";
import { DAY, HOUR, WEEK } from "../bridge/durations.ts";
import type { Fork, ForkBar } from "./contract.ts";
import { Floor } from "./floor/floor.ts";
import { TicketHistory } from "./floor/ticket.ts";
import type { Scene } from "./scene.ts";
import type { Playhead } from "./timeline/playhead.ts";
import { Timeline } from "./timeline/timeline.ts";
import type { Span } from "./timeline/zoom.ts";

export class Stage {
  readonly element: HTMLElement;
  private readonly floor = new Floor((id) => this.choose(id));
  private readonly ticket: TicketHistory;
  private readonly timeline: Timeline;
  private scene: Scene | null = null;
  private chosen: number | null = null;

  constructor(
    private readonly playhead: Playhead,
    forkBar: ForkBar,
    onZoom: (span: Span) => void,
  ) {
    this.timeline = new Timeline(playhead, forkBar, onZoom);
    this.ticket = new TicketHistory(
      (t_us) => {
        playhead.pause();
        playhead.seek(t_us);
      },
      () => {
        this.choose(null);
        this.floor.focus();
      },
    );
    const deck = html("div", { class: "deck" }, this.ticket.element, this.timeline.element);
    const heading = html("h2", { class: "unseen" }, "Replay");
    this.element = html(
      "section",
      { class: "stage", hidden: "" },
      heading,
      this.floor.element,
      deck,
    );
  }

  /** The chosen ticket stays chosen: the same number is the same ticket in another scenario. */
  show(scene: Scene | null): void {
    const involvesHistory = scene?.meta.is_history || this.scene?.meta.is_history;
    const isUnrelated = involvesHistory && scene?.meta.hash !== this.scene?.meta.hash;
    this.scene = scene;
    this.element.hidden = !scene;
    if (!scene) return;
    this.floor.show(scene);
    this.timeline.show(scene);
    this.choose(isUnrelated ? null : this.chosen);
    if (isUnrelated) this.playhead.setSpeed(scene.meta.horizon_us > 4 * WEEK ? DAY : HOUR);
  }

  markForks(forks: Fork[], open_us: number | null): void {
    this.timeline.scrubber.markForks(forks, open_us);
  }

  draw(): void {
    if (!this.scene) return;
    this.floor.draw(this.playhead.t_us, this.playhead.playing);
    this.ticket.draw(this.playhead.t_us);
    this.timeline.draw();
  }

  destroy(): void {
    this.floor.destroy();
    this.timeline.destroy();
  }

  private choose(id: number | null): void {
    this.chosen = id;
    if (!this.scene) return;
    const choice = id === null ? null : { id, history: this.scene.history(id) };
    this.floor.highlight(choice);
    this.ticket.show(this.scene, choice);
    this.draw();
  }
}

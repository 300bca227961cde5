// The transport: play, step and speed, the clocks, and the scrubber beneath them.

import {
  button,
  html,
  icon,
  iconButton,
  setAttributes,
  setAvailable,
  setText,
  withSeparators,
} from "../../bridge/dom.ts";
import {
  DAY,
  dateAndTime,
  elapsed,
  HOUR,
  MINUTE,
  SECOND,
  stopwatch,
  WEEK,
  weekday,
} from "../../bridge/durations.ts";
import type { ForkBar } from "../contract.ts";
import type { Scene } from "../scene.ts";
import type { Playhead } from "./playhead.ts";
import { Scrubber } from "./scrubber.ts";
import { clocksOf, unshifted } from "./zone.ts";
import { type Span, widthOf } from "./zoom.ts";

const SPEEDS: [label: string, speed: number][] = [
  ["1 min/s", MINUTE],
  ["1 h/s", HOUR],
  ["1 day/s", DAY],
  ["1 wk/s", WEEK],
];
// The last speed is offered only where a day a second would take minutes.
const LONG_RUN = 26 * WEEK;
const DATE_PX = 204;

function reading(label: Node | string, ...value: (Node | string)[]): HTMLElement {
  return html("div", {}, html("dt", {}, label), html("dd", {}, ...value));
}

export class Timeline {
  readonly element: HTMLElement;
  private scenes: Scene[] = [];
  private local = unshifted;
  readonly scrubber: Scrubber;
  private readonly play = button({ class: "primary" }, () => this.playhead.toggle());
  private readonly back = iconButton("back", "Previous event", () => this.stepEvent(-1));
  private readonly forward = iconButton("forward", "Next event", () => this.stepEvent(1));
  private readonly speeds = SPEEDS.map(([label, speed]) =>
    button({}, () => this.playhead.setSpeed(speed), label),
  );
  private readonly speedGroup = html("div", {
    class: "joined speeds",
    role: "group",
    "aria-label": "Speed",
  });
  private readonly clock = html("strong", { "data-testid": "clock" });
  private readonly clockName = html("span");
  private readonly day = html("span");
  private readonly wall = html("span", { "data-testid": "wall-clock" });
  private readonly ratio = html("span", { "data-testid": "ratio" });
  private readonly replayed = html("span", { "data-testid": "events-replayed" });

  constructor(
    private readonly playhead: Playhead,
    private readonly forkBar: ForkBar | null,
    onZoom: (span: Span) => void,
    sliderName = "Simulation time",
  ) {
    this.scrubber = new Scrubber(playhead, onZoom, sliderName);
    const transport = html(
      "div",
      { class: "transport" },
      this.play,
      html("div", { class: "joined" }, this.back, this.forward),
      this.speedGroup,
      html(
        "dl",
        { class: "readings" },
        reading(this.clockName, this.clock, " ", this.day),
        reading("Wall clock", this.wall),
        reading("Ratio", this.ratio),
        reading("Events replayed", this.replayed),
      ),
      forkBar ? html("div", { class: "fork-start" }, forkBar.button) : "",
      this.scrubber.zoomButtons,
    );
    const attributes = { class: "timeline", role: "group", "aria-label": "Timeline" };
    this.element = html("div", attributes, transport, this.scrubber.element, forkBar?.chips ?? "");
  }

  /** The first scene gives the scale. The events of all are counted and stepped through. */
  show(scene: Scene, ...others: Scene[]): void {
    this.scenes = [scene, ...others];
    this.scrubber.show(scene.meta);
    // The readings have fixed room, so that one which changes lays out nothing but itself.
    const { horizon_us, epoch_ms, is_history } = scene.meta;
    const { zone, local } = clocksOf(scene.meta);
    this.local = local;
    const clock_px = epoch_ms === null ? 11 * elapsed(horizon_us, true).length + 21 : DATE_PX;
    const undated = is_history ? "Clock" : "Simulated clock";
    setText(this.clockName, epoch_ms === null || !zone ? undated : `Date, ${zone}`);
    const offered = horizon_us > LONG_RUN ? this.speeds : this.speeds.slice(0, -1);
    if (offered.length !== this.speedGroup.childElementCount) {
      this.speedGroup.replaceChildren(...offered);
      if (this.playhead.speed > DAY) this.playhead.setSpeed(DAY);
    }
    const digits = 2 * withSeparators(this.total((each) => each.length)).length + " of ".length;
    this.element.style.setProperty("--clock-width", `${clock_px}px`);
    const isRoomy = epoch_ms !== null || horizon_us > LONG_RUN;
    this.element.style.setProperty("--reading-width", isRoomy ? "64px" : "52px");
    this.element.style.setProperty("--count-width", `max(88px, ${0.56 * digits}em)`);
  }

  draw(): void {
    if (this.scenes.length === 0) return;
    const { t_us, speed, playing, wall_ms } = this.playhead;
    const action = playing ? "Pause" : "Play";
    if (this.play.textContent !== action) {
      this.play.replaceChildren(icon(playing ? "pause" : "play"), action);
    }
    this.speeds.forEach((choice, index) => {
      setAttributes(choice, { "aria-pressed": `${SPEEDS[index][1] === speed}` });
    });
    this.scrubber.draw();
    this.forkBar?.draw();
    const seconds = speed < HOUR || widthOf(this.scrubber.span) < 4 * HOUR;
    const { epoch_ms } = this.scenes[0].meta;
    const local_us = this.local(t_us);
    const [date, time] = epoch_ms === null ? [] : dateAndTime(local_us, epoch_ms, seconds);
    setText(this.clock, date ?? elapsed(t_us, seconds));
    setText(
      this.day,
      time && seconds ? time : `${weekday(local_us, epoch_ms)} ${time ?? ""}`.trim(),
    );
    setText(this.wall, stopwatch(wall_ms));
    setText(this.ratio, `${withSeparators(speed / SECOND)}×`);
    const replayed = this.total((scene) => scene.replayed(t_us));
    const events = this.total((scene) => scene.length);
    setText(this.replayed, `${withSeparators(replayed)} of ${withSeparators(events)}`);
    setAvailable(this.back, t_us > 0);
    setAvailable(this.forward, replayed < events);
  }

  destroy(): void {
    this.scrubber.destroy();
  }

  private total(count: (scene: Scene) => number): number {
    return this.scenes.reduce((sum, scene) => sum + count(scene), 0);
  }

  /** Events of one instant are one step, because the state between them is not a moment. */
  private stepEvent(direction: 1 | -1): void {
    this.playhead.pause();
    const { t_us } = this.playhead;
    const times = this.scenes.flatMap((scene) => {
      const index = direction > 0 ? scene.replayed(t_us) : scene.replayed(t_us - 1) - 1;
      return scene.events.t_us[index] ?? [];
    });
    // With no later event this is Infinity, which the playhead ignores.
    this.playhead.seek(direction > 0 ? Math.min(...times) : Math.max(0, ...times));
  }
}

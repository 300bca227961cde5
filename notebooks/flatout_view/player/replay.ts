// The whole view, which needs no notebook: give it a scene and it replays it.

import { themed } from "../bridge/bridge.ts";
import { html } from "../bridge/dom.ts";
import { namePart } from "../bridge/navigation.ts";
import { page } from "../bridge/page.ts";
import { watchTheme } from "../bridge/theme.ts";
import controls from "../controls/controls.css";
import { Controls } from "../controls/controls.ts";
import { ForkBar } from "../controls/fork-bar.ts";
import forks from "../controls/forks.css";
import { type Python, RequestPacer } from "../controls/requests.ts";
import { TeamPicker } from "../controls/team-picker.ts";
import { ChartDock } from "../replay/chart-dock.ts";
import type { MountCharts, Notice } from "../replay/contract.ts";
import { floorSheet } from "../replay/floor/sheet.ts";
import { Runs } from "../replay/runs.ts";
import { Scene } from "../replay/scene.ts";
import { Stage } from "../replay/stage.ts";
import { Playhead } from "../replay/timeline/playhead.ts";
import timeline from "../replay/timeline/timeline.css";
import { chartsFold } from "./charts-fold.ts";
import type { Panel } from "./contract.ts";
import layout from "./layout.css";
import { Share } from "./share.ts";
import summary from "./summary.css";
import { Summary } from "./summary.ts";
import { awaitedSlot, invitations, type Logs, slot, Views } from "./views.ts";

export interface ReplayOptions extends Python, Logs {
  /** Resolves once Python has taken all that was asked; at once if it is not live. */
  caughtUp(): Promise<unknown>;
  /** The playhead has come to rest. */
  onSettle(t_us: number): void;
  /** Whether a run is on screen, charts and all, with no request outstanding. */
  onReady(ready: boolean): void;
}

const NO_PANEL: Panel = {
  title: "",
  question: "",
  examples: [],
  headline: "",
  no_effect: "",
  figures: [],
  controls: [],
  forks: [],
  epoch_ms: null,
  notices: [],
  query: null,
  hash: "",
  run: 0,
  step: "",
  opened: false,
  needs_code: false,
};

export class Replay {
  readonly pacer: RequestPacer;
  readonly views: Views;
  private scene: Scene | null = null;
  private runs: Runs | null = null;
  private panel = NO_PANEL;
  private fork_us: number | null = null;
  private ready = false;
  private chartsFollowed = Promise.resolve();
  private readonly mounted = new AbortController();
  private readonly playhead = new Playhead(
    () => this.draw(),
    () => this.settle(),
  );
  private readonly picker = new TeamPicker((query) => {
    this.controls.fork(null);
    this.pacer.restart(query);
  }, this.mounted.signal);
  private readonly forkBar = new ForkBar(
    this.playhead,
    (t_us) => {
      this.controls.fork(t_us);
      this.controls.focus();
    },
    (key) => this.pacer.edit([[key, null]]),
  );
  private readonly charts = new ChartDock(
    (t_us) => this.playhead.seek(t_us),
    (run) => this.pacer.edit([["run", `${run}`]]),
    () => this.report(),
  );
  private readonly stage = new Stage(this.playhead, this.forkBar, (span) => this.charts.zoom(span));
  private readonly share: Share;
  private readonly summary: Summary;
  private readonly controls: Controls;
  private readonly content: HTMLElement;

  /** A child of `host` with `slot="status"` is shown beside the run's hash. */
  constructor(
    host: HTMLElement,
    private readonly options: ReplayOptions,
  ) {
    const { signal } = this.mounted;
    this.pacer = new RequestPacer(options, () => this.showRequests());
    this.share = new Share({ ...options, pacer: this.pacer, t_us: () => this.t_us }, signal);
    this.controls = new Controls(this.pacer, (fork_us) => this.markFork(fork_us));
    const content = themed(host, signal, summary, controls, floorSheet, timeline, forks, layout);
    this.views = new Views(host, content, options, signal);
    const { navigation } = this.views;
    this.summary = new Summary(this.share, this.picker.element, navigation, () =>
      this.views.backToModel(),
    );
    content.append(
      this.summary.bar,
      html(
        "div",
        { class: "rail" },
        invitations(this.views),
        this.summary.choice,
        this.controls.element,
        slot("model", "The model's text comes with Python."),
      ),
      html(
        "div",
        { class: "middle" },
        awaitedSlot("describe", "This opens in a moment, once Python has started.", signal),
        slot("history", "Your team's history can be read once Python has started."),
        slot("explain", "The explainer opens once Python has started."),
        this.summary.element,
        slot("questions", "Questions can be asked once Python has started."),
        this.stage.element,
        chartsFold(content, signal),
        this.charts.element,
        ...["forecast", "tables", "files"].map((name) => slot(name)),
      ),
    );
    this.content = content;
    namePart("replay", this.summary.headline, signal);
    const stopWatchingTheme = watchTheme(({ dark, fromPage }) => {
      content.classList.toggle("own-background", dark && !fromPage);
      this.charts.theme(dark);
    });
    signal.addEventListener("abort", stopWatchingTheme);
  }

  get t_us(): number {
    return this.playhead.t_us;
  }

  /** Takes the bytes of `pack_scene`; none means that there is nothing to draw yet. */
  setScene(packed: DataView, ghost?: DataView): void {
    this.scene = packed.byteLength > 0 ? new Scene(packed) : null;
    if (!this.scene) this.playhead.pause();
    this.playhead.setHorizon(this.scene?.meta.horizon_us ?? Number.POSITIVE_INFINITY);
    this.stage.show(this.scene);
    this.charts.show(this.scene, ghost?.byteLength ? new Scene(ghost) : null);
    this.controls.limitFork(this.playhead.horizon_us);
    this.summary.showHash(this.scene?.meta.hash ?? null);
    this.report();
  }

  /** Takes the bytes of `pack_runs`; none means that there are no replications. */
  async setRuns(packed: DataView): Promise<void> {
    this.runs = packed.byteLength > 0 ? new Runs(packed) : null;
    this.summary.show(this.panel, this.runs);
    await this.charts.showRuns(this.runs, this.panel.run);
    this.report();
  }

  setPanel(given: Partial<Panel>): void {
    const panel = { ...NO_PANEL, ...given };
    if (panel.query !== this.panel.query || panel.opened) this.pacer.refusal = null;
    this.panel = panel;
    this.pacer.query = panel.query ?? "";
    this.content.classList.toggle("has-controls", panel.controls.length > 0);
    this.content.classList.toggle("opened", panel.opened);
    this.views.showOpened(panel.opened);
    this.views.navigation.hidden = panel.query === null;
    if (panel.query !== null) page.playhead_us = () => this.t_us;
    this.summary.show(panel, this.runs);
    this.charts.showRuns(this.runs, panel.run);
    this.picker.show(panel, this.pacer.isRestarting);
    this.controls.show(panel);
    const forkable = panel.controls.some(({ steps }) => steps);
    if (!forkable) this.controls.fork(null);
    this.forkBar.show(panel, forkable);
    this.stage.markForks(panel.forks, this.fork_us);
    this.share.show(panel);
    this.report();
  }

  /** The mounter is handed in so that the replay can be on screen before Vega has loaded. */
  setCharts(mountCharts: MountCharts, specs: Record<string, object>): void {
    this.charts.mount(mountCharts, specs);
    this.report();
  }

  /** The floor is drawn at once, and the charts by the time that the promise resolves. */
  seek(t_us: number): Promise<void> {
    this.playhead.seek(t_us);
    return this.chartsFollowed;
  }

  /** The page's address, once it holds all that was typed. */
  address(): Promise<string> {
    return this.share.ownAddress();
  }

  destroy(): void {
    this.mounted.abort();
    for (const part of [this.playhead, this.stage, this.charts]) part.destroy();
    this.content.remove();
  }

  private showRequests(): void {
    page.editsAnswered = this.pacer.answered;
    if (this.pacer.busy) this.summary.forgetDismissed();
    this.picker.show(this.panel, this.pacer.isRestarting);
    this.content.classList.toggle("outdated", this.pacer.isRestarting);
    this.controls.draw();
    this.report();
  }

  private markFork(fork_us: number | null): void {
    this.fork_us = fork_us;
    this.stage.markForks(this.panel.forks, fork_us);
    // "Done" vanishes when it is pressed, and the focus must not vanish with it.
    if (fork_us === null && this.controls.element.matches(":focus-within")) {
      this.forkBar.button.focus({ preventScroll: true });
    }
  }

  private draw(): void {
    this.stage.draw();
    this.chartsFollowed = this.charts.seek(this.t_us);
  }

  private settle(): void {
    this.share.settle();
    this.options.onSettle(this.t_us);
  }

  private report(): void {
    const { failure, drawing } = this.charts;
    const { refusal, busy } = this.pacer;
    const own: Notice[] = failure ? [{ level: "error", text: failure }] : [];
    if (refusal && !busy && !this.controls.explainsRefusal) {
      own.push({ level: "error", text: `${refusal.text}. The last good run is still shown.` });
    }
    if (this.runs?.meta.problem) own.push({ level: "warning", text: this.runs.meta.problem });
    this.summary.showNotices([...this.panel.notices, ...own]);
    this.summary.showRunning(busy);
    const ready = this.scene !== null && !busy && !drawing;
    if (ready === this.ready) return;
    this.ready = ready;
    this.options.onReady(ready);
  }
}

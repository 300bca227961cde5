// Joins a replay to its widget. The replay may have been on screen for a while already: in the built
// site it is mounted before Python has loaded.

import type { AnyModel } from "@anywidget/types";
import { isInFragment, linkedQuery } from "../bridge/address.ts";
import { Bridge } from "../bridge/bridge.ts";
import { html } from "../bridge/dom.ts";
import { page } from "../bridge/page.ts";
import type { MountCharts } from "../replay/contract.ts";
import { Runs } from "../replay/runs.ts";
import type { Traits } from "./contract.ts";
import { Replay } from "./replay.ts";

/** What `first_view` in shown.py gives. */
export type FirstView = Omit<Traits, "charts">;

const runsDone = (packed: DataView) => (packed.byteLength > 0 ? new Runs(packed).meta.done : 0);

export class Binding {
  readonly replay: Replay;
  private readonly live = html("span", { slot: "status", "data-testid": "notebook-ready" }, "Live");
  private onLive = () => {};
  /** Resolves when the notebook's run is first on screen. */
  readonly whenLive = new Promise<void>((resolve) => {
    this.onLive = resolve;
  });
  private bridge: Bridge<Traits> | null = null;
  private onConnect = () => {};
  private readonly connected = new Promise<void>((resolve) => {
    this.onConnect = resolve;
  });
  /** Set while Python's run is older than what the reader asked for before it was live. */
  private catchUp: (() => void) | null = null;
  private agreed_us: number | null = null;
  private ready = false;
  /** What was shown before Python was live, for as long as that scenario stays. */
  private first: FirstView | null = null;

  constructor(private readonly host: HTMLElement) {
    this.replay = new Replay(host, {
      ready: () => this.connected,
      run: async (query, step) => {
        let rested: Promise<unknown> | undefined;
        page.rest = () => {
          rested ??= this.bridge?.call("rest");
          return rested;
        };
        try {
          await this.bridge?.call("edit", { query, step });
        } finally {
          const { catchUp } = this;
          this.catchUp = null;
          catchUp?.();
        }
      },
      caughtUp: async () => {
        if (!this.bridge) return;
        await Promise.all([this.replay.pacer.answered, page.callsSent]);
        await this.bridge.call("rest");
      },
      closeLog: () => this.bridge?.call("close_log"),
      reopenHistory: async () => {
        await this.replay.pacer.answered;
        this.bridge?.call("reopen_history", { run_time_us: this.replay.t_us });
      },
      onSettle: (t_us) => {
        if (t_us === this.agreed_us) return;
        this.agreed_us = t_us;
        this.bridge?.set("time_us", t_us);
      },
      onReady: (ready) => {
        this.ready = ready;
        this.markLive();
      },
    });
  }

  showFirst(view: FirstView): void {
    this.first = view;
    this.replay.seek(view.time_us);
    this.replay.setScene(view.scene, view.ghost);
    this.replay.setRuns(view.runs);
    this.replay.setPanel(view.panel);
  }

  showFirstRuns(runs: DataView): void {
    if (!this.first) return;
    this.first.runs = runs;
    this.replay.setRuns(runs);
  }

  /**
   * Without `mountCharts`, the charts are left as they are. After `showFirst`, the playhead on
   * screen stands. Returns the function that lets go of the model.
   */
  connect(model: AnyModel, mountCharts: MountCharts | null): () => void {
    const { replay } = this;
    const takingOver = this.first !== null;
    const bridge = new Bridge<Traits>(model, true);
    this.bridge = bridge;
    if (bridge.get("has_views")) replay.views.start();
    if (takingOver) {
      this.agreed_us = replay.t_us;
      bridge.set("time_us", replay.t_us);
    }
    if (bridge.get("panel").query && isInFragment(location.href) && !replay.pacer.busy) {
      replay.pacer.restart(linkedQuery(location.href), takingOver ? "back" : "link");
    }
    if (replay.pacer.busy) this.catchUp = () => apply();
    let drawn: DataView[] = [];
    // The two scenes are drawn together, and once.
    const setScenes = () => {
      const scenes = [bridge.get("scene"), bridge.get("ghost")];
      if (scenes.some((scene, at) => scene !== drawn[at])) replay.setScene(scenes[0], scenes[1]);
      drawn = scenes;
    };
    const first = () => {
      const { query, opened } = bridge.get("panel");
      if (opened || query !== this.first?.panel.query) this.first = null;
      return this.first;
    };
    // A seek is applied after the scene, whose horizon bounds it, and the panel comes last.
    const apply = bridge.watch(
      {
        charts: (specs) => mountCharts && replay.setCharts(mountCharts, specs),
        ghost: setScenes,
        scene: setScenes,
        runs: (packed) => {
          // Python makes the same runs again, and the bands must not shrink meanwhile.
          const shown = first()?.runs;
          replay.setRuns(shown && runsDone(shown) > runsDone(packed) ? shown : packed);
        },
        time_us: (t_us) => {
          // Our own time coming back must not pull a playhead that has moved on.
          if (t_us === this.agreed_us) return;
          this.agreed_us = t_us;
          replay.seek(t_us);
        },
        // Python reads the address after the view has mended it, so it finds no fault to tell of.
        panel: (panel) =>
          replay.setPanel({ ...panel, notices: (first()?.panel ?? panel).notices ?? [] }),
      },
      () => !this.catchUp,
    );
    this.onConnect();
    this.markLive();

    return () => {
      bridge.close();
      page.rest = undefined;
      if (this.bridge === bridge) this.bridge = null;
      this.markLive();
    };
  }

  private markLive(): void {
    if (this.ready && this.bridge) {
      this.host.append(this.live);
      this.onLive();
    } else this.live.remove();
  }
}

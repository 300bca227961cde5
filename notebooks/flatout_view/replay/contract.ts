// What the replay's parts are given, whatever holds them.

import type { Runs } from "./runs.ts";
import type { Scene } from "./scene.ts";

/** A change during the run, as the timeline marks it. One without a key is the model's own. */
export interface Fork {
  key: string | null;
  at_us: number;
}

/** What the timeline has room for: a button among its own, and chips beneath it. */
export interface ForkBar {
  button: HTMLElement;
  chips: HTMLElement;
  draw(): void;
}

export interface Notice {
  level: "info" | "warning" | "error";
  text: string;
}

/** Already formatted. */
export interface Figure {
  label: string;
  value: string;
  note: string;
  /** Half of a mean's 95% interval, such as "± 0.3"; empty for one run's figure. */
}

/** The charts, which replay/charts/ draws and the replay drives. */
export interface Charts {
  show(scene: Scene, ghost: Scene | null): Promise<void>;
  showRuns(runs: Runs | null, replayed: number): Promise<void>;
  /** Called on every frame: it must be cheap, and drawn when its promise resolves. */
  seek(t_us: number): Promise<void>;
  /** The span of the timeline's zoom. */
  zoom(from_us: number, to_us: number): void;
  theme(dark: boolean): void;
  destroy(): void;
}

export type MountCharts = (
  host: HTMLElement,
  specs: Record<string, object>,
  onSeek: (t_us: number) => void,
  onChoose: (run: number) => void,
) => Charts;

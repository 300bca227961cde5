// Turns edits into requests, one in flight at a time: a dragged slider makes far more edits
// than Python can run, and only the latest matters.

import { exactDuration } from "../bridge/durations.ts";
import type { Control } from "./contract.ts";

/** The text of the setting that gives a control this value. */
export function settingText(control: Control, value: number | null): string {
  if (value === null) return "unlimited";
  if (control.period_us)
    return value > 0 ? exactDuration(Math.round(control.period_us / value)) : "none";
  // Plain decimals: a setting has no exponent, and 0.07 must not become 0.07000000000000001.
  const digits = { useGrouping: false, maximumFractionDigits: 12 };
  return (value / control.divisor).toLocaleString("en-US", digits) + control.suffix;
}

export interface Python {
  /** Resolves when there is someone to ask. Until then, edits gather. */
  ready(): Promise<unknown>;
  /** Resolves once the run is on screen, or rejects with what is wrong. */
  run(query: string, step: string): Promise<unknown>;
}

export class RequestPacer {
  /** That of the run on screen. */
  query = "";
  /** What was wrong with the last request, and the paths that it changed. */
  refusal: { paths: string[]; text: string } | null = null;
  /** Resolves when every edit so far has been answered. */
  answered = Promise.resolve();
  busy = false;
  // Edits are kept apart from the query, so that one which Python refuses is not sent again.
  private held = new Edits();
  private inFlight = new Edits();

  constructor(
    private readonly python: Python,
    private readonly onChange: () => void,
  ) {}

  /** Whether another scenario is on its way, to which the controls on screen do not belong. */
  get isRestarting(): boolean {
    return this.held.query !== null || this.inFlight.query !== null;
  }

  /** The scenario that the reader has asked for, which Python may have yet to run. */
  get wanted(): string {
    return this.held.appliedTo(this.inFlight.appliedTo(this.query));
  }

  /** Whether the run on screen has yet to take in an edit of `path`. */
  awaits(path: string): boolean {
    return this.held.changes.has(path) || this.inFlight.changes.has(path);
  }

  /** Sets each path to its text, or removes it for null. */
  edit(changes: [path: string, text: string | null][]): void {
    for (const [path, text] of changes) this.held.changes.set(path, text);
    this.start();
  }

  /** Asks for this scenario, in place of the one on screen and any edits not yet sent. */
  restart(query: string, step = ""): void {
    this.held = new Edits(query, step);
    this.start();
  }

  private start(): void {
    if (!this.busy) {
      this.busy = true;
      this.answered = this.send();
    }
    this.onChange();
  }

  private async send(): Promise<void> {
    while (this.busy) {
      await this.python.ready();
      [this.inFlight, this.held] = [this.held, new Edits()];
      const { changes, query, step } = this.inFlight;
      const paths = [...changes.keys()];
      this.refusal = await this.python
        .run(this.inFlight.appliedTo(this.query), query === null ? `set ${paths}` : step)
        .then(
          () => null,
          (error: Error) => ({ paths, text: error.message }),
        );
      this.inFlight = new Edits();
      this.busy = this.held.query !== null || this.held.changes.size > 0;
      this.onChange();
    }
  }
}

class Edits {
  readonly changes = new Map<string, string | null>();

  /** With a `query`, the changes are to that scenario. */
  constructor(
    readonly query: string | null = null,
    readonly step = "",
  ) {}

  appliedTo(query: string): string {
    const settings = new URLSearchParams(this.query ?? query);
    for (const [path, text] of this.changes) {
      if (text === null) settings.delete(path);
      else settings.set(path, text);
    }
    return settings.toString();
  }
}

// What Python and the view tell each other. replay/widget.py and player.py have the matching traits.

import type { Choices } from "../controls/contract.ts";
import type { Figure, Notice } from "../replay/contract.ts";

/** Everything around the replay. All of its text is plain text, never markup. */
export interface Panel extends Choices {
  /** What the model asks; may be empty. */
  question: string;
  headline: string;
  /** Why the latest settings ship no more; may be empty. */
  no_effect: string;
  /** Like the headline, of the replayed run alone. The replications bring their own. */
  figures: Figure[];
  notices: Notice[];
  /** Of the scenario's run. */
  hash: string;
  /** Which of the replications is replayed. */
  run: number;
  /** Whether the notebook's `simulate` was changed, so that the query alone gives another run. */
  needs_code: boolean;
}

export interface Traits {
  /** Python to view. */
  scene: DataView;
  /** The scene of the same scenario without its forks; empty when it has none. */
  ghost: DataView;
  /** The replications so far; empty for an opened log. */
  runs: DataView;
  /** A bare replay has only the words. */
  panel: Partial<Panel>;
  /** Vega-Lite specs without data, in the order in which they are shown. */
  charts: Record<string, object>;
  has_views?: boolean;
  /** Both ways: the playhead, sent to Python only when it settles. */
  time_us: number;
}

// What Python and the section tell each other. flatout_view/history/widget.py has the traits.

/** From top to bottom. */
export const PARTS = [
  "welcome",
  "understood",
  "replay",
  "people",
  "stale_fit",
  "fit",
  "what_ifs",
  "option",
  "use",
  "cut",
  "stale_backtest",
  "backtest",
] as const;
export type Part = (typeof PARTS)[number];

export interface Fetch {
  is_busy: boolean;
  text: string;
  /** The share that is done, if that is known. */
  share: number | null;
  problem: string;
  /** How many fetches have brought something. */
  ended: number;
  /** The keys of a link to the fetched history, while that is the one in hand. */
  link: string;
}

export interface Traits {
  fetch: Fetch;
  most_bytes: number;
  /** Markup, in which Python has escaped every text. */
  parts: Partial<Record<Part, string>>;
}

/** A `data-act`, with the fields of every form by its own, and the name of a changed one. */
export interface Action {
  name: string;
  forms?: Record<string, [string, string][]>;
  changed?: string;
}

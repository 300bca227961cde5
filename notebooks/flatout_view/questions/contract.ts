// What Python tells the tabs. widget.py and form.py have the same types.

export interface Choice {
  value: string;
  label: string;
}

/** One control of a tab, which edits one key of the link. */
export interface Field {
  kind: "text" | "choice" | "list" | "axes";
  key: string;
  label: string;
  /** The key's values in force, defaults included. */
  values: string[];
  /** What can be picked with one click. An axis's choice is `PATH=VALUES`. */
  choices: Choice[];
  /** Each option in force, or each axis's path, in people's words, and perhaps a gloss. Empty if unreadable. */
  words: Record<string, string[]>;
  /** Options that lack only the reader's value, each with the value that the model has. */
  own: (Choice & { now: string })[];
  placeholder: string;
  /** How many values the key may have. */
  most: number;
}

export interface Form {
  /** The question, as a link's query. */
  query: string;
  intro: string;
  fields: Field[];
}

export type Action =
  | ["load", { settings: Record<string, string> }]
  | ["pair", { option: number }]
  | ["download", { suffix: string; page: string }];

export interface Traits {
  tabs: Choice[];
  linked: string;
  form: Form;
  /** Markup in which Python has escaped every text. */
  answer: string;
  /** Whether that is still the answer to an earlier question. */
  stale: boolean;
  /** What a click loaded into the replay, while that is on screen. */
  loaded: string;
  /** Of long work, in words. */
  time_left: string;
  /** The scenes that are replayed side by side; empty when none are. */
  baseline: DataView;
  option: DataView;
  pair_title: string;
}

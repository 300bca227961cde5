// What the view of the model's text, its editor and widget.py tell each other.

/** Of one key. keys_help.py makes them. */
export interface KeyHelp {
  label: string;
  help: string;
  /** The type of what it holds, where that has keys. */
  inner: string;
  /** The list whose names it takes. */
  names: string;
  /** Whether those names are its own keys. */
  by_name: boolean;
  values: string[];
}

/** Each type's keys. */
export type Help = Record<string, Record<string, KeyHelp>>;

export interface SheetOptions {
  /** Those of the last good model, by list. */
  names(): Record<string, string[]>;
  onInput(): void;
  onLeave(): void;
}

/** Where the text is typed. */
export interface Sheet {
  read(): string;
  show(text: string, problem: string): void;
  focus(): void;
}

// What the panels and actions.py tell each other.

export type Path = string[];

export interface Week {
  text: string;
  /** [from, until) in minutes from Monday 00:00. */
  spans: [number, number][];
}

/** A time in microseconds, or a size. */
export interface Spread {
  shape: string;
  points: number[];
  mean: number;
}

/** The value of each type of field. Any may be null, if the field says what that means. */
export interface Values {
  number: number;
  /** From 0 to 1. */
  chance: number;
  flag: boolean;
  text: string;
  date: string;
  choice: string;
  names: string[];
  duration: number;
  time: Spread;
  size: Spread;
  rate: { counts: Record<string, number>; period: string };
  hours: Week;
  departures: Week;
  /** Each range's first and last day. */
  holidays: [string, string][];
  /** Whether it is switched on. */
  group: boolean;
}

export interface Field<Type extends keyof Values = keyof Values> {
  path: Path;
  label: string;
  type: Type;
  value: Values[Type] | null;
  help: string;
  unit: string;
  /** What an empty value means. Without it, the value cannot be emptied. */
  absent: string;
  /** Whether it is shown unasked. */
  main: boolean;
  /** Where its value came from, such as "assumed". */
  mark: string;
  /** Each value, and what it is called. */
  options: [string, string][];
  fields: Field[];
  /** What a group gets when it is switched on, or a number when it is emptied. */
  first: unknown;
}

/** Gives a field a value as a model's text would hold it, or removes it with null. */
export type Edit = (path: Path, value: unknown) => void;

export interface Traits {
  paths: Record<string, string>;
  /** Of the scenario on screen. */
  query: string;
}

export interface Panel {
  title: string;
  element: HTMLElement;
  /** `subject` is what the reader pressed, such as ["stations", "review"]. */
  open(subject: string[]): Promise<void>;
  focus(): void;
  /** The scenario has changed while the panel is open. */
  follow(): void;
}

/** What was wrong with the last edit. */
export interface Refusal {
  path: Path;
  text: string;
}

// What the controls are given. parameters.py makes them.

/** One parameter of the model. Its value is a setting's text, so Python alone parses it. */
export interface Control {
  /** The link's key: "seed", "horizon", "review.servers", "code.time.mean". */
  path: string;
  /** The station that it belongs to; -1 for the run as a whole. */
  station: number;
  /** Its heading: the station's name, "Run", a kind's name or "Pool NAME". */
  group: string;
  /** The list and the name of the group's part; both empty for the run. */
  part: [string, string];
  label: string;
  /** null stands for `unlimited`. */
  value: number | null;
  /** Shown beside the number: "min", "days", "%", or "" for a count. */
  unit: string;
  /** The setting's text is `value / divisor` followed by `suffix`: 25 % is "0.25", 45 min "45m". */
  divisor: number;
  suffix: string;
  /** Not 0 for a rate: so many in this time. Its setting is the gap between two. */
  period_us: number;
  /** The slider's range. A typed number may lie outside it. */
  min: number;
  max: number;
  step: number;
  /** Whether `unlimited` is a value. */
  unlimited: boolean;
  /** Set for a parameter that is text, such as working hours. It is sent as typed; "" as "none". */
  text: string | null;
  /** What an empty text means. */
  placeholder: string;
  /** If there are any, the text is one of them. */
  options: string[];
  /** Set where the value is a list of the options instead, in this order. */
  ticked: string[] | null;
  /**
   * [from when, value] through the run, starting at 0; null if it cannot change during a run.
   * A fork is the setting `PATH@TIME`, such as `review.servers@7d=2`.
   */
  steps: [number, number | null][] | null;
  /** Whether it is among the few that its group shows unasked. */
  main: boolean;
  /** The paths of the controls that its slider must not pass, as a median must not pass its p90. */
  at_least: string | null;
  at_most: string | null;
}

/** A change during the run. */
export interface Fork {
  /** Its key in the query, which removes it when deleted; null for one of the model's own. */
  key: string | null;
  at_us: number;
  /** Such as "2 reviewers". */
  text: string;
}

/** The scenario on screen, and what can be changed in it. */
export interface Choices {
  /** Choosing one asks for the query `example=NAME` alone. */
  examples: { name: string; title: string; chosen: boolean }[];
  controls: Control[];
  forks: Fork[];
  /** The model's `start`, from which a fork's date counts; null if it has none. */
  epoch_ms: number | null;
  /** The scenario as a link's query, without `t` or `hash`; null in someone's own notebook. */
  query: string | null;
  /** The model's name, or the opened file's. */
  title: string;
  /** What led here. Quick changes with one step are undone together; "back" and "link" never. */
  step: string;
  /** Whether a saved log or a history is on screen, in place of the scenario's run. */
  opened: boolean;
}

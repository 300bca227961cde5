// What Python and the section tell each other. widget.py has the traits, and asking.py the form.

export interface Subject {
  /** Whether a saved log or a history is on screen, in place of the model's run. */
  is_opened: boolean;
  /** A sentence that names what is on screen. */
  about: string;
  /** Of time 0, as 2027-01-04. */
  first_date: string | null;
  end_us: number;
  /** The playhead, and the same in words. */
  now_us: number;
  now: string;
  /** Each epic's name, and its text in the list. */
  epics: [string, string][];
  /** What each empty box stands for. */
  defaults: Record<string, string>;
}

/** The texts are markup, in which Python has escaped every name. */
export interface Traits {
  is_opened: boolean;
  /** Whether this device keeps the log on screen, or an "older" export of it, or neither. */
  kept: "this" | "older" | "";
  subject: Subject | null;
  answer: string;
  epics: string;
  open_now: string;
  timeline: string;
}

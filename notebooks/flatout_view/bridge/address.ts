// The address that restores a run, a moment in it and a question. flatout/scenario.py reads it.

import { exactDuration } from "./durations.ts";
import { page } from "./page.ts";

// marimo reads these keys itself: they belong to the page, never to a scenario.
const PRIVATE_KEYS = ["session_id", "access_token"];
const PAGE_KEYS = ["theme", "file", "show-code", "include-code", "kiosk", "view-as", "show-chrome"];
export const RESERVED_KEYS = [...PAGE_KEYS, ...PRIVATE_KEYS];
// What the tabs and the forecast ask of the scenario. Tests hold these to Python's.
const TAB_KEYS = [
  "ask",
  "option",
  "tolerance",
  "over",
  "metric",
  "hold",
  "target",
  "runs",
  "warmup",
];
const FORECAST_KEYS = [
  "forecast",
  "source",
  "by",
  "tickets",
  "share",
  "epic",
  "now",
  "from",
  "skip",
  "split",
  "since",
  "until",
];
// The repository whose history is asked about. No key can name a host.
const SOURCE_KEYS = ["repo", "opened", "enterprise", "choices"];
export const QUESTION_KEYS = ["view", ...SOURCE_KEYS, ...TAB_KEYS, ...FORECAST_KEYS];
// Hosts refuse long addresses, but are never sent the fragment. scenario.py has the same bound.
const LONGEST_QUERY = 4000;
const HASH_DIGITS = 16;

export interface Moment {
  query: string;
  t_us: number;
  /** Empty while the run has yet to be made. */
  hash: string;
}

type Pairs = [string, string][];

const fragmentOf = (url: URL) => new URLSearchParams(url.hash.slice(1));
const among = (pairs: Iterable<[string, string]>, keys: string[], wanted = true): Pairs =>
  [...pairs].filter(([key]) => keys.includes(key) === wanted);
const text = (...pairs: Pairs[]) => new URLSearchParams(pairs.flat()).toString();

/** Python never sees the fragment, so the view has to tell it of such a scenario. */
export const isInFragment = (address: string) => fragmentOf(new URL(address)).has("model");

/** The scenario of an address, with its `t` and `hash`. */
export function linkedQuery(address: string): string {
  const url = new URL(address);
  const pairs = isInFragment(address) ? fragmentOf(url) : url.searchParams;
  return text(among(pairs, [...RESERVED_KEYS, ...QUESTION_KEYS, "code"], false));
}

function withMoment(address: string, moment: Moment, keptKeys: string[]): string {
  const url = new URL(address);
  const [kept, question] = [keptKeys, QUESTION_KEYS].map((keys) => among(url.searchParams, keys));
  const scenario = new URLSearchParams(moment.query);
  const own = among(scenario, RESERVED_KEYS, false);
  const when: Pairs = [["t", exactDuration(moment.t_us)]];
  if (moment.hash) when.push(["hash", moment.hash.slice(0, HASH_DIGITS)]);
  const code = among(fragmentOf(url), ["code"]);
  if (moment.query.length > LONGEST_QUERY && scenario.has("model")) {
    url.search = text(kept, question);
    url.hash = text(code, own, when);
  } else {
    url.search = text(kept, own, question, when);
    if (isInFragment(address)) url.hash = text(code);
  }
  return url.href;
}

/** For the address bar, where marimo must still find its own keys after a reload. */
export function ownAddress(address: string, moment: Moment): string {
  return withMoment(address, moment, RESERVED_KEYS);
}

/** For someone else, who must not be handed this browser's session. */
export function sharedLink(address: string, moment: Moment): string {
  return withMoment(address, moment, PAGE_KEYS);
}

function withKeys(address: string, keys: string[], query: string): string {
  const url = new URL(address);
  url.search = text(among(url.searchParams, keys, false), [...new URLSearchParams(query)]);
  return url.href;
}

/** The same address with another question, which the replay then keeps in it and in its link. */
export const withQuestion = (address: string, query: string) => withKeys(address, TAB_KEYS, query);
export const withForecast = (address: string, query: string) =>
  withKeys(address, FORECAST_KEYS, query);

export const withView = (address: string, query: string) => withKeys(address, ["view"], query);

export const withSource = (address: string, query: string) => withKeys(address, SOURCE_KEYS, query);

export const linkedSource = (address: string) =>
  new URLSearchParams(among(new URL(address).searchParams, SOURCE_KEYS));

/** To a fetched history and what is asked of it, without the scenario. */
export function teamLink(address: string): string {
  const url = new URL(address);
  url.search = text(
    [["view", "team"]],
    among(url.searchParams, [...SOURCE_KEYS, ...FORECAST_KEYS]),
  );
  url.hash = "";
  return url.href;
}

export const linkedForecast = (address: string) =>
  new URLSearchParams(among(new URL(address).searchParams, FORECAST_KEYS));

type Step = "edit" | "log" | "view";

/** How many of the browser's entries lie between this one and the scenario before its last edit. */
const stepsSinceEdit = (): number => Number(history.state?.flatoutUndoes ?? 0);
const stepsToUndo = (): number => (history.state?.flatoutOpensLog ? 1 : stepsSinceEdit());

function marksAfter(step: Step) {
  const since = stepsSinceEdit();
  const flatoutUndoes = step === "edit" ? 1 : since && since + 1;
  return { flatoutUndoes, flatoutOpensLog: step === "log" };
}

/** After a `step`, the browser's Back returns to the address as it is now. Undo passes over views. */
export function setAddress(address: string, step?: Step): void {
  try {
    guardState();
    const state = { ...history.state, flatoutTeam: page.team };
    const isSame = address === location.href && page.team === history.state?.flatoutTeam;
    if (step) history.pushState({ ...state, ...marksAfter(step) }, "", address);
    else if (!isSame) history.replaceState(state, "", address);
  } catch {
    // A sandboxed frame may not change its address. The button still gives the link.
  }
}

/** marimo empties the entry's state as it starts, which would disable Undo after a reload. */
function guardState(): void {
  if (Object.hasOwn(history, "replaceState")) return;
  const replace = history.replaceState.bind(history);
  history.replaceState = (state, ...rest) => replace({ ...history.state, ...state }, ...rest);
}

export const canUndo = (): boolean => stepsToUndo() > 0;

export function undo(): void {
  page.isUndoing = canUndo();
  if (canUndo()) history.go(-stepsToUndo());
}

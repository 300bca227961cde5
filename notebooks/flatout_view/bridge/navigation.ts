// The way round the page. Each part is another widget, and may not have loaded yet.

import { page } from "./page.ts";

const EVENT = "flatout-go";
const VIEW_EVENT = "flatout-view";
const ASK_EVENT = "flatout-ask";
const FRAME_EVENT = "flatout-frame";

/** A part that is not there yet is gone to when it comes. */
export function goTo(part: string): void {
  page.wanted = part;
  dispatchEvent(new Event(VIEW_EVENT));
  dispatchEvent(new Event(EVENT));
}

/** The interview, a part's form or the saved teams: see describe/panels.ts. */
export function openPanel(...subject: string[]): void {
  page.subject = subject;
  goTo("describe");
}

/** Opens a tab with this question, which is a link's query. */
export function askQuestion(query: string): void {
  dispatchEvent(new CustomEvent(ASK_EVENT, { detail: query }));
  goTo("decide");
}

export function onQuestion(listener: (query: string) => void, signal: AbortSignal): void {
  addEventListener(ASK_EVENT, (event) => listener((event as CustomEvent).detail), { signal });
}

/** `listener` is heard first, so that it can show the view that holds the part. */
export function beforeGoing(listener: (part: string) => void, signal: AbortSignal): void {
  addEventListener(VIEW_EVENT, () => listener(page.wanted as string), { signal });
}

/** Makes `element` the part of that name. `open` may unfold it first. */
export function namePart(
  part: string,
  element: HTMLElement,
  signal: AbortSignal,
  open?: () => unknown,
): void {
  const arrive = async () => {
    if (page.wanted !== part) return;
    page.wanted = undefined;
    await open?.();
    bringIntoSight(element);
    element.focus({ preventScroll: true });
  };
  element.tabIndex = -1;
  element.classList.add("part-of-page");
  addEventListener(EVENT, arrive, { signal });
  requestAnimationFrame(arrive);
}

/** What a link asked for may be far down the page, but a reader who has begun must not be moved. */
export function showLinked(element: HTMLElement): void {
  if (scrollY > 0 || navigator.userActivation?.hasBeenActive) return;
  requestAnimationFrame(() => bringIntoSight(element));
}

function bringIntoSight(element: HTMLElement): void {
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) element.scrollIntoView();
}

/** From now on, every widget goes into its slot of `frame`. */
export function offerFrame(frame: HTMLElement): void {
  page.frame = frame;
  dispatchEvent(new Event(FRAME_EVENT));
}

/** Without a frame, as in the editor, `host` stays in its cell. */
export function dock(host: HTMLElement, slot: string, signal: AbortSignal): void {
  const enter = () => page.frame?.append(Object.assign(host, { slot }));
  addEventListener(FRAME_EVENT, enter, { signal });
  enter();
}

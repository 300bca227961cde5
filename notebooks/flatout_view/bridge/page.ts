// What the widgets of one page share. Each is a bundle of its own, so it hangs on the window.

interface Page {
  /** Resolves once Python has answered every edit of the scenario that was made so far. */
  editsAnswered?: Promise<void>;
  /** Resolves once every call of the other widgets is on its way to Python. */
  callsSent?: Promise<void>;
  /** Set by an edit. Resolves once the notebook's cells, and so the other widgets, have it too. */
  rest?: () => Promise<unknown> | undefined;
  /** In the app, the element whose slots take the other widgets. */
  frame?: HTMLElement;
  /** The playhead of the main replay. */
  playhead_us?: () => number;
  /** In the editor, a link that holds the notebook's code too. */
  shareNotebook?: () => Promise<string>;
  /** The part that the reader asked for, until it is there to go to. */
  wanted?: string;
  /** The panel of "describe" that the reader asked for, and what it is to show. */
  subject?: string[];
  /** The id of the reader's team that is on screen. */
  team?: string;
  /** The team whose scenario is on its way. Without a query, it is the interview's next. */
  nextTeam?: { id: string; query?: string };
  /** Set by Undo, to tell it from the browser's Back. */
  isUndoing?: boolean;
  /** Resolves with what is wrong with the model's text as it was typed; "" if nothing is. */
  textProblem?: () => Promise<string>;
  /** What the browser's storage has refused. */
  unstored?: Map<string, string | null>;
  /** The elements whose shadow roots are ours. */
  hosts?: WeakSet<EventTarget>;
}

const shared = globalThis as { flatoutPage?: Page };
shared.flatoutPage ??= {};
export const page = shared.flatoutPage;

/**
 * A press first commits what was typed, in any widget. A box that lost the focus as the button went
 * down could move or replace that button before it came up, and the press would be lost.
 */
export function commitTypingOnPress(host: HTMLElement): void {
  if (!page.hosts) {
    addEventListener(
      "mousedown",
      (event) => pressWhileTyping(event) && event.preventDefault(),
      true,
    );
    addEventListener(
      "click",
      (event) => pressWhileTyping(event)?.focus({ preventScroll: true }),
      true,
    );
  }
  page.hosts ??= new WeakSet();
  page.hosts.add(host);
}

/** The button that is pressed, if one of our boxes has the focus. */
function pressWhileTyping(event: Event): HTMLElement | undefined {
  let [focused, isOurs] = [document.activeElement, false];
  while (focused?.shadowRoot?.activeElement) {
    isOurs ||= Boolean(page.hosts?.has(focused));
    focused = focused.shadowRoot.activeElement;
  }
  if (
    !isOurs ||
    !focused?.matches("textarea, [contenteditable], input:not([type=range], [type=file])")
  )
    return;
  // Enter in a form clicks its button, and the focus should stay in the box.
  if (event.type === "click" && (event as MouseEvent).detail === 0) return;
  return event.composedPath().find((each) => each instanceof HTMLButtonElement);
}

// Beside an open answer, and in Your team, the charts fold away, so that a view keeps to two screens.

import { button, setText } from "../bridge/dom.ts";

const ANSWERS = '[name="questions"], [name="forecast"]';
// A closed part is one strip, or on a phone a few.
const OPEN_PX = 240;

/** layout.css shows the button only where the charts are folded. */
export function chartsFold(content: HTMLElement, signal: AbortSignal): HTMLElement {
  const show = (isShown: boolean) => {
    content.classList.toggle("with-charts", isShown);
    toggle.ariaExpanded = `${isShown}`;
    setText(toggle, isShown ? "Hide the charts" : "Show the charts");
  };
  const toggle = button({ class: "charts-fold" }, () => show(toggle.ariaExpanded !== "true"));
  show(false);

  const open = new Set<Element>();
  const sizes = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      if (contentRect.height > OPEN_PX) open.add(target);
      else open.delete(target);
    }
    // A part below the charts must stay where the reader sees it.
    const kept = entries[0].target;
    const { top } = kept.getBoundingClientRect();
    content.classList.toggle("answering", open.size > 0);
    if (top < innerHeight) scrollBy(0, kept.getBoundingClientRect().top - top);
  });
  queueMicrotask(() => {
    for (const slot of content.querySelectorAll(ANSWERS)) sizes.observe(slot);
  });
  signal.addEventListener("abort", () => sizes.disconnect());
  return toggle;
}

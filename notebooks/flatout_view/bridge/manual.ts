// Links to the manual, which only Flatout's own built site has.

import { html } from "./dom.ts";

const home = () => document.querySelector<HTMLLinkElement>("link[rel=help]")?.href;

export function manualLink(): HTMLElement | "" {
  const href = home();
  return href ? html("a", { href, target: "_blank" }, "Manual") : "";
}

/** `page` is below the manual's docs/. A test reads each call, and looks for its page. */
export function guide(page: string, topic: string): HTMLElement | "" {
  if (!home()) return "";
  const href = new URL(`docs/${page}`, home()).href;
  const name = `Guide to ${topic}`;
  return html("a", { class: "guide", href, target: "_blank", "aria-label": name }, "Guide");
}

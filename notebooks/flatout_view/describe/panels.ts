// The panels of "Describe your team", of which one is open at a time.

import type { Bridge } from "../bridge/bridge.ts";
import { html, iconButton } from "../bridge/dom.ts";
import { guide } from "../bridge/manual.ts";
import type { Panel, Traits } from "./contract.ts";
import styles from "./describe.css";
import { Interview } from "./interview/interview.ts";
import { PartEditor } from "./part-editor.ts";
import { TeamList } from "./team-list.ts";

const PANELS = { interview: Interview, edit: PartEditor, teams: TeamList };

function focused(): HTMLElement | null {
  let found = document.activeElement;
  while (found?.shadowRoot?.activeElement) found = found.shadowRoot.activeElement;
  return found as HTMLElement | null;
}

/** Returns the function that opens a panel. */
export function mount(frame: HTMLElement, bridge: Bridge<Traits>, hide: () => void) {
  const made = new Map<string, Panel>();
  let panel: Panel | undefined;
  let opener: HTMLElement | null = null;
  const close = () => {
    panel = undefined;
    hide();
    opener?.focus({ preventScroll: true });
  };
  const title = html("h2", { id: "heading" });
  const help = guide("guides/team.html", "modelling a team");
  const header = html("header", {}, title, help, iconButton("close", "Close", close));
  const inside = html("div", { class: "inside" });
  const sheet = html("section", { class: "section", "aria-labelledby": "heading" }, header, inside);
  frame.replaceChildren(html("style", {}, styles), sheet);
  sheet.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  bridge.watch({ query: () => panel?.follow() });

  return async (name: string, subject: string[]) => {
    if (!frame.matches(":focus-within")) opener = focused();
    const chosen = made.get(name) ?? new PANELS[name as keyof typeof PANELS](bridge, close);
    made.set(name, chosen);
    title.textContent = chosen.title;
    inside.replaceChildren(chosen.element);
    await chosen.open(subject);
    panel = chosen;
    // After the frame has been scrolled to, and has taken the focus.
    requestAnimationFrame(() => {
      frame.scrollIntoView();
      chosen.focus();
    });
  };
}

// The app's three views: which is shown, the links between them, and the slots that widgets fill.
// layout.css says what each view holds. In the editor there are none, and the links only scroll.

import { linkedSource, setAddress, withView } from "../bridge/address.ts";
import { button, html } from "../bridge/dom.ts";
import { manualLink } from "../bridge/manual.ts";
import { beforeGoing, goTo, offerFrame, openPanel } from "../bridge/navigation.ts";

const VIEWS = {
  simulate: { label: "Simulate", first: "replay" },
  team: { label: "Your team", first: "history" },
  how: { label: "How it works", first: "explain" },
};
type View = keyof typeof VIEWS;
const NAMES = Object.keys(VIEWS) as View[];
/** The parts that are about an opened log too, and so are also in Your team. */
const OF_A_LOG = ["replay", "forecast"];

const addressOf = (view: View) =>
  withView(
    location.href,
    view === "simulate" && !linkedSource(location.href).size ? "" : `view=${view}`,
  );

function linkedView(): View {
  const keys = new URLSearchParams(location.search);
  const linked = keys.get("view") ?? (keys.has("repo") ? "team" : null);
  return NAMES.find((name) => name === linked) ?? "simulate";
}

/** Where a widget goes. Until it has loaded, `meanwhile` keeps its room. */
export function slot(name: string, meanwhile = ""): HTMLElement {
  return html("slot", { name }, meanwhile && html("p", { class: "awaited" }, meanwhile));
}

/** For a widget that takes no room until the reader asks for it, which may be before it has loaded. */
export function awaitedSlot(name: string, meanwhile: string, signal: AbortSignal): HTMLElement {
  const place = slot(name);
  const told = html("p", { class: "awaited", role: "status" }, meanwhile);
  beforeGoing((part) => part === name && place.append(told), signal);
  return place;
}

export function invitations(views: Views): HTMLElement {
  return html(
    "div",
    { class: "invitations", role: "group", "aria-label": "Make it your own" },
    button({ class: "primary" }, () => openPanel("interview"), "Describe your team"),
    button({}, () => views.go("team"), "Bring its history"),
  );
}

export interface Logs {
  closeLog(): void;
  /** The history that gave way to the model, if any did. */
  reopenHistory(): void;
}

/** Your team is about a history and Simulate about the model, so each puts its own on screen. */
export class Views {
  readonly navigation = html("nav", { "aria-label": "Views", hidden: "" });
  /** Whether a saved log or a history is on screen. */
  private isOpened = false;
  /** Whether Your team has shown that log. */
  private isTeams = false;
  private view: View | null = null;
  private readonly links = NAMES.map((name) => this.link(name));

  constructor(
    private readonly host: HTMLElement,
    private readonly content: HTMLElement,
    private readonly logs: Logs,
    private readonly signal: AbortSignal,
  ) {
    this.navigation.append(...this.links, manualLink());
  }

  start(): void {
    if (this.view) return;
    const { signal } = this;
    offerFrame(this.host);
    beforeGoing((part) => this.showPart(part), signal);
    addEventListener("popstate", () => this.followAddress(), { signal });
    this.followAddress();
  }

  showOpened(isOpened: boolean): void {
    this.isOpened = isOpened;
    this.isTeams = isOpened && (this.isTeams || this.view === "team");
  }

  backToModel(): void {
    if (this.view && this.isTeams) this.go("simulate");
    else this.logs.closeLog();
  }

  /** The reader's own move, which Back undoes. */
  go(view: View): void {
    if (this.view && view !== this.view) {
      setAddress(addressOf(view), "view");
      this.show(view);
    }
    if (view === "simulate" && this.isTeams) this.logs.closeLog();
    if (this.view) scrollTo(0, 0);
    goTo(VIEWS[view].first);
  }

  private link(view: View): HTMLElement {
    const link = html("a", { href: "#" }, VIEWS[view].label);
    // For a new tab.
    for (const event of ["pointerdown", "focus"]) {
      link.addEventListener(event, () => link.setAttribute("href", addressOf(view)));
    }
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.go(view);
    });
    return link;
  }

  private followAddress(): void {
    const view = linkedView();
    if (view === this.view) return;
    this.show(view);
    if (view !== "simulate") goTo(VIEWS[view].first);
  }

  private showPart(part: string): void {
    if (this.view === "team" && this.isOpened && OF_A_LOG.includes(part)) return;
    const view = NAMES.find((name) => VIEWS[name].first === part) ?? "simulate";
    if (view === this.view) return;
    setAddress(addressOf(view));
    this.show(view);
  }

  private show(view: View): void {
    // The page's own styles need it too, for the cells that follow the frame.
    this.view = this.content.dataset.view = document.documentElement.dataset.view = view;
    this.showOpened(this.isOpened);
    if (view === "team") this.logs.reopenHistory();
    this.links.forEach((link, at) => {
      link.ariaCurrent = NAMES[at] === view ? "page" : null;
    });
  }
}

// The explainer's frame. Every visit loads it, so all else is fetched on demand.

import { type Bridge, widget } from "../bridge/bridge.ts";
import { button, html, section } from "../bridge/dom.ts";
import { guide } from "../bridge/manual.ts";
import { namePart } from "../bridge/navigation.ts";
import { asset, load } from "../bridge/on-demand.ts";
import type { Explainer, Panel, Traits } from "./contract.ts";
import styles from "./frame.css";

class Drawer {
  readonly toggle: HTMLButtonElement;
  readonly element: HTMLElement;
  private readonly closeListeners: (() => void)[] = [];
  private isMounted = false;

  constructor(
    private readonly name: string,
    label: string,
    private readonly shared: Omit<Explainer, "onClose">,
    onPress: (drawer: Drawer) => void,
  ) {
    const attributes = { "aria-expanded": "false", "aria-controls": name };
    this.toggle = button(attributes, () => onPress(this), label);
    this.element = html("section", { id: name, class: "drawer", "aria-label": label, hidden: "" });
  }

  setOpen(open: boolean): void {
    if (!open && !this.element.hidden) for (const listener of this.closeListeners) listener();
    this.element.hidden = !open;
    this.toggle.ariaExpanded = `${open}`;
    if (open && !this.isMounted) this.mount();
  }

  private async mount(): Promise<void> {
    this.isMounted = true;
    const status = html("p", { role: "status" }, "Loading…");
    this.element.replaceChildren(status);
    try {
      const panel = await this.shared.load<Panel>(`${this.name}.js`);
      const onClose = (listener: () => void) => this.closeListeners.push(listener);
      this.element.replaceChildren(panel.mount({ ...this.shared, onClose }));
    } catch (error) {
      this.isMounted = false;
      status.textContent = (error as Error).message;
    }
  }
}

function explainerOf(bridge: Bridge<Traits>): Omit<Explainer, "onClose"> {
  const runListeners: (() => void)[] = [];
  bridge.watch({
    runs_seen() {
      for (const listener of runListeners) listener();
    },
  });
  return {
    asset: (name) => asset(bridge, name),
    ask: (module, request = {}, content) => bridge.call("ask", { module, request }, content),
    onRun: (listener) => runListeners.push(listener),
    load: (name) => load(bridge, name),
  };
}

export default widget<Traits>(
  [styles],
  (bridge) => {
    const shared = explainerOf(bridge);
    const choose = (chosen?: Drawer) => {
      for (const each of drawers) each.setOpen(each === chosen && Boolean(each.element.hidden));
    };
    const drawers = bridge
      .get("panels")
      .map(([name, label]) => new Drawer(name, label, shared, choose));
    const toggles = html("div", { class: "buttons" }, ...drawers.map(({ toggle }) => toggle));
    const beside = [toggles, guide("reference.html#how-it-works", "these panels")];
    const frame = section("Under the hood", beside, ...drawers.map(({ element }) => element));
    bridge.signal.addEventListener("abort", () => choose());
    namePart("explain", frame, bridge.signal, () => {
      if (drawers.every(({ element }) => element.hidden)) choose(drawers[0]);
    });
    return frame;
  },
  "explain",
);

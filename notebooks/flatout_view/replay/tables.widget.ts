// The view of folded_tables.py.

import { widget } from "../bridge/bridge.ts";
import { html, setText } from "../bridge/dom.ts";
import styles from "./tables.css";

type Traits = Record<"figures" | "tickets" | "tickets_told", string>;

export default widget<Traits>(
  [styles],
  (bridge) => {
    const [figures, tickets, told] = [html("div"), html("div"), html("span")];
    const fold = (name: string, body: HTMLElement, title: string, beside: HTMLElement) =>
      html("details", { id: name }, html("summary", {}, html("h2", {}, title), beside), body);
    const folds = [
      fold(
        "figures",
        figures,
        "In figures",
        html("span", {}, "Every metric, by station and kind."),
      ),
      fold("tickets", tickets, "Tickets at the playhead", told),
    ];
    const tell = () =>
      bridge.call("open", { names: folds.filter(({ open }) => open).map(({ id }) => id) });
    for (const each of folds) each.addEventListener("toggle", tell);
    const fill = (body: HTMLElement) => (markup: string) => {
      body.innerHTML = markup;
    };
    bridge.watch({
      figures: fill(figures),
      tickets: fill(tickets),
      tickets_told: (text) => setText(told, text),
    });
    return html("div", { class: "section" }, ...folds);
  },
  "tables",
);

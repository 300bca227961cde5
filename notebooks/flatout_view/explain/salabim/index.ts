// "salabim, the other architecture": its film beside our replay, and where each puts the seam.

import { button, html, setAvailable, setText } from "../../bridge/dom.ts";
import { floorSheet } from "../../replay/floor/sheet.ts";
import timeline from "../../replay/timeline/timeline.css";
import type { Explainer } from "../contract.ts";
import prose from "../prose.css";
import { paragraph, problem, tile, tiles } from "../prose.ts";
import { footage } from "./footage.ts";
import styles from "./salabim.css";
import { Screening } from "./screening.ts";

const INVITATION = "Show six hours in both";

function chain(before: string, seam: string, after: string): HTMLElement {
  return html("p", { class: "chain" }, `${before} → `, html("strong", {}, seam), ` → ${after}`);
}

function seams(): HTMLElement {
  return tiles(
    tile(
      "salabim's seam is after the drawing",
      chain("engine + drawing", "pixels", "you"),
      paragraph(
        "Its shapes look into the live model while it runs, so a film takes little code. " +
          "But only the pictures leave: to see it another way, you run it again.",
      ),
    ),
    tile(
      "Flatout's seam is before it",
      chain("engine", "event log", "drawing + you"),
      paragraph(
        "The view must work out the state from events, which is more code. In return you can " +
          "stop between frames, click a ticket for its history, or swap the engine.",
      ),
    ),
  );
}

export function mount(explainer: Explainer): HTMLElement {
  const screening = new Screening();
  const status = html("div", { role: "status" });
  const start = button({ class: "primary" }, () => show(false), INVITATION);
  const draw = button({}, () => show(true), "Draw my scenario here");
  let [isCurrent, isBusy] = [false, false];

  async function show(drawsHere: boolean): Promise<void> {
    if (isBusy) return;
    isBusy = true;
    isCurrent &&= !drawsHere;
    for (const each of [start, draw]) setAvailable(each, false);
    try {
      // The scenario may change while its film is being drawn.
      while (!isCurrent) {
        status.replaceChildren(drawsHere ? "Drawing the film…" : "Getting the film…");
        isCurrent = true;
        const found = await footage(explainer, drawsHere);
        if (isCurrent) screening.show(found);
      }
      status.replaceChildren();
      setText(start, "Play both again");
      screening.play();
    } catch (error) {
      isCurrent = false;
      status.replaceChildren(problem(error));
    }
    isBusy = false;
    for (const each of [start, draw]) setAvailable(each, true);
  }
  explainer.onRun(() => {
    isCurrent = false;
    screening.hide();
    setText(start, INVITATION);
  });
  explainer.onClose(() => screening.playhead.pause());

  return html(
    "div",
    { class: "salabim" },
    html("style", {}, floorSheet, timeline, prose, styles),
    html(
      "div",
      { class: "lesson" },
      paragraph(
        "salabim is a Python simulator with an animation engine inside. Given the same draws, it " +
          "makes the same run as ours. What differs is the seam: what is handed on when the run ends.",
      ),
      seams(),
      html("div", { class: "row" }, start, draw, status),
      paragraph(
        "salabim draws with Pillow. To draw your scenario, a browser fetches that from Pyodide's " +
          "own distribution at cdn.jsdelivr.net. Nothing of yours is sent.",
        "aside",
      ),
    ),
    screening.element,
  );
}

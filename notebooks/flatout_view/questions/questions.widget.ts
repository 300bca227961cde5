// The view of widget.py: the tabs, and below them two runs side by side.

import { setAddress, withQuestion } from "../bridge/address.ts";
import { type Bridge, themed, widget } from "../bridge/bridge.ts";
import { html } from "../bridge/dom.ts";
import { namePart, onQuestion, showLinked } from "../bridge/navigation.ts";
import { page } from "../bridge/page.ts";
import { floorSheet } from "../replay/floor/sheet.ts";
import { Scene } from "../replay/scene.ts";
import timeline from "../replay/timeline/timeline.css";
import type { Traits } from "./contract.ts";
import { Panel } from "./panel.ts";
import styles from "./questions.css";
import pairStyles from "./side-by-side/pair.css";
import { Pair } from "./side-by-side/pair.ts";

function sideBySide(bridge: Bridge<Traits>): { host: HTMLElement; arrive(): void } {
  const host = html("div", { hidden: "" });
  let pair: Pair | undefined;
  let drawn: DataView[] = [];
  function show(): void {
    const scenes = [bridge.get("baseline"), bridge.get("option")];
    host.hidden = scenes[0].byteLength === 0;
    if (host.hidden) pair?.playhead.pause();
    if (host.hidden || scenes.every((scene, at) => scene === drawn[at])) return;
    drawn = scenes;
    if (!pair) {
      pair = new Pair(() => bridge.call("close_pair"));
      themed(host, bridge.signal, floorSheet, timeline, pairStyles).append(pair.element);
    }
    pair.show(new Scene(scenes[0]), new Scene(scenes[1]), bridge.get("pair_title"));
  }
  bridge.watch({ baseline: show, option: show });
  bridge.signal.addEventListener("abort", () => pair?.destroy());
  return {
    host,
    arrive() {
      pair?.playhead.seek(page.playhead_us?.() ?? 0);
      pair?.element.scrollIntoView({ block: "nearest" });
      pair?.element.focus({ preventScroll: true });
    },
  };
}

export default widget<Traits>(
  [styles],
  (bridge) => {
    const pair = sideBySide(bridge);
    let unanswered = 0;
    const keepInAddress = () => {
      setAddress(withQuestion(location.href, panel.isOpen ? bridge.get("form").query : ""));
    };
    const drawForm = () => {
      panel.showForm(bridge.get("form"));
      keepInAddress();
    };
    const draw = () => {
      panel.answer.show(bridge.get("answer"));
      panel.showStatus(bridge.get("status"), bridge.get("stale"), bridge.get("loaded"));
      panel.showTimeLeft(bridge.get("time_left"), bridge.get("status").progress !== null);
    };
    const tell = (error: Error) => panel.showProblem(error.message);
    async function ask(query: string): Promise<void> {
      unanswered++;
      const failure = await bridge.call("ask", { query }).then(
        () => null,
        (error: Error) => error,
      );
      if (--unanswered > 0) return;
      drawForm();
      draw();
      if (failure) tell(failure);
    }
    const panel = new Panel(bridge.get("tabs"), ask, ([name, details]) => {
      bridge.call(name, details).then(() => name === "pair" && pair.arrive(), tell);
    });

    const open = (query: string) => {
      panel.showForm({ query, intro: "", fields: [] });
      panel.showStatus({ part: "", progress: 0, problem: "" }, true, "");
      ask(query);
    };
    onQuestion(open, bridge.signal);
    if (bridge.get("linked")) {
      open(bridge.get("linked"));
      showLinked(panel.element);
    }
    // What answers an older question waits for the answer to the newest, which follows it.
    const parts = { answer: draw, stale: draw, loaded: draw, status: draw, time_left: draw };
    bridge.watch({ form: drawForm, ...parts }, () => unanswered === 0);
    // Back changes the scenario, and leaves the question.
    addEventListener("popstate", keepInAddress, { signal: bridge.signal });
    namePart("decide", panel.element, bridge.signal);
    return html("div", { class: "stack" }, panel.element, pair.host);
  },
  "questions",
);

// The view of widget.py. Every visit loads it, so the panels are fetched when one is asked for.

import { widget } from "../bridge/bridge.ts";
import { html } from "../bridge/dom.ts";
import { namePart } from "../bridge/navigation.ts";
import { load } from "../bridge/on-demand.ts";
import { page } from "../bridge/page.ts";
import type { Traits } from "./contract.ts";

type Panels = typeof import("./panels.ts");

export default widget<Traits>(
  [],
  (bridge) => {
    const frame = html("div");
    let open: ReturnType<Panels["mount"]> | undefined;
    const show = (isShown: boolean) => {
      ((frame.getRootNode() as ShadowRoot).host as HTMLElement).style.display = isShown
        ? ""
        : "none";
    };
    queueMicrotask(() => show(false));
    namePart("describe", frame, bridge.signal, async () => {
      const [panel, ...subject] = page.subject ?? ["interview"];
      page.subject = undefined;
      show(true);
      frame.scrollIntoView();
      try {
        if (!open) frame.replaceChildren(html("p", { role: "status" }, "Loading…"));
        open ??= (await load<Panels>(bridge, "describe.js")).mount(frame, bridge, () =>
          show(false),
        );
        await open(panel, subject);
      } catch (error) {
        open = undefined;
        const problem = (error as Error).message;
        frame.replaceChildren(html("p", { class: "problem", role: "alert" }, problem));
      }
    });
    return frame;
  },
  "describe",
);

// What the floor's marks mean, for the marks that this run has.

import { html, svg } from "../../bridge/dom.ts";
import { EVENT_TYPES, type Scene } from "../scene.ts";
import {
  type Mishap,
  mishapOutline,
  SHAPED_KINDS,
  seatOutline,
  tokenOutline,
  trainOutline,
} from "./shapes.ts";
import { everRetires } from "./staffing.ts";

export interface Key {
  meaning: string;
  look: string;
  outline: string;
}

const MIDDLE = { x: 7, y: 7 };

export function keysOf(meta: Scene["meta"], hasServers = true): Key[] {
  const { kinds, loops, stations, pools, has_defects } = meta;
  const token = (meaning: string, kind: number, look = "token") => ({
    meaning,
    look,
    outline: tokenOutline(MIDDLE, 4.25, kind),
  });
  const seat = (meaning: string, look: string) => ({
    meaning,
    look,
    outline: seatOutline(MIDDLE, 11),
  });
  const names = kinds.length > 1 ? kinds.slice(0, SHAPED_KINDS) : ["ticket"];
  if (kinds.length > SHAPED_KINDS) names[SHAPED_KINDS - 1] = "other kinds";
  const keys = names.map((name, kind) => token(name, kind));
  if (loops.length > 0) keys.push(token("sent back", 0, "token sent-back"));
  const marked = (meaning: string, mishap: Mishap) => ({
    meaning,
    look: `token ${mishap}`,
    outline: tokenOutline(MIDDLE, 5.5, 0) + mishapOutline(MIDDLE, 5.5, mishap),
  });
  if (meta.has_conflicts) keys.push(marked("conflict", "conflict"));
  if (meta.has_interruptions) keys.push(marked("interrupted", "set-aside"));
  if (meta.usual_size !== null) {
    const outline =
      tokenOutline({ x: 2.5, y: 9 }, 1.75, 0) + tokenOutline({ x: 9.5, y: 7 }, 3.75, 0);
    keys.push({ meaning: "size", look: "token", outline });
  }
  if (has_defects) keys.push(token("defect", 0, "token defect"));
  const staff = [...stations.filter((each) => !each.departs && each.pools.length === 0), ...pools];
  const roles = [...new Set(staff.map(({ role }) => role[0]))];
  if (hasServers && roles.length > 0) keys.push(seat(roles.join(", "), "seat"));
  if (stations.some(({ departs }) => departs)) {
    keys.push({ meaning: "train", look: "seat", outline: trainOutline({ x: 7, y: 6 }, 10) });
  }
  const everyone = [...stations, ...pools];
  if (everyone.some(({ shifts }) => shifts)) keys.push(seat("off duty", "seat off-duty"));
  if (everyone.some(everRetires)) keys.push(seat("retiring", "seat retiring"));
  return keys;
}

export function legendItems({ meta, events }: Scene): HTMLElement[] {
  const hasServers = !meta.is_history || events.type.includes(EVENT_TYPES.indexOf("start"));
  return keysOf(meta, hasServers).map(({ meaning, look, outline }) => {
    const mark = svg("svg", { viewBox: "0 0 14 14" }, svg("path", { class: look, d: outline }));
    return html("li", {}, mark, html("span", {}, meaning));
  });
}

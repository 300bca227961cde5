// An input for each type of field. Each sends a value as a model's text would hold it.

import { button, html, iconButton } from "../bridge/dom.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../bridge/durations.ts";
import type { Field, Spread, Values } from "./contract.ts";
import { WeekPicture } from "./week-picture.ts";

export interface Input<Value = unknown> {
  nodes: (Node | string)[];
  show(value: Value | null): void;
}

type Send<Value = unknown> = (value: Value | null) => void;
type Make<Type extends keyof Values> = (field: Field<Type>, send: Send) => Input<Values[Type]>;

const PAUSE_MS = 600;
const UNITS: [string, string, number][] = [
  ["d", "days", DAY],
  ["h", "hours", HOUR],
  ["m", "minutes", MINUTE],
  ["s", "seconds", SECOND],
];
/** Each shape's name, its points' names, and those points for a mean of 1. */
const SHAPES: Record<string, [string, string[], number[]]> = {
  exponential: ["Varies, on average", ["average"], [1]],
  fixed: ["Always", ["always"], [1]],
  lognormal: ["Typical and long", ["typical", "9 in 10 under"], [0.75, 2]],
  uniform: ["Anywhere between", ["least", "most"], [0.5, 1.5]],
  triangular: ["Least, likely, most", ["least", "likely", "most"], [0.5, 0.75, 1.75]],
};

const short = (number: number) => Number(number.toPrecision(6));
const decimal = (number: number) =>
  number.toLocaleString("en-US", { useGrouping: false, maximumFractionDigits: 9 });

/** Sends what was typed on leaving it, and a number after a pause too. It is never typed over. */
function box(type: string, label: string, empty: string, send: (text: string) => void) {
  const element = html("input", { type, "aria-label": label, placeholder: empty });
  if (type === "number") element.step = "any";
  let shown = "";
  let isTyping = false;
  let pause: ReturnType<typeof setTimeout> | undefined;
  const commit = () => {
    clearTimeout(pause);
    if (element.validity.badInput) element.value = shown;
    // A default that is typed again is an answer too.
    if (!isTyping) return;
    isTyping = false;
    send(element.value.trim());
  };
  element.addEventListener("input", () => {
    isTyping = true;
    clearTimeout(pause);
    if (type === "number" && element.value) pause = setTimeout(commit, PAUSE_MS);
  });
  // A date is "changed" by each digit of its year.
  element.addEventListener("change", () => (type === "date" && element.value < "1") || commit());
  element.addEventListener("blur", commit);
  const show = (text: string) => {
    const isSame = type === "number" && text && element.value && +text === +element.value;
    shown = text;
    if (isTyping || isSame) return;
    if (element.value !== text) element.value = text;
  };
  return { element, show };
}

function numberBox(label: string, empty: string, send: Send<number>): Input<number> {
  const { element, show } = box("number", label, empty, (text) => send(text ? +text : null));
  return { nodes: [element], show: (value) => show(value === null ? "" : `${short(value)}`) };
}

function select(label: string, options: string[][], send: (value: string) => void) {
  const listed = options.map(([value, words]) => html("option", { value }, words));
  const element = html("select", { "aria-label": label }, ...listed);
  element.addEventListener("change", () => send(element.value));
  return element;
}

/** In microseconds. Its unit is chosen once, so that it holds still while the reader types. */
function durationBox(label: string, empty: string, send: Send<number>): Input<number> {
  let [count, isUnitSet]: [number | null, boolean] = [null, false];
  const length = () => UNITS[unit.selectedIndex][2];
  const number = numberBox(label, empty, (typed) => {
    [count, isUnitSet] = [typed, true];
    send(count === null ? null : count * length());
  });
  const names = UNITS.map(([suffix, words]) => [suffix, words]);
  const unit = select(`${label}: unit`, names, () => {
    isUnitSet = true;
    if (count !== null) send(count * length());
  });
  unit.value = "m";
  const show = (length_us: number | null) => {
    if (!isUnitSet && length_us) {
      const least = { d: 2, h: 1.5, m: 1, s: 0 };
      const fits = UNITS.find(
        ([s, , one]) => length_us >= least[s as "d"] * one || length_us === one,
      );
      unit.value = (fits as (typeof UNITS)[0])[0];
    }
    count = length_us === null ? null : length_us / length();
    number.show(count);
  };
  return { nodes: [html("span", { class: "together" }, ...number.nodes, unit)], show };
}

function durationText(length_us: number): string {
  const whole_us = Math.round(length_us);
  const exact = UNITS.find(([, , one]) => whole_us >= one && whole_us % (one / 2) === 0);
  const [suffix, , one] = exact ?? UNITS[3];
  return decimal(whole_us / one) + suffix;
}

function spread(
  pointBox: typeof numberBox,
  written: (point: number) => unknown,
  usual: number,
  grain: number,
) {
  return ({ label, absent }: Field, send: Send): Input<Spread> => {
    let now: Spread | null = null;
    let boxes: Input<number>[] = [];
    const write = (shape: string, points: number[]) => {
      const [first, second] = points.map(written);
      if (shape === "fixed") send(first);
      else if (shape === "lognormal") send({ lognormal: { median: first, p90: second } });
      else send({ [shape]: shape === "exponential" ? first : points.map(written) });
    };
    const shapes = Object.entries(SHAPES).map(([shape, [words]]) => [shape, words]);
    const shape = select(
      `${label}: how it varies`,
      absent ? [["", absent], ...shapes] : shapes,
      (to) => {
        const step = usual === HOUR && (now?.mean || usual) > 5 * MINUTE ? MINUTE : grain;
        const point = (share: number) => Math.ceil((share * (now?.mean || usual)) / step) * step;
        if (to in SHAPES) write(to, SHAPES[to][2].map(point));
        else if (!to) send(null);
      },
    );
    const points = html("span", { class: "points" });
    const pointInput = (name: string, at: number, names: string[]) =>
      pointBox(names.length > 1 ? `${label}: ${name}` : label, "", (point) => {
        if (!now || point === null) return;
        // A point that passes its neighbours takes them along.
        const kept = (each: number, index: number) =>
          index < at ? Math.min(each, point) : index > at ? Math.max(each, point) : point;
        write(now.shape, now.points.map(kept));
      });
    const show = (value: Spread | null) => {
      if (value?.shape === "empirical" && !shape.querySelector("[value=empirical]")) {
        shape.append(html("option", { value: "empirical", disabled: "" }, "As measured"));
      }
      if (value?.shape !== now?.shape) {
        const names = SHAPES[value?.shape ?? ""]?.[1] ?? [];
        boxes = names.map(pointInput);
        const named = (at: number) => (names.length > 1 ? [html("small", {}, names[at])] : []);
        points.replaceChildren(
          ...boxes.map(({ nodes }, at) =>
            html("span", { class: "together" }, ...named(at), ...nodes),
          ),
        );
      }
      now = value;
      shape.value = value?.shape ?? "";
      for (const [at, each] of boxes.entries()) each.show(value?.points[at] ?? null);
    };
    return { nodes: [shape, points], show };
  };
}

function week(areMoments: boolean): Make<"hours" | "departures"> {
  return ({ label, absent }, send) => {
    const picture = new WeekPicture(label, areMoments, (texts) => send(texts));
    const text = box("text", label, absent, (typed) =>
      send(typed.split(";").flatMap((each) => each.trim() || [])),
    );
    const unfold = button(
      { "aria-label": `${label}: Pick on the week` },
      () => {
        [unfold.hidden, picture.element.hidden] = [true, false];
        picture.focus();
      },
      "Pick on the week",
    );
    const show = (value: Values["hours"] | null) => {
      unfold.hidden ||= value !== null;
      picture.element.hidden = !unfold.hidden;
      picture.show(value);
      text.show(value?.text ?? "");
    };
    return { nodes: [picture.element, text.element, unfold], show };
  };
}

const holidays: Make<"holidays"> = ({ label }, send) => {
  let ranges: string[][] = [];
  const list = html("ul", { class: "chips" });
  const write = (all: string[][]) => send(all.map((ends) => [...new Set(ends)].join("..")));
  const [first, last] = ["first day", "last day"].map((end) =>
    html("input", { type: "date", "aria-label": `${label}: ${end}` }),
  );
  const add = button(
    { "aria-label": `Add to ${label}` },
    () => {
      if (!first.value) return first.focus();
      write([...ranges, [first.value, last.value || first.value]]);
      first.value = last.value = "";
    },
    "Add",
  );
  const chip = (ends: string[]) => {
    const words = [...new Set(ends)].join(" to ");
    const remove = iconButton("close", `Remove the holiday ${words}`, () => {
      add.focus();
      write(ranges.filter((each) => each !== ends));
    });
    return html("li", {}, words, remove);
  };
  const show = (value: string[][] | null) => {
    ranges = value ?? [];
    list.replaceChildren(...ranges.map(chip));
  };
  return { nodes: [list, first, "to", last, add], show };
};

const typed =
  (type: string): Make<"text" | "date"> =>
  ({ label, absent }, send) => {
    const { element, show } = box(type, label, absent, (text) => send(text || null));
    return { nodes: [element], show: (value) => show(value ?? "") };
  };

export const INPUTS: { [Type in Exclude<keyof Values, "group">]: Make<Type> } = {
  number({ label, absent, unit, first }, send) {
    const { nodes, show } = numberBox(label, absent, (value) => send(value ?? first));
    return { nodes: [...nodes, unit], show };
  },
  chance({ label, absent }, send) {
    const { nodes, show } = numberBox(label, absent, (value) =>
      send(value === null ? null : `${decimal(value)}%`),
    );
    return { nodes: [...nodes, "%"], show: (value) => show(value === null ? null : value * 100) };
  },
  flag({ label }, send) {
    const tick = html("input", { type: "checkbox", "aria-label": label });
    tick.addEventListener("change", () => send(tick.checked || null));
    return { nodes: [tick], show: (value) => Object.assign(tick, { checked: Boolean(value) }) };
  },
  text: typed("text"),
  date: typed("date"),
  choice({ label, absent, options }, send) {
    const list = select(label, absent ? [["", absent], ...options] : options, (v) =>
      send(v || null),
    );
    return { nodes: [list], show: (value) => Object.assign(list, { value: value ?? "" }) };
  },
  names({ absent, options }, send) {
    let ticked: string[] = [];
    const ticks = options.map(([value]) => html("input", { type: "checkbox", value }));
    for (const tick of ticks) {
      tick.addEventListener("change", () => {
        // One that is ticked goes last, since the order of pools matters.
        ticked = ticked
          .filter((name) => name !== tick.value)
          .concat(tick.checked ? tick.value : []);
        send(ticked);
      });
    }
    const none = html("small", {}, `none ticked: ${absent}`);
    const show = (value: string[] | null) => {
      ticked = value ?? [];
      none.hidden = ticked.length > 0;
      for (const tick of ticks) tick.checked = ticked.includes(tick.value);
    };
    return { nodes: [...ticks.map((tick) => html("label", {}, tick, tick.value)), none], show };
  },
  duration: ({ label, absent }, send) =>
    durationBox(label, absent, (length_us) =>
      send(length_us === null ? null : durationText(length_us)),
    ),
  time: spread(durationBox, durationText, HOUR, SECOND),
  size: spread(numberBox, short, 1, 0.01),
  rate({ label, absent }, send) {
    let [count, isPeriodSet]: [number | null, boolean] = [null, false];
    const write = () => send(count === null ? null : `${decimal(count)} a ${period.value}`);
    const number = numberBox(label, absent, (value) => {
      [count, isPeriodSet] = [value, true];
      write();
    });
    const periods = ["day", "week"].map((each) => [each, `a ${each}`]);
    const period = select(`${label}: period`, periods, () => {
      isPeriodSet = true;
      if (count !== null) write();
    });
    const show = (value: Values["rate"] | null) => {
      if (!isPeriodSet) period.value = value?.period ?? "week";
      count = value?.counts[period.value] ?? null;
      number.show(count);
    };
    return { nodes: [...number.nodes, period], show };
  },
  hours: week(false),
  departures: week(true),
  holidays,
};

import assert from "node:assert/strict";
import { test } from "node:test";
import { minutesOf, textsOf } from "../../notebooks/flatout_view/describe/week.ts";
import { contextAt } from "../../notebooks/flatout_view/model_text/context.ts";

/** Each span is a day, and the hours from its midnight. */
const week = (...spans: number[][]) =>
  minutesOf({
    text: "",
    spans: spans.map(([day, from, until]) => [(day * 24 + from) * 60, (day * 24 + until) * 60]),
  });

test("a picture of the week is written as few spans as its days allow", () => {
  const office = [0, 1, 2, 4].map((day) => [day, 9, 17.5]);
  assert.deepEqual(textsOf(week(...office), false), ["mon-wed,fri 09:00-17:30"]);
  assert.deepEqual(textsOf(week([0, 0, 168]), false), ["mon-sun 00:00-24:00"]);
  assert.deepEqual(textsOf(week(), false), []);
});

test("a night shift stays one span, over the week's end too", () => {
  const nights = week([0, 0, 6], [0, 22, 30], [6, 22, 24]);
  assert.deepEqual(textsOf(nights, false), ["mon,sun 22:00-06:00"]);
  assert.deepEqual(textsOf(week([0, 12, 60]), false), [
    "mon 12:00-24:00",
    "tue 00:00-24:00",
    "wed 00:00-12:00",
  ]);
});

test("departures are moments", () => {
  const trains = minutesOf({ text: "", spans: [900, 2340].map((at) => [at, at + 1]) });
  assert.deepEqual(textsOf(trains, true), ["mon-tue 15:00"]);
});

test("the editor knows whose key or value is due, in blocks, in braces and in broken text", () => {
  const cases: [string, string[], string | null][] = [
    ["horizon: 1d\n", [], null],
    ["horizon: ", [], "horizon"],
    ["stations:\n  - name: a\n    ", ["stations"], null],
    ["stations:\n- name: a\n  rework:\n    ", ["stations", "rework"], null],
    ["stations:\n  - name: a\n    rework:\n      to: a\n  # so\n    ", ["stations"], null],
    ["stations:\n  - {name: a, time: {exponential: 1m}, ", ["stations"], null],
    ["stations:\n  - {name: a, rework: {to: ", ["stations", "rework"], "to"],
    ["stations:\n  - {hours: [mon 09:00-10:00], only: [a, ", ["stations"], "only"],
    ["stations: [{name: a}, {", ["stations"], null],
    ["kinds:\n  - {name: a, size: {\npools:\n  - {", ["pools"], null],
  ];
  for (const [before, path, key] of cases)
    assert.deepEqual(contextAt(before), { path, key }, before);
});

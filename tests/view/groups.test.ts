import assert from "node:assert/strict";
import { test } from "node:test";
import type { Control } from "../../notebooks/flatout_view/controls/contract.ts";
import { bounded, groupsOf } from "../../notebooks/flatout_view/controls/groups.ts";

test("groups keep dotted names whole, and parts of one name apart", () => {
  const owners = [
    ["Run", ["", ""]],
    ["ci.v2", ["stations", "ci.v2"]],
    ["Run", ["stations", "Run"]],
    ["Run", ["", ""]],
    ["Run", ["kinds", "Run"]],
  ];
  const groups = groupsOf(owners.map(([group, part]) => ({ group, part }) as Control));
  assert.deepEqual(
    groups.map(({ name, controls }) => [name, controls.length]),
    [
      ["Run", 2],
      ["ci.v2", 1],
      ["Run", 1],
      ["Run", 1],
    ],
  );
});

test("a median's slider stops at its p90, and the p90's at the median, each on its own steps", () => {
  const median = { value: 35, suffix: "m", min: 1, max: 140, step: 1, at_most: "p90" } as Control;
  const p90 = { value: 1.5, suffix: "h", min: 0.1, max: 6, step: 0.1, at_least: "mid" } as Control;
  const both = new Map(Object.entries({ mid: median, p90 }));
  const ranges = [median, p90].map((each) => bounded(each, both)).map(({ min, max }) => [min, max]);
  assert.deepEqual(ranges, [
    [1, 90],
    [0.6, 6],
  ]);
});

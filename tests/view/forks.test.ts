import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY, HOUR, MINUTE } from "../../notebooks/flatout_view/bridge/durations.ts";
import type { Control } from "../../notebooks/flatout_view/controls/contract.ts";
import { controlAt, forkTime, settingKey } from "../../notebooks/flatout_view/controls/forks.ts";

test("a fork's key names its exact time, even when that is the start", () => {
  assert.equal(settingKey("review.servers", null), "review.servers");
  assert.equal(settingKey("review.servers", 0), "review.servers@0s");
  assert.equal(settingKey("wip_limit", 7 * DAY + 1), "wip_limit@7d0.000001s");
  assert.equal(forkTime(7 * DAY + 3 * HOUR + 20 * MINUTE), "day 7 at 03:20");
});

test("a control shows the value in force, on a slider that reaches it", () => {
  const steps = [
    [0, 1],
    [100, 20],
    [200, null],
  ];
  const control = { value: 1, min: 0, max: 12, steps } as Control;
  const shown = [99, 100, 200].map((t_us) => controlAt(control, t_us));
  assert.deepEqual(
    shown.map(({ value }) => value),
    [1, 20, null],
  );
  assert.deepEqual(
    shown.map(({ max }) => max),
    [12, 20, 12],
  );
  assert.equal(controlAt({ ...control, steps: null }, 100).value, 1);
});

test("with a start, a fork has a date, as exact as its time", () => {
  const start_ms = Date.UTC(2027, 10, 29);
  const times = [7 * DAY, 7 * DAY + 10 * HOUR, MINUTE + 500];
  assert.deepEqual(
    times.map((t_us) => settingKey("a.drop", t_us, start_ms)),
    ["a.drop@2027-12-06", "a.drop@2027-12-06T10:00", "a.drop@2027-11-29T00:01:00.0005"],
  );
  assert.equal(forkTime(times[1], start_ms), "6 Dec 2027 at 10:00");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { headlineOpening } from "../../notebooks/flatout_view/replay/runs.ts";

test("a headline is a first look only while the replications' own is still to come", () => {
  assert.match(headlineOpening({ headline: "", done: 111, total: 200 }), /^First look/);
  assert.equal(headlineOpening({ headline: "The line keeps up.", done: 111, total: 200 }), "");
  assert.equal(headlineOpening({ headline: "", done: 0, total: 0 }), "");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Control } from "../../notebooks/flatout_view/controls/contract.ts";
import { RequestPacer, settingText } from "../../notebooks/flatout_view/controls/requests.ts";

/** Python answers when it is told to, and is there from the start unless it is `late`. */
function pacerAt(query: string, late = Promise.resolve()) {
  const sent: string[] = [];
  let settle = (_refusal?: string) => {};
  const run = (asked: string) =>
    new Promise<void>((resolve, reject) => {
      sent.push(asked);
      settle = (refusal) => {
        if (refusal) return reject(new Error(refusal));
        pacer.query = asked;
        resolve();
      };
    });
  const pacer = new RequestPacer({ ready: () => late, run }, () => {});
  pacer.query = query;
  const answer = (refusal?: string) => {
    settle(refusal);
    return soon();
  };
  return { pacer, sent, answer };
}

const soon = () => new Promise((done) => setImmediate(done));

test("a setting's text is a plain decimal with its unit", () => {
  const text = (value: number | null, divisor: number, suffix: string) =>
    settingText({ divisor, suffix } as Control, value);
  assert.equal(text(45, 1, "m"), "45m");
  assert.equal(text(1.1, 100, ""), "0.011");
  assert.equal(text(1e-5, 100, ""), "0.0000001");
  assert.equal(text(2 ** 53 - 1, 1, ""), "9007199254740991");
  assert.equal(text(null, 1, ""), "unlimited");
});

test("a drag sends its first value at once, and only its last after the answer", async () => {
  const { pacer, sent, answer } = pacerAt("seed=7");
  for (const servers of ["2", "3", "4"]) {
    pacer.edit([["review.servers", servers]]);
    await soon();
  }
  assert.deepEqual(sent, ["seed=7&review.servers=2"]);
  await answer();
  assert.deepEqual(sent.slice(1), ["seed=7&review.servers=4"]);
  assert.ok(pacer.busy && pacer.awaits("review.servers") && !pacer.awaits("seed"));
  await answer();
  await pacer.answered;
  assert.ok(!pacer.busy && !pacer.awaits("review.servers"));
  assert.equal(sent.length, 2);
});

test("a refused edit is told with its path, and is not sent again with the next", async () => {
  const { pacer, sent, answer } = pacerAt("");
  pacer.edit([["review.servers", "-1"]]);
  await soon();
  pacer.edit([["seed", "2"]]);
  await answer("too few");
  assert.deepEqual(pacer.refusal, { paths: ["review.servers"], text: "too few" });
  assert.equal(sent[1], "seed=2");
  await answer();
  assert.equal(pacer.refusal, null);
});

test("null removes a setting and leaves the rest", () => {
  const { pacer } = pacerAt("model=abc&seed=7");
  pacer.edit([["seed", null]]);
  assert.equal(pacer.wanted, "model=abc");
});

test("before Python is live, the last choice of example stands, and is all that is sent", async () => {
  let goLive = () => {};
  const live = new Promise<void>((done) => {
    goLive = done;
  });
  const { pacer, sent } = pacerAt("model=abc", live);
  pacer.edit([["seed", "1"]]);
  assert.equal(pacer.wanted, "model=abc&seed=1");
  for (const name of ["flaky-ci", "wip-limit"]) pacer.restart(`example=${name}`);
  await soon();
  assert.ok(pacer.isRestarting && sent.length === 0);
  goLive();
  await soon();
  assert.deepEqual(sent, ["example=wip-limit"]);
});

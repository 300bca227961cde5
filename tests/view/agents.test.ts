import assert from "node:assert/strict";
import { test } from "node:test";
import { agentsAt, agentWords } from "../../notebooks/flatout_view/replay/floor/agents.ts";
import { stepsOf } from "../../notebooks/flatout_view/replay/floor/journey.ts";
import { keysOf } from "../../notebooks/flatout_view/replay/floor/legend.ts";
import type { Supply } from "../../notebooks/flatout_view/replay/scene.ts";
import { META, workedRun } from "./worked-run.ts";

const [CODE, REVIEW] = [0, 1];

test("each agent works, queues, is with a person or waits for one", () => {
  const supply: Supply = { kind: 0, role: ["agent", "agents"], by_people: [REVIEW] };
  const review = { ...META.stations[REVIEW], shifts: [[0, 550]] as [number, number][] };
  const scene = workedRun(
    undefined,
    { supplies: [supply], stations: [META.stations[CODE], review] },
    { "agents:0": { offsets: [0, 1, 2], id: [1, 2], from_us: [100, 200], until_us: [1001, 600] } },
  );
  assert.deepEqual(
    [50, 200, 300, 500, 560, 1000].map((t_us) => agentWords(agentsAt(scene, supply, t_us))),
    [
      "0 working",
      "1 working, 1 in a queue",
      "1 working, 1 with a person",
      "1 working, 1 with a person",
      "1 working, 1 waiting for a person",
      "1 working",
    ],
  );
});

test("a history tells of an interruption and of a conflict, and so does the legend", () => {
  const meta = {
    pools: [{ ...META.stations[0], name: "team" }],
    stations: META.stations.map((station) => ({ ...station, pools: [0] })),
    has_conflicts: true,
    has_interruptions: true,
  };
  const scene = workedRun(
    [
      [0, "arrive", 1, CODE],
      [0, "start", 1, CODE],
      [100, "interrupt", 1, CODE],
      [100, "arrive", 2, REVIEW],
      [100, "start", 2, REVIEW],
      [200, "start", 1, CODE],
      [200, "rework", 2, CODE, -1, 1],
    ],
    meta,
  );
  const told = (id: number) => stepsOf(scene, scene.history(id)).map(({ text }) => text);
  assert.deepEqual(told(1).slice(2), [
    "Interrupted at code, for ticket 2 at review",
    "In code again, with server 1 of team",
  ]);
  assert.equal(told(2).at(-1), "Sent back to code by a conflict");
  const meanings = keysOf(scene.meta).map(({ meaning }) => meaning);
  assert.deepEqual(meanings.slice(2, 4), ["conflict", "interrupted"]);
});

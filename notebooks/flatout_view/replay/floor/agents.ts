// A kind's agents, under the line: each is working, is with its person, or waits.

import { html, setAttributes, setText, themedColour, withSeparators } from "../../bridge/dom.ts";
import { firstAbove, type Scene, type Supply } from "../scene.ts";
import { onDuty } from "./staffing.ts";

// More are only counted.
const MOST_DRAWN = 64;
const WORDS = {
  working: "working",
  stalled: "waiting for a person",
  attended: "with a person",
  queued: "in a queue",
};

export interface Agent {
  state: keyof typeof WORDS;
  ticket: number;
  station: number;
}

/** By the agent's number; null for one that `at_once` does not allow at this moment. */
export function agentsAt(
  scene: Scene,
  { kind, by_people }: Supply,
  t_us: number,
): (Agent | null)[] {
  const { offsets, id, from_us, until_us } = scene.tables[`agents:${kind}`];
  const replayed = scene.replayed(t_us);
  return Array.from({ length: offsets.length - 1 }, (_, agent) => {
    const row = firstAbove(from_us, t_us, offsets[agent], offsets[agent + 1]) - 1;
    if (row < offsets[agent] || until_us[row] <= t_us) return null;
    let latest = scene.tables.fold.arrivals[id[row] - 1];
    while (scene.next(latest) < replayed) latest = scene.next(latest);
    const { type, station } = scene.event(latest);
    if (type === "deploy" || type === "drop") return null;
    const isServed = type === "start" && onDuty(scene.poolOf(latest), t_us);
    const states = by_people.includes(station) ? ["stalled", "attended"] : ["queued", "working"];
    return { state: states[Number(isServed)] as Agent["state"], ticket: id[row], station };
  });
}

/** Such as "3 working, 1 waiting for a person". */
export function agentWords(agents: (Agent | null)[]): string {
  return Object.entries(WORDS)
    .flatMap(([state, words]) => {
      const count = agents.filter((agent) => agent?.state === state).length;
      return count > 0 || state === "working" ? `${withSeparators(count)} ${words}` : [];
    })
    .join(", ");
}

export class AgentsCard {
  readonly element: HTMLElement;
  private readonly count = html("h3");
  private readonly marks: HTMLElement[];
  private readonly words: HTMLElement;
  private agents: (Agent | null)[] = [];

  constructor(
    private readonly scene: Scene,
    private readonly supply: Supply,
    onChoose: (id: number) => void,
  ) {
    const { kinds, supplies } = scene.meta;
    const most = scene.tables[`agents:${supply.kind}`].offsets.length - 1;
    this.marks = Array.from({ length: most > MOST_DRAWN ? 0 : most }, (_, number) => {
      const mark = html("i");
      mark.addEventListener("click", () => {
        const agent = this.agents[number];
        if (agent) onChoose(agent.ticket);
      });
      return mark;
    });
    const name = kinds[supply.kind];
    this.words = html("p", { "data-testid": `agents-${name}` });
    const marks = html("span", { class: "agents", "aria-hidden": "true" }, ...this.marks);
    const isPlain = supplies.length === 1 && supply.role[0] !== supply.role[1];
    this.element = html(
      "li",
      {},
      this.count,
      isPlain ? "" : html("span", {}, name),
      marks,
      this.words,
    );
  }

  draw(t_us: number): void {
    this.agents = agentsAt(this.scene, this.supply, t_us);
    const count = this.agents.filter(Boolean).length;
    setText(this.count, `${withSeparators(count)} ${this.supply.role[count === 1 ? 0 : 1]}`);
    const words = agentWords(this.agents);
    setText(this.words, words);
    setAttributes(this.words, { title: words });
    this.marks.forEach((mark, number) => {
      const agent = this.agents[number];
      setAttributes(mark, {
        class: agent?.state ?? "absent",
        style: `--station:${themedColour(agent?.station ?? -1)}`,
      });
    });
  }
}

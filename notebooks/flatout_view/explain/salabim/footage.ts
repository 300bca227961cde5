// Gets salabim's film and our log of the same run: drawn here if the reader asks for that, or
// through the API if there is one, or else the build's.

import { Scene } from "../../replay/scene.ts";
import type { Explainer } from "../contract.ts";
import { bytesOf, isServedByApi, post, shipped } from "../requests.ts";
import { type Reel, reelOf } from "./webp.ts";

export interface Footage {
  scene: Scene;
  film: Reel | null;
  /** Where the film came from, or why there is none. */
  label: string;
}

/** What flatout_view/explain/salabim.py answers. */
interface SixHours {
  run: { seed: number };
  film: string | null;
}

const NO_FILM = "This page was built without a film.";

async function sixHours(
  explainer: Explainer,
  on_screen: boolean,
): Promise<SixHours & { scene: Scene }> {
  const { data, content } = await explainer.ask<SixHours>("salabim", { on_screen });
  return { ...data, scene: new Scene(content as DataView) };
}

async function fresh(explainer: Explainer): Promise<Footage> {
  const { run, scene } = await sixHours(explainer, true);
  const film = reelOf(await bytesOf(await post("render", run)));
  return { scene, film, label: "Drawn on request by the API, from the scenario on this page." };
}

async function drawnHere(explainer: Explainer): Promise<Footage> {
  const { run, scene } = await sixHours(explainer, true);
  const { buffer, byteOffset, byteLength } = (await explainer.ask("filming", run))
    .content as DataView<ArrayBuffer>;
  const film = reelOf(new Uint8Array(buffer, byteOffset, byteLength));
  return { scene, film, label: "Drawn just now by this page's Python, from the scenario on it." };
}

async function built(explainer: Explainer): Promise<Footage> {
  const { run, film, scene } = await sixHours(explainer, false);
  if (!film) return { scene, film: null, label: NO_FILM };
  const label = `Drawn at build time: the factory example on seed ${run.seed}, whatever is set above.`;
  return { scene, film: reelOf(await bytesOf(await shipped(explainer, film))), label };
}

export async function footage(explainer: Explainer, drawsHere: boolean): Promise<Footage> {
  if (!drawsHere && !(await isServedByApi())) return built(explainer);
  try {
    return await (drawsHere ? drawnHere : fresh)(explainer);
  } catch (error) {
    const instead = await built(explainer);
    const who = drawsHere ? "This page" : "The API";
    const cause = (error as Error).message.replace(/\.$/, "");
    return { ...instead, label: `${instead.label} ${who} drew none: ${cause}.` };
  }
}

// The shared pools' time on duty, split by the station at which it was spent.

import { stationColour } from "../../bridge/palette.ts";
import { firstAbove } from "../scene.ts";
import { bandReading, stack } from "./bands.ts";
import { holidays } from "./off-duty.ts";
import type { MakeSource } from "./source.ts";

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const people: MakeSource = (scene, { dark, muted, ink }, _ghost, _runs, choice) => {
  const { pools, stations } = scene.meta;
  const table = scene.tables.people;
  const choices = pools.length > 1 ? ["All pools", ...pools.map(({ name }) => name)] : [];
  const chosen = [...pools.keys()].filter(
    (pool) => !choice || !choices[choice] || pool === choice - 1,
  );
  const uses = [
    ...stations.map(({ name }, at) => ({
      key: `${at}`,
      label: name,
      colour: stationColour(at, dark),
    })),
    { key: "again", label: "Picking work up again", colour: ink },
  ].filter(({ key }) => chosen.some((pool) => table[`${pool}:${key}`]));
  const bands = [
    ...uses.map(({ label, colour }) => ({ label, colour, opacity: 0.9 })),
    { label: "Free", colour: muted, opacity: 0.2 },
  ];
  /** Nothing while nobody has been on duty. */
  const sharesAt = (t_us: number): number[] => {
    const row = firstAbove(table.t_us, t_us) - 1;
    const times = bands.map(() => 0);
    for (const pool of chosen) {
      let free = table[pool][row];
      uses.forEach(({ key }, band) => {
        const worked = table[`${pool}:${key}`]?.[row] ?? 0;
        times[band] += worked;
        free -= worked;
      });
      times[uses.length] += Math.max(0, free);
    }
    const total = times.reduce((sum, time) => sum + time, 0);
    return total > 0 ? times.map((time) => time / total) : [];
  };
  return {
    choices: { name: "Pool", options: choices },
    run(span, pixels) {
      const rows = stack(bands, span, pixels, (t_us) => {
        const shares = sharesAt(t_us);
        return bands.map((_, band) => shares[band] ?? 0);
      });
      const y = { domain: [0, 1] as [number, number], ticks: TICKS, labels: TICKS.map(percent) };
      return { y, data: { bands: rows, off_duty: holidays(scene, span) } };
    },
    readings(t_us) {
      const shares = sharesAt(t_us);
      return bands.map((band, at) => bandReading(band, shares.length ? percent(shares[at]) : "–"));
    },
  };
};

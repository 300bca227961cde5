// The mean lead time of the tickets deployed so far, split by where and how it was spent.

import { stationColour } from "../../bridge/palette.ts";
import { DEPLOYED, firstAbove } from "../scene.ts";
import { durationAxis } from "./axes.ts";
import { bandReading, highestOf, stack } from "./bands.ts";
import { formatDuration, HOUR } from "./format.ts";
import { holidays } from "./off-duty.ts";
import type { MakeSource } from "./source.ts";

// The columns of `time_spent` in series.py.
const ACTIVITIES = [
  { column: "waiting", words: "waiting", opacity: 0.35 },
  { column: "working", words: "work", opacity: 0.95 },
  { column: "paused", words: "paused off duty", opacity: 0.6 },
  { column: "interrupted", words: "interrupted", opacity: 0.2 },
  { column: "unknown", words: "(wait and work)", opacity: 0.7 },
];

export const timeSpent: MakeSource = (scene, { dark, muted }) => {
  const table = scene.tables.time_spent;
  const bands = [
    { label: "At the door", colour: muted, opacity: 0.35, means: table.door },
    ...scene.meta.stations.flatMap(({ name }, station) =>
      ACTIVITIES.map(({ column, words, opacity }) => ({
        label: `${name} ${words}`,
        colour: stationColour(station, dark),
        opacity,
        means: table[`${column}:${station}`],
      })),
    ),
  ].filter(({ means }) => means);
  /** A long run has its means only at checkpoints: take the last. */
  const lookUp = (t_us: number) => {
    const count = scene.count(DEPLOYED, scene.replayed(t_us));
    const row = firstAbove(table.deployed, count) - 1;
    const sizes = row < 0 ? [] : bands.map(({ means }) => means[row]);
    return { sizes, exact: table.deployed[row] === count };
  };
  return {
    run(span, pixels) {
      const rows = stack(bands, span, pixels, (t_us) => lookUp(t_us).sizes);
      return {
        y: durationAxis(highestOf(rows) || HOUR),
        data: { bands: rows, off_duty: holidays(scene, span) },
      };
    },
    readings(t_us) {
      const { sizes, exact } = lookUp(t_us);
      const text = (mean_us: number): string => (mean_us === 0 ? "0" : formatDuration(mean_us));
      const total = sizes.reduce((sum, size) => sum + size, 0);
      const value = sizes.length ? `${exact ? "" : "≈ "}${text(total)}` : "–";
      return [
        { label: "In all", value, key: "none", colour: muted },
        ...bands.map((band, at) => bandReading(band, sizes.length ? text(sizes[at]) : "–")),
      ];
    },
  };
};

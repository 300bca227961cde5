// Bundles the widgets, Vega included, into static/, with the licences of what they hold.

import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const output = join(here, "static");

// Each NAME.widget.ts becomes static/NAME.js.
const WIDGET = ".widget.ts";
const widgets = (await readdir(here, { recursive: true })).filter((path) => path.endsWith(WIDGET));

// Pyodide runs from Safari 16.4, and light-dark() only from 17.5. base.css has the two switches.
const COLOUR = String.raw`((?:[^(),]|\([^()]*\))+)`;
const LIGHT_DARK = new RegExp(String.raw`light-dark\(${COLOUR},${COLOUR}\)`, "g");
const SWITCHED = "var(--if-light,$1) var(--if-dark,$2)";

// The view puts its style sheets into a shadow root, so it needs them as text.
const cssAsText = {
  name: "css-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const sheet = (await readFile(path, "utf8")).replace(LIGHT_DARK, SWITCHED);
      const { code } = await transform(sheet, { loader: "css", minify: true });
      return { contents: code, loader: "text" };
    });
  },
};

async function licenceOf(folder) {
  const { name, version, license } = JSON.parse(await readFile(join(folder, "package.json")));
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(join(folder, file), "utf8")));
  return [`${name} ${version} (${license})`, ...texts.map((text) => text.trim())].join("\n\n");
}

const { metafile, outputFiles } = await build({
  absWorkingDir: here,
  entryPoints: {
    ...Object.fromEntries(widgets.map((path) => [basename(path, WIDGET), path])),
    // Fetched when a panel of the explainer is opened.
    "on-demand/how": "explain/how/index.ts",
    "on-demand/graphviz": "explain/graphviz.ts",
    "on-demand/bench": "explain/bench/index.ts",
    "on-demand/bench-worker": "explain/bench/worker.ts",
    "on-demand/salabim": "explain/salabim/index.ts",
    // Fetched when the reader describes or edits a team, or touches the model's text.
    "on-demand/describe": "describe/panels.ts",
    "on-demand/code-editor": "model_text/code-editor.ts",
    // The built site's parts, which stand in for the widget there.
    start: "site/start.ts",
    charts: "replay/charts/index.ts",
    "app-worker": "site/worker.ts",
    handover: "site/handover.ts",
    published: "site/published.ts",
    "editor-page": "editor/start.ts",
    "editor-worker": "editor/worker.ts",
  },
  outdir: output,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "none",
  plugins: [cssAsText],
  metafile: true,
  write: false,
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap(
    (input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  ),
);
const licences = await Promise.all([...packages].sort().map((path) => licenceOf(join(here, path))));
licences.push(await readFile(join(here, "../../model/kernels/ts/simscript.licence.txt"), "utf8"));

await mkdir(join(output, "on-demand"), { recursive: true });
await Promise.all(outputFiles.map(({ path, contents }) => writeFile(path, contents)));
await writeFile(
  join(output, "widget.licenses.txt"),
  `${licences.join(`\n\n${"-".repeat(80)}\n\n`)}\n`,
);

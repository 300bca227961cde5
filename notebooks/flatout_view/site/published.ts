// The entry of someone's own notebook as an app. flatout_site/published.py writes the page.

import { button, html } from "../bridge/dom.ts";
import {
  checkPresent,
  checkWebAssembly,
  firstOutput,
  keepOfflineCopy,
  startMarimo,
} from "./notebook.ts";

const start: { python: string[]; offered: string[]; host: string } = JSON.parse(
  document.getElementById("start")?.textContent ?? "",
);
const notice = document.getElementById("loading") as HTMLElement;

function askToFetch(): Promise<void> {
  const needs =
    `This notebook needs ${start.offered.join(", ")}, from Pyodide's own distribution at ` +
    `${start.host}. Each file is checked against its hash, and nothing of yours is sent.`;
  return new Promise((agree) => {
    notice.replaceChildren(
      html("p", {}, needs),
      button({}, () => agree(), "Fetch and run"),
    );
  });
}

async function open(): Promise<void> {
  checkWebAssembly();
  if (start.offered.length > 0) await askToFetch();
  notice.replaceChildren("Starting Python…");
  const drawn = firstOutput();
  await Promise.all([startMarimo(() => {}), checkPresent(start.python)]);
  notice.hidden = true;
  await drawn;
  document.documentElement.classList.add("live");
  keepOfflineCopy();
}

open().catch((error: Error) => {
  notice.replaceChildren(error.message);
  notice.role = "alert";
  notice.hidden = false;
});

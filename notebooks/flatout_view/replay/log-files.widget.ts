// The view of log_files.py: the log on screen as files, and a saved one from a file.

import { widget } from "../bridge/bridge.ts";
import { button, html, section, setText } from "../bridge/dom.ts";
import { guide } from "../bridge/manual.ts";

interface Traits {
  files_go: string;
  most_bytes: number;
  log_hash: string;
}

const FILES = {
  "": "Download the log",
  "events.csv": "Events, CSV",
  "events.json": "Events, JSON",
  "tickets.csv": "Tickets, CSV",
  "tickets.json": "Tickets, JSON",
  "trace.json": "Chrome trace",
};

export default widget<Traits>(
  [],
  (bridge) => {
    const problem = html("p", { class: "problem", role: "alert" });
    const tell = (text = "") => setText(problem, text);
    const attempt = (work: Promise<unknown>) =>
      work.then(
        () => tell(),
        (error) => tell(error.message),
      );
    const picker = html("input", { type: "file", hidden: "", "data-testid": "log-file" });
    picker.addEventListener("change", () => {
      const files = [...(picker.files ?? [])];
      picker.value = "";
      if (files.length === 0) return;
      const sent = bridge.upload(files, bridge.get("most_bytes"), "Use the command line for it.");
      attempt(sent.then(() => bridge.call("open")));
    });
    const buttons = Object.entries(FILES).map(([what, label]) =>
      button({}, () => attempt(bridge.call("save", { what })), label),
    );
    const open = button({}, () => picker.click(), "Open a saved log");
    bridge.watch({ log_hash: () => tell() });
    const row = html("div", { class: "buttons", title: bridge.get("files_go") }, ...buttons, open);
    return section(
      "The log",
      [row, problem, guide("reference.html#exports", "logs and exports")],
      picker,
    );
  },
  "files",
);

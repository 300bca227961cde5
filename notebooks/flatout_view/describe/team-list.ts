// The teams that this browser keeps: open, copy, download, upload and delete.

import type { Bridge } from "../bridge/bridge.ts";
import { button, html, setText } from "../bridge/dom.ts";
import { page } from "../bridge/page.ts";
import {
  deleteTeam,
  newTeamId,
  saveTeam,
  TEAMS_CHANGED,
  type Team,
  teams,
} from "../controls/teams.ts";
import type { Panel, Traits } from "./contract.ts";

const MOST_BYTES = 4_000_000;
const WHERE = "Each team that you describe or edit is kept in this browser, and nowhere else.";

export class TeamList implements Panel {
  readonly title = "Your teams";
  private readonly list = html("ul", { class: "teams" });
  private readonly note = html("p", { class: "note", role: "status" });
  private readonly problem = html("p", { class: "problem", role: "alert" });
  private readonly file = html("input", {
    type: "file",
    multiple: "",
    hidden: "",
    "aria-label": "A team's file",
  });
  private readonly upload = button({}, () => this.file.click(), "Upload a team");
  private readonly current = button(
    {},
    () => this.download(this.bridge.get("query")),
    "Download the model on screen",
  );
  readonly element = html(
    "div",
    { class: "panel" },
    html("p", { class: "help" }, `${WHERE} Download one to move it, or to use it in a command.`),
    this.list,
    this.note,
    this.problem,
    html("div", { class: "buttons" }, this.upload, this.current, this.file),
  );

  constructor(private readonly bridge: Bridge<Traits>) {
    this.file.addEventListener("change", () => this.attempt(this.read()));
    for (const event of [TEAMS_CHANGED, "storage"]) {
      addEventListener(event, () => this.follow(), { signal: bridge.signal });
    }
  }

  async open(): Promise<void> {
    for (const told of [this.note, this.problem]) told.replaceChildren();
    this.follow();
  }

  focus(): void {
    (this.list.querySelector("button") ?? this.upload).focus({ preventScroll: true });
  }

  follow(): void {
    const label = this.list.querySelector(":focus")?.ariaLabel;
    this.list.replaceChildren(...teams().map((team) => this.row(team)));
    [...this.list.querySelectorAll("button")].find((each) => each.ariaLabel === label)?.focus();
  }

  private row(team: Team): HTMLElement {
    const { id, name, query, saved_ms } = team;
    const action = (label: string, act: () => void) =>
      button({ "aria-label": `${label} ${name}` }, act, label);
    const when = new Date(saved_ms).toLocaleString("en-GB", {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const actions = [
      action("Open", () => this.attempt(this.load(id, query))),
      action("Copy", () => saveTeam(newTeamId(), name, query)),
      action("Download", () => this.download(query)),
      action("Delete", () => this.delete(team)),
    ];
    const said = html("small", {}, id === page.team ? `on screen, ${when}` : when);
    const words = html("span", {}, html("strong", {}, name), " ", said);
    return html("li", {}, words, html("div", { class: "buttons" }, ...actions));
  }

  private delete({ id, name }: Team): void {
    const bringBack = deleteTeam(id);
    const undo = button(
      {},
      () => {
        bringBack();
        this.note.replaceChildren();
        this.focus();
      },
      "Bring it back",
    );
    this.note.replaceChildren(`${name} is deleted. `, undo);
    undo.focus();
  }

  private download(query: string): void {
    this.attempt(this.bridge.call("download", { query }));
  }

  private async load(id: string, query: string): Promise<void> {
    page.nextTeam = { id, query };
    await this.bridge.call("open", { query });
    dispatchEvent(new Event(TEAMS_CHANGED));
  }

  private async read(): Promise<void> {
    const files = [...(this.file.files ?? [])];
    this.file.value = "";
    if (files.length === 0) return;
    this.note.replaceChildren();
    await this.bridge.upload(files, MOST_BYTES, "A team's file is a small YAML file.");
    const { data } = await this.bridge.call<(Team & { problem?: string })[]>("upload");
    const read = data.filter(({ problem }) => !problem);
    for (const team of read) {
      const same = teams().find(({ query }) => query === team.query);
      team.id = same?.id ?? newTeamId();
      if (!same) saveTeam(team.id, team.name, team.query);
    }
    if (read.length > 0) await this.load(read[0].id, read[0].query);
    const problems = data.flatMap(({ problem }) => problem ?? []);
    if (problems.length > 0) throw new Error(problems.join("\n"));
  }

  private attempt(work: Promise<unknown>): void {
    setText(this.problem, "");
    work.catch((error: Error) => setText(this.problem, error.message));
  }
}

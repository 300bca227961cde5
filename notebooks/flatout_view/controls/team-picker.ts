// The choice of a model: one of the reader's own teams, or an example. It also keeps the teams: an
// edit is saved in the team that it was made to, and a model from anywhere else is a new one.

import { button, html } from "../bridge/dom.ts";
import { openPanel } from "../bridge/navigation.ts";
import { page } from "../bridge/page.ts";
import type { Choices } from "./contract.ts";
import { modelOf, newTeamId, saveTeam, TEAMS_CHANGED, teams } from "./teams.ts";

const OWN = "team ";
const NOT_KEPT = "This browser will not keep your team. Download it under Saved, or copy its link.";

const stationsOf = ({ controls }: Choices) =>
  controls.filter(({ station }) => station >= 0).map(({ group }) => group);

export class TeamPicker {
  private readonly list = html("select", { "aria-label": "Example or team" });
  private readonly warning = html("p", { class: "problem", role: "alert" });
  readonly element = html(
    "div",
    { class: "picker", hidden: "" },
    this.list,
    button({ "aria-label": "Saved teams" }, () => openPanel("teams"), "Saved"),
    this.warning,
  );
  private shown: Choices | null = null;
  private listed = "";

  constructor(onChoose: (query: string) => void, signal: AbortSignal) {
    this.list.addEventListener("change", () => {
      const example = this.list.value;
      page.nextTeam = teams().find(({ id }) => OWN + id === example);
      onChoose(page.nextTeam?.query ?? `${new URLSearchParams({ example })}`);
    });
    for (const event of [TEAMS_CHANGED, "storage"]) {
      addEventListener(event, () => this.draw(), { signal });
    }
  }

  /** While `awaited`, Python's choice is older than the one on screen. */
  show(choices: Choices, awaited: boolean): void {
    const last = this.shown;
    this.shown = choices;
    this.element.hidden = choices.examples.length === 0;
    if (last === null || last.query === null) adoptReleasedTeam();
    if (choices.query !== null && choices.query !== last?.query) this.follow(choices, last);
    if (!awaited) this.draw();
  }

  private follow(now: Choices, last: Choices | null): void {
    const [query, { step, title }, next] = [now.query as string, now, page.nextTeam];
    const [was, isUndone] = [page.team, page.isUndoing];
    page.isUndoing = false;
    page.team = undefined;
    // A site's own default model is nobody's team until it is edited.
    if (!modelOf(query) || (!last?.query && !location.href.includes("model="))) return;
    const stamped = teams().find(({ id }) => id === history.state?.flatoutTeam);
    if (stamped && (step === "back" || !last?.query)) {
      page.team = stamped.id;
      // The browser's Back may be on its way out of the page, and must not take the team apart.
      if (!isUndone || was !== stamped.id) return;
    } else if (next && (next.query ? next.query === query : step.startsWith("describe")))
      page.team = next.id;
    else if (was && last && isEditOf(last, now)) page.team = was;
    else page.team = teams().find((team) => team.query === query)?.id ?? newTeamId();
    page.nextTeam = undefined;
    const name = now.examples.some((each) => each.title === title) ? `${title} (edited)` : title;
    this.warning.textContent = saveTeam(page.team, name, query) ? "" : NOT_KEPT;
  }

  private draw(): void {
    if (!this.shown) return;
    const { examples, opened, query, title } = this.shown;
    // A copy of the team on screen has its scenario, so choosing it changes nothing else.
    if (page.nextTeam?.query === query) [page.team, page.nextTeam] = [page.nextTeam.id, undefined];
    const own = teams().map(({ id, name }) => [OWN + id, name]);
    const chosen = examples.find((example) => example.chosen)?.name ?? OWN + page.team;
    const groups = {
      "Your teams": own,
      Examples: examples.map(({ name, title }) => [name, title]),
    };
    const isListed = Object.values(groups)
      .flat()
      .some(([value]) => value === chosen);
    const unlisted = opened ? "Opened log" : isListed ? "" : title;
    // Replacing the options would close the list under the reader's pointer.
    const listed = JSON.stringify([groups, unlisted]);
    if (listed !== this.listed) {
      const option = ([value, text]: string[]) => html("option", { value }, text);
      this.list.replaceChildren(
        ...(unlisted ? [html("option", { value: "", disabled: "" }, unlisted)] : []),
        ...Object.entries(groups)
          .filter(([, options]) => options.length > 0)
          .map(([label, options]) => html("optgroup", { label }, ...options.map(option))),
      );
    }
    this.listed = listed;
    this.list.value = unlisted ? "" : chosen;
  }
}

function isEditOf(last: Choices, now: Choices): boolean {
  if (["back", "link"].includes(now.step)) return false;
  if (modelOf(last.query ?? "") === modelOf(now.query ?? "")) return true;
  // No keystroke changes both the name and the stations: another model was pasted.
  const isPasted =
    last.title !== now.title &&
    `${[...new Set(stationsOf(last))]}` !== `${[...new Set(stationsOf(now))]}`;
  return now.step.startsWith("structure") || (now.step === "text" && !isPasted);
}

/** An earlier version kept one edited model, for its tab alone. */
function adoptReleasedTeam(): void {
  const key = `flatout edited model 1 ${location.pathname}`;
  try {
    const query = sessionStorage.getItem(key);
    if (query && saveTeam(newTeamId(), "Edited model", query)) sessionStorage.removeItem(key);
  } catch {
    // A browser may refuse storage.
  }
}

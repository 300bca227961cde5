// The reader's own teams, kept in this browser. Each has a key of its own, so that two tabs never
// overwrite each other's.

import { keep, kept, keysFrom } from "../bridge/storage.ts";

export interface Team {
  id: string;
  name: string;
  /** Its scenario, as a link's query. */
  query: string;
  saved_ms: number;
}

export const TEAMS_CHANGED = "flatout-teams";
const TEAM = "flatout team 1 ";
export const ANSWERS = "flatout answers 1 ";

export const newTeamId = (): string =>
  `${Date.now().toString(36)}${Math.random().toString(36).slice(2, 6)}`;
export const modelOf = (query: string) => new URLSearchParams(query).get("model");

/** The oldest first, with a number after a name that an older one has. */
export function teams(): Team[] {
  const all = keysFrom(TEAM).flatMap((key) => kept<Team>(key) ?? []);
  const whole = all.filter((team) =>
    [team.id, team.name, team.query].every((each) => typeof each === "string"),
  );
  return whole
    .sort((one, other) => one.id.localeCompare(other.id))
    .map((team, at) => {
      const alike = whole.slice(0, at).filter(({ name }) => name === team.name).length;
      return alike ? { ...team, name: `${team.name} ${alike + 1}` } : team;
    });
}

/** Returns whether it will outlive a reload. */
export function saveTeam(id: string, name: string, query: string): boolean {
  const isKept = keep(TEAM + id, { id, name, query, saved_ms: Date.now() });
  dispatchEvent(new Event(TEAMS_CHANGED));
  return isKept;
}

/** Returns the function that brings it back. */
export function deleteTeam(id: string): () => void {
  const was = [TEAM + id, ANSWERS + id].map((key) => [key, kept(key)] as const);
  const put = (isBack: boolean) => {
    for (const [key, value] of was) keep(key, isBack ? value : null);
    dispatchEvent(new Event(TEAMS_CHANGED));
  };
  put(false);
  return () => put(true);
}

// Where in a model a place in its text is. Read by hand, since the text is seldom whole YAML then.

export interface Context {
  /** The keys that hold the place, from the top. */
  path: string[];
  /** The key whose value it is in, or null where a key is due. */
  key: string | null;
}

interface Level {
  /** The column of its key; -1 inside brackets, where columns mean nothing. */
  column: number;
  key: string | null;
  bracket?: string;
}

const TOKEN = /(?<=^|\s)#.*|"(?:[^"\\]|\\.)*"|([\w.@$-]+):(?=\s|$)|[{}[\],]/g;

export function contextAt(before: string): Context {
  const levels: Level[] = [];
  let key: string | null = null;
  const lines = before.split("\n");
  for (const [number, line] of lines.entries()) {
    const column = /^[\s-]*/.exec(line)?.[0].length ?? 0;
    if (number < lines.length - 1 && /^\s*(#|$)/.test(line)) continue;
    // An open bracket cannot outlast a line that starts a new item or a key of the model.
    if (/^(\s*- |\w)/.test(line) && !before.trimStart().startsWith("{")) {
      while (levels.at(-1)?.bracket) levels.pop();
    }
    if (!levels.at(-1)?.bracket) {
      if (key !== null) levels.push({ column: levels.pop()?.column ?? 0, key });
      while ((levels.at(-1)?.column ?? -1) >= column) levels.pop();
      levels.push({ column, key: null });
      key = null;
    }
    for (const [token, name] of line.matchAll(TOKEN)) {
      if (name) key = name;
      else if (token === "{" || token === "[") {
        levels.push({ column: -1, key, bracket: token });
        if (token === "{") key = null;
      } else if ((token === "}" || token === "]") && levels.at(-1)?.bracket) {
        key = levels.pop()?.key ?? null;
      } else if (token === "," && levels.at(-1)?.bracket === "{") key = null;
    }
  }
  // A list's key is the one in hand, or that of the braces inside it.
  const path = levels.flatMap((level) => (level.bracket === "[" ? [] : (level.key ?? [])));
  return { path, key };
}

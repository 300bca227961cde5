// What the page keeps in this browser. Each key holds its format's version.

// A browser may refuse storage, or be full. What it refuses then lasts until a reload.
import { page } from "./page.ts";

page.unstored ??= new Map();
const { unstored } = page;

/** Returns whether it will outlive a reload. Null removes it. */
export function keep(key: string, value: unknown): boolean {
  const text = value === null ? null : JSON.stringify(value);
  try {
    if (text === null) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    unstored.delete(key);
    return true;
  } catch {
    unstored.set(key, text);
    return false;
  }
}

export function kept<Value>(key: string): Value | null {
  try {
    return JSON.parse(
      (unstored.has(key) ? unstored.get(key) : localStorage.getItem(key)) ?? "null",
    );
  } catch {
    return null;
  }
}

export function keysFrom(prefix: string): string[] {
  let keys = [...unstored.keys()];
  try {
    keys = [...new Set([...keys, ...Object.keys(localStorage)])];
  } catch {}
  return keys.filter((key) => key.startsWith(prefix));
}

// A reader's edits of one notebook, kept in this browser.

const VERSION = 1;

interface Kept {
  version: number;
  /** Null while there are no edits. */
  code: string | null;
  /** What the edits started from, to tell when the site has moved on. */
  original: string;
  /** The edits that the last reset took away. */
  beforeReset?: string;
  cameWith?: string;
}

export class Edits {
  private kept: Kept | null;
  /** The model that a link last put in the model's cell, and that the reader so did not write. */
  cameWith: string;

  /** Each page, and each link's notebook, has a `key` of its own, so none overwrites another. */
  constructor(
    readonly key: string,
    private readonly original: string,
  ) {
    try {
      const found = JSON.parse(localStorage.getItem(key) ?? "null");
      this.kept = found?.version === VERSION ? found : null;
    } catch {
      this.kept = null; // a browser may refuse storage altogether
    }
    this.cameWith = this.kept?.cameWith ?? "";
  }

  /** Whether this notebook has run here before. */
  get isKnown(): boolean {
    return this.kept !== null;
  }

  get code(): string {
    return this.kept?.code ?? this.original;
  }

  get isEdited(): boolean {
    return this.code !== this.original;
  }

  get isOfOlderSite(): boolean {
    return this.isEdited && this.kept?.original !== this.original;
  }

  get canUndoReset(): boolean {
    return !this.isEdited && this.kept?.beforeReset !== undefined;
  }

  /** This and the next two return whether the browser took it. */
  save(code: string): boolean {
    const isOriginal = code.trim() === this.original.trim();
    const original = this.isEdited && this.kept ? this.kept.original : this.original;
    return this.keep({ ...this.kept, code: isOriginal ? null : code, original });
  }

  reset(): boolean {
    return this.keep({ code: null, original: this.original, beforeReset: this.code });
  }

  undoReset(): boolean {
    return this.keep({ code: this.kept?.beforeReset ?? null, original: this.original });
  }

  private keep(kept: Omit<Kept, "version">): boolean {
    this.kept = { ...kept, cameWith: this.cameWith, version: VERSION };
    try {
      localStorage.setItem(this.key, JSON.stringify(this.kept));
      return true;
    } catch {
      return false;
    }
  }
}

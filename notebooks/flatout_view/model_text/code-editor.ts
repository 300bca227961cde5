// The model's text in CodeMirror, with completion, help and errors. Fetched on the first touch.

import {
  acceptCompletion,
  autocompletion,
  type CompletionSource,
  startCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Transaction } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, lineNumbers, tooltips } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { html } from "../bridge/dom.ts";
import styles from "./code-editor.css";
import { contextAt } from "./context.ts";
import type { Help, KeyHelp, Sheet, SheetOptions } from "./contract.ts";

const WORD = /[\w-]*/;

function keysAt(help: Help, path: string[]): Record<string, KeyHelp> {
  let keys = help.Model;
  for (let at = 0; at < path.length && keys; at++) {
    const key: KeyHelp | undefined = keys[path[at]];
    // What follows such a key is a name, and only then keys again.
    if (key?.by_name && ++at >= path.length) return {};
    keys = help[key?.inner ?? ""];
  }
  return keys ?? {};
}

function completions(help: Help, names: SheetOptions["names"]): CompletionSource {
  return ({ state, pos, explicit }) => {
    const line = state.doc.lineAt(pos);
    const before = line.text.slice(0, pos - line.from);
    const from = pos - (new RegExp(`${WORD.source}$`).exec(before)?.[0].length ?? 0);
    const isDue = explicit || from < pos || /[:,{[] ?$/.test(before);
    if (!isDue || /(^|\s)#/.test(before) || /^\s*-$/.test(before)) return null;
    const { path, key } = contextAt(state.sliceDoc(0, from));
    const [keys, holder] = [keysAt(help, path), keysAt(help, path.slice(0, -1))[path.at(-1) ?? ""]];
    const named = (of?: KeyHelp) => names()[of?.names ?? ""] ?? [];
    if (key !== null) {
      const values = [
        ...(keys[key]?.values ?? []),
        ...(keys[key]?.by_name ? [] : named(keys[key])),
      ];
      return { from, options: values.map((label) => ({ label })) };
    }
    const words = holder?.by_name ? named(holder) : Object.keys(keys);
    const option = (label: string) => ({
      label,
      info: keys[label]?.help,
      apply(view: EditorView, _: unknown, from: number, to: number) {
        const insert = view.state.sliceDoc(to, to + 1) === ":" ? label : `${label}: `;
        view.dispatch({
          changes: { from, to, insert },
          selection: { anchor: from + insert.length },
        });
        startCompletion(view);
      },
    });
    return { from, options: words.map(option) };
  };
}

function helpOnHover(help: Help) {
  return hoverTooltip(({ state }, pos) => {
    const word = state.wordAt(pos);
    if (!word || state.sliceDoc(word.to, word.to + 1) !== ":") return null;
    const { path } = contextAt(state.sliceDoc(0, word.from));
    const key = keysAt(help, path)[state.sliceDoc(word.from, word.to)];
    if (!key) return null;
    const dom = html("p", { class: "about" }, html("strong", {}, `${key.label}. `), key.help);
    return { pos: word.from, end: word.to, above: true, create: () => ({ dom }) };
  });
}

/** Takes the place of `area`, with its text, its selection and its focus. */
export function replace(area: HTMLTextAreaElement, help: Help, options: SheetOptions): Sheet {
  const [root, hadFocus] = [area.getRootNode() as ShadowRoot, area.matches(":focus")];
  const sheet = area.parentElement as HTMLElement;
  const { scrollTop } = sheet;
  // Outside the sheet, which would clip them.
  const tips = html("div", { class: "tips" }, html("style", {}, styles));
  sheet.after(tips);
  const view = new EditorView({
    root,
    doc: area.value,
    selection: { anchor: area.selectionStart, head: area.selectionEnd },
    extensions: [
      lineNumbers(),
      EditorView.lineWrapping,
      history(),
      yaml(),
      syntaxHighlighting(classHighlighter),
      bracketMatching(),
      autocompletion({ override: [completions(help, options.names)], icons: false }),
      helpOnHover(help),
      tooltips({ parent: tips }),
      keymap.of([{ key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({
        "aria-label": "Model YAML",
        "aria-describedby": "problem",
        tabindex: "0", // or a check of accessibility finds no way to scroll it by keyboard
      }),
      EditorView.domEventHandlers({ blur: () => options.onLeave() }),
      EditorView.updateListener.of(({ transactions }) => {
        const isTyped = (each: Transaction) =>
          each.docChanged && !each.annotation(Transaction.remote);
        if (transactions.some(isTyped)) options.onInput();
      }),
    ],
  });
  sheet.replaceChildren(view.dom);
  view.scrollDOM.scrollTop = scrollTop;
  if (hadFocus) view.focus();
  return {
    read: () => view.state.doc.toString(),
    focus: () => view.focus(),
    show(text, problem) {
      const old = view.state.doc.toString();
      // Only what differs, so that the caret and the scroll stay.
      let [from, kept] = [0, 0];
      while (from < old.length && old[from] === text[from]) from++;
      while (
        kept < Math.min(old.length, text.length) - from &&
        old.at(-1 - kept) === text.at(-1 - kept)
      )
        kept++;
      const changes = { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
      const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
      if (old !== text) view.dispatch({ changes, annotations });
      const number = Number(/^line (\d+)/i.exec(problem)?.[1]);
      const line = number <= view.state.doc.lines ? view.state.doc.line(number) : null;
      const start = line ? line.to - line.text.trimStart().length : 0;
      const marks = line
        ? [{ from: start, to: line.to, severity: "error" as const, message: problem }]
        : [];
      view.dispatch(setDiagnostics(view.state, marks));
      if (line && !view.hasFocus) view.scrollDOM.scrollTop = view.lineBlockAt(line.from).top - 20;
      view.contentDOM.ariaInvalid = `${problem !== ""}`;
    },
  };
}

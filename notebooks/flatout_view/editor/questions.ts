// What the reader is asked before a notebook runs.

import { button, html } from "../bridge/dom.ts";
import { visible, withPackedCode } from "./links.ts";

/** A new fragment alone would not load the page again. */
export function leaveLink(label: string): HTMLElement {
  const address = () => withPackedCode(location.href, null);
  const link = html("a", { href: address() }, label);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState(null, "", address());
    location.reload();
  });
  return link;
}

function ask<Answer>(
  mark: string,
  title: string,
  content: (answer: (given: Answer) => void) => HTMLElement[],
): Promise<Answer> {
  const loading = document.getElementById("loading") as HTMLElement;
  const question = html("main", { id: "consent", "data-testid": mark }, html("h1", {}, title));
  loading.hidden = true;
  document.getElementById("bar")?.after(question);
  return new Promise<Answer>((answer) => question.append(...content(answer))).finally(() => {
    question.remove();
    loading.hidden = false;
  });
}

export function askToRun(code: string): Promise<void> {
  const lines = code.trimEnd().split("\n").length;
  return ask<void>("consent", "This link holds a notebook", (agree) => [
    html(
      "p",
      {},
      `Its ${lines} lines of Python come from whoever made the link, and have not been run. `,
      "They could read and change what this site keeps in your browser, read any file that you ",
      "open here, and send it elsewhere. Run them only if you trust the sender or the code.",
    ),
    html("pre", { tabindex: 0, role: "region", "aria-label": "The code" }, visible(code)),
    html(
      "p",
      {},
      button({}, () => agree(), "Run this notebook"),
      leaveLink("No, open the site's own"),
    ),
  ]);
}

/** Resolves to whether it is the link's. */
export function askWhichScenario(): Promise<boolean> {
  return ask<boolean>("which-scenario", "Which scenario should the notebook run?", (answer) => [
    html(
      "p",
      {},
      "The notebook that you saved in this browser has a model or a simulate() of its own, so it ",
      "would give another run than the one that you came with. Your other cells stay either way, ",
      "and whatever is replaced stays in the notebook as a comment.",
    ),
    html(
      "p",
      {},
      button({}, () => answer(true), "The one that I came with"),
      button({}, () => answer(false), "My saved one"),
    ),
  ]);
}

// Asks for a repository. It stands apart from Python's forms, so the token goes with no other call.

import { linkedSource, setAddress, teamLink, withSource } from "../bridge/address.ts";
import type { Bridge } from "../bridge/bridge.ts";
import { button, html, setText } from "../bridge/dom.ts";
import type { Fetch, Traits } from "./contract.ts";

const TOKEN_GOES =
  "A token adds reviews, drafts, sizes and CI, and opens private repositories. " +
  "It goes only to GitHub, and is not stored.";

const box = (attributes: Record<string, string>) =>
  html("input", { type: "text", spellcheck: "false", autocapitalize: "none", ...attributes });
const field = (label: string, control: HTMLElement) =>
  html("label", {}, html("span", {}, label), control);

export class FetchForm {
  // No box has a name, so the browser could put none into an address.
  private readonly names = box({ placeholder: "owner/repo, or its address", required: "" });
  // Not a password box, which the browser would offer to store.
  private readonly token = box({ class: "secret", autocomplete: "off" });
  private readonly since = box({ type: "date" });
  private readonly api = box({ placeholder: "https://HOST/api/v3" });
  private readonly more = html(
    "details",
    {},
    html("summary", {}, "Token, start date or GitHub Enterprise"),
    html(
      "div",
      { class: "boxes" },
      field("Token", this.token),
      field("Opened since", this.since),
      field("GitHub Enterprise API", this.api),
    ),
    html("p", { class: "a-note" }, TOKEN_GOES),
  );
  private readonly start = html("button", { class: "primary" }, "Fetch");
  private readonly stop = button({ hidden: "" }, () => this.bridge.call("stop_fetch"), "Stop");
  private readonly share = button({ hidden: "" }, () => this.copyLink(), "Copy link to this view");
  private readonly bar = html("progress", { "aria-label": "Fetching", hidden: "" });
  private readonly said = html("span", { role: "status" });
  private readonly problem = html("p", { class: "problem", role: "alert" });
  readonly element = html(
    "form",
    { class: "fetch", autocomplete: "off", "data-testid": "history-fetch" },
    html(
      "div",
      { class: "boxes" },
      field("GitHub repository", this.names),
      ...[this.start, this.stop, this.share, this.bar, this.said],
    ),
    this.problem,
    this.more,
  );
  private readonly linked = linkedSource(location.href);
  private last: Fetch;

  constructor(
    private readonly bridge: Bridge<Traits>,
    private readonly onFetched: () => void,
  ) {
    this.last = bridge.get("fetch");
    this.names.value = this.linked.get("repo") ?? "";
    this.since.value = this.linked.get("opened") ?? "";
    this.more.open = this.api.required = this.linked.has("enterprise");
    if (this.names.value) setText(this.said, "Press Fetch to ask GitHub for this link's history.");
    this.names.addEventListener("input", () => this.api.removeAttribute("required"));
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      event.stopPropagation(); // The section would take it for one of Python's forms.
      this.fetch();
    });
    bridge.watch({ fetch: (state) => this.show(state) });
  }

  private fetch(): void {
    const isLinked = this.names.value === this.linked.get("repo") && this.last.ended === 0;
    const asked = {
      names: this.names.value,
      token: this.token.value,
      since: this.since.value,
      api: this.api.value,
      choices: (isLinked && this.linked.get("choices")) || "",
    };
    this.bridge.call("fetch", asked).catch((error) => setText(this.problem, error.message));
  }

  private show(state: Fetch): void {
    const before = this.last;
    this.last = state;
    const hadFocus = this.element.querySelector("button:focus");
    this.start.hidden = state.is_busy;
    this.stop.hidden = this.bar.hidden = !state.is_busy;
    if (hadFocus && state.is_busy !== before.is_busy)
      (state.is_busy ? this.stop : this.start).focus();
    this.share.hidden = !state.link;
    this.element.classList.toggle("used", Boolean(state.is_busy || state.link || state.problem));
    if (state.share === null) this.bar.removeAttribute("value");
    else this.bar.value = state.share;
    if (state.text !== before.text) setText(this.said, state.text);
    setText(this.problem, state.problem);
    if (state.link !== before.link) setAddress(withSource(location.href, state.link));
    if (state.ended !== before.ended) this.onFetched();
  }

  private async copyLink(): Promise<void> {
    const link = teamLink(withSource(location.href, this.last.link));
    const copied = navigator.clipboard?.writeText(link) ?? Promise.reject();
    setText(this.said, await copied.then(() => "Copied.").catch(() => link));
  }
}

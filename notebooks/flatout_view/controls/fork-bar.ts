// "Fork from here", and a chip for each change during the run.

import { button, html, icon, iconButton, setAvailable } from "../bridge/dom.ts";
import type { Choices, Fork } from "./contract.ts";
import { forkTime } from "./forks.ts";

interface Playhead {
  t_us: number;
  horizon_us: number;
  pause(): void;
  seek(t_us: number): void;
}

export class ForkBar {
  readonly button = button({ hidden: "" }, () => this.start(), icon("fork"), "Fork from here");
  readonly chips = html("ul", { class: "forks", "aria-label": "Forks", hidden: "" });
  private listed = "";

  constructor(
    private readonly playhead: Playhead,
    private readonly onStart: (t_us: number) => void,
    private readonly onRemove: (key: string) => void,
  ) {}

  show({ forks, epoch_ms }: Choices, forkable: boolean): void {
    this.button.hidden = !forkable;
    this.chips.hidden = forks.length === 0;
    // A chip that is rebuilt loses the focus.
    const listed = JSON.stringify([forks, epoch_ms]);
    if (listed !== this.listed)
      this.chips.replaceChildren(...forks.map((fork) => this.chip(fork, epoch_ms)));
    this.listed = listed;
  }

  draw(): void {
    setAvailable(this.button, this.hasFuture);
  }

  private get hasFuture(): boolean {
    return this.playhead.t_us < this.playhead.horizon_us;
  }

  private start(): void {
    this.playhead.pause();
    if (this.hasFuture) this.onStart(this.playhead.t_us);
  }

  private chip({ key, at_us, text }: Fork, epoch_ms: number | null): HTMLElement {
    const seek = () => {
      this.playhead.pause();
      this.playhead.seek(at_us);
    };
    const time = forkTime(at_us, epoch_ms);
    const words = [html("strong", {}, `From ${time},`), " ", html("span", {}, text)];
    if (key === null) {
      const note = html("small", {}, "in the model");
      return html("li", { class: "fixed" }, button({ title: text }, seek, ...words, " ", note));
    }
    const remove = iconButton("close", `Remove fork ${text} from ${time}`, () => {
      this.button.focus();
      this.onRemove(key);
    });
    return html("li", {}, button({ title: text }, seek, ...words), remove);
  }
}

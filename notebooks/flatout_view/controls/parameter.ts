// One control: a slider for exploring and a box for any exact value; or a text, or a choice.

import { button, html, setAttributes, setText } from "../bridge/dom.ts";
import type { Control } from "./contract.ts";
import { settingText } from "./requests.ts";

// A longer unit does not fit beside the box.
const LONGEST_UNIT = 4;

/** The labels of the run need no heading to tell them apart. */
const standsAlone = ({ part }: Control) => !part[0];

function accessibleName(control: Control): string {
  const { group, label } = control;
  return standsAlone(control) ? label : `${group} ${label}`;
}

export class Parameter {
  readonly element: HTMLElement;
  private readonly slider = html("input", { type: "range" });
  // Any number may be typed: Python judges it, and explains a refusal.
  private readonly box = html("input", { type: "number", step: "any" });
  private readonly unit = html("span", { class: "unit" });
  private readonly unitInLabel = html("small");
  private readonly unlimited: HTMLButtonElement;
  private value: number | null;
  private lastLimit: number;
  private dragging = false;
  private typing = false;

  constructor(
    private control: Control,
    private readonly onEdit: (path: string, text: string) => void,
  ) {
    this.value = control.value;
    this.lastLimit = control.value ?? Math.min(Math.max(1, control.min), control.max);
    const name = accessibleName(control);
    for (const input of [this.slider, this.box]) input.setAttribute("aria-label", name);
    const lifted = `Unlimited ${control.label}${standsAlone(control) ? "" : ` at ${control.group}`}`;
    this.unlimited = button(
      { class: "unlimited", "aria-label": lifted, title: "Unlimited" },
      () => this.edit(this.value === null ? this.lastLimit : null),
      "∞",
    );
    this.element = html(
      "div",
      { class: "parameter" },
      html("span", { class: "label", title: control.label }, control.label, " ", this.unitInLabel),
      this.box,
      control.unlimited ? this.unlimited : this.unit,
      this.slider,
    );
    this.listenToSlider();
    this.listenToBox();
  }

  /** While `awaited`, Python's value is older than the one on screen. */
  show(control: Control, awaited: boolean): void {
    this.control = control;
    if (awaited) return;
    this.value = control.value;
    const { unit, unlimited } = control;
    const beside = !unlimited && unit.length <= LONGEST_UNIT;
    setText(this.unit, beside ? unit : "");
    setText(this.unitInLabel, beside || !unit ? "" : `(${unit})`);
    this.draw();
  }

  private listenToSlider(): void {
    this.slider.addEventListener("input", () => this.edit(this.slider.valueAsNumber));
    this.slider.addEventListener("pointerdown", () => {
      this.dragging = true;
    });
    for (const release of ["pointerup", "pointercancel", "blur"]) {
      this.slider.addEventListener(release, () => {
        this.dragging = false;
      });
    }
  }

  private listenToBox(): void {
    const commit = () => {
      this.typing = false;
      const typed = this.box.valueAsNumber;
      if (Number.isFinite(typed) && typed !== this.value) this.edit(typed);
      else this.draw();
    };
    this.box.addEventListener("input", () => {
      this.typing = true;
    });
    this.box.addEventListener("change", commit);
    this.box.addEventListener("blur", () => this.typing && commit());
  }

  private edit(value: number | null): void {
    this.value = value;
    this.draw();
    this.onEdit(this.control.path, settingText(this.control, value));
  }

  private draw(): void {
    const { value, slider, box } = this;
    const { min, max, step, unit } = this.control;
    this.lastLimit = value ?? this.lastLimit;
    // A range that changed under the pointer would make the value run away from it.
    if (!this.dragging) {
      setAttributes(slider, { min, max, step });
      slider.value = `${value ?? max}`;
    }
    const [low, high] = [Number(slider.min), Number(slider.max)];
    slider.style.setProperty("--filled", `${(slider.valueAsNumber - low) / (high - low || 1)}`);
    slider.setAttribute("aria-valuetext", value === null ? "unlimited" : `${value} ${unit}`.trim());
    this.unlimited.ariaPressed = `${value === null}`;
    box.placeholder = value === null ? "∞" : "";
    box.setAttribute("aria-description", unit);
    if (!this.typing) box.value = `${value ?? ""}`;
  }
}

/** For a value such as working hours. Python judges it, and explains a refusal. */
export class TextParameter {
  readonly element: HTMLElement;
  private readonly box: HTMLElement & { value: string };
  private typing = false;

  constructor(control: Control, onEdit: (path: string, text: string) => void) {
    const { options, placeholder } = control;
    this.box =
      options.length > 0
        ? html("select", {}, ...options.map((value) => html("option", { value }, value)))
        : html("input", { type: "text", spellcheck: "false", placeholder });
    setAttributes(this.box, { "aria-label": accessibleName(control) });
    const label = html("span", { class: "label" }, control.label);
    this.element = html("div", { class: "parameter text" }, label, this.box);
    this.box.addEventListener("input", () => {
      this.typing = true;
    });
    this.box.addEventListener("blur", () => {
      this.typing = false;
    });
    this.box.addEventListener("change", () => {
      this.typing = false;
      onEdit(control.path, this.box.value.trim() || "none");
    });
  }

  /** While `awaited`, Python's text is older than the one on screen. */
  show({ text }: Control, awaited: boolean): void {
    if (awaited || this.typing) return;
    this.box.value = this.box.title = text ?? "";
  }
}

/** Some of a list of names. One that is ticked goes last, since the order of pools matters. */
export class ListParameter {
  readonly element: HTMLElement;
  private readonly boxes: HTMLInputElement[];
  private ticked: string[] = [];

  constructor(control: Control, onEdit: (path: string, text: string) => void) {
    this.boxes = control.options.map((value) => html("input", { type: "checkbox", value }));
    const ticks = html(
      "div",
      { class: "ticks" },
      ...this.boxes.map((box) => html("label", {}, box, box.value)),
    );
    const attributes = {
      class: "parameter list",
      role: "group",
      "aria-label": accessibleName(control),
    };
    this.element = html("div", attributes, html("span", { class: "label" }, control.label), ticks);
    for (const box of this.boxes) {
      box.addEventListener("change", () => {
        const others = this.ticked.filter((name) => name !== box.value);
        // The last one stays: an empty list is no value.
        box.checked ||= others.length === 0;
        this.ticked = box.checked ? [...others, box.value] : others;
        onEdit(control.path, JSON.stringify(this.ticked));
      });
    }
  }

  /** While `awaited`, Python's list is older than the one on screen. */
  show({ ticked }: Control, awaited: boolean): void {
    if (awaited) return;
    this.ticked = ticked ?? [];
    for (const box of this.boxes) box.checked = this.ticked.includes(box.value);
  }
}

// Builds elements from text and nodes only, so that a name from a model or log is never markup.

import { stationColour } from "./palette.ts";

type Attributes = Record<string, string | number>;
type Child = Node | string;

/** Skips what is unchanged, because writing the same value again can still restyle. */
export function setAttributes(element: Element, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== `${value}`) element.setAttribute(name, `${value}`);
  }
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  setAttributes(element, attributes);
  element.append(...children);
  return element;
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  element.append(...children);
  return element;
}

/** Writing the same text again would still cost a layout, and a repeat from a screen reader. */
export function setText(element: Element, text: string): void {
  const { firstChild } = element;
  // Changing a text node in place keeps its layout object.
  if (text && firstChild instanceof Text && !firstChild.nextSibling) {
    if (firstChild.data !== text) firstChild.data = text;
  } else if (element.textContent !== text) element.textContent = text;
}

/** Unlike `disabled`, this lets a button keep the focus when pressing it uses it up. */
export function setAvailable(element: Element, available: boolean): void {
  setAttributes(element, { "aria-disabled": `${!available}` });
}

/** A CSS colour that follows the theme by itself. */
export function themedColour(station: number): string {
  if (station < 0) return "var(--muted)";
  return `var(--if-light, ${stationColour(station, false)}) var(--if-dark, ${stationColour(station, true)})`;
}

export function tinted<Tinted extends HTMLElement | SVGElement>(element: Tinted, station: number) {
  element.style.setProperty("--station", themedColour(station));
  return element;
}

const ICONS = {
  play: "M5 3l8 5-8 5z",
  pause: "M4.5 3.5h1.5v9h-1.5zM10 3.5h1.5v9h-1.5z",
  back: "M4 3.5v9M12 4l-5.5 4 5.5 4z",
  forward: "M12 3.5v9M4 4l5.5 4-5.5 4z",
  left: "M10 3.5l-4.5 4.5 4.5 4.5",
  right: "M6 3.5l4.5 4.5-4.5 4.5",
  zoomIn: "M7 2a5 5 0 1 0 .01 0zM11 11l3 3M5 7h4M7 5v4",
  zoomOut: "M7 2a5 5 0 1 0 .01 0zM11 11l3 3M5 7h4",
  whole: "M2 4v8M14 4v8M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2",
  close: "M4 4l8 8M12 4l-8 8",
  link: "M6 10l4-4M7 4.5l1.2-1.2a3.2 3.2 0 0 1 4.5 4.5L11.5 9M9 11.5l-1.2 1.2a3.2 3.2 0 0 1-4.5-4.5L4.5 7",
  fork: "M1.5 11.5h13M4 11.5c4 0 3-7 7-7h3.5M12.5 2.5l2 2-2 2",
  edit: "M2.5 13.5l.7-3.2 7.6-7.6 2.5 2.5-7.6 7.6zM9 4.5l2.5 2.5",
  reset: "M3 2.5v3.5h3.5M3.2 6a5.2 5.2 0 1 1 0 4",
};
export type Icon = keyof typeof ICONS;

export function icon(name: Icon): SVGElement {
  const attributes = { class: `icon ${name}`, viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

export function button(attributes: Attributes, onPress: () => void, ...children: Child[]) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onPress);
  return element;
}

export function iconButton(name: Icon, label: string, onPress: () => void): HTMLButtonElement {
  return button({ class: "square", "aria-label": label, title: label }, onPress, icon(name));
}

export const withSeparators = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format;

/** A part of the page below the replay. */
export function section(title: string, beside: Child[], ...children: Child[]): HTMLElement {
  const header = html("header", {}, html("h2", { id: "heading" }, title), ...beside);
  return html("section", { class: "section", "aria-labelledby": "heading" }, header, ...children);
}

/** Text goes in as text, so a station's name can never become markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  text = "",
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

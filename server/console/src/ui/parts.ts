import type { Failure } from "../api/client";
import { type Child, h, set } from "./dom";
import { moment } from "./format";

export type Tone = "plain" | "good" | "warn" | "bad" | "magic";

export function badge(text: string, tone: Tone = "plain"): HTMLElement {
  return h("span", { class: `badge ${tone}` }, text);
}

export function muted(...children: Child[]): HTMLElement {
  return h("span", { class: "muted" }, ...children);
}

export function empty(text: string): HTMLElement {
  return h("p", { class: "empty" }, text);
}

export function notice(tone: Tone, ...children: Child[]): HTMLElement {
  return h("div", { class: `notice ${tone}` }, ...children);
}

export function failureNotice(failure: Failure, message = failure.message): HTMLElement {
  return notice("bad", h("code", {}, failure.body.error), " ", message);
}

export function button(
  text: string,
  onClick: () => unknown,
  attributes: Record<string, string> = {},
): HTMLButtonElement {
  const element = h("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", () => onClick());
  return element;
}

export function field(label: string, control: HTMLElement): HTMLElement {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

export function form(onSubmit: () => unknown, ...children: Child[]): HTMLFormElement {
  const element = h("form", {}, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit();
  });
  return element;
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return h("section", { class: "card" }, h("h2", {}, title), ...children);
}

export function heading(title: string): HTMLElement {
  return h("h1", { tabindex: -1 }, title);
}

/** A page's heading, and beside it the buttons that act on its subject. */
export function titleBar(title: HTMLElement, ...beside: Child[]): HTMLElement {
  return h("div", { class: "title-bar" }, title, ...beside);
}

export function paragraph(...children: Child[]): HTMLElement {
  return h("p", {}, ...children);
}

export function time(at: string): HTMLElement {
  return h("time", { datetime: at, title: at }, moment(at));
}

export function row(...cells: Child[]): HTMLElement {
  return h("tr", {}, ...cells.map((cell) => h("td", {}, cell)));
}

/** A column whose name is in brackets is named for screen readers alone. */
export function table(label: string, columns: string[], rows: HTMLElement[]): HTMLTableElement {
  const header = (name: string) =>
    h(
      "th",
      { scope: "col" },
      name.startsWith("(") ? h("span", { class: "unseen" }, name.slice(1, -1)) : name,
    );
  // A phone shows no header, and a bare number says nothing without one.
  for (const { children } of rows)
    [...children].forEach((cell, index) => {
      if (/^[\d,.]+$/.test(cell.textContent)) set(cell, { "data-label": columns[index] });
    });
  return h(
    "table",
    { "aria-label": label },
    h("thead", {}, h("tr", {}, ...columns.map(header))),
    h("tbody", {}, ...rows),
  );
}

export function gauge(label: string, value: number, max: number, text: string): HTMLElement {
  return h(
    "div",
    { class: value > max ? "gauge over" : "gauge" },
    muted(label),
    h("span", {}, text),
    h("progress", { value, max: max || 1, "aria-label": label }),
  );
}

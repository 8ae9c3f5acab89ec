// A form is built once and never redrawn, so that nothing but the operator changes its values.

import type { Named } from "../api/types";
import { type Child, fill, h } from "./dom";
import { Kept } from "./kept";

/** What has been typed on this page. The shell clears it when the operator goes to another. */
export const drafts = new Kept<string>("troupe.drafts");

/** Has the control keep its value through a reload of the page. */
export function drafted<Control extends HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>(
  name: string,
  control: Control,
): Control {
  const kept = drafts.get(name);
  if (control instanceof HTMLInputElement && control.type === "checkbox") {
    if (kept !== undefined) control.checked = kept === "true";
    control.addEventListener("input", () => drafts.set(name, String(control.checked)));
  } else {
    if (kept !== undefined) control.value = kept;
    control.addEventListener("input", () => drafts.set(name, control.value));
  }
  return control;
}

/** As if the operator had typed it. */
export function enter(control: HTMLInputElement | HTMLTextAreaElement, value: string): void {
  control.value = value;
  control.dispatchEvent(new Event("input"));
}

/** A fixed choice: each value, and its text. */
export function choice(options: Record<string, string>): HTMLSelectElement {
  const all = Object.entries(options).map(([value, text]) => h("option", { value }, text));
  return h("select", {}, ...all);
}

export interface Picker {
  select: HTMLSelectElement;
  offer: (definitions: Named[]) => void;
}

/** A choice among the content's definitions, which never moves to another by itself. */
export function picker(draft?: string, first = ""): Picker {
  const select = h("select", { required: true });
  let chosen = (draft && drafts.get(draft)) ?? first;
  let offered: Named[] | undefined;
  let listed = "";
  select.addEventListener("input", () => {
    chosen = select.value;
    if (draft) drafts.set(draft, chosen);
  });

  function offer(definitions: Named[]): void {
    if (definitions === offered) return;
    offered = definitions;
    const text = JSON.stringify(definitions.map((each) => [each.key, each.name]));
    // Rebuilding the list would close it under the operator's hand.
    if (text === listed) return;
    listed = text;
    const present = definitions.some(({ key }) => key === chosen);
    const prompt = chosen && !present ? `${chosen} has left the content` : "Choose…";
    fill(select, h("option", { value: "" }, prompt));
    for (const each of [...definitions].sort((a, b) => a.name.localeCompare(b.name)))
      select.append(h("option", { value: each.key }, each.name));
    select.value = present ? chosen : "";
  }

  return { select, offer };
}

export function numberInput(attributes: Record<string, number | boolean>): HTMLInputElement {
  return h("input", { type: "number", required: true, ...attributes });
}

export function textInput(
  attributes: Record<string, string | number | boolean> = {},
): HTMLInputElement {
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return h("input", { required: true, ...plain, ...attributes });
}

export function group(legend: string, ...children: Child[]): HTMLElement {
  return h("fieldset", {}, h("legend", {}, legend), ...children);
}

export function controls(...children: Child[]): HTMLElement {
  return h("div", { class: "controls" }, ...children);
}

export function checkField(box: HTMLInputElement, ...label: Child[]): HTMLElement {
  return h("label", { class: "check" }, box, h("span", {}, ...label));
}

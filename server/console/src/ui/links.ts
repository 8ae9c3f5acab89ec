import { path } from "../api/client";
import type { Item } from "../api/types";
import { h } from "./dom";
import { amount } from "./format";
import { badge, muted } from "./parts";

export const address = {
  zone: (key: string) => path`#/world/${key}`,
  search: (text: string) => path`#/search/${text}`,
  character: (name: string) => path`#/character/${name}`,
  item: (id: string) => path`#/item/${id}`,
};

export function characterLink(name: string): HTMLElement {
  return h("a", { href: address.character(name) }, name);
}

export function itemLink(id: string, text: string): HTMLElement {
  return h("a", { href: address.item(id), title: `History of item ${id}` }, text);
}

export function itemBadges(item: Item): HTMLElement[] {
  const badges = [];
  if (item.modifiers) {
    const bonuses = item.modifiers.map((each) => `${amount(each)} ${each.attribute}`);
    badges.push(badge(`Magic: ${bonuses.join(", ")}`, "magic"));
  }
  if (item.condition) badges.push(badge(item.condition));
  if (item.inert) badges.push(badge("Inert: not in the content", "warn"));
  return badges;
}

/** A resident's items are never stored, so they have no history to link to. */
export function itemLabel(item: Item, stored: boolean): HTMLElement {
  const name = stored ? [itemLink(item.id, item.name), muted(`#${item.id}`)] : [item.name];
  return h("span", { class: "run" }, ...name, ...itemBadges(item));
}

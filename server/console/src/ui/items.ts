import { type Catalog, nameOf } from "../api/catalog";
import type { Item } from "../api/types";
import { h } from "./dom";
import { amount, number } from "./format";
import { itemLink } from "./links";
import { badge, muted } from "./parts";
import { propertyLabels } from "./properties";

function durabilityBadge({ items }: Catalog, key: string, left: number): HTMLElement {
  const full = items.find((each) => each.key === key)?.durability ?? left;
  return badge(`Durability ${number(left)} / ${number(full)}`, left === 0 ? "bad" : "plain");
}

export function itemBadges(catalog: Catalog, item: Item): HTMLElement[] {
  const badges = [];
  if (item.modifiers) {
    const bonuses = item.modifiers.map((each) => `${amount(each)} ${each.attribute}`);
    badges.push(badge(`Magic: ${bonuses.join(", ")}`, "magic"));
  }
  if (item.dye) badges.push(badge(`Dye ${item.dye.join(", ")}`));
  if (item.bound) badges.push(badge("Bound"));
  if (item.durability !== undefined)
    badges.push(durabilityBadge(catalog, item.key, item.durability));
  if (item.condition) badges.push(badge(item.condition));
  if (item.looks_like === "none") badges.push(badge("Hidden"));
  else if (item.looks_like)
    badges.push(badge(`Looks like ${nameOf(catalog.items, item.looks_like)}`));
  if (item.inert) badges.push(badge("Inert: not in the content", "warn"));
  return [...badges, ...propertyLabels(catalog, item.properties)];
}

/** A resident's items are never stored, so they have no history to link to. */
export function itemLabel(catalog: Catalog, item: Item, stored: boolean): HTMLElement {
  const name = stored ? [itemLink(item.id, item.name), muted(`#${item.id}`)] : [item.name];
  return h("span", { class: "run" }, ...name, ...itemBadges(catalog, item));
}

/** An item's label in a tree of containers, with a note after it. */
export function branch(depth: number, label: HTMLElement, note?: HTMLElement): HTMLElement {
  const level = depth > 0 && h("span", { class: "unseen" }, `Level ${depth}: `);
  const kind = `branch${note ? " container" : ""}${depth > 0 ? " inner" : ""}`;
  const element = h("div", { class: kind }, level, label, note);
  element.style.setProperty("--depth", String(depth));
  return element;
}

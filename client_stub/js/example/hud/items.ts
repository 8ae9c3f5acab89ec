// How an item is shown, in any window.
import type { Item, ItemDefinition, Modifier } from "troupe-client";
import { div, element } from "../dom.js";
import type { Game } from "../game.js";
import { icon } from "./icons.js";

export function definitionOf(game: Game, key: string): ItemDefinition | undefined {
  return game.catalog.items.find((item) => item.key === key);
}

export function iconOf(game: Game, key: string): SVGElement {
  return icon(definitionOf(game, key) ?? { key, slots: [] });
}

export function titleOf({ name, count }: Pick<Item, "name" | "count">): string {
  return count > 1 ? `${name} × ${count}` : name;
}

function modifierText(game: Game, { attribute, flat, percent }: Modifier): string {
  const signed = (value: number) => (value > 0 ? `+${value}` : String(value));
  const amounts = [flat && signed(flat), percent && `${signed(percent)} %`].filter(Boolean);
  return `${amounts.join(" ")} ${game.nameOf("attributes", attribute)}`;
}

/** All that sets it apart from another of its name, and what it needs. */
export function factsOf(game: Game, item: Partial<Item> & { key: string }): string {
  const definition = definitionOf(game, item.key);
  const modifiers = [...(definition?.modifiers ?? []), ...(item.modifiers ?? [])];
  const needs = Object.entries(definition?.requires ?? {});
  const facts = [
    definition?.damage && `${definition.damage} damage`,
    ...modifiers.map((modifier) => modifierText(game, modifier)),
    ...needs.map(([key, least]) => `needs ${game.nameOf("attributes", key)} ${least}`),
    ...(definition?.needs ?? []).map((tag) => `for a ${tag}`),
    item.durability !== undefined && `durability ${item.durability}`,
    item.condition,
    item.dye && "dyed",
    item.bound && "bound",
    ...Object.entries(item.properties ?? {}).map(([key, value]) => `${key}: ${String(value)}`),
    item.why?.message,
  ];
  return facts.filter(Boolean).join(" · ");
}

/** A line of a list, with an icon, a title, small print and any buttons. */
export function line(
  picture: Node | "",
  title: string,
  small: Node | string,
  ...buttons: Node[]
): HTMLElement {
  const text = div("text", element("strong", {}, title), element("small", {}, small));
  return element("li", { className: "line" }, picture, text, ...buttons);
}

/** A line for each item, which names the container that it is in, if that is among them. */
export function itemLines(game: Game, items: Item[], buttons: (item: Item) => Node[]): HTMLElement {
  const lines = items.map((item) => {
    const container = items.find(({ id }) => id === item.in);
    const small = [container && `in the ${container.name}`, factsOf(game, item)];
    return line(
      iconOf(game, item.key),
      titleOf(item),
      small.filter(Boolean).join(" · "),
      ...buttons(item),
    );
  });
  return element("ul", {}, ...lines);
}

/** What is not worn, by name. */
export function carried({ sheet }: Game): Item[] {
  const items = sheet.items.filter(({ slot }) => slot === undefined);
  return items.sort((a, b) => a.name.localeCompare(b.name));
}

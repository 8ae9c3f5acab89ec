import { type Catalog, nameOf } from "../api/catalog";
import type { Character, Effect, Item } from "../api/types";
import { type Child, h } from "../ui/dom";
import { number, position, words } from "../ui/format";
import { accountLink, address } from "../ui/links";
import { badge, gauge } from "../ui/parts";
import { propertyLabels } from "../ui/properties";

export function presenceBadge(online: boolean): HTMLElement {
  return online ? badge("Online", "good") : badge("Offline");
}

function fact(name: string, ...value: Child[]): HTMLElement {
  return h("div", {}, h("dt", {}, name), h("dd", {}, ...value));
}

function facts(catalog: Catalog, character: Character): HTMLElement {
  const { state, activity } = character.look;
  const zone = h(
    "a",
    { href: address.zone(character.zone) },
    nameOf(catalog.zones, character.zone),
  );
  const posture = state.seat === null ? state.stance : `seated on ${state.seat}`;
  return h(
    "dl",
    { class: "facts" },
    fact("Body", character.sheet.body),
    fact("Place", zone, ` at ${position(state.position)}`),
    character.online && fact("Pose", `${posture}, facing ${words(activity.facing)}`),
    character.online && fact("Activity", activity.state, activity.clip && ` (${activity.clip})`),
    fact(
      "Account",
      character.account !== null
        ? accountLink(character.account)
        : `None: ${character.npc ? "an NPC" : character.creature ? "a creature" : "a resident"}`,
    ),
  );
}

function holdings(catalog: Catalog, { sheet }: Character): Child {
  const { currencies = {}, tags = [], cooldowns = {}, properties } = sheet;
  const lists = {
    Money: Object.entries(currencies).map(([key, balance]) =>
      h("span", {}, `${number(balance)} ${nameOf(catalog.currencies, key)}`),
    ),
    Tags: tags.map((key) => badge(nameOf(catalog.tags, key))),
    Cooldowns: Object.entries(cooldowns).map(([key, seconds]) =>
      badge(`${words(key)} · ${Math.ceil(seconds)} s`),
    ),
    Properties: propertyLabels(catalog, properties),
  };
  const shown = Object.entries(lists)
    .filter(([, list]) => list.length > 0)
    .map(([name, list]) => fact(name, h("div", { class: "run" }, ...list)));
  return shown.length > 0 && h("dl", { class: "facts" }, ...shown);
}

function effectBadge(catalog: Catalog, effect: Effect, items: Item[]): HTMLElement {
  const { key, seconds, stacks = 1, outranked } = effect;
  const giver = items.find(({ id }) => id === effect.item);
  const parts = [
    nameOf(catalog.effects, key) + (stacks > 1 ? ` × ${stacks}` : ""),
    seconds !== null && `${Math.ceil(seconds)} s`,
    giver && `from ${giver.name}`,
    outranked && "outranked",
  ];
  return badge(parts.filter(Boolean).join(" · "), outranked ? "plain" : "magic");
}

export function overview(catalog: Catalog, character: Character): Child[] {
  const { title, vitals, effects, items, weight, capacity, overloaded } = character.sheet;
  const badges = h(
    "div",
    { class: "run" },
    presenceBadge(character.online),
    title && badge(title),
    overloaded && badge("Overloaded", "warn"),
    ...effects.map((effect) => effectBadge(catalog, effect, items)),
  );
  const outOf = (label: string, value: number, max: number) =>
    gauge(label, value, max, `${number(value)} / ${number(max)}`);
  const gauges = h(
    "div",
    { class: "gauges" },
    ...Object.entries(vitals).map(([key, { now, max }]) =>
      outOf(nameOf(catalog.vitals, key), now, max),
    ),
    capacity !== null && outOf("Weight", weight, capacity),
  );
  return [badges, facts(catalog, character), holdings(catalog, character), gauges];
}

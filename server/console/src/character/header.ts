import { type Catalog, nameOf } from "../api/catalog";
import type { Character } from "../api/types";
import { type Child, h } from "../ui/dom";
import { number, position, words } from "../ui/format";
import { address } from "../ui/links";
import { badge, gauge } from "../ui/parts";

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
      character.account ?? (character.resident ? "None: a resident" : "None: an NPC"),
    ),
  );
}

export function overview(catalog: Catalog, character: Character): Child[] {
  const { title, vitals, effects, weight, capacity, overloaded } = character.sheet;
  const badges = h(
    "div",
    { class: "run" },
    presenceBadge(character.online),
    title && badge(title),
    overloaded && badge("Overloaded", "warn"),
    ...effects.map(({ key, seconds }) =>
      badge(`${nameOf(catalog.effects, key)} · ${Math.ceil(seconds)} s`, "magic"),
    ),
  );
  const outOf = (label: string, value: number, max: number) =>
    gauge(label, value, max, `${number(value)} / ${number(max)}`);
  const gauges = h(
    "div",
    { class: "gauges" },
    ...Object.entries(vitals).map(([key, { now, max }]) =>
      outOf(nameOf(catalog.vitals, key), now, max),
    ),
    capacity !== null && outOf("Weight carried", weight, capacity),
  );
  return [badges, facts(catalog, character), gauges];
}

import { type Catalog, nameOf } from "../api/catalog";
import type { ItemEntry, Place } from "../api/types";
import { type Child, h } from "../ui/dom";
import { number, position, words } from "../ui/format";
import { accountLink, address, characterLink, itemLink } from "../ui/links";
import { badge, muted, type Tone } from "../ui/parts";

const tones: Record<string, Tone> = { made: "good", destroyed: "bad", merged: "warn" };

function holderOf({ zones }: Catalog, place: Place): Child[] {
  const { character, zone = "", chest, owner } = place;
  if (character !== undefined) return [characterLink(character)];
  const zoneLink = h("a", { href: address.zone(zone) }, nameOf(zones, zone));
  if (chest === undefined)
    return ["the ground of ", zoneLink, place.position && ` at ${position(place.position)}`];
  if (owner === undefined) return [`the chest ${words(chest)} in `, zoneLink];
  // Only the content says whether the owner is a character or an account.
  const fixtures = zones.find(({ key }) => key === zone)?.fixtures;
  const kind = fixtures?.find(({ key }) => key === chest)?.owner;
  const whose = kind
    ? (kind === "character" ? characterLink : accountLink)(owner)
    : h("bdi", {}, owner);
  return [kind === "account" && "the account ", whose, `'s ${words(chest)} in `, zoneLink];
}

export function placeLabel(catalog: Catalog, place: Place): HTMLElement {
  const { slot } = place;
  const inside = place.in !== "root" && place.in;
  return h(
    "span",
    {},
    ...holderOf(catalog, place),
    slot && muted(` (worn on ${slot})`),
    inside && muted(" (in container ", itemLink(inside, `#${inside}`), ")"),
  );
}

export function why({ reason, actor, script }: ItemEntry): HTMLElement {
  return h("span", {}, h("bdi", {}, reason), muted(` by ${actor}`, script && `, with ${script}`));
}

export function whatHappened(catalog: Catalog, entry: ItemEntry): HTMLElement {
  const { from, to, change, split_from: parent, merged_into: heir } = entry;
  const stayed = from && to && change !== "moved";
  const counts = [...new Set([from?.count, to?.count])].filter((count) => count !== undefined);
  const parts: Child[][] = [
    [counts.some((count) => count > 1) && `× ${counts.map(number).join(" → ")}`],
    parent ? ["off ", itemLink(parent, `#${parent}`)] : [],
    heir ? [`#${entry.item} into `, itemLink(heir, `#${heir}`)] : [],
    from && !stayed ? ["from ", placeLabel(catalog, from)] : [],
    to ? [stayed ? "with " : change === "made" ? "for " : "to ", placeLabel(catalog, to)] : [],
    // Only the summary says what else changed, such as its binding or its durability.
    change === "changed" && counts.length === 1 ? [muted(`(${entry.summary})`)] : [],
  ];
  const told = parts.filter(([first]) => first).flatMap((part) => [" ", ...part]);
  return h("span", {}, badge(change, tones[change]), ...told);
}

import { type Catalog, nameOf } from "../api/catalog";
import type { ItemEntry, Place } from "../api/types";
import { type Child, h } from "../ui/dom";
import { number, position } from "../ui/format";
import { address, characterLink, itemLink } from "../ui/links";
import { badge, muted, type Tone } from "../ui/parts";

const tones: Record<string, Tone> = { made: "good", destroyed: "bad", merged: "warn" };

export function placeLabel({ zones }: Catalog, place: Place): HTMLElement {
  const { character, zone = "", slot } = place;
  const holder: Child[] =
    character === undefined
      ? [
          "the ground of ",
          h("a", { href: address.zone(zone) }, nameOf(zones, zone)),
          place.position && ` at ${position(place.position)}`,
        ]
      : [characterLink(character)];
  const inside = place.in !== "root" && place.in;
  return h(
    "span",
    {},
    ...holder,
    slot && muted(` (worn on ${slot})`),
    inside && muted(" (in container ", itemLink(inside, `#${inside}`), ")"),
  );
}

export function when({ at }: ItemEntry): HTMLElement {
  const style = { dateStyle: "medium", timeStyle: "medium" } as const;
  return h("time", { datetime: at, title: at }, new Date(at).toLocaleString(undefined, style));
}

export function why({ reason, actor }: ItemEntry): HTMLElement {
  return h("span", {}, h("bdi", {}, reason), muted(` by ${actor}`));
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
  ];
  const told = parts.filter(([first]) => first).flatMap((part) => [" ", ...part]);
  return h("span", {}, badge(change, tones[change]), ...told);
}

import { type Catalog, nameOf } from "../api/catalog";
import type { Chest, ChestOwner, Item } from "../api/types";
import { type Child, h } from "./dom";
import { number, words } from "./format";
import { branch, itemLabel } from "./items";
import { badge, muted, row, table } from "./parts";

export const chestSharing: Record<ChestOwner, string> = {
  zone: "shared by all",
  character: "one for each character",
  account: "one for each account",
};

type Offer = (item: Item) => Child;

function chestRows(catalog: Catalog, chest: Chest, offer?: Offer): HTMLElement[] {
  const { zone, key, owner, items, inert } = chest;
  const rowsIn = (container: string | undefined, depth: number): HTMLElement[] =>
    items
      .filter((item) => item.in === container)
      .flatMap((item) => [
        row(branch(depth, itemLabel(catalog, item, true)), number(item.count), offer?.(item)),
        ...rowsIn(item.id, depth + 1),
      ]);
  const title = h(
    "span",
    { class: "run" },
    `${words(key)} in ${nameOf(catalog.zones, zone)}`,
    inert && badge("Inert: not in the content", "warn"),
  );
  return [row(branch(0, title, muted(chestSharing[owner])), null, null), ...rowsIn(undefined, 1)];
}

export function chestTable(catalog: Catalog, chests: Chest[], offer?: Offer): HTMLElement {
  const rows = chests.flatMap((chest) => chestRows(catalog, chest, offer));
  return table("Items in chests", ["Item", "Count", "(Action)"], rows);
}

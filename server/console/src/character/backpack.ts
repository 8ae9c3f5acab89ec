import type { Catalog } from "../api/catalog";
import type { Container, PackedItem } from "../api/types";
import { type Child, h } from "../ui/dom";
import { number } from "../ui/format";
import { branch, itemLabel } from "../ui/items";
import { muted, row, table } from "../ui/parts";
import type { ItemOffers } from "./item_offers";

function load({ items, max_items, weight, max_weight }: Container): HTMLElement {
  return muted(
    `${number(items)} of ${number(max_items)} items · weight ${number(weight)} of ${number(max_weight)}`,
  );
}

function fullness(catalog: Catalog, key: string, container: Container): HTMLElement {
  const hasSockets = catalog.items.find((each) => each.key === key)?.container?.counts_as_worn;
  return hasSockets
    ? muted(`${number(container.items)} of ${number(container.max_items)} sockets filled`)
    : load(container);
}

export function backpack(
  catalog: Catalog,
  worn: PackedItem[],
  root: Container,
  offers: ItemOffers,
): Child[] {
  const treeRows = (item: PackedItem, depth: number): HTMLElement[] => {
    const { key, container } = item;
    const wearable = depth > 0 && item.slots.length > 0;
    const label = itemLabel(catalog, item, offers.stored);
    const own = row(
      branch(depth, label, container && fullness(catalog, key, container)),
      number(item.count),
      number(item.weight),
      offers.carried(item, wearable),
    );
    return [own, ...(container?.contents ?? []).flatMap((inner) => treeRows(inner, depth + 1))];
  };
  const rows = [
    ...worn.flatMap((item) => treeRows(item, 0)),
    row(branch(0, h("span", {}, "Root container"), load(root)), null, null, null),
    ...root.contents.flatMap((item) => treeRows(item, 1)),
  ];
  return [table("Carried items", ["Item", "Count", "Weight", "(Action)"], rows)];
}

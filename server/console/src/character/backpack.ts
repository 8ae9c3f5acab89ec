import type { Catalog } from "../api/catalog";
import type { Container, PackedItem } from "../api/types";
import { type Child, h } from "../ui/dom";
import { number } from "../ui/format";
import { branch, itemLabel } from "../ui/items";
import { button, muted, row, table } from "../ui/parts";
import type { Operator } from "./operator";

function load({ items, max_items, weight, max_weight }: Container): HTMLElement {
  return muted(
    `${number(items)} of ${number(max_items)} items · weight ${number(weight)} of ${number(max_weight)}`,
  );
}

function wear(operator: Operator, { id, name }: PackedItem): HTMLElement {
  const act = () =>
    operator.transact({ op: "equip", id }, () => [`${operator.name} now wears ${name}.`]);
  return button("Wear", act, { class: "small", "aria-label": `Wear ${name} #${id}` });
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
  operator: Operator | undefined,
): Child[] {
  const treeRows = (item: PackedItem, depth: number): HTMLElement[] => {
    const { key, container } = item;
    const wearable = depth > 0 && item.slots.length > 0;
    const label = itemLabel(catalog, item, operator !== undefined);
    const own = row(
      branch(depth, label, container && fullness(catalog, key, container)),
      number(item.count),
      number(item.weight),
      operator && wearable && wear(operator, item),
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

import type { Container, PackedItem } from "../api/types";
import { type Child, h } from "../ui/dom";
import { number } from "../ui/format";
import { itemLabel } from "../ui/links";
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

function branch(depth: number, label: Child, container: Container | undefined): HTMLElement {
  const level = depth > 0 && h("span", { class: "unseen" }, `Level ${depth}: `);
  const kind = `branch${container ? " container" : ""}${depth > 0 ? " inner" : ""}`;
  const element = h("div", { class: kind }, level, label, container && load(container));
  element.style.setProperty("--depth", String(depth));
  return element;
}

function treeRows(item: PackedItem, depth: number, operator: Operator | undefined): HTMLElement[] {
  const wearable = depth > 0 && item.slots.length > 0;
  const own = row(
    branch(depth, itemLabel(item, operator !== undefined), item.container),
    number(item.count),
    number(item.weight),
    operator && wearable && wear(operator, item),
  );
  const contents = item.container?.contents ?? [];
  return [own, ...contents.flatMap((inner) => treeRows(inner, depth + 1, operator))];
}

export function backpack(
  worn: PackedItem[],
  root: Container,
  operator: Operator | undefined,
): Child[] {
  const rows = [
    ...worn.flatMap((item) => treeRows(item, 0, operator)),
    row(branch(0, h("span", {}, "Root container"), root), null, null, null),
    ...root.contents.flatMap((item) => treeRows(item, 1, operator)),
  ];
  return [table("Carried items", ["Item", "Count", "Weight", "(Action)"], rows)];
}

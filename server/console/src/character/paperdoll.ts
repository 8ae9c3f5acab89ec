import { type Catalog, nameOf } from "../api/catalog";
import type { Appearance, WornItem } from "../api/types";
import { type Child, h } from "../ui/dom";
import { itemLabel } from "../ui/items";
import { badge, empty, muted, row, table } from "../ui/parts";
import type { ItemOffers } from "./item_offers";

function wornRow(catalog: Catalog, item: WornItem, offers: ItemOffers): HTMLElement {
  const dormancy =
    item.why && h("div", { class: "run" }, badge("Dormant", "warn"), muted(item.why.message));
  const undrawn = muted(item.hidden ? "covered" : "not drawn");
  return row(
    muted(item.slot),
    h("div", {}, itemLabel(catalog, item, offers.stored), dormancy),
    item.drawn.length > 0 ? item.drawn.join(", ") : undrawn,
    offers.worn(item),
  );
}

function regionRows({ items }: Catalog, { regions }: Appearance): HTMLElement[] {
  const listed = (values: object) =>
    Object.entries(values)
      .map(([name, value]) => `${name} ${String(value)}`)
      .join(" · ");
  return Object.entries(regions).map(([key, drawn]) => {
    const { item, ...rest } = drawn ?? {};
    const what =
      typeof item === "string" ? [nameOf(items, item), muted(listed(rest))] : [listed(rest)];
    return row(
      muted(`region ${key}`),
      drawn ? h("span", { class: "run" }, ...what) : muted("nothing"),
    );
  });
}

function socketRows({ items }: Catalog, { attachments }: Appearance): HTMLElement[] {
  return attachments.map(({ socket, item, mesh, fit, loose, problem }) =>
    row(
      muted(socket === null ? "no socket" : `socket ${socket}`),
      h(
        "span",
        { class: "run" },
        nameOf(items, item),
        muted(`mesh ${mesh} · fit ${fit}`),
        loose && badge("loose"),
        problem && badge(problem, "warn"),
      ),
    ),
  );
}

function textureRows({ textures }: Appearance): HTMLElement[] {
  return Object.entries(textures).map(([part, layers]) =>
    row(
      muted(`part ${part}`),
      layers.map(({ texture }) => texture).join(", ") || muted("no texture"),
    ),
  );
}

export function paperdoll(
  catalog: Catalog,
  worn: WornItem[],
  appearance: Appearance,
  offers: ItemOffers,
): Child[] {
  const drawn = [
    ...regionRows(catalog, appearance),
    ...socketRows(catalog, appearance),
    ...textureRows(appearance),
  ];
  const wornRows = worn.map((item) => wornRow(catalog, item, offers));
  return [
    worn.length > 0
      ? table("Worn items", ["Slot", "Item", "Drawn on", "(Action)"], wornRows)
      : empty("Nothing is worn."),
    h("h2", {}, "What is drawn"),
    drawn.length > 0
      ? table("What is drawn", ["Where", "Draws"], drawn)
      : empty("Only the body and its looks."),
  ];
}

import type { Catalog } from "../api/catalog";
import { path } from "../api/client";
import type { ItemEntry, ItemPage } from "../api/types";
import type { Context, Page } from "../page";
import { type Child, fill, h, setText } from "../ui/dom";
import { number } from "../ui/format";
import { itemBadges } from "../ui/items";
import { pagedTable } from "../ui/paged";
import { badge, card, heading, row } from "../ui/parts";
import { placeLabel, whatHappened, when, why } from "./entries";

function whereabouts(catalog: Catalog, item: ItemPage["item"]): Child[] {
  const where = item.place
    ? [
        item.place.chest ? "Now in " : item.place.character ? "Now with " : "Now on ",
        placeLabel(catalog, item.place),
      ]
    : ["It no longer exists."];
  const badges = [
    badge(`#${item.id}`),
    badge(item.key),
    item.count > 1 && badge(`× ${number(item.count)}`),
  ];
  return [
    h("div", { class: "run" }, ...badges, ...itemBadges(catalog, item)),
    h("p", { class: "lead" }, ...where),
  ];
}

export function itemPage({ client, monitor }: Context, id: string): Page {
  const title = heading(`Item ${id}`);
  const summary = h("section", { class: "card stack", "aria-label": "Whereabouts", hidden: true });
  const rowOf = (entry: ItemEntry) =>
    row(when(entry), whatHappened(monitor.catalog, entry), why(entry));
  const history = pagedTable({
    label: "History",
    columns: ["When", "What happened", "Why"],
    whenEmpty: "Its history is older than the ledger keeps.",
    load: async (after) => {
      const page = await client.get<ItemPage>(path`items/${id}?after=${after || "0"}`);
      setText(title, page.item.name);
      fill(summary, ...whereabouts(monitor.catalog, page.item));
      summary.hidden = false;
      return { rows: page.history.map(rowOf), next: page.next };
    },
  });
  const element = h(
    "div",
    { class: "stack" },
    title,
    summary,
    card("History, oldest first", history),
  );
  return { title: `Item ${id}`, element };
}

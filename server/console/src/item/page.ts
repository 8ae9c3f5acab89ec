import { asking } from "../act/dialog";
import { askProperty } from "../act/property";
import type { Catalog } from "../api/catalog";
import { path } from "../api/client";
import type { ItemPage } from "../api/types";
import { placeLabel, whatHappened, why } from "../ledger/entries";
import { pagedTable } from "../live/paged";
import { liveView } from "../live/poll";
import { redrawn } from "../live/redraw";
import type { Context, Page } from "../page";
import { type Child, h, setText } from "../ui/dom";
import { number } from "../ui/format";
import { itemBadges } from "../ui/items";
import { badge, card, heading, row, time } from "../ui/parts";
import { askCopy } from "./copy";
import { askTakeBack } from "./take_back";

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

function offers(context: Context, item: ItemPage["item"]): HTMLElement {
  const { id, name, place } = item;
  // An op cannot reach what lies on the ground.
  const held = Boolean(place?.character ?? place?.chest);
  const hasProperties = context.monitor.catalog.properties.some(({ on }) => on === "item");
  return h(
    "div",
    { class: "run" },
    held && asking("Take back", () => askTakeBack(context, item, place?.character)),
    held &&
      hasProperties &&
      asking("Set a property", () => askProperty(context, "item", name, { id })),
    !item.inert && asking("Grant a copy", () => askCopy(context, item)),
  );
}

function history(context: Context, id: string): HTMLElement {
  return pagedTable(context, {
    label: "History",
    columns: ["When", "What happened", "Why"],
    whenEmpty: "Its history is older than the ledger keeps.",
    load: async (after) => {
      const page = await context.client.get<ItemPage>(path`items/${id}?after=${after || "0"}`);
      return { rows: page.history, next: page.next };
    },
    rowOf: (entry) => row(time(entry.at), whatHappened(context.monitor.catalog, entry), why(entry)),
  });
}

export function itemPage(context: Context, id: string): Page {
  const { client, may, monitor } = context;
  const title = heading(`Item ${id}`);
  const summary = h("section", { class: "card stack", "aria-label": "Whereabouts", tabindex: -1 });
  const body = h("div", { class: "stack" }, summary);
  const showSummary = redrawn(
    summary,
    (item: ItemPage["item"]) => [
      ...whereabouts(monitor.catalog, item),
      may("transact") && offers(context, item),
    ],
    monitor,
  );
  const view = liveView(context, body, {
    load: () => client.get<ItemPage>(path`items/${id}?limit=1`),
    show: ({ item }) => {
      setText(title, item.name);
      showSummary(item);
      if (!summary.nextSibling) body.append(card("History, oldest first", history(context, id)));
    },
  });
  return { title: `Item ${id}`, element: h("div", { class: "stack" }, title, view.element) };
}

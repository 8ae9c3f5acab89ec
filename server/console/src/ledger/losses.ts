import { nameOf } from "../api/catalog";
import { path } from "../api/client";
import type { ItemEntry } from "../api/types";
import type { Context } from "../page";
import { itemLink } from "../ui/links";
import { pagedTable } from "../live/paged";
import { row, time } from "../ui/parts";
import { whatHappened, why } from "./entries";

/** What has left a character, newest first. */
export function losses(context: Context, name: string): HTMLElement {
  const { client, monitor } = context;
  return pagedTable(context, {
    label: "Items gone",
    columns: ["Item", "What happened", "Why", "When"],
    whenEmpty: `The ledger shows nothing leaving ${name}.`,
    load: async (after) => {
      const page = await client.get<{ entries: ItemEntry[]; next: string | null }>(
        path`characters/${name}/losses?after=${after || "0"}`,
      );
      return { rows: page.entries, next: page.next };
    },
    rowOf: (entry) =>
      row(
        itemLink(entry.item, nameOf(monitor.catalog.items, entry.key)),
        whatHappened(monitor.catalog, entry),
        why(entry),
        time(entry.at),
      ),
  });
}

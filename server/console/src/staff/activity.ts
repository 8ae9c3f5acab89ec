import { type Catalog, nameOf } from "../api/catalog";
import type { Deed, ItemEntry, OtherEntry } from "../api/types";
import { whatHappened } from "../ledger/entries";
import { filtered } from "../live/filter";
import { pagedTable } from "../live/paged";
import type { Context, Page } from "../page";
import { type Child, h } from "../ui/dom";
import { number, words } from "../ui/format";
import { address, characterLink, itemLink } from "../ui/links";
import { badge, field, heading, muted, row, time } from "../ui/parts";

const linesShown = 3;

function valueOf(value: unknown): string {
  if (typeof value === "number") return number(value);
  return value === null || value === undefined ? "none" : JSON.stringify(value);
}

function line(catalog: Catalog, entry: ItemEntry | OtherEntry): Child[] {
  if (entry.kind === "item")
    return [
      itemLink(entry.item, nameOf(catalog.items, entry.key)),
      " ",
      whatHappened(catalog, entry),
    ];
  const { kind, change = kind, character, zone, key, from = null, to = null, summary } = entry;
  const label = badge(words(change), kind === "staff" ? "warn" : "plain");
  if (summary) return [label, " ", h("bdi", {}, summary)];
  return [
    label,
    " ",
    character ? characterLink(character) : zone && nameOf(catalog.zones, zone),
    key && `, ${key}`,
    (from !== null || to !== null) && h("bdi", {}, `: ${valueOf(from)} → ${valueOf(to)}`),
  ];
}

/** `opened` has the deeds that the operator has unfolded, since a refresh builds the rows anew. */
function lines(catalog: Catalog, { deed, entries, more }: Deed, opened: Set<string>): HTMLElement {
  const all = entries.map((entry) => h("div", { class: "origin" }, ...line(catalog, entry)));
  if (all.length <= linesShown + 1 && !more) return h("div", {}, ...all);
  const rest = all.splice(linesShown);
  const folded = h(
    "details",
    { open: opened.has(deed) },
    h("summary", {}, `${more ? "Over " : ""}${number(rest.length)} more`),
    ...rest,
    more && muted("The rest is in the ledger."),
  );
  folded.addEventListener("toggle", () => (folded.open ? opened.add(deed) : opened.delete(deed)));
  return h("div", {}, ...all, folded);
}

function deedRow(catalog: Catalog, deed: Deed, opened: Set<string>): HTMLElement {
  const { at, actor, reason, entries } = deed;
  // Where nobody gave a reason, the ledger has the action's own name.
  const given = !entries.some(({ kind, change }) => kind === "staff" && change === reason);
  const who = h("a", { href: address.activity(actor) }, actor);
  const element = row(time(at), who, lines(catalog, deed, opened), given && h("bdi", {}, reason));
  element.className = "deed";
  return element;
}

function deeds(context: Context, actor: string): HTMLElement {
  const opened = new Set<string>();
  return pagedTable(context, {
    label: "Actions",
    columns: ["When", "Who", "What", "Why"],
    whenEmpty: actor
      ? `The ledger has nothing done by “${actor}”.`
      : "The ledger has nothing done by staff.",
    load: async (after) => {
      const query = new URLSearchParams({
        limit: "50",
        ...(actor && { actor }),
        ...(after && { after }),
      });
      const page = await context.client.get<{ actions: Deed[]; next: string | null }>(
        `actions?${query.toString()}`,
      );
      return { rows: page.actions, next: page.next };
    },
    rowOf: (deed) => deedRow(context.monitor.catalog, deed, opened),
  });
}

export function activityPage(context: Context, actor: string): Page {
  const input = h("input", {
    type: "search",
    value: actor,
    autocomplete: "off",
    placeholder: "Anyone",
  });
  const panel = filtered(context, field("Token's name", input), (within) => {
    history.replaceState(null, "", address.activity(input.value));
    return deeds(within, input.value.trim());
  });
  const title = "Who did what";
  return { title, element: h("div", { class: "stack" }, heading(title), panel) };
}

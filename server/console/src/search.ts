import { nameOf } from "./api/catalog";
import { path } from "./api/client";
import type { Summary } from "./api/types";
import { presenceBadge } from "./character/header";
import type { Context, Page } from "./page";
import { fill, h } from "./ui/dom";
import { address, characterLink } from "./ui/links";
import { pagedTable } from "./ui/paged";
import { badge, field, heading, row } from "./ui/parts";

const typingPauseMs = 150;

function results({ client, monitor }: Context, text: string): HTMLElement {
  const rowOf = (found: Summary) =>
    row(
      characterLink(found.name),
      presenceBadge(found.online),
      found.account ?? badge("NPC"),
      nameOf(monitor.catalog.zones, found.zone),
    );
  return pagedTable({
    label: "Characters",
    columns: ["Name", "Presence", "Account", "Zone"],
    whenEmpty: text
      ? `No stored character's name starts with “${text}”. Residents are on the map.`
      : "Nobody has made a character yet.",
    load: async (after) => {
      const page = await client.get<{ characters: Summary[]; next: string | null }>(
        path`characters?q=${text}&after=${after}&limit=50`,
      );
      return { rows: page.characters.map(rowOf), next: page.next };
    },
  });
}

export function searchPage(context: Context, text: string): Page {
  const input = h("input", { type: "search", value: text, autocomplete: "off" });
  const found = h("div", {}, results(context, text));
  let timer = 0;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      history.replaceState(null, "", address.search(input.value));
      fill(found, results(context, input.value.trim()));
    }, typingPauseMs);
  });
  context.signal.addEventListener("abort", () => clearTimeout(timer));
  const panel = h("section", { class: "card stack" }, field("Name starts with", input), found);
  return {
    title: "Characters",
    element: h("div", { class: "stack" }, heading("Characters"), panel),
  };
}

import { nameOf } from "../api/catalog";
import { path } from "../api/client";
import type { Listed } from "../api/types";
import { filtered } from "../live/filter";
import { pagedTable } from "../live/paged";
import type { Context, Page } from "../page";
import { h } from "../ui/dom";
import { checkField, controls, textInput } from "../ui/forms";
import { accountLink, address, characterLink } from "../ui/links";
import { badge, field, form, heading, row, titleBar } from "../ui/parts";
import { standing, undeleteButton } from "./deleted";

function results(context: Context, text: string, deleted: boolean): HTMLElement {
  const { client, monitor } = context;
  const route = path`characters?q=${text}&limit=50` + (deleted ? "&deleted=true" : "");
  const ifNoneAtAll = deleted
    ? "No deleted character is kept."
    : "Nobody has made a character yet.";
  const ifNoMatch = deleted
    ? `No deleted character's name starts with “${text}”.`
    : `No stored character's name starts with “${text}”. Residents are on the map.`;
  return pagedTable(context, {
    label: "Characters",
    columns: ["Name", "Presence", "Account", "Zone", "(Action)"],
    whenEmpty: text ? ifNoMatch : ifNoneAtAll,
    load: async (after) => {
      const page = await client.get<{ characters: Listed[]; next: string | null }>(
        route + path`&after=${after}`,
      );
      return { rows: page.characters, next: page.next };
    },
    rowOf: (found) =>
      row(
        characterLink(found.name),
        standing(found),
        found.account === null ? badge("NPC") : accountLink(found.account),
        nameOf(monitor.catalog.zones, found.zone),
        undeleteButton(context, found),
      ),
  });
}

function accountForm(): HTMLElement {
  const account = textInput({ "aria-label": "Account", placeholder: "Account" });
  const open = () => (location.hash = address.account(account.value));
  return form(open, controls(account, h("button", {}, "Open account")));
}

export function searchPage(context: Context, text: string, which: string): Page {
  const input = h("input", { type: "search", value: text, autocomplete: "off" });
  const deleted = h("input", { type: "checkbox", checked: which === "deleted" });
  const filters = controls(field("Name starts with", input), checkField(deleted, "Deleted ones"));
  const panel = filtered(context, filters, (within) => {
    history.replaceState(
      null,
      "",
      (deleted.checked ? address.deleted : address.search)(input.value),
    );
    return results(within, input.value.trim(), deleted.checked);
  });
  const title = "Characters";
  return {
    title,
    element: h("div", { class: "stack" }, titleBar(heading(title), accountForm()), panel),
  };
}

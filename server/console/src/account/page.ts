import { asking } from "../act/dialog";
import { actButton } from "../act/steady";
import { nameOf } from "../api/catalog";
import { path } from "../api/client";
import type { Account } from "../api/types";
import { standing, undeleteButton } from "../character/deleted";
import { liveView } from "../live/poll";
import { redrawn } from "../live/redraw";
import { askBan, banColumns, banRow } from "../moderation/ban";
import type { Context, Page } from "../page";
import { type Child, h } from "../ui/dom";
import { characterLink } from "../ui/links";
import { card, empty, heading, row, table, titleBar } from "../ui/parts";
import { askErase, exportAccount } from "./privacy";

function lists(context: Context, { characters, bans }: Account): Child[] {
  const rows = characters.map((each) =>
    row(
      characterLink(each.name),
      standing(each),
      nameOf(context.monitor.catalog.zones, each.zone),
      undeleteButton(context, each),
    ),
  );
  const banRows = bans.map((ban) => banRow(context, ban));
  return [
    card(
      "Characters",
      rows.length > 0
        ? table("Characters", ["Name", "Presence", "Zone", "(Action)"], rows)
        : empty("It has none."),
    ),
    card("Bans", bans.length > 0 ? table("Bans", banColumns, banRows) : empty("It is not banned.")),
  ];
}

export function accountPage(context: Context, account: string): Page {
  const { client, may, monitor } = context;
  let latest: Account = { account, characters: [], bans: [] };
  const buttons = h(
    "div",
    { class: "run", hidden: true },
    may("moderate") && asking("Ban", () => askBan(context, account)),
    may("admin") && actButton("Export", () => exportAccount(context, account)),
    may("admin") && asking("Erase", () => askErase(context, latest), { danger: true }),
  );
  const body = h("div", { class: "stack", tabindex: -1 });
  const showLists = redrawn(body, (found: Account) => lists(context, found), monitor);
  const view = liveView(context, body, {
    load: () => client.get<Account>(path`accounts/${account}`),
    show: (found) => {
      latest = found;
      buttons.hidden = false;
      showLists(found);
    },
    refused: () => (buttons.hidden = true),
  });
  const title = `Account ${account}`;
  const top = heading("Account ");
  top.append(h("bdi", {}, account));
  return {
    title,
    element: h("div", { class: "stack" }, titleBar(top, buttons), view.element),
  };
}

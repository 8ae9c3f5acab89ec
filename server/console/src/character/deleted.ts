import { ask, asking } from "../act/dialog";
import { type Client, path } from "../api/client";
import type { Listed } from "../api/types";
import type { Context } from "../page";
import { type Child, h } from "../ui/dom";
import { accountLink, characterLink } from "../ui/links";
import { badge, muted, paragraph, time } from "../ui/parts";
import { presenceBadge } from "./header";

export function standing({ online, kept_until }: Listed): HTMLElement {
  if (!kept_until) return presenceBadge(online);
  return h(
    "span",
    { class: "run" },
    badge("Deleted", "bad"),
    muted("kept until ", time(kept_until)),
  );
}

function askUndelete(context: Context, name: string): void {
  ask(context, {
    title: `Undelete ${name}?`,
    body: [paragraph(`${name} comes back with its items, and takes a place on its account again.`)],
    verb: "Undelete",
    action: () => ({
      request: { method: "POST", route: path`characters/${name}/undelete` },
      done: () => [characterLink(name), " is back."],
    }),
  });
}

/** For a row of a list. */
export function undeleteButton(context: Context, { name, deleted }: Listed): Child {
  const offered = deleted !== undefined && context.may("moderate");
  return offered && asking("Undelete", () => askUndelete(context, name), { subject: name });
}

export async function findDeleted(client: Client, name: string): Promise<Listed | undefined> {
  // A name sorts before the longer ones that start with it.
  const { characters } = await client.get<{ characters: Listed[] }>(
    path`characters?deleted=true&q=${name}&limit=1`,
  );
  return characters.find((each) => each.name.toLowerCase() === name.toLowerCase());
}

/** What stands in place of a deleted character's sheet. */
export function tombstone(
  context: Context,
  { name, account, deleted = "", kept_until = "" }: Listed,
): Child[] {
  return [
    h("p", { class: "lead" }, `${name} was deleted on `, time(deleted), "."),
    paragraph("Its name and items are kept until ", time(kept_until), ", and then destroyed."),
    account !== null && paragraph("Its account is ", accountLink(account), "."),
    context.may("moderate") &&
      h(
        "div",
        {},
        asking("Undelete", () => askUndelete(context, name)),
      ),
  ];
}

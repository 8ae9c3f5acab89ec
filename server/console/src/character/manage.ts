// What staff do to a character as a whole. Each asks first, and has its own text.

import { ask, asking } from "../act/dialog";
import { path } from "../api/client";
import type { Deletion, Summary } from "../api/types";
import { askBan } from "../moderation/ban";
import type { Context } from "../page";
import { type Child, h } from "../ui/dom";
import { textInput } from "../ui/forms";
import { accountLink, address } from "../ui/links";
import { field, paragraph, time } from "../ui/parts";
import { askRollback } from "./rollback";

function askKick(context: Context, name: string): void {
  const text = h("input", { maxlength: 256 });
  ask(context, {
    title: `Kick ${name}?`,
    body: [
      paragraph("The player is put out of the game now, and may log in again."),
      field("Message, which the player is shown", text),
    ],
    verb: "Kick",
    danger: true,
    action: () => ({
      request: {
        method: "POST",
        route: path`characters/${name}/kick`,
        body: { reason: text.value.trim() || undefined },
      },
      done: ({ kicked }: { kicked: boolean }) => [
        kicked ? `Kicked ${name}.` : `${name} was not online.`,
      ],
    }),
  });
}

function askRename(context: Context, name: string): void {
  const wanted = textInput({ value: name });
  ask(context, {
    title: `Rename ${name}?`,
    body: [
      paragraph("It keeps everything else, and its player stays connected."),
      field("New name", wanted),
    ],
    verb: "Rename",
    action: () => ({
      request: {
        method: "PATCH",
        route: path`characters/${name}`,
        body: { name: wanted.value.trim() },
      },
      done: (renamed: { name: string }) => {
        context.replace(address.character(renamed.name));
        return [`${name} is now ${renamed.name}.`];
      },
    }),
  });
  wanted.select();
}

function askMove(context: Context, name: string): void {
  const account = textInput();
  ask(context, {
    title: `Move ${name} to another account?`,
    body: [
      paragraph(
        "Its player is put out of the game, and from then on only the new account can play it.",
      ),
      field("New account", account),
    ],
    verb: "Move",
    danger: true,
    action: () => ({
      request: {
        method: "PATCH",
        route: path`characters/${name}`,
        body: { account: account.value.trim() },
      },
      done: (moved: { account: string }) => [
        `${name} now belongs to `,
        accountLink(moved.account),
        ".",
      ],
    }),
  });
}

function askDelete(context: Context, name: string): void {
  ask(context, {
    title: `Delete ${name}?`,
    body: [
      paragraph(`${name} leaves the game now, and frees its place on the account.`),
      paragraph(
        "Its name and items are kept for 30 days, during which it can be undeleted. Then they are destroyed.",
      ),
    ],
    verb: "Delete",
    danger: true,
    action: () => ({
      request: { method: "DELETE", route: path`characters/${name}` },
      done: ({ kept_until }: Deletion) => [
        `Deleted ${name}. It can be undeleted until `,
        time(kept_until),
        ".",
      ],
    }),
  });
}

export function manageButtons(
  context: Context,
  { name, account }: Pick<Summary, "name" | "account">,
): Child[] {
  const { may } = context;
  const played = account !== null;
  return [
    played && may("moderate") && asking("Kick", () => askKick(context, name)),
    played && may("moderate") && asking("Ban", () => askBan(context, account, name)),
    may("moderate") && asking("Rename", () => askRename(context, name)),
    played && may("moderate", "admin") && asking("Move", () => askMove(context, name)),
    may("transact") && asking("Roll back", () => askRollback(context, name)),
    may("moderate") && asking("Delete", () => askDelete(context, name), { danger: true }),
  ];
}

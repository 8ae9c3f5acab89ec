// The two things that a player may demand by law: a copy of their data, and its erasure.

import { ask } from "../act/dialog";
import { path } from "../api/client";
import type { Account } from "../api/types";
import type { Context } from "../page";
import { h } from "../ui/dom";
import { plural } from "../ui/format";
import { textInput } from "../ui/forms";
import { address } from "../ui/links";
import { field, paragraph } from "../ui/parts";

// The browser reads the file some time after the click.
const keepFileMs = 60_000;

export function exportAccount({ client, runner }: Context, account: string): Promise<boolean> {
  const download = `account-${account.replace(/[^\p{L}\p{N}@._-]+/gu, "_").slice(0, 80)}.json`;
  return runner.run({
    request: () => client.download(path`accounts/${account}/export`),
    done: (file) => {
      const href = URL.createObjectURL(file);
      h("a", { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), keepFileMs);
      return [`Exported as ${download}.`];
    },
  });
}

export function askErase(context: Context, { account, characters }: Account): void {
  const word = textInput({ pattern: "erase", title: "The word “erase”" });
  const names = characters.map(({ name }) => name).join(", ");
  ask(context, {
    title: "Erase this account for good?",
    body: [
      paragraph(h("strong", {}, h("bdi", {}, account)), names && `, with ${names}`),
      paragraph(
        "Its characters, items, money and chests are destroyed, and its names leave the database. A ban stays in force. ",
        h("strong", {}, "This cannot be undone."),
      ),
      field("Type “erase” to confirm", word),
    ],
    verb: "Erase",
    danger: true,
    action: () => ({
      request: { method: "DELETE", route: path`accounts/${account}`, slow: true },
      done: (erased: { characters: number }, unfinished) => {
        context.replace(address.search(""));
        return [
          `Erased the account, with ${plural(erased.characters, "character")}.`,
          unfinished && " The server is still clearing it from the database's files.",
        ];
      },
    }),
  });
}

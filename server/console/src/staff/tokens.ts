import { ask, asking, showDialog } from "../act/dialog";
import { actButton } from "../act/steady";
import { path } from "../api/client";
import type { Scope, Token } from "../api/types";
import { liveView } from "../live/poll";
import { redrawn } from "../live/redraw";
import type { Context, Page } from "../page";
import { h, setText } from "../ui/dom";
import { checkField, drafted, enter, group, textInput } from "../ui/forms";
import { address } from "../ui/links";
import {
  badge,
  button,
  card,
  empty,
  field,
  form,
  heading,
  muted,
  paragraph,
  row,
  table,
  time,
} from "../ui/parts";

const scopes: Record<Scope, string> = {
  read: "See every page but this one",
  moderate: "Kick, ban, rename, delete and announce",
  transact: "Change items, money and properties, and roll back",
  content: "Reload the content",
  admin: "Make and end tokens, and export and erase accounts",
};

function showSecret(name: string, secret: string): void {
  const shown = textInput({ readonly: true, value: secret, class: "secret" });
  const copy = button("Copy", async () => {
    shown.select();
    // Plain HTTP has no clipboard, and a browser may refuse it.
    const copied =
      isSecureContext &&
      (await navigator.clipboard.writeText(secret).then(
        () => true,
        () => false,
      ));
    setText(copy, copied ? "Copied" : "Selected: copy it yourself");
  });
  const done = actButton("Done", () => dialog.close(), { class: "primary" });
  const body = h(
    "div",
    { class: "stack" },
    paragraph("Copy it now. The server keeps only its hash, so it is never shown again."),
    field("Secret", shown),
    h("div", { class: "buttons" }, copy, done),
  );
  // It stays if the operator has gone to another page, since it cannot be shown again.
  const dialog = showDialog(`The token of ${name}`, body);
  shown.select();
}

function makeForm(context: Context): HTMLElement {
  const rule = "Up to 64 letters, digits and . _ @ -";
  const name = drafted("name", textInput({ pattern: "[A-Za-z0-9._@\\-]{1,64}", title: rule }));
  const boxes = Object.entries(scopes).map(([scope, meaning]) => {
    const box = drafted(scope, h("input", { type: "checkbox", checked: scope === "read" }));
    return { scope, box, element: checkField(box, h("strong", {}, scope), " ", muted(meaning)) };
  });

  function submit(): Promise<boolean> {
    const chosen = boxes.filter(({ box }) => box.checked).map(({ scope }) => scope);
    return context.runner.run({
      request: { method: "POST", route: "tokens", body: { name: name.value, scopes: chosen } },
      done: (made: Token & { token?: string }) => {
        if (!made.token)
          return [
            `The token ${made.name} was made, but its secret was in the lost answer. End it, and make another.`,
          ];
        enter(name, "");
        showSecret(made.name, made.token);
        return [`Made the token ${made.name}.`];
      },
    });
  }

  const fields = h(
    "div",
    { class: "stack" },
    field("Name, which the ledger records for all that it does", name),
    group("Scopes", ...boxes.map(({ element }) => element)),
    h("div", {}, actButton("Make the token", undefined, { class: "primary" })),
  );
  return card("A new token", form(submit, fields));
}

function askEnd(context: Context, name: string): void {
  const own = name === context.me.name;
  ask(context, {
    title: `End the token ${name}?`,
    body: [
      paragraph("It stops working at once, and for good. What it did stays on record."),
      own && paragraph(h("strong", {}, "You are signed in with it, and will be signed out.")),
    ],
    verb: "End",
    danger: true,
    action: () => ({
      request: { method: "DELETE", route: path`tokens/${name}` },
      done: () => [`Ended the token ${name}.`],
    }),
  });
}

function tokenRow(context: Context, { name, scopes, created, by }: Token): HTMLElement {
  return row(
    context.may("read")
      ? h("a", { href: address.activity(name), title: "What it did" }, name)
      : name,
    h(
      "span",
      { class: "run" },
      ...scopes.map((scope) => badge(scope, scope === "admin" ? "warn" : "plain")),
    ),
    h("span", {}, time(created), muted(` by ${by}`)),
    asking("End", () => askEnd(context, name), { subject: name, danger: true }),
  );
}

export function tokensPage(context: Context): Page {
  const list = h("div", { tabindex: -1 });
  const show = redrawn(list, ({ tokens }: { tokens: Token[] }) => [
    tokens.length > 0
      ? table(
          "Tokens",
          ["Name", "Scopes", "Made", "(Action)"],
          tokens.map((token) => tokenRow(context, token)),
        )
      : empty("There is only the admin token, which is named api."),
  ]);
  const view = liveView(context, list, {
    load: () => context.client.get<{ tokens: Token[] }>("tokens"),
    show,
  });
  const title = "Staff tokens";
  const cards = h("div", { class: "beside" }, card("In force", view.element), makeForm(context));
  return { title, element: h("div", { class: "stack" }, heading(title), cards) };
}

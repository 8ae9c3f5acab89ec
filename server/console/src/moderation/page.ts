import { ask, asking } from "../act/dialog";
import { path } from "../api/client";
import type { Ban } from "../api/types";
import { pagedTable } from "../live/paged";
import type { Context, Page } from "../page";
import { h } from "../ui/dom";
import { plural } from "../ui/format";
import { drafted, enter } from "../ui/forms";
import { card, field, form, heading, paragraph, titleBar } from "../ui/parts";
import { askBan, banColumns, banRow } from "./ban";

const mostBytes = 1024;

function announcement(context: Context): HTMLElement {
  const input = drafted("announcement", h("textarea", { rows: 2, required: true }));
  const checkLength = () => {
    const over = new TextEncoder().encode(input.value.trim()).length - mostBytes;
    input.setCustomValidity(over > 0 ? `That is ${plural(over, "byte")} too long.` : "");
  };
  input.addEventListener("input", checkLength);
  checkLength();

  function confirm(): void {
    const text = input.value.trim();
    ask(context, {
      title: "Announce this?",
      body: [
        h("blockquote", { dir: "auto" }, text),
        paragraph("Every player who is online gets it now."),
      ],
      verb: "Announce",
      action: () => ({
        request: { method: "POST", route: "announcements", body: { text } },
        done: ({ players }: { players: number }) => {
          enter(input, "");
          return [`Announced to ${plural(players, "player")}.`];
        },
      }),
    });
  }

  const send = h("button", { "aria-label": "Announce", "aria-haspopup": "dialog" }, "Announce…");
  const fields = h(
    "div",
    { class: "stack" },
    field("Text for all players", input),
    h("div", {}, send),
  );
  return card("Announcement", form(confirm, fields));
}

function bans(context: Context): HTMLElement {
  return pagedTable(context, {
    label: "Bans",
    columns: banColumns,
    whenEmpty: "Nobody is banned.",
    load: async (after) => {
      const page = await context.client.get<{ bans: Ban[]; next: string | null }>(
        path`bans?after=${after}`,
      );
      return { rows: page.bans, next: page.next };
    },
    rowOf: (ban) => banRow(context, ban),
  });
}

export function moderationPage(context: Context): Page {
  const { may } = context;
  const title = "Moderation";
  const element = h(
    "div",
    { class: "stack" },
    titleBar(heading(title), may("moderate") && asking("Ban an account", () => askBan(context))),
    may("moderate") && announcement(context),
    may("read") && card("Bans in force", bans(context)),
  );
  return { title, element };
}

import { ask, asking } from "../act/dialog";
import { path } from "../api/client";
import type { Ban } from "../api/types";
import type { Context } from "../page";
import { type Child, h } from "../ui/dom";
import { choice, controls, numberInput, textInput } from "../ui/forms";
import { accountLink } from "../ui/links";
import { badge, field, muted, paragraph, row, time } from "../ui/parts";

export const banColumns = ["Account", "Reason", "Since", "Until", "(Action)"];

/** Without an account, it asks for one. `character` is the one that led the operator to it. */
export function askBan(context: Context, account?: string, character?: string): void {
  const typed = textInput();
  const length = numberInput({ min: 1, value: 1 });
  const unit = choice({ 60: "Minutes", 3600: "Hours", 86400: "Days", "": "For good" });
  unit.value = "86400";
  unit.addEventListener("input", () => (length.disabled = unit.value === ""));
  const reason = h("input", { maxlength: 256 });
  ask(context, {
    title: character
      ? `Ban the account of ${character}?`
      : `Ban ${account ? "this" : "an"} account?`,
    body: [
      account ? paragraph(h("strong", {}, h("bdi", {}, account))) : field("Account", typed),
      paragraph(
        "Its players are put out of the game now, and none of its characters can log in until the ban ends or is lifted.",
      ),
      controls(field("Length", length), field("Unit", unit)),
      field("Reason, which the player is shown", reason),
    ],
    verb: "Ban",
    danger: true,
    action: () => {
      const body = {
        account: account ?? typed.value.trim(),
        reason: reason.value.trim() || undefined,
        seconds: unit.value ? length.valueAsNumber * Number(unit.value) : undefined,
      };
      return {
        request: { method: "POST", route: "bans", body },
        done: (ban: Ban) => [
          "Banned ",
          accountLink(ban.account),
          ...(ban.until ? [" until ", time(ban.until)] : [" for good"]),
          ".",
        ],
      };
    },
  });
}

function askLift(context: Context, account: string): void {
  ask(context, {
    title: "Lift this ban?",
    body: [paragraph(h("strong", {}, h("bdi", {}, account)), " can then log in again.")],
    verb: "Lift",
    action: () => ({
      request: { method: "DELETE", route: path`bans/${account}` },
      done: (): Child[] => ["Lifted the ban of ", h("bdi", {}, account), "."],
    }),
  });
}

export function banRow(context: Context, { account, reason, at, until }: Ban): HTMLElement {
  // An erased account is known only by a hash, and has no page.
  const erased = account.startsWith("erased:");
  return row(
    erased ? h("span", { class: "account", title: account }, account) : accountLink(account),
    reason ? h("bdi", {}, reason) : muted("no reason given"),
    time(at),
    until
      ? h("span", {}, h("span", { class: "narrow muted" }, "until "), time(until))
      : badge("For good", "bad"),
    context.may("moderate") &&
      asking("Lift", () => askLift(context, account), { subject: `the ban of ${account}` }),
  );
}

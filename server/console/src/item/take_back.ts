import { ask, asking } from "../act/dialog";
import { ledgerNote, transaction } from "../act/transaction";
import type { Item } from "../api/types";
import type { Context } from "../page";
import { type Child, setText } from "../ui/dom";
import { number } from "../ui/format";
import { choice, numberInput, textInput } from "../ui/forms";
import { characterLink, itemLink } from "../ui/links";
import { field, paragraph } from "../ui/parts";

/** With a `holder`, the server refuses if the item has changed hands since it was shown. */
export function askTakeBack(context: Context, item: Item, holder?: string): void {
  const { id, name } = item;
  const fate = choice({ destroy: "Destroy it", transfer: "Give it to another character" });
  const to = textInput();
  const toField = field("To", to);
  const count = numberInput({ min: 1, max: item.count, value: item.count });
  const note = ledgerNote();
  const warning = paragraph();

  function action() {
    const units = { id, count: count.valueAsNumber };
    const what = [`${number(units.count)} × `, itemLink(id, name)];
    if (fate.value === "destroy")
      return transaction(note, { op: "take", ...units, character: holder }, () => [
        "Destroyed ",
        ...what,
        ".",
      ]);
    const op = { op: "transfer", ...units, from: holder, to: to.value.trim() };
    return transaction(note, op, () => ["Gave ", ...what, " to ", characterLink(op.to), "."]);
  }

  const { confirm } = ask(context, {
    title: `Take back ${name} #${id}${holder ? ` from ${holder}` : ""}?`,
    body: [
      field("What happens to it", fate),
      toField,
      item.count > 1 && field("Count", count),
      warning,
      note.field,
    ],
    verb: "Destroy",
    action,
  });
  const follow = () => {
    const destroy = fate.value === "destroy";
    toField.hidden = to.disabled = destroy;
    setText(confirm, destroy ? "Destroy" : "Give");
    confirm.classList.toggle("danger", destroy);
    setText(
      warning,
      destroy
        ? "Its history stays in the ledger. A container must be empty."
        : "Anything inside it goes along.",
    );
  };
  fate.addEventListener("input", follow);
  follow();
}

/** For a row of a list. */
export function takeBackButton(context: Context, item: Item, holder?: string): Child {
  const open = () => askTakeBack(context, item, holder);
  return (
    context.may("transact") && asking("Take back", open, { subject: `${item.name} #${item.id}` })
  );
}

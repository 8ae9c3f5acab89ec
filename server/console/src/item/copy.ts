import { ask } from "../act/dialog";
import { ledgerNote, transaction } from "../act/transaction";
import type { Item } from "../api/types";
import type { Context } from "../page";
import { number } from "../ui/format";
import { controls, numberInput, textInput } from "../ui/forms";
import { characterLink, itemLink } from "../ui/links";
import { field, paragraph } from "../ui/parts";

/** Replaces an item like for like. */
export function askCopy(context: Context, item: Item): void {
  const { key, name, modifiers, dye, condition } = item;
  // It may have some that the content has lost, which a grant would refuse.
  const defined = new Set(context.monitor.catalog.properties.map((each) => each.key));
  const properties = Object.entries(item.properties ?? {}).filter(([each]) => defined.has(each));
  const to = textInput();
  const count = numberInput({ min: 1, value: 1 });
  const note = ledgerNote();
  ask(context, {
    title: `Grant a copy of ${name} #${item.id}`,
    body: [
      paragraph("The copy is a new item with the same magic, dye, condition and properties."),
      controls(field("To", to), field("Count", count)),
      note.field,
    ],
    verb: "Grant",
    action: () => {
      const op = {
        op: "grant",
        character: to.value.trim(),
        item: key,
        count: count.valueAsNumber,
        modifiers,
        dye,
        condition,
        ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
      };
      return transaction(note, op, ({ id }: { id: string }) => [
        `Granted ${number(op.count)} × `,
        itemLink(id, name),
        " to ",
        characterLink(op.character),
        ".",
      ]);
    },
  });
}

import { actButton } from "../act/steady";
import type { Transact } from "../act/transaction";
import { type Catalog, nameOf } from "../api/catalog";
import type { Modifier, Named } from "../api/types";
import { h } from "../ui/dom";
import { number } from "../ui/format";
import { checkField, controls, drafted, drafts, group, numberInput, picker } from "../ui/forms";
import { itemLink } from "../ui/links";
import { button, field, form } from "../ui/parts";

const mostModifiers = 16;

function modifierRow(index: number) {
  const attribute = picker(`modifier ${index}`);
  const amount = drafted(`modifier ${index} amount`, numberInput({ step: 0.01 }));
  const percent = drafted(`modifier ${index} percent`, h("input", { type: "checkbox" }));
  const element = h(
    "div",
    { class: "controls", role: "group", "aria-label": `Modifier ${index + 1}` },
    field("Attribute", attribute.select),
    field("Amount", amount),
    checkField(percent, "%"),
  );
  const value = (): Modifier => ({
    attribute: attribute.select.value,
    [percent.checked ? "percent" : "flat"]: amount.valueAsNumber,
  });
  return { element, value, offer: attribute.offer };
}

function magic() {
  const rows: ReturnType<typeof modifierRow>[] = [];
  const list = h("div");
  let attributes: Named[] = [];
  const add = button("Add a modifier", () => resize(rows.length + 1), { class: "small" });
  const remove = button("Remove the last", () => resize(rows.length - 1), { class: "small" });

  function offer(all: Named[]): void {
    attributes = all;
    for (const row of rows) row.offer(attributes);
  }

  function resize(count: number): void {
    for (const row of rows.splice(count)) row.element.remove();
    while (rows.length < count) {
      const row = modifierRow(rows.length);
      rows.push(row);
      list.append(row.element);
    }
    offer(attributes);
    drafts.set("modifiers", count > 0 ? String(count) : undefined);
    add.hidden = count >= mostModifiers;
    remove.hidden = count === 0;
  }

  resize(Number(drafts.get("modifiers") ?? 0));
  const value = () => (rows.length > 0 ? rows.map((row) => row.value()) : undefined);
  return { list, buttons: [add, remove], offer, value };
}

function dye() {
  const wanted = drafted("dyed", h("input", { type: "checkbox" }));
  const channels = ["Red", "Green", "Blue"].map((name) => ({
    name,
    input: drafted(`dye ${name}`, numberInput({ min: 0, max: 255, value: 100 })),
  }));
  const fields = controls(...channels.map(({ name, input }) => field(`${name}, %`, input)));
  const follow = () => {
    fields.hidden = !wanted.checked;
    for (const { input } of channels) input.disabled = !wanted.checked;
  };
  wanted.addEventListener("input", follow);
  follow();
  const value = () =>
    wanted.checked ? channels.map(({ input }) => input.valueAsNumber) : undefined;
  return { toggle: checkField(wanted, "Dye"), fields, value };
}

export function grantForm(character: string, transact: Transact) {
  const item = picker("item");
  const count = drafted("count", numberInput({ min: 1, value: 1 }));
  const [modifiers, color] = [magic(), dye()];
  let items: Named[] = [];

  function submit(): Promise<unknown> {
    const op = {
      op: "grant",
      character,
      item: item.select.value,
      count: count.valueAsNumber,
      modifiers: modifiers.value(),
      dye: color.value(),
    };
    return transact(op, ({ id }: { id: string }) => [
      `Granted ${number(op.count)} × `,
      itemLink(id, nameOf(items, op.item)),
      ` to ${character}.`,
    ]);
  }

  const fields = group(
    "Grant an item",
    controls(field("Item", item.select), field("Count", count), actButton("Grant")),
    h("div", { class: "controls extras" }, color.toggle, ...modifiers.buttons),
    color.fields,
    modifiers.list,
  );
  const offer = (catalog: Catalog, attributes: Named[]) => {
    items = catalog.items;
    item.offer(items);
    modifiers.offer(attributes);
  };
  return { element: form(submit, fields), offer };
}

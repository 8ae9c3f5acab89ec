import { type Catalog, nameOf } from "../api/catalog";
import type { Named, Position } from "../api/types";
import { type Child, h } from "../ui/dom";
import { number, position } from "../ui/format";
import { itemLink } from "../ui/links";
import { button, field, form } from "../ui/parts";
import type { Operator } from "./operator";

// With more effects than this, a picker replaces the buttons.
const mostEffectButtons = 6;

function picker(definitions: Named[], chosen = ""): HTMLSelectElement {
  const byName = [...definitions].sort((a, b) => a.name.localeCompare(b.name));
  const select = h("select", { required: true });
  for (const { key, name } of byName)
    select.append(h("option", { value: key, selected: key === chosen }, name));
  return select;
}

function group(legend: string, ...children: Child[]): HTMLElement {
  return h("fieldset", {}, h("legend", {}, legend), ...children);
}

function controls(...children: Child[]): HTMLElement {
  return h("div", { class: "controls" }, ...children);
}

function grant(operator: Operator, { items }: Catalog): HTMLElement {
  const item = picker(items);
  const count = h("input", { type: "number", min: 1, value: 1, required: true });
  const submit = () => {
    const op = { op: "grant", item: item.value, count: count.valueAsNumber };
    return operator.transact(op, ({ id }: { id: string }) => [
      `Granted ${number(op.count)} × `,
      itemLink(id, nameOf(items, op.item)),
      ` to ${operator.name}.`,
    ]);
  };
  const fields = controls(field("Item", item), field("Count", count), h("button", {}, "Grant"));
  return form(submit, group("Grant an item", fields));
}

function effects(operator: Operator, catalog: Catalog): Child {
  const apply = (effect: string) =>
    operator.transact({ op: "apply_effect", effect }, ({ seconds }: { seconds: number }) => [
      `${nameOf(catalog.effects, effect)} is on ${operator.name} for ${number(seconds)} s.`,
    ]);
  if (catalog.effects.length === 0) return null;
  if (catalog.effects.length <= mostEffectButtons) {
    const buttons = catalog.effects.map(({ key, name }) => button(name, () => apply(key)));
    return group("Apply an effect", h("div", { class: "run" }, ...buttons));
  }
  const effect = picker(catalog.effects);
  const fields = controls(field("Effect", effect), h("button", {}, "Apply"));
  return form(() => apply(effect.value), group("Apply an effect", fields));
}

function teleport(operator: Operator, { zones }: Catalog, from: string): HTMLElement {
  const zone = picker(zones, from);
  const axes = ["X", "Y", "Z"].map((name) => ({
    name,
    input: h("input", { type: "number", step: 0.001, required: true }),
  }));
  const offerSpawn = () => {
    const spawn = zones.find(({ key }) => key === zone.value)?.spawn;
    axes.forEach(({ input }, axis) => (input.value = String(spawn?.[axis] ?? 0)));
  };
  zone.addEventListener("change", offerSpawn);
  offerSpawn();
  const submit = () =>
    operator.transact(
      { op: "teleport", zone: zone.value, position: axes.map(({ input }) => input.valueAsNumber) },
      (spot: { zone: string; position: Position }) => [
        `Teleported ${operator.name} to ${nameOf(zones, spot.zone)} at ${position(spot.position)}.`,
      ],
    );
  const fields = controls(
    ...axes.map(({ name, input }) => field(name, input)),
    h("button", {}, "Teleport"),
  );
  return form(submit, group("Teleport", field("Zone", zone), fields));
}

export function actions(
  operator: Operator,
  catalog: Catalog,
  character: { zone: string; npc: boolean },
): Child[] {
  return [
    field("Reason, for the ledger or the kicked player", operator.reason),
    grant(operator, catalog),
    effects(operator, catalog),
    teleport(operator, catalog, character.zone),
    !character.npc &&
      group(
        "Session",
        button("Kick", () => operator.kick(), { class: "danger" }),
      ),
  ];
}

import { asking } from "../act/dialog";
import { askProperty } from "../act/property";
import { actButton } from "../act/steady";
import type { Note, Transact } from "../act/transaction";
import { type Catalog, nameOf } from "../api/catalog";
import type { Character, Named, Position } from "../api/types";
import { redrawn } from "../live/redraw";
import type { Context } from "../page";
import { h } from "../ui/dom";
import { number, position } from "../ui/format";
import { choice, controls, drafted, enter, group, numberInput, picker } from "../ui/forms";
import { card, field, form } from "../ui/parts";
import { grantForm } from "./grant";

// With more effects than this, a picker replaces the buttons.
const mostEffectButtons = 6;

interface Part {
  element: HTMLElement;
  /** Brings its choices up to date, and leaves what the operator has entered. */
  offer: (catalog: Catalog, attributes: Named[]) => void;
}

function effects({ monitor }: Context, character: string, transact: Transact): Part {
  const apply = (effect: string) =>
    transact({ op: "apply_effect", character, effect }, ({ seconds }: { seconds: number }) => [
      `${nameOf(monitor.catalog.effects, effect)} is on ${character} for ${number(seconds)} s.`,
    ]);
  const buttons = h("div", { class: "run" });
  const showButtons = redrawn(buttons, (few: Named[]) =>
    few.map(({ key, name }) => actButton(name, () => apply(key))),
  );
  const effect = picker("effect");
  const fields = controls(field("Effect", effect.select), actButton("Apply"));
  const element = form(() => apply(effect.select.value), group("Apply an effect", buttons, fields));
  const offer = ({ effects }: Catalog) => {
    element.hidden = effects.length === 0;
    fields.hidden = effects.length <= mostEffectButtons;
    showButtons(fields.hidden ? effects : []);
    effect.offer(effects);
  };
  return { element, offer };
}

function money({ monitor }: Context, character: string, transact: Transact): Part {
  const currency = picker("currency");
  const way = drafted("way", choice({ to: "Give", from: "Take" }));
  const amount = drafted("amount", numberInput({ min: 1, max: Number.MAX_SAFE_INTEGER }));
  const submit = () => {
    const op = { op: "pay", currency: currency.select.value, amount: amount.valueAsNumber };
    const name = nameOf(monitor.catalog.currencies, op.currency);
    const told = `${way.value === "to" ? "Gave" : "Took"} ${number(op.amount)} ${name}.`;
    return transact({ ...op, [way.value]: character }, (result: Record<string, number>) => [
      `${told} ${character} has ${number(result.to_balance ?? result.from_balance ?? 0)}.`,
    ]);
  };
  const fields = [
    controls(field("Give or take", way), field("Currency", currency.select)),
    controls(field("Sum", amount), actButton("Pay")),
  ];
  const element = form(submit, group("Money", ...fields));
  const offer = ({ currencies }: Catalog) => {
    element.hidden = currencies.length === 0;
    currency.offer(currencies);
  };
  return { element, offer };
}

function properties(context: Context, character: string): Part {
  const open = () => askProperty(context, "character", character, { character });
  const element = group("Properties", asking("Set a property", open));
  return {
    element,
    offer: (catalog) => (element.hidden = !catalog.properties.some(({ on }) => on === "character")),
  };
}

function teleport({ monitor }: Context, { name, zone: from }: Character, transact: Transact): Part {
  const zone = picker("zone", from);
  const spawnOf = (key: string) => monitor.catalog.zones.find((each) => each.key === key)?.spawn;
  const axes = ["X", "Y", "Z"].map((label, axis) => ({
    label,
    input: drafted(label, numberInput({ step: 0.001, value: spawnOf(from)?.[axis] ?? 0 })),
  }));
  zone.select.addEventListener("input", () =>
    axes.forEach(({ input }, axis) =>
      enter(input, String(spawnOf(zone.select.value)?.[axis] ?? 0)),
    ),
  );
  const submit = () => {
    const spot = {
      zone: zone.select.value,
      position: axes.map(({ input }) => input.valueAsNumber),
    };
    return transact(
      { op: "teleport", character: name, ...spot },
      (to: { zone: string; position: Position }) => [
        `Teleported ${name} to ${nameOf(monitor.catalog.zones, to.zone)} at ${position(to.position)}.`,
      ],
    );
  };
  const fields = controls(
    ...axes.map(({ label, input }) => field(label, input)),
    actButton("Teleport"),
  );
  const element = form(submit, group("Teleport", field("Zone", zone.select), fields));
  return { element, offer: ({ zones }) => zone.offer(zones) };
}

/** The forms that make transactions on a character. */
export function actions(
  context: Context,
  character: Character,
  note: Note,
  transact: Transact,
): Part {
  const { name } = character;
  drafted("note", note.input);
  const parts = [
    grantForm(name, transact),
    effects(context, name, transact),
    money(context, name, transact),
    properties(context, name),
    teleport(context, character, transact),
  ];
  return {
    element: card(
      "Actions",
      h("div", { class: "stack" }, note.field, ...parts.map(({ element }) => element)),
    ),
    offer: (catalog, attributes) => parts.forEach((part) => part.offer(catalog, attributes)),
  };
}

import type { Attribute, Origin } from "../api/types";
import { type Child, h } from "../ui/dom";
import { amount, number } from "../ui/format";
import { badge, muted, row, table, type Tone } from "../ui/parts";

const kinds = { stat: "Stats", skill: "Skills", derived: "Derived" };
const origins: [Origin, string, Tone][] = [
  ["definition", "Item", "plain"],
  ["instance", "Magic", "magic"],
  ["effect", "Effect", "good"],
  ["set", "Set", "magic"],
];

function derivation({ formula, inputs = [] }: Attribute): Child {
  if (!formula || inputs.length === 0) return null;
  const values = inputs.map(({ key, effective }) => `${key} is ${number(effective)}`).join(", ");
  return h(
    "div",
    { class: "origin" },
    badge("Base"),
    " ",
    h("code", {}, formula),
    muted(`, where ${values}`),
  );
}

function caps({ base, capped, effective, max_base }: Attribute): Child[] {
  const line = (text: string) => h("div", { class: "origin" }, badge("Cap", "warn"), " ", text);
  return [
    max_base !== undefined && base >= max_base && line(`The base cannot pass ${number(max_base)}.`),
    capped && line(`It would be higher, but is cut to ${number(effective)}.`),
  ];
}

function explanation(attribute: Attribute): HTMLElement {
  const { modifiers } = attribute;
  const lines = origins.map(([origin, label, tone]) => {
    const sources = modifiers
      .filter((modifier) => modifier.origin === origin)
      .map((modifier) => `${modifier.name} ${amount(modifier)}`);
    return (
      sources.length > 0 &&
      h("div", { class: "origin" }, badge(label, tone), " ", sources.join(", "))
    );
  });
  return h("div", {}, derivation(attribute), ...lines, ...caps(attribute));
}

function attributeRow(attribute: Attribute): HTMLElement {
  const { name, base, effective } = attribute;
  const trend = effective === base ? undefined : effective > base ? "raised" : "lowered";
  const value = h(
    "span",
    {},
    muted(`${number(base)} → `),
    h("strong", { class: trend }, number(effective)),
  );
  return row(name, value, explanation(attribute));
}

export function status(attributes: Attribute[]): Child[] {
  return Object.entries(kinds).map(([kind, title]) => {
    const rows = attributes.filter((attribute) => attribute.kind === kind).map(attributeRow);
    if (rows.length === 0) return null;
    const element = table(title, [title, "Base → effective", "Why"], rows);
    element.className = "attributes";
    return element;
  });
}

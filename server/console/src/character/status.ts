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

function byOrigin({ modifiers }: Attribute): HTMLElement {
  const lines = origins.map(([origin, label, tone]) => {
    const sources = modifiers
      .filter((modifier) => modifier.origin === origin)
      .map((modifier) => `${modifier.name} ${amount(modifier)}`);
    return (
      sources.length > 0 &&
      h("div", { class: "origin" }, badge(label, tone), " ", sources.join(", "))
    );
  });
  return h("div", {}, ...lines);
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
  return row(name, value, byOrigin(attribute));
}

export function status(attributes: Attribute[]): Child[] {
  return Object.entries(kinds).map(([kind, title]) => {
    const rows = attributes.filter((attribute) => attribute.kind === kind).map(attributeRow);
    if (rows.length === 0) return null;
    const element = table(title, [title, "Base → effective", "Modifiers, by origin"], rows);
    element.className = "attributes";
    return element;
  });
}

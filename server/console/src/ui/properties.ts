import type { Catalog } from "../api/catalog";
import type { Properties } from "../api/types";
import { h } from "./dom";
import { badge, muted } from "./parts";

/** Marks those that no player sees, so that an operator does not give them away. */
export function propertyLabels(catalog: Catalog, values: Properties = {}): HTMLElement[] {
  return Object.entries(values).map(([key, value]) => {
    const audience = catalog.properties.find((each) => each.key === key)?.audience;
    return h(
      "span",
      { class: "property" },
      muted(`${key} `),
      h("bdi", {}, typeof value === "string" ? `“${value}”` : String(value)),
      " ",
      audience === "server" && badge("server", "warn"),
      audience === undefined && badge("not in the content", "warn"),
    );
  });
}

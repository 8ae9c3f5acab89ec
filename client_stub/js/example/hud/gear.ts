// The paperdoll and the backpack. A click picks an item, and its buttons appear below.
import type { Command, Item } from "troupe-client";
import { button, capitalised, div, element } from "../dom.js";
import type { Game } from "../game.js";
import { carried, definitionOf, factsOf, iconOf, line, titleOf } from "./items.js";
import type { Panel } from "./panels.js";

export function gearPanel(game: Game): Panel {
  let pickedId: string | undefined;

  const tile = (item: Item) => {
    const slot = capitalised(item.slot ?? "");
    const small = slot === item.name ? "" : slot;
    const made = button(iconOf(game, item.key), () => (pickedId = item.id), "tile");
    made.append(element("span", {}, item.name, element("small", {}, small)));
    if (item.count > 1) made.append(element("b", {}, String(item.count)));
    made.classList.toggle("lacking", item.dormant === true);
    return Object.assign(made, {
      ariaLabel: titleOf(item),
      ariaPressed: String(item.id === pickedId),
    });
  };

  const choices = ({ id: item, key, slot, in: container }: Item): [string, Command][] => {
    if (slot !== undefined) return [["Take off", { command: "unequip", slot, item }]];
    const definition = definitionOf(game, key);
    const list: [string, Command][] = [];
    if (definition?.slots.length) list.push(["Wear", { command: "equip", item }]);
    if (definition?.use) list.push(["Use", { command: "use", item }]);
    // Such as a gem, for the socket of a sword.
    for (const holder of game.sheet.items) {
      const accepts = definitionOf(game, holder.key)?.container?.accepts ?? [];
      if (holder.id !== container && accepts.some((tag) => definition?.tags?.includes(tag))) {
        list.push([`Set in ${holder.name}`, { command: "put", item, into: holder.id }]);
      }
    }
    return [...list, ["Drop", { command: "drop", item }]];
  };

  const details = (item: Item) => {
    const buttons = choices(item).map(([label, command], index) =>
      button(label, () => game.send(command), index === 0 && label !== "Drop" ? "primary" : ""),
    );
    const container = game.sheet.items.find(({ id }) => id === item.in);
    const small = [factsOf(game, item), container && `in the ${container.name}`].filter(Boolean);
    return line(iconOf(game, item.key), titleOf(item), small.join(" · "), ...buttons);
  };

  const render = () => {
    const { items, weight, capacity, attributes } = game.sheet;
    const worn = items.filter(({ slot }) => slot !== undefined).map(tile);
    const half = Math.ceil(worn.length / 2);
    const picked = items.find(({ id }) => id === pickedId);
    const load = weight > 0 ? `Weight ${weight}${capacity === null ? "" : ` of ${capacity}`}` : "";
    const stats = game.catalog.attributes.flatMap(({ key, name }) => {
      const value = attributes[key]?.effective;
      return value ? [element("span", { className: "chip" }, `${name} ${value}`)] : [];
    });
    const columns = [
      div("worn", ...worn.slice(0, half)),
      div("portrait"),
      div("worn", ...worn.slice(half)),
    ];
    return [
      element("section", { className: "paperdoll", ariaLabel: "Worn" }, ...columns),
      element("h3", {}, "Backpack", element("small", {}, load)),
      element("section", { className: "tiles", ariaLabel: "Backpack" }, ...carried(game).map(tile)),
      element("h3", {}, "Attributes"),
      div("row", ...stats),
      element(
        "ul",
        { className: "picked" },
        picked ? details(picked) : element("li", {}, "Pick an item to wear, use or drop it."),
      ),
    ];
  };
  return { title: "Gear", render };
}

// What can be made and cast, from the content's verbs.
import type { VerbDefinition } from "troupe-client";
import { button, element, spaced } from "../dom.js";
import { type Game, reachMetres } from "../game.js";
import { iconOf, line } from "./items.js";
import type { Panel } from "./panels.js";

function needs(game: Game, { consumes = {}, costs = {}, station, tool }: VerbDefinition): Node {
  const { items, vitals } = game.sheet;
  const chip = (text: string, met: boolean) =>
    element("span", { className: met ? "chip" : "chip lacking" }, text);
  const chips = Object.entries(consumes).map(([key, count]) => {
    const have = items.reduce((sum, item) => sum + (item.key === key ? item.count : 0), 0);
    return chip(`${count} ${game.nameOf("items", key)} (have ${have})`, have >= count);
  });
  for (const [key, cost] of Object.entries(costs)) {
    chips.push(chip(`${cost} ${game.nameOf("vitals", key)}`, (vitals[key]?.now ?? 0) >= cost));
  }
  if (tool) chips.push(chip(`with a ${spaced(tool)}`, true));
  if (station) {
    const stations = game.zone.fixtures.filter(({ role }) => role === station);
    const metres = Math.min(...stations.map(({ position }) => game.metresTo(position)));
    const where = Number.isFinite(metres) ? `${Math.round(metres)} m away` : "none here";
    const isNear = metres <= reachMetres;
    chips.push(chip(`at a ${spaced(station)}${isNear ? "" : ` (${where})`}`, isNear));
  }
  return element("span", { className: "row" }, ...chips);
}

export function recipesPanel(game: Game): Panel {
  const recipe = (verb: VerbDefinition) => {
    const craft = button("Craft", () => game.send({ command: "craft", recipe: verb.key }));
    const [product = verb.key] = Object.keys(verb.gives ?? {});
    return line(iconOf(game, product), verb.name, needs(game, verb), craft);
  };
  const spell = (verb: VerbDefinition) => {
    const { target } = game;
    const wait = game.client.sheet().cooldowns?.[verb.cooldown_group ?? verb.key];
    const label = wait ? `${Math.ceil(wait)} s` : target ? `Cast on ${target.name}` : "Cast";
    const cast = () => game.send({ command: "cast", spell: verb.key, target: target?.entity });
    return line("", verb.name, needs(game, verb), button(label, cast));
  };
  const list = (title: string, kind: string, row: (verb: VerbDefinition) => Node) => {
    const known = game.catalog.verbs.filter(
      (verb) =>
        verb.kind === kind && (verb.needs ?? []).every((tag) => game.sheet.tags?.includes(tag)),
    );
    const rows = known.length > 0 ? known.map(row) : [element("li", {}, "You know none.")];
    return [element("h3", {}, title), element("ul", {}, ...rows)];
  };
  return {
    title: "Recipes and spells",
    render: () => [...list("Recipes", "craft", recipe), ...list("Spells", "cast", spell)],
  };
}

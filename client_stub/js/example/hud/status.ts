// The player's own card: vitals, effects and money.
import type { Character } from "troupe-client";
import { byId, div, element, setText, show } from "../dom.js";
import type { Game } from "../game.js";

function bar(name: string, value: number, max: number, text: string): HTMLElement {
  const meter = element("progress", { max, value, ariaLabel: name });
  return div("bar", meter, element("span", {}, name), element("span", {}, text));
}

/** What the pack makes public of anyone. */
export function percentBars(game: Game, { vitals }: Character): HTMLElement[] {
  return Object.entries(vitals).map(([key, percent]) =>
    bar(game.nameOf("vitals", key), percent, 100, `${percent} %`),
  );
}

export function showStatus(game: Game): void {
  const { name, vitals, effects, currencies = {}, overloaded } = game.sheet;
  const chip = (className: string, text: string) => element("span", { className }, text);
  setText("character", name);
  setText("zone", game.zone.name);
  show(
    byId("vitals", HTMLElement),
    Object.entries(vitals).map(([key, { now, max }]) =>
      bar(game.nameOf("vitals", key), now, max, `${now} / ${max}`),
    ),
  );
  show(byId("chips", HTMLElement), [
    ...Object.entries(currencies).map(([key, amount]) =>
      chip("chip money", `${amount} ${game.nameOf("currencies", key)}`),
    ),
    ...effects.map(({ key, stacks = 1 }) =>
      chip("chip", game.nameOf("effects", key) + (stacks > 1 ? ` × ${stacks}` : "")),
    ),
    ...(overloaded ? [chip("chip lacking", "Overloaded")] : []),
  ]);
}

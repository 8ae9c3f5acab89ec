// Two logs, so that what happens to the player is not lost among what everybody else does.
import type { ActionEvent } from "troupe-client";
import { byId, element, spaced } from "../dom.js";
import type { Game } from "../game.js";

const maxRows = 100;

function append(id: string, parts: (Node | string)[]): void {
  const list = byId(id, HTMLElement);
  list.prepend(element("li", {}, ...parts));
  list.children.item(maxRows)?.remove();
}

/** Adds a line to the player's own log. */
export function tell(...parts: (Node | string)[]): void {
  append("own-log", parts);
}

function describe({ kind, key, target, amount }: ActionEvent): string {
  if (kind === "hit") return ` took ${amount ?? 0} damage${target ? ` from ${target}` : ""}`;
  const what = key === null || key === kind ? spaced(kind) : `${spaced(kind)}: ${spaced(key)}`;
  return ` ${what}${target ? ` → ${target}` : ""}`;
}

export function keepLogs(game: Game): void {
  const { client } = game;
  client.on("notice", ({ kind, message }) => {
    // A script's message is data for a game that knows its topic.
    if (kind === "message") return;
    // A blow has its own line, with the damage.
    const isBlow = game.catalog.verbs.some(
      (verb) => verb.kind === "attack" && message === `${verb.name} is done.`,
    );
    if (!isBlow) tell(message);
  });
  client.on("event", (event) => {
    const own = game.self?.entity;
    const isOwnBlow = event.kind === "hit" && [event.entity, event.target_entity].includes(own);
    append(isOwnBlow ? "own-log" : "nearby-log", [element("b", {}, event.who), describe(event)]);
  });
  const tabs = ["own", "nearby"];
  for (const chosen of tabs) {
    byId(`${chosen}-tab`, HTMLElement).onclick = () => {
      for (const tab of tabs) {
        byId(`${tab}-tab`, HTMLElement).ariaSelected = String(tab === chosen);
        byId(`${tab}-log`, HTMLElement).hidden = tab !== chosen;
      }
    };
  }
  tell(`Welcome, ${game.sheet.name}. Help has the controls.`);
}

import { button, element } from "../dom.js";
import type { Game } from "../game.js";
import type { Panel } from "./panels.js";

const controls: [string, string][] = [
  ["W A S D, or the stick", "Move. Shift, or a long pull, sprints"],
  ["Click or tap", "Walk there, use what is there, or target someone"],
  ["Drag, wheel or pinch", "Turn the camera, and zoom"],
  ["Space, C", "Jump, crouch"],
  ["E", "Use what is near: a seat, a tree, a fire, a door"],
  ["Q, F", "Target the next character, attack the target"],
  ["B, R, G, H", "Gear, recipes, emotes, help"],
  ["Enter", "Type a command, or talk"],
];

function table(rows: [string, string][]): HTMLElement {
  const cells = rows.flatMap(([term, meaning]) => [
    element("dt", {}, term),
    element("dd", {}, meaning),
  ]);
  return element("dl", {}, ...cells);
}

export function helpPanel(game: Game): Panel {
  // The rest are troupe-client's own.
  const usages = game.client
    .help()
    .filter(({ group, syntax }) => !/^read/i.test(group) && !/^(wait|wander)\b/.test(syntax));
  const render = () => [
    element("h3", {}, "Controls"),
    table(controls),
    element("h3", {}, "Commands"),
    table(usages.map(({ syntax, summary }) => [syntax, summary])),
    button("Leave the world", () => game.send({ command: "quit" })),
  ];
  return { title: "Help", render };
}

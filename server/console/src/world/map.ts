import type { Area, Figure, Position, Scene, Zone } from "../api/types";
import { h, svg } from "../ui/dom";
import { keyed } from "../live/redraw";
import { button } from "../ui/parts";
import { Camera } from "./camera";
import { declutter } from "./labels";
import { figureMark, outlines, terrain, thingMark } from "./marks";

const leastReachM = 6;

function areaAround(positions: Position[], [x, , z]: Position): Area {
  const xs = [x - leastReachM, x + leastReachM, ...positions.map((each) => each[0])];
  const zs = [z - leastReachM, z + leastReachM, ...positions.map((each) => each[2])];
  return { from: [Math.min(...xs), Math.min(...zs)], to: [Math.max(...xs), Math.max(...zs)] };
}

function legend(): HTMLElement {
  const entry = (text: string, kind: string, d: string) => {
    const icon = { viewBox: "-13 -13 26 26", class: `figure ${kind}`, "aria-hidden": "true" };
    return h("li", {}, svg("svg", icon, svg("path", { d })), text);
  };
  return h(
    "ul",
    { class: "legend", "aria-label": "Legend" },
    entry("player", "player", outlines.standing),
    entry("NPC", "npc", outlines.standing),
    entry("resident", "resident", outlines.standing),
    ...Object.entries(outlines).map(([posture, outline]) => entry(posture, "sample", outline)),
  );
}

export function zoneMap(
  zone: Zone,
  signal: AbortSignal,
): { element: HTMLElement; show: (scene: Scene) => void } {
  const [things, others, players] = [svg("g"), svg("g"), svg("g")];
  // What is drawn last lies on top, and gets the click.
  const world = svg("g", {}, ...terrain(zone), things, others, players);
  const label = `Map of ${zone.name}, north up. Arrow keys pan; plus and minus zoom.`;
  const frame = h(
    "div",
    { class: "map", tabindex: 0, role: "application", "aria-label": label },
    svg("svg", { "aria-hidden": "true" }, world),
  );
  frame.addEventListener("dragstart", (event) => event.preventDefault());
  const camera = new Camera(frame, world, signal);
  const showThings = keyed(things, (thing) => thing.id ?? `prop ${thing.key}`, thingMark);
  const keyOf = ({ entity, name }: Figure) => `${entity} ${name}`;
  const showOthers = keyed(others, keyOf, figureMark);
  const showPlayers = keyed(players, keyOf, figureMark);
  let latest: Scene | undefined;

  function fitCharacters(): void {
    const positions = (latest?.characters ?? []).map(({ position }) => position);
    camera.fit(positions[0] ? areaAround(positions, positions[0]) : zone.bounds);
  }

  function show(scene: Scene): void {
    const first = !latest;
    latest = scene;
    showThings(scene.things);
    showOthers(scene.characters.filter(({ kind }) => kind !== "player"));
    showPlayers(scene.characters.filter(({ kind }) => kind === "player"));
    if (first) fitCharacters();
    declutter(world);
  }

  const controls = h(
    "div",
    { class: "map-controls" },
    button("+", () => camera.zoom(1.4), { "aria-label": "Zoom in" }),
    button("−", () => camera.zoom(1 / 1.4), { "aria-label": "Zoom out" }),
    button("Fit characters", fitCharacters),
    button("Whole zone", () => camera.fit(zone.bounds)),
  );
  return { element: h("div", { class: "card map-card" }, frame, controls, legend()), show };
}

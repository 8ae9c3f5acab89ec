// What is drawn on the map. A mark is placed in metres, and keeps its size in pixels.

import type { Area, Figure, Position, Thing, Zone } from "../api/types";
import { chestSharing } from "../ui/chests";
import { type Child, set, setText, svg } from "../ui/dom";
import { words } from "../ui/format";
import { address } from "../ui/links";
import type { Row } from "../live/redraw";

// Each faces down, which is yaw 0.
export const outlines = {
  standing: "M0 12 L-5 5 A7 7 0 1 1 5 5 Z",
  crouching: "M0 10 L-7 -5 L7 -5 Z",
  prone: "M0 13 L-4 7 V-10 H4 V7 Z",
  seated: "M0 11 L-6 5 V-6 H6 V5 Z",
  dead: "M-7 -4 L-4 -7 L0 -3 L4 -7 L7 -4 L3 0 L7 4 L4 7 L0 3 L-4 7 L-7 4 L-3 0 Z",
};

const chestOutline = "M-9 7 V-3 Q-9 -7 -5 -7 H5 Q9 -7 9 -3 V7 Z M-9 -1 H9 M0 -3 V3";

export function postureOf({ dead, seat, stance }: Figure): keyof typeof outlines {
  if (dead) return "dead";
  if (seat !== null) return "seated";
  if (stance === "crouch") return "crouching";
  return stance === "prone" ? "prone" : "standing";
}

function place(element: SVGElement, [x, , z]: Position): void {
  element.style.transform = `translate(${x}px, ${z}px)`;
}

function mark(kind: string, position: Position, ...parts: Child[]): SVGElement {
  const element = svg("g", { class: kind }, svg("g", { class: "sized" }, ...parts));
  place(element, position);
  return element;
}

// The list beside the map is the keyboard's way to the same pages.
function linked(href: string, ...parts: Child[]): SVGElement {
  return svg("a", { href, tabindex: -1 }, ...parts);
}

function rectangle({ from, to }: Area, attributes: Record<string, string>): SVGElement {
  const size = { width: to[0] - from[0], height: to[1] - from[1] };
  return svg("rect", { x: from[0], y: from[1], ...size, ...attributes });
}

export function terrain(zone: Zone): SVGElement[] {
  const grid = { id: "grid", width: 5, height: 5, patternUnits: "userSpaceOnUse" };
  // A prop can be carried, so it comes with the things.
  const fixed = zone.fixtures.filter(({ kind }) => kind !== "prop");
  return [
    svg("pattern", grid, svg("path", { d: "M0 5 H5 V0" })),
    rectangle(zone.bounds, { class: "terrain ground" }),
    ...zone.areas.map((area) => rectangle(area, { class: `terrain ${area.terrain}` })),
    rectangle(zone.bounds, { fill: "url(#grid)" }),
    mark("spawn", zone.spawn, svg("title", {}, "Spawn point"), svg("circle", { r: 16 })),
    ...fixed.map(({ key, kind, position, owner }) =>
      mark(
        `fixture ${kind}`,
        position,
        svg("title", {}, `${key} (${owner ? `${kind}, ${chestSharing[owner]}` : kind})`),
        kind === "chest"
          ? svg("path", { d: chestOutline })
          : svg("rect", { x: -8, y: -8, width: 16, height: 16, rx: kind === "seat" ? 3 : 8 }),
        svg("text", { x: 12, y: 4 }, words(key)),
      ),
    ),
  ];
}

export function thingMark({ id, key, position }: Thing): Row<Thing> {
  const label = svg("text", { x: 9, y: 4 });
  const parts = [svg("title", {}, key), svg("path", { d: "M0 -6 L6 0 L0 6 L-6 0 Z" }), label];
  const element = mark("thing", position, ...(id ? [linked(address.item(id), ...parts)] : parts));
  const update = (thing: Thing) => {
    place(element, thing.position);
    setText(label, thing.count > 1 ? `${thing.count} ${words(key)}` : words(key));
  };
  return { element, update };
}

export function figureMark({ name, handle, kind, position }: Figure): Row<Figure> {
  const body = svg("path");
  const activity = svg("text", { y: 24, class: "activity" });
  const label = svg("text", { y: -15, class: "name" }, name);
  const link = linked(address.character(handle ?? name), body, label, activity);
  const element = mark(`figure ${kind}`, position, link);
  const update = (figure: Figure) => {
    place(element, figure.position);
    // A rising yaw turns left, and SVG turns right.
    set(body, { d: outlines[postureOf(figure)], transform: `rotate(${-figure.yaw})` });
    setText(activity, words(figure.activity));
  };
  return { element, update };
}

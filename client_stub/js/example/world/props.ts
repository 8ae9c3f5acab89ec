// What stands in a zone. A pack says only what kind a fixture is, so its key and role pick a shape.
import type { Fixture } from "troupe-client";
import { shade, type Shapes } from "./shapes.js";

const [wood, darkWood, stone, iron] = ["#b07d48", "#6a4528", "#a3a099", "#4a4e57"];
const quarter = Math.PI / 2;
const sides = [-1, 1];

export function oak(shapes: Shapes, random: () => number, leaves = "#5d9c3f"): void {
  shapes.post([0.17, 0.3, 2.6], darkWood, [0, 1.3, 0]);
  shapes.lump([1.5, 1.3, 1.5], shade(leaves, 0.15), [0, 3.9, 0], [random(), random(), 0]);
  for (const turn of [0, 2.1, 4.2]) {
    const at = [Math.sin(turn), 3 + 0.4 * random(), Math.cos(turn)] as const;
    shapes.lump([1.1, 0.9, 1.1], shade(leaves, -0.25 * random()), [...at], [0, turn, random()]);
  }
}

export function pine(shapes: Shapes, random: () => number): void {
  shapes.post([0.15, 0.22, 1.6], darkWood, [0, 0.8, 0], undefined, 5);
  for (const tier of [0, 1, 2]) {
    const green = shade("#356f48", 0.2 * tier + 0.2 * random());
    shapes.post([0, 1.6 - 0.4 * tier, 2.2], green, [0, 2.5 + 1.15 * tier, 0], [0, tier, 0]);
  }
}

/** Its door faces +Z. */
export function house(shapes: Shapes, width: number, depth: number, roof: string): void {
  const [height, rise] = [3.4, 0.42 * depth];
  shapes.box([width, 0.7, depth], stone, [0, 0.35, 0]);
  shapes.box([width - 0.2, height, depth - 0.2], "#f1e3c4", [0, height / 2, 0]);
  shapes.box([width, 0.22, depth], darkWood, [0, height, 0]);
  const slope = Math.atan2(rise, depth / 2);
  const bays = 2 * Math.round(width / 4.5) + 1;
  for (const side of sides) {
    const length = Math.hypot(rise, depth / 2) + 0.7;
    const [y, z] = [height + rise / 2 - 0.05, side * (depth / 4 + 0.25)];
    shapes.box([width + 1, 0.22, length], roof, [0, y, z], [side * slope, 0, 0]);
    for (let bay = 0; bay <= bays; bay++) {
      const x = (bay / bays - 0.5) * (width - 0.2);
      const face = side * (depth / 2 - 0.1);
      shapes.box([0.22, height, 0.22], darkWood, [x, height / 2, face]);
      const middle = x + (width - 0.2) / bays / 2;
      if (bay === bays) continue;
      if (side > 0 && 2 * bay + 1 === bays) {
        shapes.box([1.2, 2.3, 0.3], "#7c4a26", [middle, 1.15, face]);
      } else {
        shapes.box([0.95, 1.05, 0.1], darkWood, [middle, 2, face]);
        shapes.box([0.72, 0.82, 0.14], "#9fd0e6", [middle, 2, face]);
      }
    }
  }
  // The gables, in courses that the roof hides the ends of.
  for (let course = 0; course < 12; course++) {
    const size = [width - 0.2, rise / 12, depth * (1 - (course + 0.7) / 12)] as const;
    shapes.box([...size], "#e9d8b4", [0, height + (rise * (course + 0.5)) / 12, 0]);
  }
  shapes.box([0.8, 2, 0.8], stone, [width / 4, height + rise, -0.6]);
}

export function wall(shapes: Shapes, width: number, depth: number): void {
  shapes.box([width, 1.3, depth], stone, [0, 0.65, 0]);
  shapes.box([width + 0.15, 0.18, depth + 0.15], shade(stone, 0.3), [0, 1.39, 0]);
  for (const x of sides) {
    for (const z of sides) {
      const at = [x * (width / 2 - 0.15), 0.85, z * (depth / 2 - 0.15)] as const;
      shapes.box([0.5, 1.7, 0.5], shade(stone, -0.2), [...at]);
    }
  }
}

export function crate(shapes: Shapes): void {
  shapes.box([0.42, 0.42, 0.42], wood, [0, 0.22, 0]);
  for (const y of [0.04, 0.41]) shapes.box([0.46, 0.07, 0.46], darkWood, [0, y, 0]);
}

export function sack(shapes: Shapes): void {
  shapes.lump([0.19, 0.17, 0.19], "#d2b074", [0, 0.15, 0]);
  shapes.post([0.09, 0.03, 0.12], "#b8945a", [0, 0.35, 0]);
}

// A sitter's feet are at the origin, so the plank lies behind it.
function bench(shapes: Shapes, width: number): void {
  shapes.box([width, 0.06, 0.46], wood, [0, 0.41, -0.3]);
  shapes.box([width, 0.24, 0.05], wood, [0, 0.76, -0.58], [-0.15, 0, 0]);
  for (const side of sides) {
    const x = side * (width / 2 - 0.1);
    shapes.box([0.08, 0.38, 0.38], darkWood, [x, 0.19, -0.3]);
    shapes.box([0.08, 0.9, 0.06], darkWood, [x, 0.45, -0.59], [-0.12, 0, 0]);
  }
}

// The two seats of a cart each bring half of it.
function cartSeat(shapes: Shapes, side: number): void {
  bench(shapes, 1);
  shapes.box([1, 0.08, 1.3], wood, [0, 0.4, -1.2]);
  shapes.box([0.06, 0.35, 1.3], shade(wood, -0.2), [side * 0.47, 0.6, -1.2]);
  shapes.lump([0.45, 0.35, 0.55], "#e0bd5a", [0, 0.65, -1.25]);
  shapes.post([0.45, 0.45, 0.08], darkWood, [side * 0.56, 0.45, -1.1], [0, 0, quarter], 12);
  shapes.post([0.09, 0.09, 0.16], iron, [side * 0.56, 0.45, -1.1], [0, 0, quarter]);
}

function crop(shapes: Shapes, random: () => number): void {
  shapes.box([1.7, 0.08, 1.7], "#6b4a2e", [0, 0.04, 0]);
  for (let stalk = 0; stalk < 49; stalk++) {
    const [x, z] = [(stalk % 7) * 0.22 - 0.66, Math.floor(stalk / 7) * 0.22 - 0.66];
    const height = 0.6 + 0.3 * random();
    shapes.post([0.012, 0.015, height], "#c9b04e", [x, height / 2, z], undefined, 3);
    shapes.post([0.015, 0.045, 0.22], "#f0c95a", [x, height + 0.08, z], [0.3 * random(), 0, 0], 4);
  }
}

function campfire(shapes: Shapes): void {
  shapes.disc(0.5, "#3a302a", [0, 0.04, 0], 9);
  for (let rock = 0; rock < 9; rock++) {
    shapes.at([0, 0, 0], rock * 0.7, () => {
      shapes.lump([0.16, 0.11, 0.12], shade(stone, -0.1 * (rock % 3)), [0, 0.07, 0.52]);
      if (rock % 2) shapes.post([0.05, 0.05, 0.55], darkWood, [0, 0.18, 0.16], [-0.9, 0, 0], 5);
    });
  }
}

function anvil(shapes: Shapes): void {
  shapes.post([0.3, 0.36, 0.45], darkWood, [0, 0.22, 0]);
  shapes.box([0.18, 0.2, 0.3], iron, [0, 0.55, 0]);
  shapes.box([0.26, 0.15, 0.55], iron, [0, 0.72, 0]);
  shapes.post([0, 0.08, 0.3], iron, [0, 0.72, 0.42], [quarter, 0, 0]);
}

function stall(shapes: Shapes): void {
  shapes.box([0.7, 0.85, 1.8], wood, [0, 0.42, 0]);
  for (const side of sides) shapes.box([0.08, 2.5, 0.08], darkWood, [0.2, 1.25, side * 0.92]);
  for (let stripe = 0; stripe < 7; stripe++) {
    const z = (stripe - 3) * 0.3;
    shapes.box([1.5, 0.04, 0.3], stripe % 2 ? "#f6ecd6" : "#c6483c", [0.2, 2.5, z], [0, 0, 0.25]);
    shapes.lump([0.1, 0.1, 0.1], stripe % 3 ? "#d8573c" : "#8fbf45", [-0.1, 0.93, 0.8 * z]);
  }
}

function chest(shapes: Shapes): void {
  shapes.box([0.9, 0.42, 0.56], "#8a5630", [0, 0.21, 0]);
  shapes.post([0.28, 0.28, 0.9], "#9a6238", [0, 0.42, 0], [0, 0, quarter], 10);
  for (const side of sides) {
    shapes.post([0.295, 0.295, 0.07], iron, [side * 0.3, 0.42, 0], [0, 0, quarter], 10);
    shapes.box([0.12, 0.14, 0.04], "#e6b93f", [0, 0.4, side * 0.29]);
  }
}

function gateway(shapes: Shapes): void {
  for (const side of sides) shapes.box([0.45, 2.7, 0.5], stone, [side * 1.15, 1.35, 0]);
  shapes.box([3.1, 0.35, 0.65], shade(stone, -0.2), [0, 2.87, 0]);
  shapes.box([0.7, 0.5, 0.7], "#3d6f8f", [0, 2.8, 0]);
}

/** A prop moves, so it is drawn as a thing or in someone's arms. */
export function fixture(shapes: Shapes, { kind, key, role }: Fixture, random: () => number): void {
  if (kind === "seat" && role === "driver") cartSeat(shapes, 1);
  else if (kind === "seat" && role === "passenger") cartSeat(shapes, -1);
  else if (kind === "seat") bench(shapes, key.includes("chair") ? 0.65 : 1.5);
  else if (kind === "node" && key.includes("wheat")) crop(shapes, random);
  else if (kind === "node") oak(shapes, random, "#74a83a");
  else if (kind === "station" && role === "fire") campfire(shapes);
  else if (kind === "station" && key.includes("anvil")) anvil(shapes);
  else if (kind === "station") stall(shapes);
  else if (kind === "chest") chest(shapes);
  else if (kind === "door") gateway(shapes);
}

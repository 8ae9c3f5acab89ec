// The zone and what stands in it, in metres: x runs right and z down.
import type { Fixture, Rectangle, Thing, Zone } from "troupe-client";
import { type Brush, hashOf } from "./brush.js";

function fill(brush: Brush, color: string, { from, to }: Rectangle, grow = 0, radius = 0): void {
  const [width, depth] = [to[0] - from[0] + 2 * grow, to[1] - from[1] + 2 * grow];
  brush.box(color, from[0] - grow, from[1] - grow, width, depth, radius);
}

export function drawGround(brush: Brush, zone: Zone, visible?: Rectangle): void {
  const { colors } = brush;
  fill(brush, colors.ground, zone.bounds);
  if (visible) drawGrass(brush, zone.bounds, visible);
  for (const area of zone.areas) {
    if (area.terrain === "water") {
      fill(brush, colors.shore, area, 0.4, 0.8);
      fill(brush, colors.water, area, 0, 0.4);
    } else if (area.terrain === "wall") {
      brush.at(0.15, 0.2, {}, () => fill(brush, colors.shadow, area));
      fill(brush, colors.wall, area);
      fill(brush, colors.wallTop, area, -0.18);
    } else {
      fill(brush, colors.ground, area);
    }
  }
  const [x, , z] = zone.spawn;
  brush.oval(colors.square, x, z, 1.6);
  brush.oval(colors.shadow, x, z, 1.3);
  brush.oval(colors.square, x, z, 1.26);
}

function drawGrass(brush: Brush, bounds: Rectangle, visible: Rectangle): void {
  const first = (axis: 0 | 1) => Math.max(Math.floor(visible.from[axis]), bounds.from[axis]);
  const end = (axis: 0 | 1) => Math.min(visible.to[axis], bounds.to[axis]);
  for (let z = first(1); z < end(1); z++) {
    for (let x = first(0); x < end(0); x++) {
      if ((x + z) % 2 === 0) brush.box(brush.colors.tile, x, z, 1, 1);
      const chance = hashOf(`${x},${z}`) / 0.14;
      if (chance >= 1) continue;
      const [left, top] = [x + 0.2 + 0.5 * chance, z + 0.7 - 0.4 * chance];
      for (const lean of [-0.08, 0, 0.08]) {
        brush.line(
          brush.colors.tuft,
          0.035,
          [left + lean / 2, top],
          [left + lean * 1.4, top - 0.14],
        );
      }
    }
  }
}

function drawSeat(brush: Brush): void {
  brush.box(brush.colors.shadow, -0.52, -0.37, 1.04, 0.7, 0.1);
  brush.box(brush.colors.wood, -0.47, -0.28, 0.94, 0.56, 0.06);
  brush.line(brush.colors.darkWood, 0.02, [-0.45, 0.04], [0.45, 0.04]);
  brush.box(brush.colors.darkWood, -0.47, -0.32, 0.94, 0.14, 0.05);
}

function drawNode(brush: Brush, key: string): void {
  brush.oval(brush.colors.shadow, 0.1, 0.14, 0.78);
  for (let tuft = 0; tuft < 7; tuft++) {
    brush.at(0, 0, { yaw: (tuft + hashOf(key)) * (360 / 7) }, () =>
      brush.oval(brush.colors.leaves, 0, 0.42, 0.33),
    );
  }
  brush.oval(brush.colors.litLeaves, -0.06, -0.08, 0.42);
}

function drawStation(brush: Brush, seconds: number): void {
  const flicker = 0.03 * Math.sin(seconds * 9);
  brush.oval("#ffb34722", 0, 0, 1.1 + flicker);
  for (let stone = 0; stone < 9; stone++) {
    brush.at(0, 0, { yaw: stone * 40 }, () => brush.oval(brush.colors.wall, 0, 0.42, 0.14, 0.11));
  }
  brush.oval("#e8642c", 0, 0, 0.27 + flicker);
  brush.oval("#ffd166", 0, 0, 0.14 - flicker);
}

function drawCrop(brush: Brush): void {
  brush.box(brush.colors.darkWood, -0.7, -0.7, 1.4, 1.4, 0.15);
  for (const x of [-0.48, -0.16, 0.16, 0.48]) {
    for (const z of [-0.42, 0, 0.42])
      brush.at(x, z, { yaw: -15 }, () => brush.oval("#e3bf5c", 0, 0, 0.08, 0.2));
  }
}

export function drawProp(brush: Brush): void {
  brush.box(brush.colors.darkWood, -0.3, -0.3, 0.6, 0.6, 0.04);
  brush.box(brush.colors.wood, -0.24, -0.24, 0.48, 0.48);
  brush.line(brush.colors.darkWood, 0.06, [-0.24, -0.24], [0.24, 0.24]);
}

/** A prop moves, so it is drawn as a thing or in someone's arms. */
export function drawFixture(brush: Brush, fixture: Fixture, seconds: number): void {
  brush.at(fixture.position[0], fixture.position[2], fixture, () => {
    if (fixture.kind === "seat") drawSeat(brush);
    else if (fixture.key === "wheat") drawCrop(brush);
    else if (fixture.kind === "node") drawNode(brush, fixture.key);
    else if (fixture.kind === "station") drawStation(brush, seconds);
  });
}

export function drawThing(brush: Brush, thing: Thing): void {
  brush.at(thing.position[0], thing.position[2], {}, () => {
    if (thing.kind === "prop") drawProp(brush);
    else brush.box(`hsl(${360 * hashOf(thing.key)} 55% 55%)`, -0.14, -0.14, 0.28, 0.28, 0.06);
  });
}

// Saltmarsh's cart. Each bench is behind a seat's offset, which is where the sitter's feet go.

import { Vector3 } from "three";
import { WALK_SPEED } from "../clips/gaits.js";
import type { Model } from "../gltf.js";
import { rotation } from "../maths.js";
import { IRON, WOOD } from "../paints.js";
import { bake, Posing } from "../posing.js";
import { bone, Rig } from "../rig.js";
import { around, box, hoop, rod } from "../shapes.js";
import { mirrored, paint, skinned } from "../surface.js";

const BEAM = paint("fixed_beam", "#5e4026");
const WHEEL_RADIUS = 0.45;
const AXLES = { FrontAxle: 0.65, RearAxle: -0.75 };

export function cart(): Model {
  const axles = Object.entries(AXLES);
  const rig = new Rig([
    bone("Bed", null, [0, 0, 0]),
    ...axles.map(([name, z]) => bone(name, "Bed", [0, WHEEL_RADIUS, z])),
  ]);
  const wheels = axles.flatMap(([name, z]) => {
    const mounted = (shape: ReturnType<typeof rod>) =>
      shape.rotateZ(Math.PI / 2).translate(0.95, WHEEL_RADIUS, z);
    const spokes = around(8, rod([0, 0, 0], [WHEEL_RADIUS - 0.04, 0, 0], 0.022));
    return mirrored(
      skinned(BEAM, name, ...[hoop(0, WHEEL_RADIUS - 0.04, 0.04), ...spokes].map(mounted)),
      skinned(IRON, name, mounted(rod([0, -0.06, 0], [0, 0.95, 0], 0.07, 0.04))),
    );
  });
  const Base = [
    skinned(
      WOOD,
      "Bed",
      box([0, 0.66, -0.05], [1.7, 0.08, 2.3]),
      box([0, 0.8, 0.88], [1.1, 0.2, 0.5]),
      box([0, 1, 0.44], [1.1, 0.62, 0.36]),
      box([0, 0.9, -0.9], [1.6, 0.42, 0.42]),
      box([0, 1.35, -1.15], [1.7, 0.2, 0.05]),
    ),
    ...mirrored(
      skinned(WOOD, "Bed", ...[0.82, 1.02].map((y) => box([0.83, y, -0.3], [0.04, 0.14, 1.75]))),
      skinned(
        BEAM,
        "Bed",
        box([0.83, 1.05, -1.17], [0.08, 0.85, 0.08]),
        box([0.83, 0.9, 0.55], [0.08, 0.5, 0.08]),
      ),
    ),
    ...wheels,
  ];
  const rolled = (turns: number) => {
    const posing = new Posing(rig, "Bed", new Vector3());
    for (const [name] of axles) posing.turn(name, rotation([360 * turns, 0, 0]));
    return posing;
  };
  const clips = {
    Stand: bake(1, () => rolled(0)),
    Roll: bake((2 * Math.PI * WHEEL_RADIUS) / WALK_SPEED, rolled),
  };
  return { rig, meshes: { Base }, clips };
}

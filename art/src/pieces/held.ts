// Each is drawn upright around its grip, with its edge towards +X, and then put in the hand.

import { Matrix4 } from "three";
import { FLAME, GOLD, IRON, RED, STEEL, STRAP, WOOD } from "../paints.js";
import { around, ball, box, dome, hoop, loft, plate, rod, spike, turned } from "../shapes.js";
import { moved, paint, rigid, type Meshes, type Surface } from "../surface.js";

// A hand bone starts at the wrist, with Y along the fingers and Z towards the thumb.
const IN_THE_FIST = new Matrix4(0, 0, 1, 0, 1, 0, 0, 0.085, 0, 1, 0, 0, 0, 0, 0, 1);
const AT_THE_SOCKET = IN_THE_FIST.clone().setPosition(0, 0, 0);

const gripped = (...surfaces: Surface[]) => surfaces.map((each) => moved(each, IN_THE_FIST));

function sword(length: number, width: number, grip: number, blade = STEEL, hilt = GOLD): Surface[] {
  const edge = loft(
    [
      [0.07, width, width / 4, 0],
      [length - 3 * width, 0.85 * width, width / 4, 0],
      [length, 0.001, 0.001, 0],
    ],
    { sides: 4 },
  );
  return [
    rigid(blade, edge),
    rigid(hilt, box([0, 0.068, 0], [5.5 * width, 0.024, 0.03]), ball([0, -grip, 0], 0.025)),
    rigid(STRAP, rod([0, -grip, 0], [0, 0.06, 0], 0.016)),
  ];
}

export function heldPieces(): Meshes {
  const outwards = (surface: Surface) => moved(surface, new Matrix4().makeRotationX(-Math.PI / 2));
  const toy = sword(0.9, 0.07, 0.2, paint("plastic", "#7fd0f0"), RED);
  return {
    Longsword: gripped(...sword(0.85, 0.034, 0.08)),
    Sword: gripped(...sword(0.7, 0.034, 0.07, STEEL, IRON)),
    Greatsword: gripped(...sword(1.15, 0.05, 0.18)),
    Dagger: gripped(...sword(0.32, 0.02, 0.06, STEEL, IRON)),
    Toy_Sword: toy.map((each) => moved(each, AT_THE_SOCKET.clone().setPosition(0, 0, 0.1))),
    Hatchet: gripped(
      rigid(WOOD, rod([0, -0.12, 0], [0, 0.48, 0], 0.017)),
      rigid(IRON, box([0, 0.41, 0], [0.07, 0.075, 0.042])),
      rigid(STEEL, plate(0.018, 0.03, 0.38, 0.13, 0.32, 0.155, 0.4, 0.14, 0.48, 0.03, 0.445)),
    ),
    Staff: gripped(
      rigid(WOOD, rod([0, -0.65, 0], [0, 0.8, 0], 0.015, 0.021)),
      rigid(GOLD, ...around(4, spike([0.015, 0.77, 0], [0.06, 0.92, 0], 0.014))),
      rigid(paint("fixed_crystal", "#58c4f0", "glowing"), ball([0, 0.88, 0], [0.04, 0.06, 0.04])),
    ),
    Torch: gripped(
      rigid(WOOD, rod([0, -0.12, 0], [0, 0.3, 0], 0.014, 0.02)),
      rigid(STRAP, turned(0.26, 0.028, 0.34, 0.038)),
      rigid(FLAME, turned(0.34, 0.03, 0.39, 0.055, 0.45, 0.035, 0.54, 0.002)),
    ),
    Lantern: gripped(
      rigid(
        IRON,
        rod([0, -0.1, 0], [0, 0.05, 0], 0.008),
        turned(-0.15, 0.075, -0.09, 0.015),
        turned(-0.32, 0.072, -0.3, 0.072),
        ...around(4, rod([0.06, -0.3, 0], [0.06, -0.15, 0], 0.007)),
      ),
      rigid(FLAME, turned(-0.3, 0.052, -0.15, 0.052)),
    ),
    // It covers the back of the left hand.
    Buckler: gripped(
      ...[
        rigid(WOOD, turned(0.04, 0.2, 0.055, 0.2, 0.075, 0.07)),
        rigid(IRON, hoop(0.05, 0.2, 0.014)),
        rigid(STEEL, dome([0, 0.07, 0], [0.07, 0.05, 0.07])),
      ].map(outwards),
    ),
  };
}

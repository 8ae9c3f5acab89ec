// Each is drawn in metres on the orc, around its socket, and then brought to the size it is `drawn_for`.

import { Matrix4 } from "three";
import { GOLD, IRON, IVORY, LEATHER, RED, STEEL, STRAP, WOOD } from "../paints.js";
import { around, ball, box, dome, hoop, loft, rod, spike, turned, type Ring } from "../shapes.js";
import { mirrored, moved, rigid, type Meshes, type Surface } from "../surface.js";

/** `fit` is the scale at which the orc wears it. */
function worn(fit: number, ...surfaces: Surface[]): Surface[] {
  const enlarged = new Matrix4().makeScale(1 / fit, 1 / fit, 1 / fit);
  return surfaces.map((surface) => moved(surface, enlarged));
}

const SKULL = 0.137 / 0.25;

const skullcap = () => [
  rigid(IRON, dome([0, 0.04, 0], [0.134, 0.11, 0.138])),
  rigid(STEEL, hoop(0.048, 0.134, 0.013)),
];

const helm = () => [
  ...skullcap(),
  rigid(STEEL, box([0, 0.025, 0.143], [0.022, 0.07, 0.012])),
  rigid(
    IRON,
    loft(
      [
        [-0.09, 0.15, 0.15, -0.01],
        [0.04, 0.132, 0.134, 0],
      ],
      { gap: 205 },
    ),
  ),
];

function cuirass(): Surface[] {
  const middle = -0.1;
  const rings: Ring[] = [
    [-0.24, 0.185, 0.143, middle],
    [-0.1, 0.22, 0.158, middle],
    [0.03, 0.24, 0.16, middle],
    [0.12, 0.225, 0.135, middle],
    [0.17, 0.15, 0.118, middle],
  ];
  const band = (y: number, width: number, depth: number) =>
    hoop(y, width, 0.013)
      .scale(1, 1, depth / width)
      .translate(0, 0, middle);
  // The runt wears it back to front, so both faces have a boss.
  const bosses = [0.155, -0.155].map((z) => middle + z);
  return [
    rigid(IRON, loft(rings, { sides: 16 })),
    rigid(STEEL, band(-0.24, 0.185, 0.143), band(-0.16, 0.205, 0.152), band(0.17, 0.15, 0.118)),
    rigid(RED, ...bosses.map((z) => ball([0, 0, z], [0.068, 0.068, 0.018]))),
    rigid(GOLD, ...bosses.map((z) => ball([0, 0, z], 0.03))),
  ];
}

export function orcGear(): Meshes {
  return {
    Orc_Helm: worn(SKULL, ...helm(), rigid(STEEL, spike([0, 0.14, 0], [0, 0.23, 0], 0.024))),
    Orc_Horned_Helm: worn(
      SKULL,
      ...helm(),
      ...mirrored(
        rigid(
          IVORY,
          rod([0.1, 0.09, 0], [0.2, 0.13, 0.01], 0.034, 0.026),
          ball([0.2, 0.13, 0.01], 0.027),
          spike([0.2, 0.13, 0.01], [0.23, 0.26, 0.04], 0.026),
        ),
      ),
    ),
    Orc_Skullcap: worn(0.137 / 0.2, ...skullcap()),
    Orc_Crown: worn(
      SKULL,
      rigid(
        GOLD,
        turned(0.04, 0.122, 0.09, 0.126),
        ...around(8, spike([0.11, 0.08, 0], [0.13, 0.17, 0], 0.024)),
      ),
    ),
    Orc_Bucket: worn(
      SKULL,
      rigid(WOOD, turned(0, 0.145, 0.19, 0.115)),
      rigid(IRON, hoop(0.03, 0.141, 0.008), hoop(0.15, 0.122, 0.008)),
    ),
    Orc_Hood: worn(
      0.67,
      rigid(LEATHER, dome([0, -0.01, -0.005], [0.145, 0.15, 0.15], 118, 58)),
      rigid(LEATHER, spike([0, 0.06, -0.08], [0, 0.04, -0.25], 0.07)),
    ),
    Orc_Pauldron: worn(
      0.102 / 0.2,
      rigid(IRON, dome([0, 0, 0], [0.115, 0.115, 0.125], 95).rotateX(2.25).translate(0, 0, 0.005)),
      rigid(STEEL, hoop(-0.008, 0.115, 0.012).scale(1, 1, 1.09).rotateX(2.25)),
      rigid(IVORY, spike([0, -0.06, 0.075], [0, -0.16, 0.15], 0.028)),
    ),
    Orc_Bracer: worn(
      0.055 / 0.1,
      rigid(LEATHER, turned(-0.04, 0.07, 0.11, 0.055)),
      rigid(STEEL, hoop(-0.04, 0.07, 0.009), hoop(0.11, 0.055, 0.009)),
      rigid(STEEL, spike([0, 0.03, 0.055], [0, 0.02, 0.11], 0.018)),
    ),
    Orc_Breastplate: worn(0.28 / 0.4, ...cuirass()),
    Orc_Pack: worn(
      0.352 / 0.4,
      rigid(LEATHER, ball([0, -0.07, 0.09], [0.17, 0.19, 0.11])),
      rigid(STRAP, box([0, -0.06, 0.19], [0.12, 0.1, 0.04])),
      rigid(RED, rod([-0.2, 0.14, 0.09], [0.2, 0.14, 0.09], 0.055)),
      ...mirrored(rigid(STRAP, rod([0.09, 0.14, 0.09], [0.115, 0.14, 0.09], 0.06))),
    ),
    Orc_Belt: worn(
      0.33 / 0.3,
      rigid(STRAP, turned(-0.03, 0.185, 0.045, 0.178).scale(1, 1, 0.78)),
      rigid(GOLD, ball([0, 0.008, 0.142], [0.05, 0.045, 0.018])),
      rigid(RED, box([0, -0.12, 0.138], [0.11, 0.2, 0.01])),
    ),
    Orc_Necklace: worn(
      0.67,
      rigid(STRAP, hoop(0, 0.13, 0.007)),
      rigid(IVORY, ...around(9, spike([0, 0, 0.13], [0, -0.05, 0.16], 0.012))),
    ),
    Orc_Gauntlet: worn(0.67, rigid(IRON, ball([0, 0.035, -0.01], [0.07, 0.115, 0.085]))),
  };
}

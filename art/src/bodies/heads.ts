// Faces, hair and hats, drawn around a skull of radius 0.125 at the origin.

import { GOLD, INK, WHITE } from "../paints.js";
import { ball, box, dome, hoop, loft, rod, spike, turned, type Ring } from "../shapes.js";
import { mirrored, paint, rigid, type Paint, type Surface } from "../surface.js";

const LIPS = paint("fixed_lips", "#9c4a44");

/** `jaw` widens the lower face. */
export function face(skin: Paint, brows: Paint, jaw = 1): Surface[] {
  const skull: Ring[] = [
    [-0.135, 0.025 * jaw, 0.025, 0.045],
    [-0.118, 0.06 * jaw, 0.062, 0.03],
    [-0.08, 0.09 * jaw, 0.097, 0.012],
    [-0.03, 0.106, 0.115, 0.002],
    [0.03, 0.11, 0.118, 0],
    [0.08, 0.093, 0.1, 0],
    [0.113, 0.056, 0.062, 0],
    [0.126, 0.012, 0.012, 0],
  ];
  return [
    rigid(skin, loft(skull, { sides: 16 }), ball([0, -0.032, 0.116], [0.015, 0.021, 0.019])),
    ...mirrored(
      rigid(skin, ball([0.108, -0.015, -0.005], [0.014, 0.029, 0.02])),
      rigid(WHITE, ball([0.044, 0.002, 0.101], [0.022, 0.018, 0.012])),
      rigid(INK, ball([0.043, 0.002, 0.109], [0.012, 0.015, 0.007])),
      rigid(brows, rod([0.022, 0.034, 0.115], [0.068, 0.035, 0.095], 0.007, 0.005)),
      rigid(LIPS, rod([0, -0.076, 0.109], [0.028, -0.07, 0.104], 0.006, 0.004)),
    ),
  ];
}

const scalp = (pad: number) => dome([0, 0.008, 0], [0.114 + pad, 0.125 + pad, 0.124 + pad], 96, 36);

const fringe = () => [
  ball([0, 0, 0], [0.072, 0.034, 0.045]).rotateZ(-0.45).translate(0.042, 0.086, 0.076),
  ball([0, 0, 0], [0.052, 0.03, 0.042]).rotateZ(0.75).translate(-0.062, 0.076, 0.068),
];

/** Hair that hangs around the sides and the back, down to `end`. */
export function locks(hair: Paint, end: number): Surface {
  const rings: Ring[] = [
    [end, 0.1, 0.075, -0.05],
    [end + 0.04, 0.13, 0.11, -0.04],
    [-0.03, 0.133, 0.135, -0.01],
    [0.06, 0.118, 0.125, -0.004],
  ];
  return rigid(hair, loft(rings, { sides: 14, gap: 115 }));
}

export const buzzed = (hair: Paint) => [rigid(hair, scalp(0.003))];
export const parted = (hair: Paint) => [rigid(hair, scalp(0.013), ...fringe())];
export const long = (hair: Paint) => [...parted(hair), locks(hair, -0.22)];
export const bob = (hair: Paint) => [...parted(hair), locks(hair, -0.12)];

export const buns = (hair: Paint) => [
  ...parted(hair),
  ...mirrored(rigid(hair, ball([0.105, 0.11, -0.045], 0.056))),
];

export const ponytail = (hair: Paint) => [
  ...parted(hair),
  rigid(hair, ball([0, 0.06, -0.15], 0.045), spike([0, 0.05, -0.17], [0, -0.2, -0.19], 0.048)),
];

export const braid = (hair: Paint) => [
  ...parted(hair),
  rigid(
    hair,
    ...[0, 1, 2, 3, 4, 5].map((i) =>
      ball([i % 2 ? 0.008 : -0.008, -0.05 - 0.05 * i, -0.125 - 0.013 * i], 0.04 - 0.003 * i),
    ),
  ),
];

export function beard(hair: Paint): Surface[] {
  const rings: Ring[] = [
    [-0.19, 0.015, 0.012, 0.085],
    [-0.155, 0.06, 0.05, 0.06],
    [-0.11, 0.092, 0.085, 0.035],
    [-0.085, 0.1, 0.088, 0.028],
  ];
  return [
    rigid(hair, loft(rings)),
    ...mirrored(
      rigid(hair, rod([0.003, -0.056, 0.118], [0.05, -0.074, 0.102], 0.011, 0.008)),
      rigid(hair, rod([0.078, -0.1, 0.045], [0.103, 0.01, 0.03], 0.026, 0.012)),
    ),
  ];
}

export function cap(leather: Paint, trim: Paint): Surface[] {
  return [
    rigid(leather, dome([0, 0.04, 0], [0.128, 0.115, 0.138])),
    rigid(leather, locks(leather, -0.11).geometry),
    rigid(trim, hoop(0.048, 0.127, 0.014).scale(1, 1, 1.08), ball([0, 0.157, 0], 0.016)),
    rigid(trim, box([0, 0.03, 0.138], [0.02, 0.07, 0.01])),
  ];
}

export function pointedHat(felt: Paint): Surface[] {
  const crown: Ring[] = [
    [0.062, 0.25, 0.25, 0],
    [0.074, 0.25, 0.25, 0],
    [0.092, 0.135, 0.14, 0],
    [0.2, 0.092, 0.095, -0.008],
    [0.31, 0.05, 0.05, -0.03],
    [0.38, 0.024, 0.028, -0.075],
    [0.41, 0.003, 0.003, -0.135],
  ];
  return [
    rigid(felt, loft(crown, { sides: 20 }).rotateX(-0.16)),
    rigid(GOLD, turned(0.092, 0.143, 0.125, 0.13).rotateX(-0.16)),
  ];
}

export function conicalHat(reed: Paint, trim: Paint): Surface[] {
  return [
    rigid(reed, turned(0.055, 0.25, 0.068, 0.25, 0.21, 0.01)),
    rigid(trim, hoop(0.062, 0.25, 0.009), hoop(0.14, 0.128, 0.006), ball([0, 0.212, 0], 0.02)),
  ];
}

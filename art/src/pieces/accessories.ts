// Hats for a head half a metre across, whose top is at the origin, and other things that Round6 wears.

import { GOLD, INK, RED, STRAW, WHITE } from "../paints.js";
import { around, ball, box, dome, hoop, plate, rod, spike, turned } from "../shapes.js";
import { mirrored, paint, rigid, type Meshes } from "../surface.js";

const FELT = paint("felt", "#2c2a33");
const PINK = paint("pink", "#e0559c");
const BLUE = paint("blue", "#2f8fb5");

export function accessories(): Meshes {
  return {
    Top_Hat: [
      rigid(FELT, turned(-0.04, 0.37, -0.015, 0.38), turned(-0.02, 0.235, 0.42, 0.26)),
      rigid(RED, turned(-0.015, 0.243, 0.08, 0.248)),
    ],
    Straw_Hat: [
      rigid(STRAW, turned(-0.08, 0.52, -0.06, 0.52, -0.02, 0.27, 0.12, 0.24, 0.16, 0.15)),
      rigid(RED, turned(-0.02, 0.277, 0.03, 0.267)),
    ],
    Party_Hat: [
      rigid(PINK, turned(-0.01, 0.17, 0.45, 0.005)),
      rigid(WHITE, ball([0, 0.46, 0], 0.05), hoop(0.01, 0.165, 0.02), hoop(0.2, 0.095, 0.012)),
    ],
    Beanie: [
      rigid(BLUE, dome([0, -0.08, 0], [0.27, 0.24, 0.27])),
      rigid(WHITE, hoop(-0.08, 0.26, 0.04), ball([0, 0.2, 0], 0.065)),
    ],
    Bowler: [
      rigid(FELT, dome([0, -0.03, 0], [0.26, 0.26, 0.26]), turned(-0.05, 0.32, -0.025, 0.34)),
      rigid(RED, turned(-0.025, 0.266, 0.02, 0.262)),
    ],
    Paper_Crown: [
      rigid(
        GOLD,
        turned(-0.07, 0.26, 0.03, 0.26),
        ...around(8, spike([0.22, 0.02, 0], [0.26, 0.18, 0], 0.06)),
      ),
    ],
    Sunglasses: [
      rigid(INK, box([0, 0.055, 0.015], [0.5, 0.02, 0.015])),
      ...mirrored(
        rigid(
          INK,
          ball([0.1, 0.02, 0.01], [0.085, 0.06, 0.02]),
          box([0.25, 0.055, -0.12], [0.015, 0.02, 0.28]),
        ),
      ),
    ],
    Medal: [
      rigid(GOLD, rod([0, 0.05, 0], [0, 0.05, 0.03], 0.08)),
      ...mirrored(rigid(RED, plate(0.02, 0, 0.08, 0.2, 0.4, 0.12, 0.4, -0.03, 0.15))),
    ],
    Cape: [
      rigid(
        RED,
        plate(0.02, -0.48, -1.1, 0.48, -1.1, 0.33, 0, -0.33, 0)
          .rotateX(0.2)
          .translate(0, 0.39, -0.01),
      ),
    ],
  };
}

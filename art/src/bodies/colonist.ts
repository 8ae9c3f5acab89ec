import * as actions from "../clips/actions.js";
import { perform } from "../clips/biped.js";
import * as gaits from "../clips/gaits.js";
import * as stances from "../clips/stances.js";
import type { Model } from "../gltf.js";
import { GOLD, LEATHER, RED, STRAP, WHITE } from "../paints.js";
import { paint, type Paint } from "../surface.js";
import * as heads from "./heads.js";
import { humanFigure } from "./human_figure.js";

const SKIN = paint("fixed_skin", "#d9a27a");
const BLACK = paint("fixed_black", "#2b2630");
const COPPER = paint("fixed_copper", "#b45a2a");
const ORANGE = paint("orange", "#e07b2e");
const TEAL = paint("teal", "#2f8c8c");
const KHAKI = paint("khaki", "#8d8a5c");
const DENIM = paint("denim", "#3e5f94");

export function colonist(): Model {
  const figure = humanFigure("male");
  const head = (jaw: number) => [
    figure.neck(SKIN),
    ...figure.onHead(...heads.face(SKIN, BLACK, jaw)),
  ];
  const trousers = (cloth: Paint, to: number) => [
    figure.trunk(cloth, 0, 0.3, 0.005),
    ...figure.legs(cloth, -1, to, 0.009),
    ...figure.legs(SKIN, to - 0.05),
  ];
  const meshes = {
    Arms: [...figure.arms(SKIN), ...figure.hands(SKIN)],
    Head_Round: head(1.05),
    Head_Square: head(1.2),
    Head_Narrow: head(0.85),
    Hair_Cropped: figure.onHead(...heads.buzzed(BLACK)),
    Hair_Bob: figure.onHead(...heads.bob(BLACK)),
    Hair_Ponytail: figure.onHead(...heads.ponytail(COPPER)),
    Shirt_Jacket: [
      figure.trunk(WHITE, 0.26, 1, 0.006),
      figure.trunk(ORANGE, 0.2, 1, 0.018, 30),
      ...figure.arms(ORANGE, -1, 0.94, 0.012),
    ],
    Shirt_Vest: [figure.trunk(WHITE, 0.26, 1, 0.006), figure.trunk(TEAL, 0.24, 0.95, 0.016, 45)],
    Shirt_Sweater: [
      figure.trunk(RED, 0.2, 1, 0.014),
      figure.trunk(WHITE, 0.62, 0.7, 0.017),
      ...figure.arms(RED, -1, 0.94, 0.012),
    ],
    Pants_Cargo: [...trousers(KHAKI, 0.93), ...figure.legs(KHAKI, 0.24, 0.38, 0.02)],
    Pants_Shorts: trousers(TEAL, 0.4),
    Pants_Overalls: [
      ...trousers(DENIM, 0.93),
      figure.trunk(DENIM, 0.16, 0.6, 0.023),
      figure.stud(GOLD, 0.55, 0.023, 0.016),
    ],
    Shoes_Boots: [...figure.feet(STRAP, 0.01), ...figure.legs(STRAP, 0.8, 2, 0.015)],
    Shoes_Sneakers: [...figure.feet(RED, 0.007), ...figure.feet(WHITE, 0.012, 0.028)],
    Shoes_Sandals: [...figure.feet(SKIN), ...figure.feet(LEATHER, 0.008, 0.016)],
  };
  const clips = perform(figure.biped, {
    Idle: stances.idle,
    Walk: gaits.walk,
    Run: gaits.run,
    Sit: stances.sit,
    Work: actions.interact,
    Death: stances.die,
  });
  return { rig: figure.biped.rig, meshes, clips };
}

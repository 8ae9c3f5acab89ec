// Saltmarsh's human. It has no region for arms or legs, so whatever covers its chest brings them.

import * as actions from "../clips/actions.js";
import { perform } from "../clips/biped.js";
import * as gaits from "../clips/gaits.js";
import * as stances from "../clips/stances.js";
import type { Model } from "../gltf.js";
import { STRAP, STRAW } from "../paints.js";
import { paint } from "../surface.js";
import type { Figure } from "./figure.js";
import * as heads from "./heads.js";
import { belt, SKIN } from "./human.js";
import { humanFigure } from "./human_figure.js";

const BROWN = paint("fixed_brown", "#65402a");
const BLOND = paint("fixed_blond", "#d9b262");
const AUBURN = paint("fixed_auburn", "#a04a26");
const TROUSERS = paint("fixed_trousers", "#5c5346");
const TUNIC = paint("tunic", "#3f8088");

export const MARSH_MOTIONS = {
  Idle: stances.idle,
  Walk: gaits.walk,
  Run: gaits.run,
  Slash: actions.attack(0.4),
  Cast: actions.cast,
  Chop: actions.chop,
  Drink: actions.drink,
  Flinch: actions.flinch,
  Die: stances.die,
  Sit: stances.sit,
  Drive: stances.drive,
  Ride: stances.ride,
  Wave: actions.wave,
  Handshake: actions.handshake,
};

export const reedHat = (figure: Figure) => figure.onHead(...heads.conicalHat(STRAW, STRAP));

export function marshHuman(): Model {
  const figure = humanFigure("male");
  const limbs = [
    ...figure.arms(SKIN),
    ...figure.hands(SKIN),
    figure.trunk(TROUSERS, 0, 0.3, 0.005),
    ...figure.legs(TROUSERS, -1, 0.76, 0.007),
    ...figure.legs(SKIN, 0.7),
  ];
  const meshes = {
    Base: [figure.neck(SKIN), ...figure.onHead(...heads.face(SKIN, BROWN))],
    Chest: [figure.trunk(SKIN, 0.28, 1), ...limbs],
    Feet: figure.feet(SKIN),
    Hair_Short: figure.onHead(...heads.parted(BROWN)),
    Hair_Long: figure.onHead(...heads.long(BLOND)),
    Hair_Braid: figure.onHead(...heads.braid(AUBURN)),
    tunic_chest: [
      figure.trunk(TUNIC, 0.3, 1, 0.014),
      figure.skirt(TUNIC, 0.72, 0.014),
      ...figure.arms(TUNIC, -1, 0.42, 0.012),
      ...belt(figure, 0.024),
      ...limbs,
    ],
    reed_head: [...reedHat(figure), ...figure.onHead(...heads.buzzed(BROWN))],
    reed_feet: [
      ...figure.feet(STRAW, 0.01),
      ...figure.legs(STRAW, 0.66, 2, 0.013),
      ...[0.68, 0.8, 0.92].flatMap((share) => figure.legs(STRAP, share, share + 0.02, 0.017)),
    ],
  };
  return { rig: figure.biped.rig, meshes, clips: perform(figure.biped, MARSH_MOTIONS) };
}

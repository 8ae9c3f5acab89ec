// The built-in pack's human.

import * as actions from "../clips/actions.js";
import { perform } from "../clips/biped.js";
import * as gaits from "../clips/gaits.js";
import * as stances from "../clips/stances.js";
import type { Model } from "../gltf.js";
import { GOLD, LEATHER, STRAP } from "../paints.js";
import { loft, type Ring } from "../shapes.js";
import { paint, skinned, type Meshes, type Surface } from "../surface.js";
import type { Figure } from "./figure.js";
import * as heads from "./heads.js";
import { humanFigure, type Gender } from "./human_figure.js";

export const SKIN = paint("skin", "#f0c2a0");
const HAIR = paint("hair_color", "#ffffff");
const UNDERWEAR = paint("fixed_underwear", "#cfc4ad");
const LINEN = paint("linen", "#e6dcc3");
const WOOL = paint("wool", "#6b5a48");
const GOWN = paint("gown", "#63668a");
const SKIRT = paint("skirt", "#9c4a3c");
const GREEN = paint("green", "#3f6b42");
const HIDE = paint("hide", "#a39283");

export const HUMAN_TINTS = {
  skin: { light: "#ffffff", tan: "#d9bfa4", dark: "#8c7060" },
  hair_color: {
    brown: "#65402a",
    black: "#26222a",
    blond: "#e3bd68",
    red: "#b24e24",
    grey: "#b8b8bc",
  },
};

export const HUMAN_MOTIONS = {
  Idle_Loop: stances.idle,
  Idle_Torch_Loop: stances.holdTorch,
  Idle_Lantern_Loop: stances.holdLantern,
  Sword_Idle: stances.guard,
  Crouch_Idle_Loop: stances.crouch,
  Crawl_Idle_Loop: stances.prone,
  Turn90_L: stances.turnLeft,
  Turn90_R: stances.turnRight,
  Walk_Loop: gaits.walk,
  Jog_Fwd_Loop: gaits.run,
  Sprint_Loop: gaits.sprint,
  Crouch_Fwd_Loop: gaits.sneak,
  Crawl_Fwd_Loop: stances.crawl,
  Walk_Carry_Loop: gaits.carry,
  Swim_Idle_Loop: stances.treadWater,
  Swim_Fwd_Loop: stances.swim,
  Jump_Start: stances.jumpStart,
  Jump_Loop: stances.jump,
  Jump_Land: stances.jumpLand,
  Crouch_Enter: stances.crouchEnter,
  Crouch_Exit: stances.crouchExit,
  Crawl_Enter: stances.proneEnter,
  Crawl_Exit: stances.proneExit,
  Sitting_Idle_Loop: stances.sit,
  Driving_Loop: stances.drive,
  Sitting_Nodding_Loop: stances.nodOff,
  Sword_Regular_A: actions.attack(0.4),
  Sword_Block: actions.block,
  Hit_Chest: actions.flinch,
  Death01: stances.die,
  Spell_Simple_Idle_Loop: actions.cast,
  TreeChopping_Loop: actions.chop,
  Farm_Harvest: actions.harvest,
  Fixing_Kneeling: actions.craft,
  Interact: actions.interact,
  PickUp_Table: actions.pickUp,
  Consume: actions.drink,
  Yes: actions.yes,
  Idle_No_Loop: actions.no,
  Celebration: actions.celebrate,
  Rock: actions.rock,
  Paper: actions.paper,
  Scissors: actions.scissors,
  Crying: actions.cry,
  Surprise: actions.surprise,
  Dance_Loop: actions.dance,
  Idle_Talking_Loop: actions.talk,
  GroundSit_Idle_Loop: stances.sitOnGround,
  GroundSit_Enter: stances.sitOnGroundEnter,
  GroundSit_Exit: stances.sitOnGroundExit,
  LieDown_Idle_Loop: stances.lie,
  LieDown_Enter: stances.lieEnter,
  LieDown_Exit: stances.lieExit,
};

export function human(gender: Gender): Model {
  const figure = humanFigure(gender);
  const hatHair = gender === "female" ? heads.long(HAIR) : heads.buzzed(HAIR);
  const meshes = {
    Base: [
      figure.neck(SKIN),
      ...figure.onHead(...heads.face(SKIN, HAIR, gender === "male" ? 1.08 : 0.96)),
    ],
    Body: [
      figure.trunk(SKIN, 0.28, 1),
      ...(gender === "female" ? [figure.trunk(UNDERWEAR, 0.58, 0.78, 0.004)] : []),
    ],
    Arms: [...figure.arms(SKIN), ...figure.hands(SKIN)],
    Legs: [
      figure.trunk(UNDERWEAR, 0, 0.28),
      ...figure.legs(UNDERWEAR, -1, 0.2),
      ...figure.legs(SKIN, 0.2),
    ],
    Feet: figure.feet(SKIN),
    Feet_Calves: [...figure.feet(SKIN), ...figure.legs(SKIN, 0.6)],
    Hair_Long: figure.onHead(...heads.long(HAIR)),
    Hair_Parted: figure.onHead(...heads.parted(HAIR)),
    Hair_Buns: figure.onHead(...heads.buns(HAIR)),
    Hair_Buzzed: figure.onHead(...heads.buzzed(HAIR)),
    Hair_Beard: figure.onHead(...heads.beard(HAIR)),
    ...peasant(figure),
    ...ranger(figure),
    ...finery(figure, figure.onHead(...hatHair), figure.legs(SKIN, 0.5)),
  };
  return { rig: figure.biped.rig, meshes, clips: perform(figure.biped, HUMAN_MOTIONS) };
}

export function belt(figure: Figure, pad: number): Surface[] {
  return [figure.trunk(STRAP, 0.27, 0.34, pad), figure.stud(GOLD, 0.305, pad, 0.028)];
}

function peasant(figure: Figure): Meshes {
  return {
    peasant_body: [
      figure.trunk(LINEN, 0.17, 1, 0.014),
      ...figure.arms(LINEN, -1, 0.4, 0.012),
      ...belt(figure, 0.02),
      ...[0.68, 0.77, 0.86].map((share) => figure.stud(STRAP, share, 0.014, 0.009)),
    ],
    peasant_legs: [figure.trunk(WOOL, 0, 0.3, 0.005), ...figure.legs(WOOL, -1, 0.76, 0.007)],
    peasant_feet: [...figure.feet(LEATHER, 0.007), ...figure.legs(LINEN, 0.7, 2, 0.003)],
  };
}

function ranger(figure: Figure): Meshes {
  return {
    ranger_body: [
      figure.trunk(HIDE, 0.3, 0.99, 0.016),
      figure.skirt(HIDE, figure.height(-0.06), 0.016),
      figure.collar(STRAP, 0.02),
      ...figure.arms(HIDE, -1, 0.22, 0.02),
      ...belt(figure, 0.026),
      ...[0.46, 0.58, 0.7, 0.82].map((share) => figure.stud(GOLD, share, 0.016, 0.011)),
    ],
    ranger_legs: [figure.trunk(GREEN, 0, 0.3, 0.005), ...figure.legs(GREEN, -1, 0.76, 0.006)],
    ranger_arms: [
      ...figure.arms(GREEN, -1, 0.7, 0.004),
      ...figure.arms(LEATHER, 0.62, 1, 0.01),
      ...figure.hands(STRAP, 0.003),
    ],
    ranger_feet: [
      ...figure.feet(STRAP, 0.01),
      ...figure.legs(STRAP, 0.64, 2, 0.012),
      ...figure.legs(LEATHER, 0.58, 0.66, 0.02),
    ],
    ranger_head: figure.onHead(...heads.cap(HIDE, STRAP)),
    ranger_acc: cloak(figure),
  };
}

function cloak(figure: Figure): Surface[] {
  const [, width, , z] = figure.girth(0.85);
  const hanging: Ring[] = [
    [0.55, width + 0.1, 0.27, z - 0.07],
    [0.9, width + 0.06, 0.21, z - 0.03],
    [figure.height(0.55), width + 0.03, 0.17, z],
    figure.girth(0.85, 0.035),
  ];
  return [
    skinned(
      GREEN,
      figure.trunkWeights,
      loft(hanging, { sides: 24, gap: 205, folds: (y) => 0.06 * (1.45 - y) }),
    ),
    figure.trunk(GREEN, 0.84, 1, 0.036, 24),
    figure.stud(GOLD, 0.93, 0.036, 0.026),
  ];
}

/** The second palette of each outfit: a robe, a skirt over `calves`, and a wizard's hat over `hair`. */
export function finery(
  figure: Figure,
  hair: readonly Surface[],
  calves: readonly Surface[],
): Meshes {
  const arm = 0.064 * figure.build.arms + 0.016;
  const ring = (share: number, radius: number): Ring => [share, radius, radius, 0];
  const sleeve = [
    ring(-0.2, 0.03),
    ring(-0.12, 0.85 * arm),
    ring(-0.04, arm),
    ring(0.1, arm + 0.003),
    ring(0.4, arm - 0.006),
  ];
  return {
    peasant_body_1: [
      figure.trunk(GOWN, 0.3, 0.99, 0.016),
      figure.skirt(GOWN, 0.16, 0.018),
      figure.skirt(GOLD, 0.12, 0.018, 0.16),
      figure.collar(GOLD, 0.02),
      figure.trunk(GOLD, 0.29, 0.35, 0.031),
      ...[0.5, 0.62, 0.74, 0.86].map((share) => figure.stud(GOLD, share, 0.016, 0.011)),
      ...figure.sleeves(GOWN, [
        ...sleeve,
        ring(0.5, arm + 0.002),
        ring(0.6, arm),
        ring(0.88, arm + 0.012),
      ]),
      ...figure.sleeves(GOLD, [ring(0.88, arm + 0.013), ring(0.94, arm + 0.017)]),
    ],
    peasant_legs_1: [
      figure.skirt(SKIRT, 0.34, 0.006),
      figure.skirt(LINEN, 0.3, 0.006, 0.34),
      ...calves,
    ],
    ranger_head_1: [...figure.onHead(...heads.pointedHat(GOWN)), ...hair],
  };
}

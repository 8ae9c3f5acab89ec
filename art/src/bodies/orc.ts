// Both orcs are built to fit their armour, at the scale and place that their sockets give it.

import * as actions from "../clips/actions.js";
import { perform } from "../clips/biped.js";
import * as gaits from "../clips/gaits.js";
import * as stances from "../clips/stances.js";
import type { Model } from "../gltf.js";
import { X, Y, Z, type Triple } from "../maths.js";
import { INK, IVORY, STRAP } from "../paints.js";
import { bone, paired, Rig } from "../rig.js";
import { ball, rod, spike } from "../shapes.js";
import { mirrored, paint, rigid, type Paint, type Surface } from "../surface.js";
import { Figure, type Build } from "./figure.js";

const EYES = paint("fixed_eyes", "#ffd23e");
const RAGS = paint("fixed_rags", "#6a4630");

export const ORC_AIMS = {
  head: ["Neck", "Head"],
  upper: "Spine",
  stoop: "Spine",
  postures: { stooped: 25 },
};

interface Joints {
  readonly hips: number;
  readonly chest: Triple;
  /** Where the chest bone's Z points. */
  readonly front: Triple;
  readonly head: Triple;
  readonly shoulder: readonly [x: number, y: number];
  /** The length of each half of an arm, and how far a leg is from the middle. */
  readonly arm: number;
  readonly stance: number;
}

export function orc(): Model {
  return model(
    paint("fixed_hide", "#6b9445"),
    {
      ...{ hips: 0.7, chest: [0, 1, 0], front: Z, head: [0, 1.25, 0.05] },
      ...{ shoulder: [0.26, 1.14], arm: 0.25, stance: 0.1 },
    },
    {
      torso: [
        [0.58, 0.11, 0.08, 0],
        [0.68, 0.16, 0.12, 0],
        [0.8, 0.165, 0.125, 0],
        [0.95, 0.2, 0.135, 0],
        [1.08, 0.225, 0.135, 0],
        [1.17, 0.21, 0.115, 0],
        [1.25, 0.09, 0.085, 0.01],
      ],
      ...{ arms: 1.3, hands: 1.55, legs: 1.15, feet: 1.15, skull: [1.34, 0.06, 0.132] },
    },
  );
}

// The runt's sockets have no origin and no rotation, so each bone stands where its piece belongs. Its
// pack hangs on +Z of the chest bone, which therefore faces backwards.
export function orcRunt(): Model {
  return model(
    paint("fixed_hide", "#93a548"),
    {
      ...{ hips: 0.5, chest: [0, 0.7, -0.064], front: [0, 0, -1], head: [0, 0.96, 0.03] },
      ...{ shoulder: [0.175, 0.77], arm: 0.17, stance: 0.052 },
    },
    {
      torso: [
        [0.42, 0.06, 0.045, 0],
        [0.49, 0.066, 0.05, 0],
        [0.55, 0.08, 0.066, 0],
        [0.64, 0.125, 0.085, 0],
        [0.72, 0.143, 0.086, 0],
        [0.78, 0.135, 0.073, 0],
        [0.83, 0.05, 0.05, 0.005],
      ],
      ...{ arms: 0.85, hands: 0.85, legs: 0.56, feet: 0.8, skull: [0.952, 0.03, 0.108] },
    },
  );
}

function model(hide: Paint, joints: Joints, build: Build): Model {
  const figure = new Figure(
    {
      rig: rig(joints),
      hips: "Hips",
      spine: ["Spine", "Chest"],
      neck: ["Neck", "Head"],
      arm: ["UpperArm.L", "Forearm.L", "Hand.L"],
      leg: ["Thigh.L", "Shin.L", "Foot.L"],
    },
    build,
  );
  const Base = [
    figure.trunk(hide, 0.2, 1),
    figure.trunk(RAGS, 0, 0.2),
    figure.neck(hide),
    ...figure.onHead(...face(hide)),
    ...figure.arms(hide),
    ...figure.hands(hide),
    ...figure.legs(RAGS, -1, 0.42, 0.005),
    ...figure.legs(hide, 0.4),
    ...figure.legs(STRAP, 0.78, 0.95, 0.008),
    ...figure.feet(hide),
  ];
  const clips = perform(figure.biped, {
    Idle: stances.idle,
    Walk: gaits.walk,
    Run: gaits.run,
    Jump: stances.jump,
    Strike: actions.attack(0.5),
    Block: actions.block,
    Hit: actions.flinch,
    Death: stances.die,
  });
  return { rig: figure.biped.rig, meshes: { Base }, clips };
}

function rig({ hips, chest, front, head, shoulder: [x, y], arm, stance }: Joints): Rig {
  const down: Triple = [0, -1, 0];
  return new Rig([
    bone("Hips", null, [0, hips, 0]),
    bone("Spine", "Hips", [0, hips * 1.15, 0]),
    bone("Chest", "Spine", chest, Y, front),
    bone("Neck", "Chest", [0, y * 1.06, 0.01]),
    bone("Head", "Neck", head),
    ...paired(
      // Z is up, and so outwards once the arm hangs: both shoulders take the same pauldron.
      bone("UpperArm.L", "Chest", [x, y, 0], X, Y),
      bone("Forearm.L", "UpperArm.L", [x + arm, y, 0], X, Y),
      bone("Hand.L", "Forearm.L", [x + 2 * arm, y, 0], X),
      bone("Thigh.L", "Hips", [stance, hips * 0.94, 0], down),
      bone("Shin.L", "Thigh.L", [stance, hips * 0.53, 0], down),
      bone("Foot.L", "Shin.L", [stance, hips * 0.12, -0.02], Z, Y),
    ),
  ]);
}

function face(hide: Paint): Surface[] {
  return [
    rigid(
      hide,
      ball([0, 0, 0], [0.12, 0.122, 0.122]),
      ball([0, -0.078, 0.04], [0.112, 0.062, 0.102]),
      ball([0, -0.022, 0.12], [0.031, 0.02, 0.022]),
    ),
    ...mirrored(
      rigid(hide, spike([0.1, -0.015, -0.01], [0.23, 0.03, -0.05], 0.036)),
      rigid(hide, rod([0.008, 0.022, 0.117], [0.082, 0.042, 0.085], 0.015)),
      rigid(EYES, ball([0.047, 0.004, 0.104], [0.021, 0.014, 0.013])),
      rigid(INK, ball([0.045, 0.004, 0.115], [0.008, 0.01, 0.005])),
      rigid(INK, rod([0, -0.062, 0.138], [0.062, -0.068, 0.122], 0.006)),
      rigid(IVORY, spike([0.052, -0.072, 0.124], [0.068, -0.012, 0.142], 0.014)),
    ),
  ];
}

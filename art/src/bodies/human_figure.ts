// The bones have the names and the frames of Quaternius's, so one set of sockets serves both.

import { bone, paired, Rig } from "../rig.js";
import type { Ring } from "../shapes.js";
import { X, Y, Z, type Triple } from "../maths.js";
import { Figure, type Build, type Jointed } from "./figure.js";

export type Gender = "male" | "female";

export function humanoid(rig: Rig): Jointed {
  return {
    rig,
    hips: "pelvis",
    spine: ["spine_01", "spine_02", "spine_03"],
    neck: ["neck_01", "Head"],
    arm: ["upperarm_l", "lowerarm_l", "hand_l"],
    leg: ["thigh_l", "calf_l", "foot_l"],
  };
}

export const HUMANOID_AIMS = { head: ["neck_01", "Head"], upper: "spine_01", stoop: "spine_02" };

function rig(tall: number, shoulder: number): Rig {
  const at = (x: number, y: number, z: number): Triple => [x, y * tall, z];
  const [down, back]: [Triple, Triple] = [
    [0, -1, 0],
    [0, 0, -1],
  ];
  return new Rig([
    bone("root", null, [0, 0, 0], back, Y),
    bone("pelvis", "root", at(0, 0.95, -0.04), [0, 1, 0.29]),
    bone("spine_01", "pelvis", at(0, 1.07, -0.01), [0, 1, 0.1]),
    bone("spine_02", "spine_01", at(0, 1.18, 0)),
    bone("spine_03", "spine_02", at(0, 1.31, 0), [0, 1, -0.23]),
    bone("neck_01", "spine_03", at(0, 1.51, -0.04), [0, 1, 0.3]),
    bone("Head", "neck_01", at(0, 1.59, -0.02)),
    ...paired(
      bone("clavicle_l", "spine_03", at(0.03, 1.48, 0.03), [1, 0, -0.5], Y),
      bone("upperarm_l", "clavicle_l", at(shoulder, 1.43, -0.04), X),
      bone("lowerarm_l", "upperarm_l", at(shoulder + 0.255, 1.43, -0.04), X),
      bone("hand_l", "lowerarm_l", at(shoulder + 0.51, 1.43, -0.04), X),
      bone("thigh_l", "pelvis", at(0.09, 0.97, -0.04), down, back),
      bone("calf_l", "thigh_l", at(0.09, 0.53, -0.04), [0, -1, -0.07], back),
      bone("foot_l", "calf_l", at(0.09, 0.085, -0.07), [0, -0.5, 1], down),
      bone("ball_l", "foot_l", at(0.09, 0.015, 0.07), Z, Y),
    ),
  ]);
}

const MAN: Ring[] = [
  [0.86, 0.12, 0.08, -0.04],
  [0.95, 0.172, 0.115, -0.04],
  [1.08, 0.155, 0.108, -0.025],
  [1.2, 0.163, 0.114, -0.018],
  [1.33, 0.182, 0.125, -0.018],
  [1.43, 0.19, 0.11, -0.03],
  [1.49, 0.15, 0.08, -0.038],
  [1.53, 0.058, 0.058, -0.035],
];
const WOMAN: Ring[] = [
  [0.84, 0.12, 0.08, -0.04],
  [0.93, 0.175, 0.118, -0.04],
  [1.08, 0.122, 0.09, -0.02],
  [1.19, 0.13, 0.098, -0.012],
  [1.26, 0.148, 0.117, -0.002],
  [1.31, 0.154, 0.118, -0.005],
  [1.38, 0.158, 0.098, -0.026],
  [1.445, 0.125, 0.068, -0.038],
  [1.485, 0.049, 0.049, -0.035],
];

export const BUILDS: Record<Gender, Build> = {
  male: { torso: MAN, arms: 1, hands: 1, legs: 1, feet: 1, skull: [1.68, 0, 0.13] },
  female: { torso: WOMAN, arms: 0.84, hands: 0.9, legs: 0.96, feet: 0.92, skull: [1.63, 0, 0.125] },
};

export function humanFigure(gender: Gender): Figure {
  return new Figure(humanoid(gender === "male" ? rig(1, 0.2) : rig(0.972, 0.168)), BUILDS[gender]);
}

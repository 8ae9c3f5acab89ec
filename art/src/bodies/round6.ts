import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import * as actions from "../clips/actions.js";
import { perform, type Biped } from "../clips/biped.js";
import * as gaits from "../clips/gaits.js";
import { feet, hands, held } from "../clips/pose.js";
import * as stances from "../clips/stances.js";
import type { Model } from "../gltf.js";
import type { Triple } from "../maths.js";
import { INK } from "../paints.js";
import { bone, paired, Rig } from "../rig.js";
import { ball, rod, turned } from "../shapes.js";
import { mirrored, paint, skinned } from "../surface.js";

export function block(at: Triple, size: Triple) {
  return new RoundedBoxGeometry(...size, 2, 0.05).translate(...at);
}

export function round6(): Model {
  const down: Triple = [0, -1, 0];
  const rig = new Rig([
    bone("Root", null, [0, 0.75, 0]),
    bone("TorsoBone", "Root", [0, 0.75, 0]),
    bone("HeadBone", "TorsoBone", [0, 1.55, 0]),
    ...paired(
      bone("ArmLeftBone", "TorsoBone", [0.54, 1.45, 0], down),
      bone("LegLeftBone", "Root", [0.2, 0.75, 0], down),
    ),
  ]);
  const biped: Biped = {
    rig,
    hips: "Root",
    spine: ["TorsoBone"],
    neck: ["HeadBone"],
    arm: ["ArmLeftBone", 0.7],
    leg: ["LegLeftBone", 0.75],
  };
  // Each part has a material of its own name, which a puppet colours.
  const part = (name: string, color: string, shape: ReturnType<typeof ball>) =>
    skinned(paint(name, color), `${name}Bone`, shape);
  const Base = [
    part("Head", "#f5cd30", turned(1.55, 0.19, 1.6, 0.25, 1.95, 0.25, 2, 0.19)),
    part("Torso", "#0d69ac", block([0, 1.15, 0], [0.8, 0.8, 0.4])),
    part("ArmLeft", "#f5cd30", block([0.54, 1.13, 0], [0.28, 0.8, 0.3])),
    part("ArmRight", "#f5cd30", block([-0.54, 1.13, 0], [0.28, 0.8, 0.3])),
    part("LegLeft", "#4b974b", block([0.2, 0.39, 0], [0.38, 0.78, 0.38])),
    part("LegRight", "#4b974b", block([-0.2, 0.39, 0], [0.38, 0.78, 0.38])),
    ...mirrored(
      skinned(
        INK,
        "HeadBone",
        ball([0.08, 1.8, 0.232], [0.025, 0.04, 0.015]),
        rod([0, 1.665, 0.248], [0.06, 1.675, 0.24], 0.012),
        rod([0.06, 1.675, 0.24], [0.105, 1.71, 0.225], 0.012),
      ),
    ),
  ];
  const clips = perform(biped, {
    Idle: held(hands([0.05, -1, 0, 0, 0, 0])),
    Walk: gaits.walk,
    Jump: stances.jump,
    Sit: held({ hips: [0, -0.2, -0.3], ...feet([0, 0.6, 0.6, 0, 0]) }),
    Wield: actions.attack(0.4),
    Climb: actions.climb,
  });
  return { rig, meshes: { Base }, clips };
}

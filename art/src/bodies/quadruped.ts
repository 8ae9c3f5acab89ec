// A toy pony of six stiff parts. Its hooves are its forelegs.

import { Vector3, type BufferGeometry } from "three";
import type { Model } from "../gltf.js";
import { rotation, wave } from "../maths.js";
import { INK } from "../paints.js";
import { bake, Posing } from "../posing.js";
import { bone, paired, Rig } from "../rig.js";
import { ball, rod, spike } from "../shapes.js";
import { mirrored, paint, skinned } from "../surface.js";
import { block } from "./round6.js";

const MANE = paint("fixed_mane", "#efe0b8");

export function quadruped(): Model {
  const rig = new Rig([
    bone("BodyBone", null, [0, 0.6, 0]),
    bone("HeadBone", "BodyBone", [0, 0.9, 0.46]),
    ...paired(
      bone("HoofLeftBone", "BodyBone", [0.13, 0.5, 0.3]),
      bone("LegLeftBone", "BodyBone", [0.13, 0.5, -0.3]),
    ),
  ]);
  const part = (name: string, color: string, ...shapes: BufferGeometry[]) =>
    skinned(paint(name, color), `${name}Bone`, ...shapes);
  const leg = (x: number, z: number) => block([x, 0.28, z], [0.15, 0.56, 0.17]);
  const Base = [
    part(
      "Body",
      "#a0784b",
      block([0, 0.62, 0], [0.44, 0.38, 0.86]),
      rod([0, 0.68, 0.3], [0, 0.98, 0.45], 0.15, 0.12),
    ),
    part(
      "Head",
      "#a0784b",
      block([0, 1.05, 0.46], [0.32, 0.3, 0.33]),
      block([0, 0.99, 0.68], [0.24, 0.18, 0.22]),
      ...[1, -1].map((side) => spike([0.13 * side, 1.14, 0.4], [0.25 * side, 1.25, 0.4], 0.05)),
    ),
    part("HoofLeft", "#3c2d1e", leg(0.13, 0.3)),
    part("HoofRight", "#3c2d1e", leg(-0.13, 0.3)),
    part("LegLeft", "#82603c", leg(0.13, -0.3)),
    part("LegRight", "#82603c", leg(-0.13, -0.3)),
    skinned(
      MANE,
      "BodyBone",
      ball([0, 0.96, 0.27], [0.05, 0.22, 0.09]),
      ball([0, 0.58, -0.49], [0.06, 0.2, 0.08]),
    ),
    ...mirrored(
      skinned(INK, "HeadBone", ball([0.09, 1.12, 0.62], 0.026), ball([0.05, 1.02, 0.785], 0.015)),
    ),
  ];

  /** Degrees forwards for the body and the head, and backwards for each leg. */
  const pose = (rise: number, body: number, head: number, ...legs: number[]) => {
    const posing = new Posing(rig, "BodyBone", new Vector3(0, rise, 0))
      .turn("BodyBone", rotation([body, 0, 0]))
      .turn("HeadBone", rotation([head, 0, 0]));
    ["HoofLeft", "HoofRight", "LegLeft", "LegRight"].forEach((name, i) =>
      posing.turn(`${name}Bone`, rotation([legs[i] ?? 0, 0, 0])),
    );
    return posing;
  };
  const clips = {
    Idle: bake(3, (phase) => pose(0, 0, 5 * wave(phase))),
    Walk: bake(0.8, (phase) => {
      const swing = 22 * wave(phase);
      return pose(-0.03 * wave(phase) ** 2, 0, 4 * wave(2 * phase), swing, -swing, -swing, swing);
    }),
    Jump: bake(1, (phase) => pose(0, -12 + 3 * wave(phase), -8, -55, -55, 45, 45)),
    Sit: bake(3, (phase) => pose(-0.17, -36, 4 * wave(phase), 0, 0, -80, -80)),
  };
  return { rig, meshes: { Base }, clips };
}

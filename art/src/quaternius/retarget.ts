// The animation library is for an older rig. Both rigs rest in a T, so a bone's turn from rest carries over.

import type { Animation, Root } from "@gltf-transform/core";
import { Quaternion, QuaternionLinearInterpolant, LinearInterpolant, Vector3 } from "three";
import { required } from "../maths.js";
import { bake, Posing, type Clip } from "../posing.js";
import { twin, type Rig } from "../rig.js";
import { importRig } from "./import.js";

const FINGERS = ["thumb", "index", "middle", "ring", "pinky"].flatMap((finger) =>
  ["01", "02", "03"].map((joint): [string, string] => [
    `${finger}_${joint}_l`,
    `DEF-${finger === "thumb" ? "" : "f_"}${finger}.${joint}.L`,
  ]),
);

const OLD_NAMES = new Map(
  Object.entries({
    pelvis: "DEF-hips",
    spine_01: "DEF-spine.001",
    spine_02: "DEF-spine.002",
    spine_03: "DEF-spine.003",
    neck_01: "DEF-neck",
    Head: "DEF-head",
    clavicle_l: "DEF-shoulder.L",
    upperarm_l: "DEF-upper_arm.L",
    lowerarm_l: "DEF-forearm.L",
    hand_l: "DEF-hand.L",
    thigh_l: "DEF-thigh.L",
    calf_l: "DEF-shin.L",
    foot_l: "DEF-foot.L",
    ball_l: "DEF-toe.L",
    ...Object.fromEntries(FINGERS),
  }).flatMap(([name, old]) => [[name, old] as const, [twin(name), twin(old)] as const]),
);

// The library swims at standing height, and a wardrobe's swimmer has the water's surface at 0.
const DEPTHS: Record<string, number> = { Swim_Idle_Loop: 1.3, Swim_Fwd_Loop: 1.15 };

/** Those of the library's clips that have one of these names. */
export function retarget(library: Root, rig: Rig, names: string[]): Record<string, Clip> {
  const old = importRig(library);
  const found = library.listAnimations().filter((each) => names.includes(each.getName()));
  return Object.fromEntries(found.map((each) => [each.getName(), copy(each, old, rig)]));
}

/** Generated clips move no fingers, so they borrow those of the first frame of `model`. */
export function withFingers(clips: Record<string, Clip>, model: Clip): Record<string, Clip> {
  const names = FINGERS.flatMap(([name]) => [name, twin(name)]);
  const fingers = [...(model.frames[0]?.rotations ?? [])].filter(([name]) => names.includes(name));
  return Object.fromEntries(
    Object.entries(clips).map(([name, { seconds, frames }]) => {
      const closed = frames.map((f) => ({
        ...f,
        rotations: new Map([...f.rotations, ...fingers]),
      }));
      return [name, { seconds, frames: closed }];
    }),
  );
}

function copy(animation: Animation, old: Rig, rig: Rig): Clip {
  const tracks = new Map<string, LinearInterpolant | QuaternionLinearInterpolant>();
  let seconds = 0;
  for (const channel of animation.listChannels()) {
    const [path, sampler] = [channel.getTargetPath(), channel.getSampler()];
    const times = Float32Array.from(required(sampler?.getInput()?.getArray(), "a clip's times"));
    const values = Float32Array.from(required(sampler?.getOutput()?.getArray(), "a clip's values"));
    const track =
      path === "rotation"
        ? new QuaternionLinearInterpolant(times, values, 4)
        : new LinearInterpolant(times, values, 3);
    tracks.set(`${String(channel.getTargetNode()?.getName())} ${String(path)}`, track);
    seconds = Math.max(seconds, times.at(-1) ?? 0);
  }

  const size = rig.position("thigh_l").y / old.position("DEF-thigh.L").y;
  return bake(seconds, (phase) => {
    const sample = (track: string) => tracks.get(track)?.evaluate(phase * seconds);
    const posed = new Map<string | null, Quaternion>();
    for (const { name, parent } of old.bones) {
      const numbers = sample(`${name} rotation`);
      const local = numbers ? new Quaternion().fromArray(numbers) : old.rotation(name);
      posed.set(name, local.premultiply(posed.get(parent) ?? new Quaternion()));
    }
    const rest = old.translation("DEF-hips");
    const shift = new Vector3().fromArray(sample("DEF-hips translation") ?? rest.toArray());
    shift.sub(rest).applyQuaternion(old.bone("root").frame).multiplyScalar(size);
    shift.y -= DEPTHS[animation.getName()] ?? 0;
    const posing = new Posing(rig, "pelvis", shift);
    for (const [name, oldName] of OLD_NAMES) {
      const turn = old.bone(oldName).frame.clone().invert();
      posing.turn(name, turn.premultiply(required(posed.get(oldName), oldName)));
    }
    return posing;
  });
}

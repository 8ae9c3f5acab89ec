// A pose is worked out as each bone's turn from rest, in the model's space. That does not depend on
// the bones' own frames, so one pose serves any rig that rests in the same attitude.

import { MathUtils, Quaternion, Vector3 } from "three";
import { about, frame } from "./maths.js";
import type { Rig } from "./rig.js";

/** One sample of a clip: the place of the bone that travels, and rotations, in parents' frames. */
export interface Frame {
  readonly travel: { readonly bone: string; readonly translation: Vector3 };
  readonly rotations: ReadonlyMap<string, Quaternion>;
}

/** Evenly spaced frames, the first at 0 and the last at `seconds`. */
export interface Clip {
  readonly seconds: number;
  readonly frames: readonly Frame[];
}

export interface Limb {
  /** One stiff bone, or the two around a joint. */
  readonly bones: readonly [string] | readonly [string, string];
  /** Where it ends at rest. */
  readonly end: Vector3;
  /** Where its joint points at rest. */
  readonly pole: Vector3;
}

const FRAMES_PER_SECOND = 20;
const FEWEST_STEPS = 24;

export function bake(seconds: number, poseAt: (phase: number) => Posing): Clip {
  const steps = Math.max(FEWEST_STEPS, Math.round(seconds * FRAMES_PER_SECOND));
  const frames = Array.from({ length: steps + 1 }, (_, i) => poseAt(i / steps).frame());
  return { seconds, frames };
}

export class Posing {
  private readonly turns = new Map<string, Quaternion>();

  constructor(
    private readonly rig: Rig,
    private readonly traveller: string,
    private readonly shift: Vector3,
  ) {}

  /** A bone that has no turn of its own goes with its parent. */
  turnOf(name: string | null): Quaternion {
    if (name === null) return new Quaternion();
    return this.turns.get(name)?.clone() ?? this.turnOf(this.rig.bone(name).parent);
  }

  positionOf(name: string): Vector3 {
    const { parent } = this.rig.bone(name);
    const place = this.rig.position(name);
    if (parent) {
      place.sub(this.rig.position(parent)).applyQuaternion(this.turnOf(parent));
      place.add(this.positionOf(parent));
    }
    return name === this.traveller ? place.add(this.shift) : place;
  }

  turn(name: string, turn: Quaternion): this {
    this.turns.set(name, turn);
    return this;
  }

  /** Turns a bone further, after whatever has turned it so far. */
  bend(name: string, by: Quaternion): this {
    return this.turn(name, this.turnOf(name).multiply(by));
  }

  /** Puts a limb's end on `target`, or as near as it goes, with its joint towards `pole`. */
  reach(limb: Limb, target: Vector3, pole: Vector3): this {
    const [upper, lower] = limb.bones;
    const line = target.clone().sub(this.positionOf(upper));
    const hinge = line.clone().cross(pole);
    const restHinge = limb.end.clone().sub(this.rig.position(upper)).cross(limb.pole);
    const aim = (name: string, rest: Vector3, towards: Vector3) =>
      this.turn(name, frame(towards, hinge).multiply(frame(rest, restHinge).invert()));
    if (!lower) return aim(upper, limb.end.clone().sub(this.rig.position(upper)), line);

    const first = this.rig.position(lower).sub(this.rig.position(upper));
    const second = limb.end.clone().sub(this.rig.position(lower));
    const cosine =
      (first.lengthSq() + line.lengthSq() - second.lengthSq()) /
      (2 * first.length() * line.length());
    const opening = MathUtils.radToDeg(Math.acos(MathUtils.clamp(cosine, -1, 1)));
    aim(upper, first, line.clone().applyQuaternion(about(hinge, opening)));
    return aim(lower, second, target.clone().sub(this.positionOf(lower)));
  }

  frame(): Frame {
    const rotations = new Map<string, Quaternion>();
    const posed = (name: string) => this.turnOf(name).multiply(this.rig.bone(name).frame);
    for (const name of this.turns.keys()) {
      const { parent } = this.rig.bone(name);
      rotations.set(name, parent ? posed(parent).invert().multiply(posed(name)) : posed(name));
    }
    const translation = this.rig.translation(this.traveller, this.shift);
    return { travel: { bone: this.traveller, translation }, rotations };
  }
}

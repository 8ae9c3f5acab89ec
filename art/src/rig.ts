import { Matrix4, Quaternion, Vector3 } from "three";
import { frame, required, vector, Y, Z, type Triple } from "./maths.js";

/** A bone at rest, in the model's space. */
export interface Bone {
  readonly name: string;
  readonly parent: string | null;
  readonly position: Vector3;
  readonly frame: Quaternion;
}

export function bone(name: string, parent: string | null, at: Triple, y = Y, z = Z): Bone {
  return { name, parent, position: vector(at), frame: frame(vector(y), vector(z)) };
}

/** The right-hand twin of a left-hand bone's name. Any other name is its own twin. */
export function twin(name: string): string {
  return name.replace(/_l$/, "_r").replace(/\.L$/, ".R").replace("Left", "Right");
}

/** Left-hand bones, followed by their reflections. */
export function paired(...left: Bone[]): Bone[] {
  const right = left.map(({ name, parent, position, frame: { x, y, z, w } }) => ({
    name: twin(name),
    parent: parent && twin(parent),
    position: position.clone().setX(-position.x),
    frame: new Quaternion(x, -y, -z, w),
  }));
  return [...left, ...right];
}

export class Rig {
  /** Parents come before their children. */
  constructor(readonly bones: readonly Bone[]) {}

  bone(name: string): Bone {
    return required(
      this.bones.find((each) => each.name === name),
      `the bone ${name}`,
    );
  }

  position(name: string): Vector3 {
    return this.bone(name).position.clone();
  }

  matrix(name: string): Matrix4 {
    const { position, frame } = this.bone(name);
    return new Matrix4().compose(position, frame, new Vector3(1, 1, 1));
  }

  /** A bone's place in its parent's frame, once it is shifted in the model's space. */
  translation(name: string, shift = new Vector3()): Vector3 {
    const { parent } = this.bone(name);
    const place = this.position(name).add(shift);
    return parent ? place.applyMatrix4(this.matrix(parent).invert()) : place;
  }

  /** A bone's rotation at rest, in its parent's frame. */
  rotation(name: string): Quaternion {
    const { parent, frame } = this.bone(name);
    return parent ? this.bone(parent).frame.clone().invert().multiply(frame) : frame.clone();
  }
}

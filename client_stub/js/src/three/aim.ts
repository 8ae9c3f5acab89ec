// Turns the head and bends the back, on top of whatever the clips have posed.
import { Euler, MathUtils, type Object3D, Quaternion } from "three";

const easePerSecond = 10;
const [turn, share, frame, euler] = [
  new Quaternion(),
  new Quaternion(),
  new Quaternion(),
  new Euler(),
];

// `by` is in the body's frame, so it does not matter which way a rig's bones point.
function rotate(bone: Object3D, by: Quaternion, body: Object3D | null): void {
  frame.identity();
  for (let above = bone.parent; above && above !== body; above = above.parent) {
    frame.premultiply(above.quaternion);
  }
  bone.quaternion.premultiply(frame).premultiply(by).premultiply(frame.invert());
}

export class Aim {
  #pitch = 0;
  #yaw = 0;
  #stoop = 0;
  readonly #posed: [Object3D, Quaternion][];

  constructor(
    private readonly skeleton: Object3D,
    private readonly head: Object3D[],
    private readonly back: Object3D | undefined,
  ) {
    this.#posed = (back ? [back, ...head] : head).map((bone) => [bone, bone.quaternion.clone()]);
  }

  /** A mixer writes a bone only when its clip moves it, so the last aim must be taken off first. */
  undo(): void {
    for (const [bone, posed] of this.#posed) bone.quaternion.copy(posed);
  }

  /** Degrees up, left and forwards. */
  apply(pitch: number, yaw: number, stoop: number, seconds: number): void {
    for (const [bone, posed] of this.#posed) posed.copy(bone.quaternion);
    const ease = (from: number, degrees: number) =>
      MathUtils.damp(from, MathUtils.degToRad(degrees), easePerSecond, seconds);
    this.#pitch = ease(this.#pitch, pitch);
    this.#yaw = ease(this.#yaw, yaw);
    this.#stoop = ease(this.#stoop, stoop);
    const body = this.skeleton.parent;
    if (this.back) rotate(this.back, turn.setFromEuler(euler.set(this.#stoop, 0, 0)), body);
    turn.setFromEuler(euler.set(-this.#pitch, this.#yaw, 0, "YXZ"));
    share.identity().slerp(turn, 1 / Math.max(this.head.length, 1));
    for (const bone of this.head) rotate(bone, share, body);
  }
}

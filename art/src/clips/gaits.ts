// A planted foot moves back at exactly the clip's native speed, so it does not slide at rate 1.

import { MathUtils } from "three";
import { wave } from "../maths.js";
import { STANDING, type Change, type Foot, type Hand, type Motion } from "./pose.js";

/** The native speeds of the packs, which are also the defaults, in metres a second. */
export const WALK_SPEED = 0.975;
export const RUN_SPEED = 5.36;
const SPRINT_SPEED = 8.25;
const CROUCH_SPEED = 1;

export interface Stride {
  readonly speed: number;
  readonly seconds: number;
  /** The share of a cycle that a foot is on the ground. */
  readonly planted: number;
  readonly lift: number;
}

/** How far ahead and how high a foot is. It lands at phase 0. `swing` is 0 while it is planted. */
export function step({ speed, seconds, planted, lift }: Stride, phase: number) {
  const at = MathUtils.euclideanModulo(phase, 1);
  const reach = (speed * seconds * planted) / 2;
  if (at <= planted) return { ahead: reach * (1 - (2 * at) / planted), up: 0, swing: 0 };
  const swing = (at - planted) / (1 - planted);
  return { ahead: -reach * Math.cos(Math.PI * swing), up: lift * wave(swing / 2), swing };
}

interface Gait extends Stride {
  /** How low the hips are, and how far they rise as a leg passes under them. */
  readonly sink: number;
  readonly bob: number;
  readonly lean: number;
  /** The arm, as it swings from -1 behind to 1 ahead. */
  readonly arm: (swing: number) => Hand;
}

function gait(style: Gait, change: Change = {}): Motion {
  const { seconds, planted, sink, bob, lean, arm } = style;
  const foot = (phase: number): Foot => {
    const { ahead, up, swing } = step(style, phase);
    const heel = MathUtils.smoothstep(-ahead, 0.12, 0.45);
    return [0, up + 0.09 * heel, ahead, 45 * heel + 12 * wave(swing), 3];
  };
  return {
    seconds,
    strides: true,
    at(phase) {
      const swing = wave(phase + 0.25 + (0.6 - planted) / 3);
      return {
        ...STANDING,
        hips: [0.012 * wave(phase), -sink + bob * wave(2 * phase - planted + 0.25), 0],
        tilt: [lean / 2, -5 * swing, 0],
        spine: [lean / 2, (9 + lean / 2) * swing, 0],
        head: [-0.7 * lean, -(4 + lean / 2) * swing, 0],
        left: arm(-swing),
        right: arm(swing),
        leftFoot: foot(phase),
        rightFoot: foot(phase + 0.5),
        ...change,
      };
    },
  };
}

const pumping = (s: number): Hand => [0.14, -0.52 + 0.17 * s, 0.2 + 0.42 * s, 15, 0, 20];

const WALKING: Gait = {
  ...{ speed: WALK_SPEED, seconds: 1.1, planted: 0.58, lift: 0.07 },
  ...{ sink: 0.04, bob: 0.022, lean: 3 },
  arm: (s) => [0.2, -0.9 + 0.03 * s, 0.1 + 0.27 * s, 10, 0, 10],
};

export const walk = gait(WALKING);
export const carry = gait(WALKING, {
  spine: [-5, 0, 0],
  head: [3, 0, 0],
  left: [0.05, -0.55, 0.65, 15, -30, 0],
  right: [0.05, -0.55, 0.65, 15, -30, 0],
});
export const run = gait({
  ...{ speed: RUN_SPEED, seconds: 0.64, planted: 0.25, lift: 0.3 },
  ...{ sink: 0.08, bob: -0.03, lean: 14, arm: pumping },
});
export const sprint = gait({
  ...{ speed: SPRINT_SPEED, seconds: 0.54, planted: 0.21, lift: 0.4 },
  ...{ sink: 0.1, bob: -0.03, lean: 26, arm: (s) => pumping(1.3 * s) },
});
export const sneak = gait({
  ...{ speed: CROUCH_SPEED, seconds: 1, planted: 0.6, lift: 0.08 },
  ...{ sink: 0.33, bob: 0.012, lean: 44 },
  arm: (s) => [0.2, -0.5, 0.55 + 0.15 * s, 20, 0, 20],
});

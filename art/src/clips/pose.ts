// A pose says where the hips, hands and feet go, and the limbs follow. So it suits any two-legged body.

import { MathUtils } from "three";
import { between, mix, type Triple } from "../maths.js";

/**
 * The wrist, in arm's lengths from the shoulder as the chest sees it. Then degrees: the elbow swings
 * out, the palm turns down, and what the hand holds tips towards the fingers.
 */
export type Hand = readonly [
  out: number,
  up: number,
  ahead: number,
  elbow: number,
  twist: number,
  tip: number,
];

/** The ankle, in a human's metres from its rest. Then degrees: the toes dip, and the knee swings out. */
export type Foot = readonly [out: number, up: number, ahead: number, dip: number, knee: number];

export interface Pose {
  /** A human's metres from rest: left, up and ahead. */
  readonly hips: Triple;
  /** The pitch, yaw and roll of the hips, and then of the spine and the head upon them. */
  readonly tilt: Triple;
  readonly spine: Triple;
  readonly head: Triple;
  readonly left: Hand;
  readonly right: Hand;
  readonly leftFoot: Foot;
  readonly rightFoot: Foot;
}

export type Change = Partial<Pose>;

export interface Motion {
  readonly seconds: number;
  /** It covers ground, so shorter legs must play it faster to keep its speed. */
  readonly strides?: boolean;
  readonly at: (phase: number) => Pose;
}

export const hands = (hand: Hand) => ({ left: hand, right: hand });
export const feet = (foot: Foot) => ({ leftFoot: foot, rightFoot: foot });

export const STANDING: Pose = {
  hips: [0, -0.012, 0],
  tilt: [0, 0, 0],
  spine: [0, 0, 0],
  head: [0, 0, 0],
  ...hands([0.2, -0.93, 0.14, 10, 0, 10]),
  ...feet([0.02, 0, 0.02, 0, 6]),
};

function blend(from: Pose, to: Pose, share: number): Pose {
  const keys = Object.keys(from) as (keyof Pose)[];
  const entries = keys.map((key) => [key, mix<readonly number[]>(from[key], to[key], share)]);
  return Object.fromEntries(entries) as Pose;
}

/** Eases through poses, each at a phase from 0 to 1. A pose changes `base`. */
export function keyed(seconds: number, base: Change, ...keys: [number, Change][]): Motion {
  const stops = keys.map(([phase, key]) => [phase, { ...STANDING, ...base, ...key }] as const);
  return {
    seconds,
    at(phase) {
      const [from, to, share] = between(stops, phase);
      return blend(from[1], to[1], MathUtils.smoothstep(share, 0, 1));
    },
  };
}

/** Passes evenly through changes to `base`, and back to the first. */
export function cycle(seconds: number, base: Change, ...changes: Change[]): Motion {
  const round = [...changes, ...changes.slice(0, 1)];
  return keyed(seconds, base, ...round.map((c, i): [number, Change] => [i / changes.length, c]));
}

/** Leaves standing, passes evenly through changes to `base`, and stands again. */
export function gesture(seconds: number, base: Change, ...changes: Change[]): Motion {
  return cycle(seconds, base, STANDING, ...changes);
}

export function held(pose: Change): Motion {
  const { spine, head } = { ...STANDING, ...pose };
  const breathingIn: Change = {
    spine: [spine[0] - 2.5, spine[1], spine[2]],
    head: [head[0] + 1.5, head[1], head[2]],
  };
  return cycle(3, pose, {}, breathingIn);
}

export function passage(seconds: number, ...poses: Change[]): Motion {
  return keyed(seconds, {}, ...poses.map((p, i): [number, Change] => [i / (poses.length - 1), p]));
}

import { Euler, MathUtils, Matrix4, Quaternion, Vector3 } from "three";

export type Triple = readonly [number, number, number];

export const X: Triple = [1, 0, 0];
export const Y: Triple = [0, 1, 0];
export const Z: Triple = [0, 0, 1];

export const radians = (degrees: number) => MathUtils.degToRad(degrees);
export const vector = (triple: Triple) => new Vector3(...triple);

/** A sine of period 1. */
export const wave = (phase: number) => Math.sin(2 * Math.PI * phase);

/** Degrees: pitch leans forwards, yaw turns left, and roll leans right. */
export function rotation([pitch, yaw, roll]: Triple, share = 1): Quaternion {
  const angle = (degrees: number) => radians(degrees * share);
  return new Quaternion().setFromEuler(new Euler(angle(pitch), angle(yaw), angle(roll), "YXZ"));
}

export function about(axis: Vector3, degrees: number): Quaternion {
  return new Quaternion().setFromAxisAngle(axis.clone().normalize(), radians(degrees));
}

/** The frame whose Y is `y`, with its Z as near to `z` as that allows. */
export function frame(y: Vector3, z: Vector3): Quaternion {
  const along = y.clone().normalize();
  const across = along.clone().cross(z).normalize();
  const basis = new Matrix4().makeBasis(across, along, across.clone().cross(along));
  return new Quaternion().setFromRotationMatrix(basis);
}

export function mix<Row extends readonly number[]>(from: Row, to: Row, share: number): Row {
  return from.map((value, i) => MathUtils.lerp(value, to[i] ?? 0, share)) as unknown as Row;
}

/** The two stops around `at`, and how far it is from the first to the second. */
export function between<Stop extends readonly [number, ...unknown[]]>(
  stops: readonly Stop[],
  at: number,
): [Stop, Stop, number] {
  const next = stops.findIndex(([place]) => place > at);
  const to = required(stops.at(next), "a stop");
  const from = next < 0 ? to : (stops[next - 1] ?? to);
  return [from, to, MathUtils.inverseLerp(from[0], to[0], at)];
}

export function required<Value>(value: Value | null | undefined, what: string): Value {
  if (value === null || value === undefined) throw new Error(`${what} is missing`);
  return value;
}

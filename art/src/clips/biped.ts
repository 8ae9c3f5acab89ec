import { Quaternion, Vector3 } from "three";
import { about, required, rotation, vector, X, Y, Z } from "../maths.js";
import { bake, Posing, type Clip, type Limb } from "../posing.js";
import { twin, type Rig } from "../rig.js";
import type { Foot, Hand, Motion, Pose } from "./pose.js";

/** The two bones of a limb and its hand or foot; or one stiff bone and its length. */
type Chain = readonly [string, string, string] | readonly [string, number];

/** Which bone is what. The limbs are the left ones. At rest, jointed arms are held out sideways. */
export interface Biped {
  readonly rig: Rig;
  readonly hips: string;
  readonly spine: readonly string[];
  readonly neck: readonly string[];
  readonly arm: Chain;
  readonly leg: Chain;
}

const HUMAN_LEG = 0.885;
const DOWN = new Vector3(0, -1, 0);
const BACK = new Vector3(0, 0, -1);

type Side = 1 | -1;

export function perform(biped: Biped, motions: Record<string, Motion>): Record<string, Clip> {
  const size = limbOf(biped.rig, biped.leg, 1, vector(Z)).length / HUMAN_LEG;
  return Object.fromEntries(
    Object.entries(motions).map(([name, { seconds, strides, at }]) => [
      name,
      bake(strides ? seconds * size : seconds, (phase) => strike(biped, size, at(phase))),
    ]),
  );
}

function strike(biped: Biped, size: number, pose: Pose): Posing {
  const posing = new Posing(biped.rig, biped.hips, vector(pose.hips).multiplyScalar(size));
  posing.turn(biped.hips, rotation(pose.tilt));
  for (const name of biped.spine) posing.bend(name, rotation(pose.spine, 1 / biped.spine.length));
  for (const name of biped.neck) posing.bend(name, rotation(pose.head, 1 / biped.neck.length));
  placeHand(posing, biped, 1, pose.left);
  placeHand(posing, biped, -1, pose.right);
  placeFoot(posing, biped, size, 1, pose.leftFoot);
  placeFoot(posing, biped, size, -1, pose.rightFoot);
  return posing;
}

function placeHand(posing: Posing, biped: Biped, side: Side, hand: Hand): void {
  const [out, up, ahead, elbow, twist, tip] = hand;
  const arm = limbOf(biped.rig, biped.arm, side, BACK);
  const chest = posing.turnOf(required(biped.spine.at(-1), "a spine"));
  const line = new Vector3(side * out, up, ahead).multiplyScalar(arm.length);
  const pole = swung(BACK, line, side * elbow).applyQuaternion(chest);
  posing.reach(arm, line.applyQuaternion(chest).add(posing.positionOf(arm.bones[0])), pole);
  if (!arm.tip) return;
  posing.bend(arm.tip, about(vector(X), twist).multiply(about(vector(Y), side * tip)));
}

function placeFoot(posing: Posing, biped: Biped, size: number, side: Side, foot: Foot): void {
  const [out, up, ahead, dip, knee] = foot;
  const leg = limbOf(biped.rig, biped.leg, side, vector(Z));
  const hips = posing.turnOf(biped.hips);
  const target = new Vector3(side * out, up, ahead).multiplyScalar(size).add(leg.end);
  const line = target.clone().sub(posing.positionOf(leg.bones[0]));
  line.applyQuaternion(hips.clone().invert());
  posing.reach(leg, target, swung(leg.pole, line, -side * knee).applyQuaternion(hips));
  if (leg.tip) posing.turn(leg.tip, rotation([dip, side * knee, 0]));
}

/** Where a hanging limb's joint points once the limb is swung onto `line`, and turned about it. */
function swung(pole: Vector3, line: Vector3, degrees: number): Vector3 {
  const swing = new Quaternion().setFromUnitVectors(DOWN, line.clone().normalize());
  return pole.clone().applyQuaternion(swing).applyQuaternion(about(line, degrees));
}

function limbOf(rig: Rig, chain: Chain, side: Side, pole: Vector3) {
  const named = (name: string) => (side === 1 ? name : twin(name));
  const root = named(chain[0]);
  const tip = chain.length === 3 ? named(chain[2]) : null;
  const limb: Limb =
    chain.length === 3
      ? { bones: [root, named(chain[1])], end: rig.position(named(chain[2])), pole }
      : { bones: [root], end: rig.position(root).addScaledVector(DOWN, chain[1]), pole };
  return { ...limb, tip, length: limb.end.distanceTo(rig.position(root)) };
}

// Four-legged bodies, drawn at the size of a horse or a wolf from one plan.

import { MathUtils, Vector3 } from "three";
import { RUN_SPEED, step, WALK_SPEED, type Stride } from "../clips/gaits.js";
import type { Model } from "../gltf.js";
import { rotation, vector, wave, type Triple } from "../maths.js";
import { GOLD, INK, IVORY, LEATHER, RED } from "../paints.js";
import { bake, Posing, type Clip } from "../posing.js";
import { bone, paired, Rig } from "../rig.js";
import { ball, loft, rod, spike, type Ring } from "../shapes.js";
import { along, mirrored, paint, skinned, type Paint, type Surface } from "../surface.js";

export const BEAST_AIMS = { head: ["Neck", "Head"], upper: "Neck" };

interface Plan {
  /** Where the left foreleg joins the body. The other three mirror it. */
  readonly shoulder: Triple;
  readonly neck: Triple;
  readonly head: Triple;
  readonly tail: Triple;
}

interface Attitude {
  readonly shift?: Triple;
  readonly body?: Triple;
  readonly neck?: number;
  readonly head?: number;
  readonly tail?: Triple;
  /** How far a foot is from its rest. Without this, the legs go stiffly with the body. */
  readonly foot?: (leg: number) => { ahead: number; up: number };
}

const LEGS = ["Fore.L", "Fore.R", "Hind.L", "Hind.R"];
const planted = () => ({ ahead: 0, up: 0 });

class Beast {
  readonly rig: Rig;

  constructor(private readonly plan: Plan) {
    const [x, y, z] = plan.shoulder;
    this.rig = new Rig([
      bone("Body", null, [0, y, 0]),
      bone("Neck", "Body", plan.neck),
      bone("Head", "Neck", plan.head),
      bone("Tail", "Body", plan.tail),
      ...paired(
        bone("Fore.L", "Body", [x, y, z]),
        bone("LowerFore.L", "Fore.L", [x, y / 2, z]),
        bone("Hind.L", "Body", [x, y, -z]),
        bone("LowerHind.L", "Hind.L", [x, y / 2, -z]),
      ),
    ]);
  }

  legs(coat: Paint, feet: Paint, radius: number): Surface[] {
    const [x, y, z] = this.plan.shoulder;
    const leg = (name: string, ahead: number, haunch: number) => {
      const ring = (up: number, size: number): Ring => [
        up * y,
        radius * size,
        radius * size ** 1.3,
        0,
      ];
      const rings = [
        ring(0.08, 0.9),
        ring(0.42, 0.9),
        ring(0.56, 1.1),
        ring(0.95, haunch),
        ring(1.2, 1),
      ];
      const weights = along(
        "y",
        [0.42 * y, `Lower${name}`],
        [0.56 * y, name],
        [0.95 * y, name],
        [1.2 * y, "Body"],
      );
      const foot = rod([x, 0, ahead + radius / 4], [x, 0.1 * y, ahead], 1.35 * radius, radius);
      return [
        skinned(coat, weights, loft(rings).translate(x, 0, ahead)),
        skinned(feet, `Lower${name}`, foot),
      ];
    };
    return mirrored(...leg("Fore.L", z, 1.7), ...leg("Hind.L", -z, 2.1));
  }

  clip(seconds: number, at: (phase: number) => Attitude): Clip {
    return bake(seconds, (phase) => {
      const { shift, body, neck = 0, head = 0, tail, foot } = at(phase);
      const posing = new Posing(this.rig, "Body", vector(shift ?? [0, 0, 0]))
        .bend("Body", rotation(body ?? [0, 0, 0]))
        .bend("Neck", rotation([neck, 0, 0]))
        .bend("Head", rotation([head, 0, 0]))
        .bend("Tail", rotation(tail ?? [0, 12 * wave(phase), 0]));
      if (!foot) return posing;
      LEGS.forEach((name, leg) => {
        const { ahead, up } = foot(leg);
        const end = this.rig.position(name).setY(0);
        const pole = new Vector3(0, 0, leg < 2 ? 1 : -1);
        const target = new Vector3(0, up, ahead).add(end);
        posing.reach({ bones: [name, `Lower${name}`], end, pole }, target, pole);
      });
      return posing;
    });
  }

  /** `landings` are the phases at which the four feet land. */
  gait(stride: Stride, landings: number[], rocking: number): Clip {
    const height = this.plan.shoulder[1];
    const reach = (stride.speed * stride.seconds * stride.planted) / 2;
    const sink = height - Math.sqrt(height ** 2 - reach ** 2);
    return this.clip(stride.seconds, (phase) => ({
      shift: [0, -sink, 0],
      body: [rocking * wave(phase), 0, 0],
      neck: 3 * rocking + 3 * wave(2 * phase),
      tail: [5 * rocking, 10 * wave(phase), 0],
      foot: (leg) => step(stride, phase - (landings[leg] ?? 0)),
    }));
  }
}

/** A skin over rings along Z, each of which gives its place, width, depth and height. */
function barrel(...rings: Ring[]) {
  return loft(rings.map(([z, width, depth, y]) => [z, width, depth, -y])).rotateX(Math.PI / 2);
}

const GALLOPING = [0, 0.12, 0.5, 0.62];

export function wolf(): Model {
  const [fur, pale] = [paint("fixed_fur", "#747880"), paint("fixed_pale", "#cfcdc6")];
  const beast = new Beast({
    shoulder: [0.09, 0.46, 0.28],
    neck: [0, 0.56, 0.3],
    head: [0, 0.68, 0.5],
    tail: [0, 0.58, -0.4],
  });
  const Base = [
    skinned(
      fur,
      "Body",
      barrel(
        [-0.44, 0.05, 0.05, 0.55],
        [-0.33, 0.125, 0.125, 0.53],
        [-0.1, 0.11, 0.11, 0.54],
        [0.2, 0.15, 0.17, 0.52],
        [0.4, 0.09, 0.11, 0.53],
      ),
    ),
    skinned(fur, "Neck", rod([0, 0.54, 0.26], [0, 0.69, 0.52], 0.15, 0.1)),
    skinned(pale, "Neck", ball([0, 0.52, 0.39], [0.1, 0.13, 0.09])),
    skinned(
      fur,
      "Head",
      ball([0, 0.7, 0.55], [0.11, 0.1, 0.115]),
      rod([0, 0.69, 0.6], [0, 0.67, 0.77], 0.058, 0.032),
    ),
    skinned(pale, "Head", rod([0, 0.645, 0.58], [0, 0.635, 0.75], 0.05, 0.022)),
    skinned(INK, "Head", ball([0, 0.68, 0.775], 0.022)),
    skinned(fur, "Tail", rod([0, 0.58, -0.4], [0, 0.45, -0.62], 0.03, 0.062)),
    skinned(pale, "Tail", spike([0, 0.45, -0.62], [0, 0.35, -0.77], 0.062)),
    ...mirrored(
      skinned(fur, "Head", spike([0.06, 0.76, 0.52], [0.085, 0.89, 0.51], 0.042)),
      skinned(GOLD, "Head", ball([0.055, 0.735, 0.635], 0.016)),
      skinned(IVORY, "Head", spike([0.026, 0.66, 0.74], [0.028, 0.62, 0.745], 0.008)),
    ),
    ...beast.legs(fur, pale, 0.03),
  ];
  const clips = {
    Idle: beast.clip(2, (phase) => ({ neck: 3 * wave(phase), foot: planted })),
    Trot: beast.gait(
      { speed: WALK_SPEED, seconds: 0.6, planted: 0.5, lift: 0.07 },
      [0, 0.5, 0.5, 0],
      0,
    ),
    Lope: beast.gait({ speed: RUN_SPEED, seconds: 0.4, planted: 0.22, lift: 0.13 }, GALLOPING, 6),
    Bite: beast.clip(0.7, (phase) => {
      const lunge = wave(phase / 2) ** 4;
      const shift: Triple = [0, -0.08 * wave(phase / 2), 0.2 * lunge];
      return { shift, neck: 30 * lunge, head: -25 * wave(phase), foot: planted };
    }),
    Die: beast.clip(0.9, (phase) => {
      const fallen = MathUtils.smoothstep(phase, 0, 0.8);
      const [shift, body]: [Triple, Triple] = [
        [0, -0.32 * fallen ** 2, 0],
        [0, 0, 88 * fallen],
      ];
      return { shift, body, neck: 25 * fallen, tail: [0, 0, 0] };
    }),
  };
  return { rig: beast.rig, meshes: { Base }, clips };
}

export function horse(): Model {
  const [coat, mane] = [paint("fixed_coat", "#96592f"), paint("fixed_mane", "#33241c")];
  const beast = new Beast({
    shoulder: [0.14, 0.85, 0.46],
    neck: [0, 0.98, 0.52],
    head: [0, 1.52, 0.9],
    tail: [0, 1.1, -0.7],
  });
  const Base = [
    skinned(
      coat,
      "Body",
      barrel(
        [-0.75, 0.08, 0.09, 1],
        [-0.66, 0.2, 0.2, 0.98],
        [-0.42, 0.25, 0.25, 0.96],
        [0, 0.235, 0.25, 0.92],
        [0.48, 0.235, 0.27, 0.95],
        [0.72, 0.11, 0.15, 0.97],
      ),
    ),
    skinned(
      RED,
      "Body",
      loft(
        [
          [-0.28, 0.26, 0.268, -0.94],
          [0.28, 0.25, 0.272, -0.935],
        ],
        { gap: 190 },
      ).rotateX(Math.PI / 2),
    ),
    skinned(
      LEATHER,
      "Body",
      ball([0, 1.19, 0], [0.17, 0.045, 0.24]),
      ball([0, 1.22, 0.2], 0.05),
      ball([0, 1.21, -0.2], [0.13, 0.06, 0.05]),
    ),
    skinned(coat, "Neck", rod([0, 0.98, 0.5], [0, 1.54, 0.9], 0.21, 0.11).scale(0.75, 1, 1)),
    skinned(mane, "Neck", rod([0, 1.17, 0.4], [0, 1.63, 0.83], 0.08).scale(0.45, 1, 1)),
    skinned(
      coat,
      "Head",
      ball([0, 1.53, 0.94], [0.1, 0.125, 0.14]),
      rod([0, 1.52, 0.97], [0, 1.34, 1.24], 0.1, 0.066),
    ),
    skinned(mane, "Head", ball([0, 1.335, 1.245], 0.069)),
    skinned(
      mane,
      "Tail",
      rod([0, 1.1, -0.7], [0, 0.9, -0.88], 0.035, 0.075),
      spike([0, 0.92, -0.875], [0, 0.38, -0.92], 0.078),
    ),
    ...mirrored(
      skinned(coat, "Head", spike([0.055, 1.61, 0.89], [0.075, 1.76, 0.88], 0.034)),
      skinned(INK, "Head", ball([0.085, 1.55, 1.02], 0.02)),
    ),
    ...beast.legs(coat, mane, 0.048),
  ];
  const clips = {
    Graze: beast.clip(6, (phase) => {
      const lowered = MathUtils.smoothstep(wave(phase / 2), 0.3, 0.8);
      return { neck: 92 * lowered, head: (3 * wave(8 * phase) - 48) * lowered, foot: planted };
    }),
    Walk: beast.gait(
      { speed: WALK_SPEED, seconds: 1, planted: 0.6, lift: 0.1 },
      [0, 0.5, 0.75, 0.25],
      0,
    ),
    Gallop: beast.gait(
      { speed: RUN_SPEED, seconds: 0.55, planted: 0.25, lift: 0.25 },
      GALLOPING,
      4,
    ),
  };
  return { rig: beast.rig, meshes: { Base }, clips };
}

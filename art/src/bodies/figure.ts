// The flesh of a two-legged body. Skin and clothes are the same shapes, cut to length and padded.

import { MathUtils, Matrix4, Quaternion, Vector3 } from "three";
import type { Biped } from "../clips/biped.js";
import { required } from "../maths.js";
import { twin } from "../rig.js";
import { ball, loft, rod, span, type Ring } from "../shapes.js";
import { along, mirrored, moved, skinned } from "../surface.js";
import type { Paint, Surface, Weights } from "../surface.js";

export interface Jointed extends Biped {
  readonly arm: readonly [string, string, string];
  readonly leg: readonly [string, string, string];
}

export interface Build {
  /** In the model's space, from the crotch to the neck. */
  readonly torso: readonly Ring[];
  /** Thicknesses, as shares of a man's. */
  readonly arms: number;
  readonly hands: number;
  readonly legs: number;
  readonly feet: number;
  /** The middle of the skull, and its radius. */
  readonly skull: readonly [y: number, z: number, radius: number];
}

// Along a limb, 0 is its root, 0.5 its joint and 1 its end.
const ARM: Ring[] = [
  [-0.115, 0.015, 0.015, 0],
  [-0.09, 0.04, 0.04, 0],
  [-0.05, 0.055, 0.056, 0],
  [0, 0.062, 0.063, 0],
  [0.1, 0.063, 0.064, 0],
  [0.4, 0.047, 0.048, 0],
  [0.5, 0.043, 0.044, 0],
  [0.62, 0.046, 0.048, 0],
  [1, 0.029, 0.033, 0],
];
const LEG: Ring[] = [
  [-0.06, 0.05, 0.06, 0],
  [0.06, 0.082, 0.095, 0],
  [0.2, 0.082, 0.09, 0],
  [0.43, 0.06, 0.064, 0],
  [0.5, 0.056, 0.06, 0],
  [0.62, 0.06, 0.066, 0],
  [0.92, 0.038, 0.042, 0],
  [1.02, 0.038, 0.042, 0],
];

export class Figure {
  readonly trunkWeights: Weights;
  readonly armWeights: Weights;
  readonly legWeights: Weights;
  readonly headBone: string;

  constructor(
    readonly biped: Jointed,
    readonly build: Build,
  ) {
    const { hips, spine, neck, arm, leg } = biped;
    const chest = required(spine.at(-1), "a spine");
    const [shoulder, elbow, wrist] = [this.at(arm[0]).x, this.at(arm[1]).x, this.at(arm[2]).x];
    const [hip, knee, ankle] = [this.at(leg[0]).y, this.at(leg[1]).y, this.at(leg[2]).y];
    const soft = (hip - ankle) / 16;
    this.headBone = required(neck.at(-1), "a head");
    const trunk = along(
      "y",
      ...[hips, ...spine].map((name) => [this.at(name).y + soft, name] as const),
    );
    // The seat bends with the legs as a skirt does, or it would show through one.
    this.trunkWeights = (point) => (point.y < hip + soft ? this.skirtWeights : trunk)(point);
    this.armWeights = along(
      "x",
      [shoulder - 5 * soft, chest],
      [shoulder, arm[0]],
      [elbow - soft, arm[0]],
      [elbow + soft, arm[1]],
      [wrist, arm[1]],
    );
    this.legWeights = along(
      "y",
      [knee - soft, leg[1]],
      [knee + soft, leg[0]],
      [hip - 2 * soft, leg[0]],
      [hip + soft, hips],
    );
  }

  at(bone: string): Vector3 {
    return this.biped.rig.position(bone);
  }

  /** The height of a place on the torso, where 0 is the crotch and 1 the neck. */
  height(share: number): number {
    const { torso } = this.build;
    return MathUtils.lerp(torso[0]?.[0] ?? 0, torso.at(-1)?.[0] ?? 0, share);
  }

  /** The torso's outline at a place on it. */
  girth(share: number, pad = 0): Ring {
    const y = this.height(share);
    return required(span(this.build.torso, y, y, pad)[0], "a ring");
  }

  trunk(paint: Paint, from: number, to: number, pad = 0, gap = 0): Surface {
    const rings = span(this.build.torso, this.height(from), this.height(to), pad);
    return skinned(paint, this.trunkWeights, loft(rings, { sides: 16, gap }));
  }

  collar(paint: Paint, pad: number): Surface {
    const [y, width, depth, z] = this.girth(1, pad);
    const rings = [
      this.girth(0.975, pad),
      this.girth(1, pad),
      [y + 0.02, width - 0.01, depth - 0.006, z + 0.004] as const,
    ];
    return skinned(paint, this.trunkWeights, loft(rings, { sides: 16 }));
  }

  /** Something small on the middle of the torso's front. */
  stud(paint: Paint, share: number, pad: number, radius: number): Surface {
    const [y, , depth, z] = this.girth(share, pad);
    return skinned(paint, this.trunkWeights, ball([0, y, z + depth], [radius, radius, radius / 2]));
  }

  arms(paint: Paint, from = -1, to = 1, pad = 0): Surface[] {
    return this.sleeves(paint, span(thick(ARM, this.build.arms), from, to, pad));
  }

  /** Rings along both arms. */
  sleeves(paint: Paint, rings: readonly Ring[]): Surface[] {
    const [shoulder, wrist] = [this.at(this.biped.arm[0]), this.at(this.biped.arm[2])];
    const shape = loft(rings)
      .scale(1, wrist.x - shoulder.x, 1)
      .rotateZ(-Math.PI / 2)
      .translate(...shoulder.toArray());
    return mirrored(skinned(paint, this.armWeights, shape));
  }

  legs(paint: Paint, from = -1, to = 2, pad = 0): Surface[] {
    const [hip, ankle] = [this.at(this.biped.leg[0]), this.at(this.biped.leg[2])];
    const rings = span(thick(LEG, this.build.legs), from, to, pad).map(
      ([share, width, depth]): Ring => {
        const { y, z } = hip.clone().lerp(ankle, share);
        return [y, width, depth, MathUtils.lerp(hip.z, z, Math.max(0, share))];
      },
    );
    return mirrored(skinned(paint, this.legWeights, loft(rings.reverse()).translate(hip.x, 0, 0)));
  }

  /** Loose fists, which look right both empty and around a grip. */
  hands(paint: Paint, pad = 0): Surface[] {
    const size = this.build.hands + 20 * pad;
    const wrist = this.biped.arm[2];
    const shapes = [
      ball([0.062, -0.008, 0], [0.069, 0.036, 0.046]),
      rod([-0.015, 0, 0], [0.04, -0.004, 0], 0.026, 0.03),
      rod([0.03, -0.012, 0.025], [0.085, -0.03, 0.052], 0.019, 0.014),
    ].map((shape) => shape.scale(size, size, size).translate(...this.at(wrist).toArray()));
    return mirrored(skinned(paint, wrist, ...shapes));
  }

  feet(paint: Paint, pad = 0, top = 0.115): Surface[] {
    const ankle = this.at(this.biped.leg[2]);
    const outline: Ring[] = [
      [0, 0.048, 0.12, 0.06],
      [0.035, 0.05, 0.122, 0.06],
      [0.06, 0.043, 0.09, 0.038],
      [0.09, 0.037, 0.05, 0.004],
      [0.115, 0.036, 0.041, 0],
    ];
    const size = this.build.feet;
    const shape = loft(span(outline, 0, top, pad)).scale(size, size, size);
    return mirrored(skinned(paint, this.biped.leg[2], shape.translate(ankle.x, 0, ankle.z)));
  }

  /** Cloth around both legs, which follows each on its own side. */
  readonly skirtWeights: Weights = (point) => {
    const spread = 0.7 * this.at(this.biped.leg[0]).x;
    const left = MathUtils.smoothstep(point.x, -spread, spread);
    return this.legWeights(point).flatMap(([bone, weight]) => [
      [bone, weight * left] as const,
      [twin(bone), weight * (1 - left)] as const,
    ]);
  };

  /** A skirt from the waist, or the stretch of it between two heights. */
  skirt(paint: Paint, hem: number, pad: number, top = Infinity): Surface {
    const [hip, knee] = [this.at(this.biped.leg[0]).y, this.at(this.biped.leg[1]).y];
    const [, width, depth, z] = this.girth(0.14);
    const hanging = [0.05, 0.3, 0.6, 0.88, 1, 1.12, 1.4, 1.62].map((share): Ring => {
      const flare = 1 - (share * knee) / hip;
      return [share * knee, width + 0.02 + 0.07 * flare, depth + 0.22 * flare * (flare - 0.4), z];
    });
    const folds = (y: number) => 0.065 * Math.max(0, 1 - y / hip);
    const rings = span(
      [...hanging, ...span(this.build.torso, this.height(0.14), this.height(0.33))],
      hem,
      top,
      pad,
    );
    return skinned(paint, this.skirtWeights, loft(rings, { sides: 48, open: true, folds }));
  }

  neck(paint: Paint): Surface {
    const [y, width, , z] = this.girth(1);
    const [top, ahead] = this.build.skull;
    const chest = required(this.biped.spine.at(-1), "a spine");
    const weights = along("y", [y - 0.03, chest], [top, this.headBone]);
    return skinned(paint, weights, rod([0, y - 0.03, z], [0, top, ahead - 0.02], 0.92 * width));
  }

  /** Puts on the head what was drawn around a skull of radius 0.125 at the origin. */
  onHead(...surfaces: Surface[]): Surface[] {
    const [y, z, radius] = this.build.skull;
    const size = new Vector3().setScalar(radius / 0.125);
    const place = new Matrix4().compose(new Vector3(0, y, z), new Quaternion(), size);
    return surfaces.map((surface) => ({
      ...moved(surface, place),
      influences: surface.influences.map(() => [[this.headBone, 1]]),
    }));
  }
}

function thick(rings: Ring[], by: number): Ring[] {
  return rings.map(([share, width, depth]) => [share, width * by, depth * by, 0]);
}

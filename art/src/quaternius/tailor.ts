import { Box3 } from "three";
import type { Rig } from "../rig.js";
import type { Ring } from "../shapes.js";
import { points, type Surface } from "../surface.js";

const TAPE = 0.02;

/** The ring at each height that just goes around some surfaces, so that clothes can be cut to fit. */
export function measure(surfaces: readonly Surface[], heights: number[]): Ring[] {
  const all = surfaces.flatMap(({ geometry }) => points(geometry));
  return heights.map((y) => {
    const near = all.filter((point) => Math.abs(point.y - y) < TAPE);
    const { min, max } = new Box3().setFromPoints(near);
    const [width, depth, z] = [max.x, (max.z - min.z) / 2, (max.z + min.z) / 2];
    const slack = near.reduce(
      (most, p) => Math.max(most, Math.hypot(p.x / width, (p.z - z) / depth)),
      1,
    );
    return [y, width * slack, depth * slack, z];
  });
}

/** Draws the arms in towards their bones. The outfits' sleeves were cut for a slighter body. */
export function slimArms(surface: Surface, rig: Rig, by: number): Surface {
  const shoulder = rig.position("upperarm_l");
  const slimmed = points(surface.geometry).map((point, corner) => {
    const pulls = (surface.influences[corner] ?? []).filter(([bone]) =>
      /^(upper|lower)arm/.test(bone),
    );
    const share = pulls.reduce(
      (sum, [bone, weight]) => sum + (bone.startsWith("upper") ? weight : weight / 2),
      0,
    );
    return point.lerp(shoulder.clone().setX(point.x), by * Math.sqrt(share));
  });
  return { ...surface, geometry: surface.geometry.clone().setFromPoints(slimmed) };
}

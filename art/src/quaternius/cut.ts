// A base body is one mesh, and a wardrobe needs one for each region that clothes can replace.

import { picked, type Surface } from "../surface.js";

const BONES = {
  head: /^(Head|neck)/,
  body: /^(spine|clavicle)/,
  arms: /^(upperarm|lowerarm|hand|thumb|index|middle|ring|pinky)/,
  thighs: /^(pelvis|thigh)/,
  calves: /^calf/,
  feet: /^(foot|ball)/,
};

export type Region = keyof typeof BONES;

/** Each triangle goes to the region whose bones pull hardest on it. */
export function cut(surfaces: readonly Surface[]): (...regions: Region[]) => Surface[] {
  const owned = surfaces.map((surface) => {
    const owners = Array.from({ length: surface.influences.length / 3 }, (_, triangle) => {
      const pulls = surface.influences.slice(3 * triangle, 3 * triangle + 3).flat();
      const sums = Object.entries(BONES).map(([region, bones]) => ({
        region,
        sum: pulls.reduce((sum, [bone, weight]) => sum + (bones.test(bone) ? weight : 0), 0),
      }));
      return sums.reduce((best, each) => (each.sum > best.sum ? each : best)).region as Region;
    });
    return { surface, owners };
  });
  return (...regions) =>
    owned.flatMap(({ surface, owners }) => {
      const corners = owners.flatMap((owner, triangle) =>
        regions.includes(owner) ? [3 * triangle, 3 * triangle + 1, 3 * triangle + 2] : [],
      );
      return corners.length > 0 ? [picked(surface, corners)] : [];
    });
}

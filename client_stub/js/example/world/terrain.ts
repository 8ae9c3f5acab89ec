import type { Rectangle, Zone } from "troupe-client";

/** How far a point is outside a rectangle, or 0. */
export function distanceOutside({ from, to }: Rectangle, x: number, z: number): number {
  return Math.hypot(Math.max(from[0] - x, 0, x - to[0]), Math.max(from[1] - z, 0, z - to[1]));
}

export function terrainAt(zone: Zone, x: number, z: number): "ground" | "wall" | "water" {
  if (distanceOutside(zone.bounds, x, z) > 0) return "wall";
  const areas = zone.areas.filter((area) => distanceOutside(area, x, z) === 0);
  return areas.at(-1)?.terrain ?? "ground";
}

export function measure({ from, to }: Rectangle) {
  return {
    x: (from[0] + to[0]) / 2,
    z: (from[1] + to[1]) / 2,
    width: to[0] - from[0],
    depth: to[1] - from[1],
  };
}

import { Triangle, Vector3, type BufferGeometry, type Matrix4 } from "three";
import { mergeGeometries, toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";
import { between, radians } from "./maths.js";
import { twin } from "./rig.js";

/** A material. Its name decides how a puppet tints it: see docs/art.md. */
export interface Paint {
  readonly name: string;
  readonly color: string;
  readonly finish?: "polished" | "glowing";
  readonly png?: Uint8Array;
}

export type Influences = readonly (readonly [bone: string, weight: number])[];
export type Weights = (point: Vector3) => Influences;

/** Loose triangles in one paint, with the influences of each corner. A piece has none. */
export interface Surface {
  readonly paint: Paint;
  readonly geometry: BufferGeometry;
  readonly influences: readonly Influences[];
}

export type Meshes = Readonly<Record<string, readonly Surface[]>>;

export function paint(name: string, color: string, finish?: Paint["finish"]): Paint {
  return { name, color, finish };
}

export function points(geometry: BufferGeometry): Vector3[] {
  const position = geometry.getAttribute("position");
  return Array.from({ length: position.count }, (_, i) =>
    new Vector3().fromBufferAttribute(position, i),
  );
}

const CREASE = radians(50);
// toCreasedNormals takes corners within a hundredth of a unit for one, which is too coarse in metres.
const MAGNIFIED = 100;

export function skinned(paint: Paint, on: string | Weights, ...shapes: BufferGeometry[]): Surface {
  const loose = shapes.map((shape) => {
    const large = shape.clone().deleteAttribute("uv").scale(MAGNIFIED, MAGNIFIED, MAGNIFIED);
    return toCreasedNormals(large, CREASE).scale(1 / MAGNIFIED, 1 / MAGNIFIED, 1 / MAGNIFIED);
  });
  const geometry = mergeGeometries(loose);
  const weights: Weights = typeof on === "string" ? () => [[on, 1]] : on;
  const corners = points(geometry);
  // A ring of no radius leaves triangles of no area, and those have no normal.
  const hasArea = (corner: number) => {
    const first = corner - (corner % 3);
    return (
      new Triangle().setFromPointsAndIndices(corners, first, first + 1, first + 2).getArea() > 1e-12
    );
  };
  return picked(
    { paint, geometry, influences: corners.map(weights) },
    [...corners.keys()].filter(hasArea),
  );
}

export function rigid(paint: Paint, ...shapes: BufferGeometry[]): Surface {
  return skinned(paint, () => [], ...shapes);
}

/** Weights that pass from bone to bone along an axis. The stops are in rising order. */
export function along(axis: "x" | "y" | "z", ...stops: (readonly [number, string])[]): Weights {
  return (point) => {
    const [from, to, share] = between(stops, point[axis]);
    return [
      [from[1], 1 - share],
      [to[1], share],
    ];
  };
}

export function moved(surface: Surface, by: Matrix4): Surface {
  return { ...surface, geometry: surface.geometry.clone().applyMatrix4(by) };
}

/** The surface made of these corners of another, three to a triangle. */
export function picked(surface: Surface, corners: number[]): Surface {
  return {
    paint: surface.paint,
    geometry: surface.geometry.clone().setIndex(corners).toNonIndexed(),
    influences: corners.map((corner) => surface.influences[corner] ?? []),
  };
}

/** Left-hand surfaces, followed by their reflections. */
export function mirrored(...left: Surface[]): Surface[] {
  const right = left.map((surface) => {
    const rewound = picked(surface, [...surface.influences.keys()].reverse());
    return {
      paint: surface.paint,
      geometry: rewound.geometry.scale(-1, 1, 1),
      influences: rewound.influences.map((all) => all.map(([b, w]) => [twin(b), w] as const)),
    };
  });
  return [...left, ...right];
}

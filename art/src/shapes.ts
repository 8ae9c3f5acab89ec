import {
  BoxGeometry,
  CylinderGeometry,
  ExtrudeGeometry,
  Quaternion,
  Shape,
  SphereGeometry,
  TorusGeometry,
  Vector2,
  type BufferGeometry,
} from "three";
import { between, mix, radians, required, vector, Y, type Triple } from "./maths.js";

/** An ellipse around the Y axis: its height, its two radii, and how far forwards it is. */
export type Ring = readonly [y: number, width: number, depth: number, z: number];

interface Lofting {
  readonly sides?: number;
  readonly open?: boolean;
  /** Degrees left out, around the front. */
  readonly gap?: number;
  /** How deep the folds of a hanging cloth are at a height, as a share of its radius. */
  readonly folds?: (y: number) => number;
}

/** A skin over rings, which are in rising order. */
export function loft(rings: readonly Ring[], options: Lofting = {}): BufferGeometry {
  const { sides = 12, gap = 0, open = gap > 0, folds = () => 0 } = options;
  const last = rings.length - 1;
  const arc = [radians(gap / 2), radians(360 - gap)] as const;
  const geometry = new CylinderGeometry(1, 1, last, sides, last, open, ...arc);
  const position = geometry.getAttribute("position");
  for (let i = 0; i < position.count; i++) {
    const [y, width, depth, z] = required(rings[Math.round(position.getY(i) + last / 2)], "a ring");
    const [across, ahead] = [position.getX(i), position.getZ(i)];
    const swell = 1 + folds(y) * Math.cos((Math.atan2(across, ahead) * sides) / 4);
    position.setXYZ(i, across * width * swell, y, ahead * depth * swell + z);
  }
  return geometry;
}

/** The stretch of some rings between two heights, grown by `pad` all round. */
export function span(rings: readonly Ring[], from: number, to: number, pad = 0): Ring[] {
  const at = (y: number) => mix(...between(rings, y));
  return [at(from), ...rings.filter(([y]) => y > from && y < to), at(to)].map(
    ([y, width, depth, z]) => [y, width + pad, depth + pad, z],
  );
}

/** A round shape from a flat list of heights, each followed by its radius. */
export function turned(...profile: number[]): BufferGeometry {
  const rings = pairs(profile).map(({ x: y, y: radius }): Ring => [y, radius, radius, 0]);
  return loft(rings, { sides: 16 });
}

/** A flat shape from a flat list of x and y. */
export function plate(thickness: number, ...outline: number[]): BufferGeometry {
  const options = { depth: thickness, bevelEnabled: false };
  return new ExtrudeGeometry(new Shape(pairs(outline)), options).translate(0, 0, -thickness / 2);
}

function pairs(numbers: number[]): Vector2[] {
  return Array.from({ length: numbers.length / 2 }, (_, i) =>
    new Vector2().fromArray(numbers, 2 * i),
  );
}

export function ball(at: Triple, radii: Triple | number): BufferGeometry {
  const size: Triple = typeof radii === "number" ? [radii, radii, radii] : radii;
  const sides = Math.max(...size) > 0.07 ? 14 : 8;
  return new SphereGeometry(1, sides, sides * 0.75).scale(...size).translate(...at);
}

/** The top of a ball, down to `degrees` from its pole, and tipped back by `back` degrees. */
export function dome(at: Triple, radii: Triple, degrees = 90, back = 0): BufferGeometry {
  return new SphereGeometry(1, 14, 6, 0, 2 * Math.PI, 0, radians(degrees))
    .rotateX(radians(-back))
    .scale(...radii)
    .translate(...at);
}

export function box(at: Triple, size: Triple): BufferGeometry {
  return new BoxGeometry(...size).translate(...at);
}

export function rod(from: Triple, to: Triple, radius: number, endRadius = radius): BufferGeometry {
  const line = vector(to).sub(vector(from));
  return new CylinderGeometry(endRadius, radius, line.length(), 8)
    .translate(0, line.length() / 2, 0)
    .applyQuaternion(new Quaternion().setFromUnitVectors(vector(Y), line.normalize()))
    .translate(...from);
}

export function spike(from: Triple, to: Triple, radius: number): BufferGeometry {
  return rod(from, to, radius, radius / 20);
}

/** A ring that lies flat, around the Y axis. */
export function hoop(y: number, radius: number, thickness: number): BufferGeometry {
  return new TorusGeometry(radius, thickness, 6, 16).rotateX(Math.PI / 2).translate(0, y, 0);
}

/** Copies of a shape, evenly around the Y axis. */
export function around(count: number, shape: BufferGeometry): BufferGeometry[] {
  return Array.from({ length: count }, (_, i) => shape.clone().rotateY((2 * Math.PI * i) / count));
}

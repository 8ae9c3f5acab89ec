// Builds scenery from coloured solids, merged into one mesh so that it costs one draw call.
import * as THREE from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Vec3 } from "troupe-client";

type Tint = THREE.ColorRepresentation;

const lit = new THREE.MeshLambertMaterial({ vertexColors: true, flatShading: true });

/** The same numbers from 0 to 1 for the same seed, so that everyone sees the same place. */
export function randomFrom(seed: string): () => number {
  let state = 7;
  for (let index = 0; index < seed.length; index++)
    state = (state * 31 + seed.charCodeAt(index)) | 0;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export function shade(color: Tint, amount: number): THREE.Color {
  return new THREE.Color(color).multiplyScalar(1 + amount);
}

/** Positions are of a solid's centre, in metres, and turns are radians about x, y and z. */
export class Shapes {
  readonly #solids: THREE.BufferGeometry[] = [];
  #frame = new THREE.Matrix4();

  /** Builds in a frame that is moved, turned by `yaw` radians and scaled. */
  at(position: Vec3, yaw: number, build: () => void, scale = 1): void {
    const outer = this.#frame;
    const inner = new THREE.Matrix4().makeRotationY(yaw).setPosition(...position);
    this.#frame = outer.clone().multiply(inner.scale(new THREE.Vector3().setScalar(scale)));
    build();
    this.#frame = outer;
  }

  add(solid: THREE.BufferGeometry, tint: Tint, position: Vec3, turn: Vec3 = [0, 0, 0]): void {
    const faces = solid.index ? solid.toNonIndexed() : solid;
    const local = new THREE.Matrix4().makeRotationFromEuler(new THREE.Euler(...turn));
    faces
      .deleteAttribute("uv")
      .applyMatrix4(local.setPosition(...position).premultiply(this.#frame));
    const color = new THREE.Color(tint);
    const colors = new Float32Array(3 * faces.getAttribute("position").count);
    for (let index = 0; index < colors.length; index += 3) color.toArray(colors, index);
    this.#solids.push(faces.setAttribute("color", new THREE.BufferAttribute(colors, 3)));
  }

  box(size: Vec3, tint: Tint, position: Vec3, turn?: Vec3): void {
    this.add(new THREE.BoxGeometry(...size), tint, position, turn);
  }

  /** With a top radius of 0 it is a cone. */
  post([top, bottom, height]: Vec3, tint: Tint, position: Vec3, turn?: Vec3, sides = 7): void {
    this.add(new THREE.CylinderGeometry(top, bottom, height, sides), tint, position, turn);
  }

  lump(radii: Vec3, tint: Tint, position: Vec3, turn?: Vec3): void {
    this.add(new THREE.DodecahedronGeometry().scale(...radii), tint, position, turn);
  }

  /** Flat, and facing up. */
  disc(radius: number, tint: Tint, position: Vec3, sides: number, yaw = 0): void {
    const flat = new THREE.CircleGeometry(radius, sides).rotateX(-Math.PI / 2);
    this.add(flat, tint, position, [0, yaw, 0]);
  }

  mesh(material: THREE.Material = lit): THREE.Mesh {
    const merged = this.#solids.length > 0 ? mergeGeometries(this.#solids) : undefined;
    const mesh = new THREE.Mesh(merged, material);
    mesh.castShadow = mesh.receiveShadow = material === lit;
    return mesh;
  }
}

import { AnimationClip, Box3, type Mesh, type Object3D, PropertyBinding, Sphere } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import type { BodyArt } from "./manifest.js";

/** As the file has it. The loader's own `name` has lost any `.` or `:`, and may have a number. */
export function nameInFile(node: Object3D): string | undefined {
  return node.userData.name as string | undefined;
}

export function isMesh(node: Object3D): node is Mesh {
  return "isMesh" in node;
}

/** The loader makes a node with several primitives a group of nameless meshes. */
export function primitivesOf(node: Object3D): Mesh[] {
  if (isMesh(node)) return [node];
  return node.children.filter(isMesh).filter((child) => nameInFile(child) === undefined);
}

/** A clip cut in two at the `upper` bone, since a mixer has no masks. */
export interface SplitClip {
  lower: AnimationClip;
  upper: AnimationClip;
}

/** One body's file, which all its puppets share. */
export class Model {
  /** The primitives of each mesh, by its node's name. */
  readonly meshes = new Map<string, Mesh[]>();
  /** Holds any pose. Three would otherwise skin every vertex to find one, and keep it for good. */
  readonly bounds: Sphere;
  readonly #upperNodes = new Set<string>();
  readonly #clips = new Map<string, SplitClip>();

  constructor(
    readonly file: string,
    readonly art: BodyArt,
    private readonly gltf: GLTF,
  ) {
    const box = new Box3();
    gltf.scene.traverse((node) => {
      const name = nameInFile(node);
      if (name === undefined) return;
      const primitives = primitivesOf(node);
      if (primitives.length > 0) this.meshes.set(name, primitives);
      else if (name === art.upper) node.traverse((below) => this.#upperNodes.add(below.name));
      for (const { geometry } of primitives) box.union(geometry.boundingBox ?? new Box3());
    });
    this.bounds = box.getBoundingSphere(new Sphere());
    this.bounds.radius *= 2;
  }

  /** A tree of its own for one puppet, without the meshes. `copies` gets each node's copy. */
  copySkeleton(copies: Map<Object3D, Object3D>, from: Object3D = this.gltf.scene): Object3D {
    const copy = from.clone(false);
    copies.set(from, copy);
    for (const child of from.children) {
      if (primitivesOf(child).length === 0) copy.add(this.copySkeleton(copies, child));
    }
    return copy;
  }

  clip(name: string): SplitClip | undefined {
    const known = this.#clips.get(name);
    if (known) return known;
    const whole = this.gltf.animations.find((clip) => clip.name === name);
    if (!whole) return undefined;
    const half = (upper: boolean) =>
      new AnimationClip(
        name,
        whole.duration,
        whole.tracks.filter(
          (track) =>
            this.#upperNodes.has(PropertyBinding.parseTrackName(track.name).nodeName) === upper,
        ),
      );
    const split = { lower: half(false), upper: half(true) };
    this.#clips.set(name, split);
    return split;
  }
}

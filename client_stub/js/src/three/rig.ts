// One puppet's own skeleton, and the meshes that are on it now.
import { type Bone, Group, type Mesh, type Object3D, Skeleton, SkinnedMesh } from "three";
import type { Attachment } from "../types.js";
import { isMesh, type Model, nameInFile } from "./model.js";
import type { Outfit } from "./wardrobe.js";

interface Hung {
  attachment: Attachment;
  node: Object3D;
}

function castShadows(root: Object3D): void {
  root.traverse((node) => (node.castShadow = isMesh(node)));
}

export class Rig extends Group {
  readonly skeleton: Object3D;
  readonly #copies = new Map<Object3D, Object3D>();
  readonly #bones = new Map<string | undefined, Object3D>();
  readonly #skins = new Map<Skeleton, Skeleton>();
  readonly #parts = new Map<Mesh, Mesh>();
  #pieces: Hung[] = [];
  #stowed = false;

  constructor(
    readonly model: Model,
    private readonly reportMissing: (message: string) => void,
  ) {
    super();
    this.skeleton = model.copySkeleton(this.#copies);
    for (const [source, copy] of this.#copies) this.#bones.set(nameInFile(source), copy);
    this.add(this.skeleton);
  }

  bone(name: string): Object3D | undefined {
    const bone = this.#bones.get(name);
    if (!bone) this.reportMissing(`${this.model.file} has no bone "${name}".`);
    return bone;
  }

  /** Touches neither the skeleton nor the parts that stay. */
  wear(outfit: Outfit, attachments: Attachment[]): void {
    for (const [source, mesh] of this.#parts) {
      if (outfit.parts.has(source)) continue;
      mesh.removeFromParent();
      this.#parts.delete(source);
    }
    for (const [source, { name, material }] of outfit.parts) {
      Object.assign(this.#parts.get(source) ?? this.#addPart(source), { name, material });
    }
    for (const { node } of this.#pieces) node.removeFromParent();
    this.#pieces = attachments.flatMap((attachment) => {
      const node =
        attachment.bone === null ? undefined : outfit.piece(attachment.mesh, attachment.dye);
      if (!node) return [];
      node.name = attachment.mesh;
      castShadows(node);
      return [{ attachment, node }];
    });
    this.#hang();
  }

  stow(stowed: boolean): void {
    if (stowed === this.#stowed) return;
    this.#stowed = stowed;
    this.#hang();
  }

  release(): void {
    this.removeFromParent();
    for (const skin of this.#skins.values()) skin.dispose();
  }

  #hang(): void {
    for (const { attachment, node } of this.#pieces) {
      const { bone, origin, rotation } = (this.#stowed ? attachment.stowed : null) ?? attachment;
      node.removeFromParent();
      if (bone === null || !origin || !rotation) continue;
      const [w, x, y, z] = rotation;
      node.position.fromArray(origin);
      node.quaternion.set(x, y, z, w).normalize();
      node.scale.setScalar(attachment.fit);
      this.bone(bone)?.add(node);
    }
  }

  #addPart(source: Mesh): Mesh {
    const mesh = source.clone(false);
    if (mesh instanceof SkinnedMesh) {
      mesh.bind(this.#skinFor(mesh.skeleton), mesh.bindMatrix);
      mesh.boundingSphere = this.model.bounds;
    }
    castShadows(mesh);
    this.add(mesh);
    this.#parts.set(source, mesh);
    return mesh;
  }

  // All parts share one, so its matrices are computed and uploaded once a frame.
  #skinFor(source: Skeleton): Skeleton {
    const skin =
      this.#skins.get(source) ??
      new Skeleton(
        source.bones.map((bone) => this.#copies.get(bone) as Bone),
        source.boneInverses,
      );
    this.#skins.set(source, skin);
    return skin;
  }
}

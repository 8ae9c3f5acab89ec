import { Document, type Accessor, type GLTF, type Material, type Node } from "@gltf-transform/core";
import { BufferAttribute, Color, type BufferGeometry } from "three";
import { mergeGeometries, mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";
import { required } from "./maths.js";
import type { Clip } from "./posing.js";
import type { Rig } from "./rig.js";
import type { Influences, Meshes, Paint, Surface } from "./surface.js";

export interface Model {
  readonly rig: Rig;
  readonly meshes: Meshes;
  readonly clips: Readonly<Record<string, Clip>>;
}

export function bodyDocument({ rig, meshes, clips }: Model): Document {
  const writer = new Writer();
  const skin = writer.document.createSkin("Skeleton");
  const joints = new Map<string, Node>();
  for (const { name, parent } of rig.bones) {
    const joint = writer.document
      .createNode(name)
      .setTranslation(rig.translation(name).toArray())
      .setRotation(rig.rotation(name).normalize().toArray());
    (parent ? required(joints.get(parent), parent) : writer.scene).addChild(joint);
    joints.set(name, joint);
    skin.addJoint(joint);
  }
  const unbinding = rig.bones.flatMap(({ name }) => rig.matrix(name).invert().toArray());
  // Inverting leaves rounding in the last element, which glTF wants to be exactly 1.
  const exact = Float32Array.from(unbinding, (value, i) => (i % 16 === 15 ? 1 : value));
  skin.setInverseBindMatrices(writer.accessor("MAT4", exact));
  for (const [name, surfaces] of Object.entries(meshes)) {
    writer.mesh(name, surfaces, [...joints.keys()]).setSkin(skin);
  }

  // Every clip sets every bone that any clip moves, since some engines leave the rest as they were.
  const moving = new Set(
    Object.values(clips).flatMap(({ frames }) => [...(frames[0]?.rotations.keys() ?? [])]),
  );
  for (const [name, { seconds, frames }] of Object.entries(clips)) {
    const track = writer.animation(name, seconds);
    const traveller = required(frames[0], `a frame of ${name}`).travel.bone;
    const places = frames.map(({ travel }) => travel.translation.toArray());
    track(required(joints.get(traveller), traveller), "translation", places);
    for (const bone of moving) {
      const turns = frames.map(({ rotations }) => rotations.get(bone) ?? rig.rotation(bone));
      const rows = turns.map((turn) => turn.clone().normalize().toArray());
      track(required(joints.get(bone), bone), "rotation", rows);
    }
  }
  return writer.document;
}

export function piecesDocument(pieces: Meshes): Document {
  const writer = new Writer();
  for (const [name, surfaces] of Object.entries(pieces)) writer.mesh(name, surfaces, []);
  return writer.document;
}

const ATTRIBUTES = {
  position: ["POSITION", "VEC3"],
  normal: ["NORMAL", "VEC3"],
  uv: ["TEXCOORD_0", "VEC2"],
  skinIndex: ["JOINTS_0", "VEC4"],
  skinWeight: ["WEIGHTS_0", "VEC4"],
} as const;

type Numbers = NonNullable<Parameters<Accessor["setArray"]>[0]>;

class Writer {
  readonly document = new Document();
  readonly scene = this.document.createScene("Scene");
  private readonly buffer = this.document.createBuffer();
  private readonly materials = new Map<string, Material>();
  private readonly samples = new Map<string, Accessor>();

  constructor() {
    this.document.getRoot().setDefaultScene(this.scene);
  }

  accessor(type: GLTF.AccessorType, numbers: Numbers): Accessor {
    return this.document.createAccessor("", this.buffer).setType(type).setArray(numbers);
  }

  /** A node with one primitive for each paint. With no joints, it is rigid. */
  mesh(name: string, surfaces: readonly Surface[], joints: string[]): Node {
    const mesh = this.document.createMesh(name);
    for (const material of new Set(surfaces.map(({ paint }) => this.material(paint)))) {
      const alike = surfaces.filter(({ paint }) => paint.name === material.getName());
      const loose = mergeGeometries(alike.map(({ geometry }) => geometry));
      const influences = alike.flatMap((surface) => surface.influences);
      if (joints.length > 0) bind(loose, influences, joints);
      const geometry = mergeVertices(loose);
      const Indices = geometry.getAttribute("position").count < 0xffff ? Uint16Array : Uint32Array;
      const indices = Indices.from(required(geometry.index, "an index").array);
      const primitive = this.document
        .createPrimitive()
        .setMaterial(material)
        .setIndices(this.accessor("SCALAR", indices));
      for (const [key, [semantic, type]] of Object.entries(ATTRIBUTES)) {
        if (!geometry.hasAttribute(key)) continue;
        const numbers = geometry.getAttribute(key).array as Numbers;
        primitive.setAttribute(semantic, this.accessor(type, numbers));
      }
      mesh.addPrimitive(primitive);
    }
    const node = this.document.createNode(name).setMesh(mesh);
    this.scene.addChild(node);
    return node;
  }

  /** Starts a clip, and returns the function that adds a track of evenly spaced rows to it. */
  animation(name: string, seconds: number) {
    const animation = this.document.createAnimation(name);
    return (node: Node, path: "translation" | "rotation", exact: number[][]) => {
      const all = exact.map((row) => row.map((value) => Math.round(value * 1e5) / 1e5));
      const rows = new Set(all.map(String)).size === 1 ? all.slice(0, 2) : all;
      const times = rows.map((_, i) => (seconds * i) / (rows.length - 1));
      const sampler = this.document
        .createAnimationSampler()
        .setInput(this.shared("SCALAR", times))
        .setOutput(this.shared(path === "rotation" ? "VEC4" : "VEC3", rows.flat()));
      const channel = this.document.createAnimationChannel().setSampler(sampler);
      animation.addSampler(sampler).addChannel(channel.setTargetNode(node).setTargetPath(path));
    };
  }

  private shared(type: GLTF.AccessorType, numbers: number[]): Accessor {
    const key = `${type} ${String(numbers)}`;
    const accessor = this.samples.get(key) ?? this.accessor(type, new Float32Array(numbers));
    this.samples.set(key, accessor);
    return accessor;
  }

  private material({ name, color, finish, png }: Paint): Material {
    const known = this.materials.get(name);
    if (known) return known;
    const { r, g, b } = new Color(color);
    // Nothing is metallic, because metal is black in a scene with no sky to reflect.
    const material = this.document
      .createMaterial(name)
      .setBaseColorFactor([r, g, b, 1])
      .setMetallicFactor(0)
      .setRoughnessFactor(finish === "polished" ? 0.45 : 0.9)
      .setDoubleSided(true);
    if (finish === "glowing") material.setEmissiveFactor([r, g, b]);
    if (png) {
      const texture = this.document.createTexture(name).setMimeType("image/png").setImage(png);
      material.setBaseColorTexture(texture);
    }
    this.materials.set(name, material);
    return material;
  }
}

/** Gives each corner its four heaviest bones, with weights that add up to 1. */
function bind(geometry: BufferGeometry, influences: Influences[], joints: string[]): void {
  const indices = new Uint8Array(4 * influences.length);
  const weights = new Float32Array(4 * influences.length);
  influences.forEach((listed, corner) => {
    const sums = new Map<string, number>();
    for (const [bone, weight] of listed) sums.set(bone, (sums.get(bone) ?? 0) + weight);
    const heaviest = [...sums].filter(([, weight]) => weight > 1e-3).sort((a, b) => b[1] - a[1]);
    const kept = heaviest.slice(0, 4);
    const total = kept.reduce((sum, [, weight]) => sum + weight, 0);
    kept.forEach(([bone, weight], i) => {
      if (!joints.includes(bone)) throw new Error(`the bone ${bone} is missing`);
      indices[4 * corner + i] = joints.indexOf(bone);
      weights[4 * corner + i] = weight / total;
    });
  });
  geometry.setAttribute("skinIndex", new BufferAttribute(indices, 4));
  geometry.setAttribute("skinWeight", new BufferAttribute(weights, 4));
}

// Turns glTF into the generator's own rigs and surfaces, so that the two can be mixed.

import type { Material, Node, Primitive, Root, Skin } from "@gltf-transform/core";
import { BufferGeometry, Float32BufferAttribute, Matrix4, Quaternion, Vector3 } from "three";
import { required } from "../maths.js";
import { Rig, type Bone } from "../rig.js";
import { picked, type Influences, type Paint, type Surface } from "../surface.js";

export function skinOf(root: Root): Skin {
  return required(root.listSkins()[0], `the skeleton of ${root.getName()}`);
}

export function importRig(root: Root): Rig {
  const joints = new Set(skinOf(root).listJoints());
  const bones: Bone[] = [];
  root.listScenes()[0]?.traverse((node) => {
    if (!joints.has(node)) return;
    const above = node.getParentNode();
    const [position, frame] = [new Vector3(), new Quaternion()];
    new Matrix4().fromArray(node.getWorldMatrix()).decompose(position, frame, new Vector3());
    const parent = above && joints.has(above) ? above.getName() : null;
    bones.push({ name: node.getName(), parent, position, frame: frame.normalize() });
  });
  return new Rig(bones);
}

/** All that a file draws, moved onto the joints of `rig`. What has no skin goes with the head. */
export function importSurfaces(root: Root, rig: Rig, paintOf: (of: Material) => Paint): Surface[] {
  return root.listNodes().flatMap((node) =>
    (node.getMesh()?.listPrimitives() ?? []).map((primitive) => {
      const paint = paintOf(required(primitive.getMaterial(), `a material in ${root.getName()}`));
      const surface = { paint, ...rebound(node, primitive, rig) };
      const corners = primitive.getIndices()?.getArray() ?? surface.influences.keys();
      return picked(surface, [...corners]);
    }),
  );
}

function rebound(node: Node, primitive: Primitive, rig: Rig): Omit<Surface, "paint"> {
  const read = (semantic: string, vertex: number): number[] =>
    primitive.getAttribute(semantic)?.getElement(vertex, []) ?? [];
  const skin = node.getSkin();
  const joints = skin
    ? skin.listJoints().map((joint, i) => {
        const unbind = required(skin.getInverseBindMatrices(), "a bind pose").getElement(i, []);
        const move = rig.matrix(joint.getName()).multiply(new Matrix4().fromArray(unbind));
        return { name: joint.getName(), move };
      })
    : [{ name: "Head", move: new Matrix4().fromArray(node.getWorldMatrix()) }];

  const [positions, normals, uvs]: [number[], number[], number[]] = [[], [], []];
  const influences: Influences[] = [];
  for (let i = 0; i < (primitive.getAttribute("POSITION")?.getCount() ?? 0); i++) {
    const indices = skin ? [...read("JOINTS_0", i), ...read("JOINTS_1", i)] : [0];
    const weights = skin ? [...read("WEIGHTS_0", i), ...read("WEIGHTS_1", i)] : [1];
    const pulls = indices
      .map((index, k) => ({ ...required(joints[index], "a joint"), weight: weights[k] ?? 0 }))
      .filter(({ weight }) => weight > 0);
    const [position, normal] = [new Vector3(), new Vector3()];
    for (const { move, weight } of pulls) {
      position.addScaledVector(new Vector3(...read("POSITION", i)).applyMatrix4(move), weight);
      normal.addScaledVector(new Vector3(...read("NORMAL", i)).transformDirection(move), weight);
    }
    const [u = 0, v = 0] = read("TEXCOORD_0", i);
    positions.push(...position);
    normals.push(...normal.normalize());
    uvs.push(u, v);
    influences.push(pulls.map(({ name, weight }) => [name, weight]));
  }
  const geometry = new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(positions, 3))
    .setAttribute("normal", new Float32BufferAttribute(normals, 3))
    .setAttribute("uv", new Float32BufferAttribute(uvs, 2));
  return { geometry, influences };
}

// What moves but is no puppet: things on the ground, a prop in someone's arms, a ring under the
// target, and a stand-in for a body that the wardrobe lacks.
import * as THREE from "three";
import type { Character } from "troupe-client";
import type { Cast } from "troupe-client/three";
import type { Game } from "../game.js";
import { crate, sack } from "./props.js";
import { Shapes } from "./shapes.js";

function build(shape: (shapes: Shapes) => void): THREE.Mesh {
  const shapes = new Shapes();
  shape(shapes);
  return shapes.mesh();
}

const shapes = {
  prop: build(crate),
  item: build(sack),
  standIn: build((made) => made.add(new THREE.CapsuleGeometry(0.3, 1), "#b9a9d0", [0, 0.8, 0])),
  ring: build((made) =>
    made.add(new THREE.RingGeometry(0.5, 0.6, 32), "#ffc94a", [0, 0.07, 0], [-Math.PI / 2, 0, 0]),
  ),
};

export class Markers extends THREE.Group {
  readonly #shown = new Map<string, THREE.Mesh>();

  update({ things, characters, target }: Game, cast: Cast): void {
    const stale = new Set(this.#shown.keys());
    const show = (
      kind: keyof typeof shapes,
      at: Pick<Character, "entity" | "position">,
      yaw = 0,
    ) => {
      const key = `${kind} ${at.entity}`;
      const mesh = this.#shown.get(key) ?? shapes[kind].clone();
      if (!stale.delete(key)) this.add(mesh);
      this.#shown.set(key, mesh);
      mesh.position.fromArray(at.position);
      mesh.rotation.y = THREE.MathUtils.degToRad(yaw);
      return mesh;
    };
    for (const thing of things) show(thing.kind, thing);
    for (const who of characters) {
      if (who.carrying !== null) show("prop", who, who.yaw).translateY(0.95).translateZ(0.42);
      if (cast.puppets.get(who.entity)?.drawn === false) show("standIn", who);
    }
    if (target) show("ring", target);
    for (const key of stale) {
      this.#shown.get(key)?.removeFromParent();
      this.#shown.delete(key);
    }
  }
}

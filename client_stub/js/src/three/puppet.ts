import { Group, MathUtils, type Object3D } from "three";
import type { Activity, Appearance, Character } from "../types.js";
import { Aim } from "./aim.js";
import { Animator, type Playing } from "./animator.js";
import type { Model } from "./model.js";
import { Rig } from "./rig.js";
import type { Wardrobe } from "./wardrobe.js";

/** One character: dressed from its appearance, and posed from its activity. */
export class Puppet extends Group {
  #appearance: Appearance | undefined;
  #body: { rig: Rig; animator: Animator; aim: Aim; posed: boolean } | undefined;

  constructor(private readonly wardrobe: Wardrobe) {
    super();
  }

  /** What it was last dressed in. */
  get appearance(): Appearance | undefined {
    return this.#appearance;
  }

  /** False if the wardrobe has no model for its body. */
  get drawn(): boolean {
    return this.#body !== undefined;
  }

  /** The clips that show in each layer, with those that are still fading out. */
  get playing(): { base: Playing[]; upper: Playing[] } {
    return this.#body?.animator.playing ?? { base: [], upper: [] };
  }

  /** By its name in the content and the model's file, such as "Hand.R". */
  bone(name: string): Object3D | undefined {
    return this.#body?.rig.bone(name);
  }

  /** It is done at once, and unless the model changes, the animation goes on as it was. */
  dress(appearance: Appearance): void {
    // Before the old one is let go, so that the materials that both use are kept.
    const outfit = this.wardrobe.acquire(appearance);
    if (this.#body && this.#appearance) this.wardrobe.release(this.#appearance);
    this.#appearance = appearance;
    if (outfit?.model !== this.#body?.rig.model) this.#setModel(outfit?.model);
    if (outfit) this.#body?.rig.wear(outfit, appearance.attachments);
    this.scale.setScalar(appearance.scale);
  }

  /** Poses it from a row of a frame or a look's activity, `seconds` after the last call. */
  animate(doing: Character | Activity, seconds: number): void {
    const body = this.#body;
    if (!body) return;
    const { rig, animator, aim } = body;
    // The first pose has nothing to fade from.
    const step = body.posed ? seconds : Infinity;
    body.posed = true;
    const pitch = "head_pitch" in doing ? doing.head_pitch : doing.head;
    aim.undo();
    animator.update(doing, step);
    aim.apply(pitch, doing.head_yaw, rig.model.art.postures?.[doing.posture] ?? 0, step);
    rig.stow(doing.stowed);
  }

  /** Also places it. A row's position is already that of its seat, or its place on a mount. */
  update(character: Character, seconds: number): void {
    this.position.fromArray(character.position);
    this.rotation.y = MathUtils.degToRad(character.yaw);
    this.animate(character, seconds);
  }

  /** Takes it out of the scene, and frees what no other puppet shares. */
  release(): void {
    if (this.#body && this.#appearance) this.wardrobe.release(this.#appearance);
    this.#appearance = undefined;
    this.#setModel(undefined);
    this.removeFromParent();
  }

  #setModel(model: Model | undefined): void {
    this.#body?.rig.release();
    this.#body = undefined;
    if (!model) return;
    const report = (message: string) => this.wardrobe.reportMissing(message);
    const rig = new Rig(model, report);
    const animator = new Animator(rig.skeleton, (name) => {
      const clip = model.clip(name);
      if (!clip) report(`${model.file} has no clip "${name}".`);
      return clip;
    });
    const { head = [], stoop } = model.art;
    const aim = new Aim(
      rig.skeleton,
      head.flatMap((name) => rig.bone(name) ?? []),
      stoop === undefined ? undefined : rig.bone(stoop),
    );
    this.#body = { rig, animator, aim, posed: false };
    this.add(rig);
  }
}

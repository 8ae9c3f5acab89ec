import { Group } from "three";
import type { Client } from "../client.js";
import type { Character } from "../types.js";
import { Puppet } from "./puppet.js";
import type { Wardrobe } from "./wardrobe.js";

/** Keeps a puppet for everyone in view. Add it to a scene, and call `update` each frame. */
export class Cast extends Group {
  /** The player's own puppet, from the first update on. */
  self: Puppet | undefined;
  readonly #puppets = new Map<number, Puppet>();
  readonly #stopListening: () => void;
  #newContent = false;
  #updatedAtMs = performance.now();

  constructor(
    private readonly client: Client,
    private readonly wardrobe: Wardrobe,
  ) {
    super();
    // It can move a socket without changing anybody's appearance key.
    this.#stopListening = client.on(
      "zone",
      ({ new_content }) => (this.#newContent ||= new_content),
    );
  }

  /** By entity. */
  get puppets(): ReadonlyMap<number, Puppet> {
    return this.#puppets;
  }

  /** Gives the frame that it has shown. Once the client has closed, that is empty. */
  update(): Character[] {
    const nowMs = performance.now();
    const seconds = (nowMs - this.#updatedAtMs) / 1000;
    this.#updatedAtMs = nowMs;
    const characters = this.client.closed ? [] : this.client.frame();
    this.self = undefined;
    for (const character of characters) {
      const { entity } = character;
      const puppet = this.#puppets.get(entity) ?? this.#enter(entity);
      if (this.#newContent || puppet.appearance?.key !== character.appearance_key) {
        puppet.dress(this.client.look(entity).appearance);
      }
      puppet.name = character.name;
      puppet.update(character, seconds);
      if (character.self) this.self = puppet;
    }
    this.#newContent = false;
    if (this.#puppets.size > characters.length) this.#keepOnly(characters);
    return characters;
  }

  /** Takes it out of the scene, and releases its puppets. */
  release(): void {
    this.#stopListening();
    this.#keepOnly([]);
    this.self = undefined;
    this.removeFromParent();
  }

  #enter(entity: number): Puppet {
    const puppet = new Puppet(this.wardrobe);
    this.#puppets.set(entity, puppet);
    this.add(puppet);
    return puppet;
  }

  #keepOnly(characters: Character[]): void {
    const inView = new Set(characters.map(({ entity }) => entity));
    for (const [entity, puppet] of this.#puppets) {
      if (inView.has(entity)) continue;
      puppet.release();
      this.#puppets.delete(entity);
    }
  }
}

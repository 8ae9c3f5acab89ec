// Reads rows of troupe_character, which spares each frame the cost of JSON. The offsets are those
// that wasm/layout.cpp asserts.
import type { Library } from "./library.js";
import { Keys, Texts } from "./strings.js";
import type { Character, Stance, Layer } from "./types.js";

// The members that this file knows; the library fills no more than it is asked for.
const rowSize = 240;
const flagsOffset = 156;
const snappedFlag = 1 << 1;
const firstCapacity = 64;

function entityAt(view: DataView, at: number): number {
  const high = view.getUint32(at + 4, true);
  const low = view.getUint32(at, true);
  return high === 0 ? low : high * 2 ** 32 + low;
}

function secondsAt(view: DataView, at: number): number | null {
  const seconds = view.getFloat64(at, true);
  return seconds < 0 ? null : seconds;
}

/** One client's rows. Each read gives new objects, which the caller may keep. */
export class CharacterRows {
  #rows = 0;
  #capacity = 0;
  #bytes: Uint8Array = new Uint8Array();
  #view: DataView = new DataView(this.#bytes.buffer);
  readonly #texts: Texts;
  readonly #names: Texts;
  readonly #keys = new Keys();

  constructor(
    private readonly library: Library,
    private readonly client: number,
  ) {
    this.#texts = new Texts(library);
    this.#names = new Texts(library);
  }

  read(): Character[] {
    const count = this.#fill();
    const characters: Character[] = [];
    for (let index = 0; index < count; index++) {
      characters.push(this.#character(this.#rows + index * rowSize));
    }
    return characters;
  }

  /** Whether the last update placed the player's own character anew. */
  wasSnapped(): boolean {
    const count = this.#fill();
    for (let index = 0; index < count; index++) {
      const flags = this.#view.getInt32(this.#rows + index * rowSize + flagsOffset, true);
      if (flags & snappedFlag) return true;
    }
    return false;
  }

  /** Call it when the content changes, since the old one's addresses will be reused. */
  forgetContent(): void {
    this.#texts.clear();
  }

  // The library derives everyone on each call, so the buffer is kept, with room to spare.
  #fill(): number {
    const { library } = this;
    const count = library.check(
      library.c.troupe_client_characters(this.client, this.#rows, this.#capacity, rowSize),
    );
    if (count > this.#capacity) {
      const capacity = Math.max(2 * count, firstCapacity);
      const rows = library.allocate(capacity * rowSize);
      library.c.free(this.#rows);
      this.#rows = rows;
      this.#capacity = capacity;
      return this.#fill();
    }
    const { buffer } = library.c.memory;
    if (this.#bytes.buffer !== buffer) {
      this.#bytes = new Uint8Array(buffer);
      this.#view = new DataView(buffer);
    }
    return count;
  }

  #text(at: number): string {
    return this.#texts.lasting(this.#view.getInt32(at, true));
  }

  #key(at: number): string {
    return this.#keys.text(this.#view.getInt32(at, true), this.#view.getInt32(at + 4, true));
  }

  #vitals(row: number): Record<string, number> {
    const view = this.#view;
    const vitals: Record<string, number> = {};
    for (let index = 0; index < view.getInt32(row + 176, true); index++) {
      const key = this.#text(view.getInt32(row + 168, true) + 4 * index);
      vitals[key] = view.getUint8(view.getInt32(row + 172, true) + index);
    }
    return vitals;
  }

  #upper(row: number, flags: number): Layer | null {
    const state = this.#text(row + 232);
    if (state === "") return null;
    return {
      state,
      clip: this.#text(row + 236) || null,
      loop: (flags & (1 << 9)) !== 0,
      elapsed: secondsAt(this.#view, row + 208),
      length: secondsAt(this.#view, row + 216),
      fade: this.#view.getFloat64(row + 224, true),
    };
  }

  #character(row: number): Character {
    const view = this.#view;
    const flags = view.getInt32(row + flagsOffset, true);
    return {
      entity: entityAt(view, row),
      appearance_key: this.#key(row + 8),
      seat: entityAt(view, row + 16) || null,
      carrying: entityAt(view, row + 24) || null,
      position: [
        view.getFloat64(row + 32, true),
        view.getFloat64(row + 40, true),
        view.getFloat64(row + 48, true),
      ],
      yaw: view.getFloat64(row + 56, true),
      heading: view.getFloat64(row + 64, true),
      speed: view.getFloat64(row + 72, true),
      head_pitch: view.getFloat64(row + 80, true),
      head_yaw: view.getFloat64(row + 88, true),
      scale: view.getFloat64(row + 96, true),
      rate: view.getFloat64(row + 104, true),
      elapsed: secondsAt(view, row + 112),
      crossfade: view.getFloat64(row + 120, true),
      name: this.#names.checked(view.getInt32(row + 128, true), this.#bytes),
      body: this.#text(row + 132),
      stance: this.#text(row + 136) as Stance,
      posture: this.#text(row + 140),
      state: this.#text(row + 144),
      clip: this.#text(row + 148) || null,
      facing: this.#text(row + 152),
      self: (flags & (1 << 0)) !== 0,
      snapped: (flags & snappedFlag) !== 0,
      corpse: (flags & (1 << 2)) !== 0,
      dead: (flags & (1 << 3)) !== 0,
      airborne: (flags & (1 << 4)) !== 0,
      swimming: (flags & (1 << 5)) !== 0,
      guard: (flags & (1 << 6)) !== 0,
      loop: (flags & (1 << 7)) !== 0,
      stowed: (flags & (1 << 8)) !== 0,
      facts_key: this.#key(row + 160),
      vitals: this.#vitals(row),
      mount: entityAt(view, row + 184) || null,
      length: secondsAt(view, row + 192),
      fade: view.getFloat64(row + 200, true),
      upper: this.#upper(row, flags),
    };
  }
}

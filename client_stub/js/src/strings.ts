// A frame has some 2,000 strings, nearly all the same as in the last one. Decoding them costs more
// than the library's own work, so they are kept. Each table has a fixed size, and a new string
// takes the place of whichever was in its slot.
import type { Library } from "./library.js";

const slotBits = 12;
const slots = 1 << slotBits;

function slotOf(word: number): number {
  return Math.imul(word, 0x9e3779b1) >>> (32 - slotBits);
}

/** C strings, by their address. */
export class Texts {
  readonly #pointers = new Int32Array(slots);
  readonly #texts = new Array<string>(slots).fill("");

  constructor(private readonly library: Library) {}

  /** For a string that lasts as long as the content does. */
  lasting(pointer: number): string {
    const slot = slotOf(pointer);
    return this.#pointers[slot] === pointer ? (this.#texts[slot] ?? "") : this.#decode(pointer);
  }

  /** For one whose address may have been reused. Only ASCII is spared the decoding. */
  checked(pointer: number, memory: Uint8Array): string {
    const text = this.#texts[slotOf(pointer)] ?? "";
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code >= 0x80 || memory[pointer + index] !== code) return this.#decode(pointer);
    }
    return memory[pointer + text.length] === 0 ? text : this.#decode(pointer);
  }

  clear(): void {
    this.#pointers.fill(0);
  }

  #decode(pointer: number): string {
    const slot = slotOf(pointer);
    this.#pointers[slot] = pointer;
    return (this.#texts[slot] = this.library.text(pointer));
  }
}

const hex = (word: number) => (word >>> 0).toString(16).padStart(8, "0");

/** 64-bit keys, as 16 hexadecimal digits. */
export class Keys {
  readonly #words = new Int32Array(2 * slots);
  readonly #texts = new Array<string>(slots).fill(hex(0) + hex(0));

  text(low: number, high: number): string {
    const slot = slotOf(low);
    if (this.#words[2 * slot] !== low || this.#words[2 * slot + 1] !== high) {
      this.#words[2 * slot] = low;
      this.#words[2 * slot + 1] = high;
      this.#texts[slot] = hex(high) + hex(low);
    }
    return this.#texts[slot] ?? "";
  }
}

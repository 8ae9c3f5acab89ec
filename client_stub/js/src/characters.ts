// Reads rows of troupe_character, which spares each frame the cost of JSON.
import type { Library } from "./library.js";
import type { Character, Stance } from "./types.js";

// The members that this file knows; the library fills no more than it is asked for.
const rowSize = 192;
const flagsOffset = 156;
const factsKeyOffset = 160;
const vitalsOffset = 168;
const mountOffset = 184;
const snappedBit = 1;

function mapRows<Row>(library: Library, client: number, read: (row: DataView) => Row): Row[] {
  const fill = (rows: number, capacity: number) =>
    library.check(library.c.troupe_client_characters(client, rows, capacity, rowSize));
  const count = fill(0, 0);
  return library.withBuffer(count * rowSize, (rows) => {
    fill(rows, count);
    const { buffer } = library.c.memory;
    return Array.from({ length: count }, (_, index) =>
      read(new DataView(buffer, rows + index * rowSize, rowSize)),
    );
  });
}

function hasFlag(row: DataView, bit: number): boolean {
  return (row.getUint32(flagsOffset, true) & (1 << bit)) !== 0;
}

export function readCharacters(library: Library, client: number): Character[] {
  return mapRows(library, client, (row) => readRow(library, row));
}

/** Whether the last update placed the player's own character anew. */
export function wasSnapped(library: Library, client: number): boolean {
  return mapRows(library, client, (row) => hasFlag(row, snappedBit)).includes(true);
}

function readVitals(library: Library, row: DataView): Record<string, number> {
  const word = (index: number) => row.getUint32(vitalsOffset + 4 * index, true);
  const count = word(2);
  if (count === 0) return {};
  const keys = new DataView(row.buffer, word(0), 4 * count);
  return Object.fromEntries(
    Array.from(library.bytes(word(1), count), (percent, index) => [
      library.text(keys.getUint32(4 * index, true)),
      percent,
    ]),
  );
}

function readRow(library: Library, row: DataView): Character {
  const id = (index: number) => row.getBigUint64(8 * index, true);
  const key = (offset: number) => row.getBigUint64(offset, true).toString(16).padStart(16, "0");
  const number = (index: number) => row.getFloat64(32 + 8 * index, true);
  const text = (index: number) => library.text(row.getUint32(128 + 4 * index, true));
  const flag = (bit: number) => hasFlag(row, bit);
  return {
    entity: Number(id(0)),
    appearance_key: key(8),
    seat: Number(id(2)) || null,
    carrying: Number(id(3)) || null,
    position: [number(0), number(1), number(2)],
    yaw: number(3),
    heading: number(4),
    speed: number(5),
    head_pitch: number(6),
    head_yaw: number(7),
    scale: number(8),
    rate: number(9),
    elapsed: number(10) < 0 ? null : number(10),
    crossfade: number(11),
    name: text(0),
    body: text(1),
    stance: text(2) as Stance,
    posture: text(3),
    state: text(4),
    clip: text(5) || null,
    facing: text(6),
    self: flag(0),
    snapped: flag(snappedBit),
    corpse: flag(2),
    dead: flag(3),
    airborne: flag(4),
    swimming: flag(5),
    guard: flag(6),
    loop: flag(7),
    facts_key: key(factsKeyOffset),
    vitals: readVitals(library, row),
    mount: Number(row.getBigUint64(mountOffset, true)) || null,
  };
}

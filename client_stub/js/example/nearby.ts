import type { Character, Thing, Vec3, Zone } from "troupe-client";
import { spaced } from "./dom.js";

export interface Offer {
  label: string;
  line: string;
}

// Only for the hint. The server decides what is within reach.
const nearMetres = 2;

/** The most likely thing to do where the character stands. */
export function nearbyAction(self: Character, zone: Zone, things: Thing[]): Offer | undefined {
  if (self.seat !== null) return { label: "stand up", line: "unsit" };
  if (self.carrying !== null) return { label: "put down", line: "putdown" };
  const offer = (verb: string, { key, position }: { key: string; position: Vec3 }, word = key) => ({
    label: `${verb}: ${spaced(key)}`,
    line: `${verb} ${word}`,
    metres: Math.hypot(position[0] - self.position[0], position[2] - self.position[2]),
  });
  return [
    ...zone.fixtures.filter(({ kind }) => kind === "seat").map((seat) => offer("sit", seat)),
    ...zone.fixtures.filter(({ kind }) => kind === "node").map((node) => offer("gather", node)),
    ...things.map((thing) =>
      thing.id === null ? offer("lift", thing) : offer("take", thing, thing.id),
    ),
  ]
    .filter(({ metres }) => metres <= nearMetres)
    .sort((a, b) => a.metres - b.metres)[0];
}

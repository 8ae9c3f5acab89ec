// In a zone with reported movement the game moves its own character. This is the least that does:
// flat ground, walls, water and a jump.
import type { Character, Gait, Vec3 } from "troupe-client";
import type { Game } from "../game.js";
import { terrainAt } from "../world/terrain.js";

// Metres a second, as in the built-in pack. The server puts back whoever is faster than its rules.
const speeds = { walk: 1.2, run: 3.5, sprint: 8, swim: 2, crouch: 1, prone: 0.5, stand: Infinity };
const [takeOff, gravity] = [4, 13];
const longestStep = 0.25;

export class Physics {
  #position: Vec3 | undefined;
  #floor = 0;
  #climb = 0;

  constructor(private readonly game: Game) {}

  jump(): void {
    if (this.#position?.[1] === this.#floor) this.#climb = takeOff;
  }

  /** Without a heading it stands. */
  step(self: Character, heading: number | undefined, gait: Gait, elapsed: number): void {
    const { client, zone, sheet } = this.game;
    if (!this.#position || self.snapped) this.#floor = self.position[1];
    let [x, y, z] = self.snapped ? self.position : (this.#position ?? self.position);
    const seconds = Math.min(elapsed, longestStep);
    const swimming = terrainAt(zone, x, z) === "water";
    const limit = Math.min(
      speeds[sheet.overloaded || self.carrying !== null ? "walk" : gait],
      speeds[swimming ? "swim" : self.stance],
    );
    const speed = heading === undefined ? 0 : (limit * (client.status().speed_percent ?? 0)) / 100;
    const radians = ((heading ?? 0) * Math.PI) / 180;
    let [east, south] = [speed * Math.sin(radians), speed * Math.cos(radians)];
    if (terrainAt(zone, x + east * seconds, z) === "wall") east = 0;
    x += east * seconds;
    if (terrainAt(zone, x, z + south * seconds) === "wall") south = 0;
    z += south * seconds;
    y = Math.max(y + this.#climb * seconds, this.#floor);
    const airborne = y > this.#floor;
    this.#climb = airborne ? this.#climb - gravity * seconds : 0;
    const position: Vec3 = [x, y, z];
    const taken = client.report({
      position,
      velocity: [east, this.#climb, south],
      airborne,
      swimming,
    });
    this.#position = taken ? position : undefined;
  }
}

// Turns what the player holds or has tapped into movement, or into the reason why there is none.
import type { Character, Command, Gait, Vec3 } from "troupe-client";
import { type Game, reachMetres } from "../game.js";
import { toast } from "../hud/toast.js";
import { Physics } from "./physics.js";

/** A walk to somewhere, with something to do there. */
export interface Errand {
  /** Undefined once it is gone. */
  place(): Vec3 | undefined;
  /** How the server is asked to walk there. */
  command: Command;
  arrive?: () => void;
}

const degrees = (east: number, south: number) => (Math.atan2(east, south) * 180) / Math.PI;

export class Driver {
  #held: { turn: number; gait: Gait } | undefined;
  #errand: Errand | undefined;
  #unsit: "sent" | "refused" | undefined;
  #lastControls = "";
  #wasMoving = false;
  #facing = 0;
  #updatedAtMs = 0;
  readonly #physics: Physics;

  constructor(private readonly game: Game) {
    this.#physics = new Physics(game);
    game.client.on("zone", () => (this.#errand = undefined));
  }

  get #reports(): boolean {
    return this.game.zone.movement === "reported";
  }

  /** As the screen has it. 0, 0 lets go. */
  push(right: number, ahead: number, gait: Gait): void {
    const begins = !this.#held;
    this.#held = right === 0 && ahead === 0 ? undefined : { turn: degrees(-right, ahead), gait };
    if (!this.#held) return;
    this.#errand = undefined;
    if (begins) this.#getGoing();
  }

  jump(): void {
    void this.game.send({ command: "jump" }).then((done) => {
      if (done && this.#reports) this.#physics.jump();
    });
  }

  run(errand: Errand): void {
    const place = errand.place();
    if (errand.arrive && place && this.game.metresTo(place) < reachMetres) {
      errand.arrive();
      return;
    }
    if (!this.#getGoing()) return;
    this.#errand = errand;
    if (this.#reports) return;
    void this.game.send(errand.command).then((started) => {
      if (!started && this.#errand === errand) this.#errand = undefined;
    });
  }

  update(self: Character, cameraHeading: number, nowMs: number): void {
    // The seat may have been on its way when the key went down.
    if (this.#held && self.seat !== null) this.#standUp();
    const toErrand = this.#followErrand(self);
    const heading = this.#held ? Math.round(cameraHeading + this.#held.turn) : toErrand;
    const gait = this.#held?.gait ?? "run";
    const moving = heading !== undefined;
    // A seat or the server's own walk turns the character, and old controls must not turn it back.
    if (moving || self.snapped) this.#facing = heading ?? self.yaw;
    const controls = { heading: this.#facing, gait, ...(!moving && { speed: 0 }) };
    if (moving || this.#wasMoving || self.snapped) {
      const text = JSON.stringify(controls);
      if (text !== this.#lastControls) this.game.client.setControls(controls);
      this.#lastControls = text;
    }
    this.#wasMoving = moving;
    if (this.#reports) {
      const isFree = self.seat === null && self.mount === null && !self.dead;
      this.#physics.step(
        self,
        isFree ? heading : undefined,
        gait,
        (nowMs - this.#updatedAtMs) / 1000,
      );
    }
    this.#updatedAtMs = nowMs;
  }

  // Gives the heading to hold, where the server does not do the walking.
  #followErrand(self: Character): number | undefined {
    const errand = this.#errand;
    const place = errand?.place();
    if (!errand || !place) return (this.#errand = undefined);
    if (this.game.metresTo(place) > (errand.arrive ? reachMetres - 0.2 : 0.5)) {
      const [x, , z] = self.position;
      return this.#reports ? Math.round(degrees(place[0] - x, place[2] - z)) : undefined;
    }
    // A verb is refused to one who is still moving.
    if (self.speed > 0 && errand.arrive) return undefined;
    this.#errand = undefined;
    errand.arrive?.();
    return undefined;
  }

  // Goes by the confirmed state, since a frame's row lags behind it.
  #standUp(): void {
    if (this.#unsit) return;
    const { seat, mount } = this.game.client.look().state;
    if (seat === null || mount) return;
    this.#unsit = "sent";
    void this.game.send({ command: "unsit" }).then((done) => {
      this.#unsit = done ? undefined : "refused";
    });
  }

  // Gets up from a seat. Otherwise, if the character cannot move, it says why.
  #getGoing(): boolean {
    const { self, client } = this.game;
    if (!self) return false;
    if (this.#unsit === "refused") this.#unsit = undefined;
    this.#standUp();
    let why: string | undefined;
    if (client.status().status !== "playing") why = "You cannot move until the server is back.";
    else if (self.dead) why = "You are dead, and will soon revive.";
    else if (client.status().speed_percent === 0) why = "Something holds you still.";
    else if (self.mount !== null && !client.look().state.mount?.steers) {
      why = "Only the driver steers. Get off to walk.";
    } else if (self.mount !== null && this.#reports) why = "This page cannot steer a mount here.";
    if (why) toast(why);
    return why === undefined;
  }
}

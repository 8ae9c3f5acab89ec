// The part that client_stub/load/wanderer.cpp plays. Keep the two alike.
import { CROUCH_CM_PER_TICK, Message, RUN_CM_PER_TICK, radians } from "./protocol.ts";

const DECISION_TICKS = 20;
const GESTURE_TICKS = 100;
const OUTFIT_TICKS = 600;
const DECISIONS_PER_SPELL = 5;
const DEGREE = 256 / 360;
const HEAD_RANGE = 45 * DEGREE;
const HILL_HEIGHT_CM = 300;
const HILL_SPACING_CM = 3000;

export type Send = (type: number, bytes: Uint8Array) => void;

export class Wanderer {
  x: number;
  z: number;
  private seed: number;
  private readonly halfCm: number;
  private readonly reports: boolean;
  private running: boolean;
  private crouched = false;
  private hat = 1;
  private heading: number;
  private head = 0;
  private untilDecision: number;
  private untilGesture: number;
  private untilOutfit: number;

  constructor(number: number, halfCm: number, reports: boolean) {
    this.seed = Math.imul(number + 1, 0x9e3779b1);
    this.halfCm = halfCm;
    this.reports = reports;
    this.x = Math.round(this.between(-halfCm, halfCm));
    this.z = Math.round(this.between(-halfCm, halfCm));
    this.running = this.between(0, 2) < 1;
    this.heading = this.between(0, 256);
    this.untilDecision = this.between(0, DECISION_TICKS);
    this.untilGesture = this.between(0, GESTURE_TICKS);
    this.untilOutfit = this.between(0, OUTFIT_TICKS);
  }

  // A room in which nothing changes sends no patch, so the first move cannot wait for one.
  start(send: Send): void {
    if (this.reports) this.report(send);
    else this.steer(send);
  }

  // Once a tick.
  play(send: Send): void {
    if (--this.untilDecision <= 0) {
      this.untilDecision = this.about(DECISION_TICKS);
      if (this.between(0, DECISIONS_PER_SPELL) < 1) this.running = !this.running;
      if (!this.reports) this.steer(send);
    }
    if (this.running && this.reports) this.report(send);
    else if (this.running) this.step();
    if (--this.untilGesture <= 0) this.gesture(send);
    if (--this.untilOutfit <= 0) {
      this.untilOutfit = this.about(OUTFIT_TICKS);
      this.hat = 3 - this.hat;
      send(Message.wear, Uint8Array.of(this.hat));
    }
  }

  // A counter through an integer hash, so that runs repeat.
  private between(low: number, high: number): number {
    this.seed = (this.seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.seed ^ (this.seed >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return low + ((high - low) * ((mixed ^ (mixed >>> 16)) >>> 0)) / 2 ** 32;
  }

  private about(ticks: number): number {
    return Math.round(this.between(ticks / 2, ticks * 1.5));
  }

  private stride(): number {
    return this.crouched ? CROUCH_CM_PER_TICK : RUN_CM_PER_TICK;
  }

  private step(): void {
    this.x += this.stride() * Math.sin(radians(this.heading));
    this.z += this.stride() * Math.cos(radians(this.heading));
  }

  private staysInside(heading: number, distance: number): boolean {
    return (
      Math.abs(this.x + distance * Math.sin(radians(heading))) <= this.halfCm &&
      Math.abs(this.z + distance * Math.cos(radians(heading))) <= this.halfCm
    );
  }

  private newHeading(distance: number): number {
    for (let attempt = 0; attempt < 8; attempt++) {
      const heading = Math.floor(this.between(0, 256));
      if (this.staysInside(heading, distance)) return heading;
    }
    return Math.round(Math.atan2(-this.x, -this.z) / radians(1));
  }

  private steer(send: Send): void {
    if (this.running) this.heading = this.newHeading(this.stride() * this.untilDecision);
    this.head = this.between(-HEAD_RANGE, HEAD_RANGE);
    send(Message.steer, Uint8Array.of(Number(this.running), this.heading, Math.round(this.head)));
  }

  private report(send: Send): void {
    const stride = this.stride();
    this.heading += this.between(-6, 6) * DEGREE;
    if (!this.staysInside(this.heading, stride)) this.heading = this.newHeading(stride);
    this.head += this.between(-3, 3) * DEGREE;
    this.head = Math.max(-HEAD_RANGE, Math.min(HEAD_RANGE, this.head));
    this.step();
    const wave = (cm: number): number => Math.sin((2 * Math.PI * cm) / HILL_SPACING_CM);
    const height = (HILL_HEIGHT_CM * (1 + wave(this.x) * wave(this.z))) / 2;
    const [x, y, z, yaw, head] = [this.x, height, this.z, this.heading, this.head].map(Math.round);
    send(Message.report, Uint8Array.of(x, x >> 8, y, y >> 8, z, z >> 8, yaw, head));
  }

  private gesture(send: Send): void {
    this.untilGesture = this.about(GESTURE_TICKS);
    const kind = this.crouched ? 0 : Math.floor(this.between(0, 3));
    if (kind === 0) this.crouched = !this.crouched;
    if (kind === 0) send(Message.stance, Uint8Array.of(Number(this.crouched)));
    else send(Message.action, Uint8Array.of(kind));
  }
}

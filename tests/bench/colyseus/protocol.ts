// What the server and its bots agree on. Lengths are centimetres and angles 1/256 of a turn, the
// coarsest that a game could draw; Troupe sends millimetres.

export const TICK_MS = 50;
export const RUN_CM_PER_TICK = 17.5;
export const CROUCH_CM_PER_TICK = 5;

// Each is sent as bytes, which spares the server from decoding MessagePack.
export const Message = {
  steer: 0, // running, heading, head
  report: 1, // x, y and z in 16 bits each, heading, head
  stance: 2,
  action: 3,
  wear: 4, // the hat
} as const;

export interface JoinOptions {
  name: string;
  x: number;
  z: number;
}

export function radians(angle: number): number {
  return (angle * Math.PI) / 128;
}

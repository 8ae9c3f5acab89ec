import { TroupeError } from "./errors.js";
import { loadCrypto } from "./platform.js";
import type { Color, Gait, Vec3 } from "./types.js";

/** How to make a character whose name is free. `{}` takes the content's default template. */
export interface Creation {
  template?: string;
  stats?: Record<string, number>;
  skills?: Record<string, number>;
  looks?: Record<string, string>;
  colors?: Record<string, Color>;
  scale?: number;
  seed?: number;
}

export type Login =
  | { /** 16 to 256 bytes. Whoever has it has the account. */ guestSecret: string; token?: never }
  | { /** A JWT from the studio's own login. */ token: string; guestSecret?: never };

export type ConnectOptions = Login & {
  /** The game port, as ws://HOST:PORT or wss://HOST:PORT. */
  url: string | URL;
  /** Without one the client waits in the lobby for `join`. */
  name?: string;
  /** Without it, a name that is free gives `not_found`. */
  create?: Creation;
  /**
   * Gets a new token when the server finds the last one expired, as after a restart. The client
   * then goes on by itself. If this fails, it is called again with each attempt to reconnect.
   */
  refreshToken?: () => string | Promise<string>;
  /** How long to try to get back after a drop. 5 minutes by default; 0 never tries. */
  retryForMs?: number;
  /** Gives up on `connect`. It has no effect once that has resolved. */
  signal?: AbortSignal;
  /** Where troupe.wasm is, or its bytes, if it is not beside this module. */
  wasm?: URL | Uint8Array;
};

/** What the player holds. */
export interface Controls {
  /** The direction of travel. */
  heading: number;
  /** The heading by default. */
  facing?: number;
  /** "run" by default. */
  gait?: Gait;
  /** All that the gait allows by default; 0 stands. */
  speed?: number;
  headPitch?: number;
  headYaw?: number;
}

/** Where the game's own physics has put the character. */
export interface Report {
  position: Vec3;
  velocity: Vec3;
  airborne?: boolean;
  swimming?: boolean;
}

/** A new secret for a guest account. Keep it: it is the only way back to the characters. */
export async function newGuestSecret(): Promise<string> {
  const values = (await loadCrypto()).getRandomValues(new Uint8Array(24));
  return Array.from(values, (value) => value.toString(16).padStart(2, "0")).join("");
}

export function socketUrl(url: string | URL): string {
  const text = String(url);
  if (/^wss?:\/\/[^/]/i.test(text)) return text;
  throw new TroupeError("bad_request", `"${text}" is not ws://HOST:PORT or wss://HOST:PORT.`);
}

export function urlAtNode(url: string, node: string | undefined): string {
  return node === undefined ? url : url.replace(/\/\/[^/?#]*/, () => `//${node}`);
}

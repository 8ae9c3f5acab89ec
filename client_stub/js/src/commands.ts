// What `Client.send` takes. The library checks each field, and docs/client.md explains the commands.
import type { Gait, Stance } from "./types.js";

/** An item's id, or a key, which picks the first that matches. */
export type ItemRef = string;
/** Someone in view: an entity, or a name. */
export type Target = number | string;

export type Command =
  | { command: "equip"; item: ItemRef; slot?: string }
  | { command: "unequip"; slot: string; item?: ItemRef }
  | { command: "dress"; items: (ItemRef | { item: ItemRef; slot?: string })[] }
  /** Into a container, a stack, a chest's key or "root". */
  | { command: "put"; item: ItemRef; into: string; count?: number }
  | { command: "drop" | "take"; item: ItemRef; count?: number }
  | { command: "open"; chest: string }
  | { command: "use" | "offer" | "withdraw"; item: ItemRef }
  | { command: "walk"; heading: number; gait?: Gait; facing?: number }
  | { command: "goto"; fixture: string; gait?: Gait }
  | { command: "goto"; x: number; z: number; gait?: Gait }
  | { command: "follow"; target: Target; metres?: number }
  | { command: "enter"; door: string }
  | { command: "face"; yaw: number }
  | { command: "head"; pitch: number; yaw: number }
  | { command: "stance"; stance: Stance }
  | { command: "sit"; seat: string }
  | { command: "ride"; target: Target; seat?: string }
  | { command: "lift"; prop: string }
  | { command: "emote"; key: string }
  | { command: "gather"; node: string }
  | { command: "craft"; recipe: string }
  | { command: "cast"; spell: string; target?: Target }
  | { command: "guard"; on: boolean }
  | { command: "attack" | "trade"; target: Target }
  | { command: "perform"; verb: string }
  | { command: "offer"; amount: number; currency: string }
  | { command: "withdraw"; currency: string }
  | { command: "accept"; revision?: number }
  | { command: "call"; name: string; args?: unknown }
  | { command: "stop" | "jump" | "unsit" | "putdown" | "block" | "cancel" | "quit" };

// What the library gives. Fields are named as in the JSON of troupe-client and the C API.
// Units are metres, seconds and degrees. Y is up; yaw 0 faces +Z and 90 faces +X.
import type { ErrorCode } from "./errors.js";

export type Vec3 = [x: number, y: number, z: number];
/** 0 to 255. */
export type Color = [red: number, green: number, blue: number];
/** Percent of each channel; 100 leaves the texture as it is. */
export type Dye = [red: number, green: number, blue: number];
export type Rotation = [w: number, x: number, y: number, z: number];
export type Stance = "stand" | "crouch" | "prone";
export type Gait = "walk" | "run" | "sprint";
export type PropertyValue = number | string | boolean;
/** A studio's own values: those that are set, and the defaults of the rest. */
export type Properties = Record<string, PropertyValue>;
/** By the currency's key. */
export type Balances = Record<string, number>;
/** A definition's `data`, as the pack wrote it. */
export type Data = Record<string, unknown>;
export type ChestOwner = "zone" | "character" | "account";

export interface Status {
  status: "offline" | "greeting" | "lobby" | "joining" | "playing" | "closed";
  /** Why the last connection ended, or the last join failed. */
  error: ErrorCode | null;
  message: string | null;
  retry_in_ms: number | null;
  /** With several servers: the HOST:PORT that is dialled in place of the one in `url`. */
  node?: string;
  account: string | null;
  /** The account's characters, once the lobby has listed them. */
  characters: { name: string; body: string }[] | null;
  name: string | null;
  /** Whether joining made the character. */
  created: boolean;
  entity: number | null;
  zone: string | null;
  /** The latest that the server has confirmed. */
  tick: number | null;
  /** Of the own character's every speed: 100 is as the rules have it. */
  speed_percent: number | null;
  rtt_ms: number;
  jitter_ms: number;
  counters: Record<
    | "bytes_received"
    | "bytes_sent"
    | "joins"
    | "corrections"
    | "hashes_checked"
    | "mismatches"
    | "dropped",
    number
  >;
}

export interface Modifier {
  attribute: string;
  flat?: number;
  percent?: number;
}

export interface Item {
  id: string;
  key: string;
  name: string;
  count: number;
  /** Where it is worn. */
  slot?: string;
  /** Worn, but its requirements are not met; `why` says which. */
  dormant?: boolean;
  why?: { error: ErrorCode; message: string };
  /** The id of its container, or "root". */
  in?: string;
  modifiers?: Modifier[];
  dye?: Dye;
  condition?: string;
  split_from?: string;
  /** Its definition has left the content. */
  inert?: true;
  /** It cannot be dropped, traded or put in a shared chest. */
  bound?: true;
  /** The points that it has left, if it can wear out. */
  durability?: number;
  /** The key of the item that it is drawn as, or "none". */
  looks_like?: string;
  properties?: Properties;
}

export interface Attribute {
  base: number;
  effective: number;
  modifiers: { source: string; flat?: number; percent?: number }[];
}

export interface Effect {
  key: string;
  /** Null if only an item gives it. */
  seconds: number | null;
  stacks?: number;
  /** The id of an item that gives it. */
  item?: string;
  /** Another of its group counts instead. */
  outranked?: true;
}

/** The optional fields come with a pack that needs protocol version 2. */
export interface Sheet {
  name: string;
  title: string;
  body: string;
  weight: number;
  capacity: number | null;
  overloaded: boolean;
  attributes: Record<string, Attribute>;
  vitals: Record<string, { now: number; max: number }>;
  effects: Effect[];
  tags?: string[];
  currencies?: Balances;
  properties?: Properties;
  /** Seconds left, by the verb's `cooldown_group` or else its key. */
  cooldowns?: Record<string, number>;
  speed_percent?: number;
  items: Item[];
}

export interface Offers {
  partner: string;
  revision: number;
  mine: Item[];
  theirs: Item[];
  i_accepted: boolean;
  they_accepted: boolean;
  my_money?: Balances;
  their_money?: Balances;
}

export interface Chest {
  key: string;
  owner: ChestOwner;
  max_items: number;
  max_weight: number;
  /** One that is inside another has `in`. */
  items: Item[];
}

/** A worn item's part, a bare mesh, or one of the body's choices, such as `{hair: "long"}`. */
export interface Region {
  item?: string;
  part?: string;
  palette?: number;
  dye?: Dye;
  condition?: string;
  bare?: string;
  properties?: Properties;
  [choice: string]: string | number | Dye | Properties | undefined;
}

export interface Attachment {
  slot: string;
  item: string;
  fit: number;
  loose: boolean;
  problem: string | null;
  mesh: string;
  socket: string | null;
  bone: string | null;
  origin: Vec3 | null;
  rotation: Rotation | null;
  /** Where it hangs instead while its wearer's `stowed` is true. */
  stowed: { socket: string; bone: string; origin: Vec3; rotation: Rotation } | null;
  condition: string;
  dye: Dye;
  properties?: Properties;
}

export interface Texture {
  slot: string;
  item: string;
  texture: string;
  condition: string;
  dye: Dye;
  properties?: Properties;
}

export interface Appearance {
  /** Equal for those who are drawn alike, so meshes can be cached by it. */
  key: string;
  body: string;
  state: string | null;
  posture: string;
  looks: Record<string, string>;
  look_meshes: Record<string, string>;
  colors: Record<string, Color>;
  scale: number;
  collider_height: number;
  regions: Record<string, Region | null>;
  hidden: string[];
  attachments: Attachment[];
  textures: Record<string, Texture[]>;
}

/** What one layer of animation plays. */
export interface Layer {
  /** The logical state, such as "run_fwd". */
  state: string;
  clip: string | null;
  loop: boolean;
  /** Since a timed state began. */
  elapsed: number | null;
  /** How long the action, take-off or change of stance lasts. Null if it is held or not timed. */
  length: number | null;
  /** How long to blend into this state. */
  fade: number;
}

export interface Animation extends Layer {
  rate: number;
  /** The pack's usual `fade`. */
  crossfade: number;
  /** For the spine and all above it, at rate 1. Without a clip, nothing is layered. */
  upper: Layer | null;
  /** Swimming, seated or carrying: each attachment that has a `stowed` place hangs there. */
  stowed: boolean;
  posture: string;
  /** For sprites, such as "south_east". */
  facing: string;
}

export interface Activity extends Animation {
  /** The state whose clip is played, after any fallback. */
  played: string;
  upper: (Layer & { played: string }) | null;
  head: number;
  head_yaw: number;
}

export interface Presence {
  position: Vec3;
  yaw: number;
  heading: number;
  speed: number;
  /** From the body's yaw. */
  head_yaw: number;
  stance: Stance;
  swimming: boolean;
  guard: boolean;
  airborne: boolean;
  dead: boolean;
  corpse: boolean;
}

/** What the pack makes public of a sheet. They come with one that needs protocol version 2. */
export interface PublicFacts {
  /** Whole percents; 0 only if the vital is 0. */
  vitals?: Record<string, number>;
  effects?: string[];
  tags?: string[];
  properties?: Properties;
  /** What it rides. `seat` is then the key of its seat there. */
  mount?: { entity: string; body: string; steers: boolean };
  /** Of a body that has seats. */
  speed_percent?: number;
}

/** One character at one tick: the same for its owner and for every observer. */
export interface Look {
  name: string;
  state: Presence & PublicFacts & { carrying: boolean; seat: string | null; head: number };
  appearance: Appearance;
  activity: Activity;
}

/** One character as it should be drawn now. */
export interface Character extends Presence, Animation {
  entity: number;
  name: string;
  body: string;
  appearance_key: string;
  scale: number;
  head_pitch: number;
  /** The entity of a fixture. */
  seat: number | null;
  carrying: number | null;
  /** The entity that it rides. */
  mount: number | null;
  self: boolean;
  /** Oneself, placed anew since the last frame: a camera should cut. */
  snapped: boolean;
  /** The public ones, as whole percents. A corpse has none. */
  vitals: Record<string, number>;
  /** Changes with the effects, tags and properties in its look. */
  facts_key: string;
}

/** An item on the ground, or a prop that nobody carries. */
export interface Thing {
  entity: number;
  kind: "item" | "prop";
  id: string | null;
  key: string;
  count: number;
  position: Vec3;
}

export interface Rectangle {
  from: [x: number, z: number];
  to: [x: number, z: number];
}

export interface Container {
  max_items: number;
  max_weight: number;
  /** It takes only items that have one of these tags. */
  accepts?: string[];
}

export interface Fixture {
  entity: number;
  key: string;
  kind: "seat" | "prop" | "node" | "station" | "chest" | "door";
  /** The zone beyond a door. */
  to?: string;
  position: Vec3;
  yaw: number;
  role: string | null;
  /** Of a chest. */
  owner?: ChestOwner;
  container?: Container;
  data?: Data;
}

export interface Zone {
  key: string;
  name: string;
  movement: "simulated" | "reported";
  bounds: Rectangle;
  /** Later ones lie over earlier ones. */
  areas: (Rectangle & { terrain: "ground" | "wall" | "water" })[];
  spawn: Vec3;
  view_radius: number;
  pvp: boolean;
  fixtures: Fixture[];
}

export interface Usage {
  group: string;
  syntax: string;
  summary: string;
}

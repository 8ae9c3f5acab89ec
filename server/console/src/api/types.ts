// The parts of docs/openapi.json that the console reads.

export type Position = [x: number, y: number, z: number];

export type Scope = "read" | "moderate" | "transact" | "content" | "admin";

export interface Me {
  name: string;
  scopes: Scope[];
}

export interface Token extends Me {
  created: string;
  by: string;
}

export interface Status {
  version: string;
  content: string;
  /** Only for content that can change without its hash. */
  reloads?: number;
  /** The node that answered, on PostgreSQL. */
  node?: string;
  tick: number;
  clock_ms: number;
  players: number;
  characters: number;
  totals: { ticks: number; tick_seconds: number; bytes_sent: number; bytes_received: number };
}

export interface ServerNode {
  name: string;
  address: string;
  /** A zone is its key, and an instance `KEY/NAME`. */
  zones: string[];
  players: number;
  draining: boolean;
}

interface Counted {
  calls: number;
  errors: number;
  seconds: number;
}

export interface Scripts {
  totals: Counted & { ticks_over_budget: number };
  handlers: (Counted & { kind: string; name: string; file: string; line: number })[];
  errors: {
    file: string;
    line: number;
    count: number;
    at: string;
    during: string;
    message: string;
  }[];
}

export interface Named {
  key: string;
  name: string;
}

export type PropertyValue = number | string | boolean;
export type Properties = Record<string, PropertyValue>;

export interface Property extends Named {
  on: "character" | "item" | "zone";
  type: "int" | "text" | "bool";
  audience: "server" | "owner" | "public";
}

export type ChestOwner = "zone" | "character" | "account";

export interface ContentPage {
  hash: string;
  items: (Named & { durability?: number; container?: { counts_as_worn?: boolean } })[];
  effects: (Named & { seconds: number })[];
  vitals: Named[];
  tags: Named[];
  currencies: Named[];
  properties: Property[];
  next: string | null;
}

export interface Area {
  from: [x: number, z: number];
  to: [x: number, z: number];
}

export interface Zone extends Named {
  default: boolean;
  /** Those that are open, if it is instanced. */
  instances?: string[];
  bounds: Area;
  spawn: Position;
  areas: (Area & { terrain: string })[];
  fixtures: { key: string; kind: string; position: Position; owner?: ChestOwner }[];
}

export interface Figure {
  entity: string;
  name: string;
  handle?: string;
  kind: "player" | "npc" | "resident" | "creature";
  hidden?: true;
  position: Position;
  yaw: number;
  facing: string;
  stance: string;
  seat: string | null;
  dead: boolean;
  activity: string;
}

export interface Thing {
  id: string | null;
  key: string;
  count: number;
  position: Position;
}

export interface Scene {
  characters: Figure[];
  things: Thing[];
  totals: { characters: number; things: number };
  /** The `after` of the next page of characters. */
  next: string | null;
}

export interface Summary {
  name: string;
  account: string | null;
  npc: boolean;
  online: boolean;
  zone: string;
}

export interface Deletion {
  deleted: string;
  kept_until: string;
}

/** A character in a list, which may have deleted ones. */
export type Listed = Summary & Partial<Deletion>;

export interface Ban {
  account: string;
  reason: string;
  at: string;
  until: string | null;
}

export interface Account {
  account: string;
  characters: Listed[];
  bans: Ban[];
}

export interface Amount {
  flat?: number;
  percent?: number;
}

export type Modifier = Amount & { attribute: string };

export interface Item extends Named {
  id: string;
  count: number;
  modifiers?: Modifier[];
  /** Percent of red, green and blue. */
  dye?: number[];
  condition?: string;
  inert?: boolean;
  bound?: boolean;
  durability?: number;
  looks_like?: string;
  properties?: Properties;
  /** The id of its container. */
  in?: string;
}

export interface Chest {
  zone: string;
  key: string;
  owner: ChestOwner;
  items: Item[];
  inert?: boolean;
}

export interface Effect {
  key: string;
  seconds: number | null;
  stacks?: number;
  item?: string;
  outranked?: boolean;
}

export interface Character extends Summary {
  resident: boolean;
  handle?: string;
  creature?: boolean;
  hidden?: boolean;
  instance?: string | null;
  sheet: {
    title: string;
    body: string;
    weight: number;
    capacity: number | null;
    overloaded: boolean;
    vitals: Record<string, { now: number; max: number }>;
    effects: Effect[];
    items: Item[];
    tags?: string[];
    currencies?: Record<string, number>;
    properties?: Properties;
    cooldowns?: Record<string, number>;
  };
  chests?: Chest[];
  look: {
    state: { position: Position; stance: string; seat: string | null };
    appearance: Appearance;
    activity: { state: string; clip: string | null; facing: string };
  };
}

export interface Appearance {
  regions: Record<string, Record<string, string | number | number[]> | null>;
  attachments: {
    item: string;
    socket: string | null;
    mesh: string;
    fit: number;
    loose: boolean;
    problem: string | null;
  }[];
  textures: Record<string, { texture: string }[]>;
}

export interface WornItem extends Item {
  slot: string;
  why?: { message: string };
  drawn: string[];
  hidden: boolean;
}

export interface Container {
  items: number;
  weight: number;
  max_items: number;
  max_weight: number;
  contents: PackedItem[];
}

export interface PackedItem extends Item {
  weight: number;
  slots: string[];
  container?: Container;
}

export interface Attribute extends Named {
  kind: "stat" | "skill" | "derived";
  base: number;
  effective: number;
  capped: boolean;
  max_base?: number;
  formula?: string;
  inputs?: (Named & { effective: number })[];
  modifiers: (Amount & { origin: Origin; name: string; id: string | null })[];
}

export type Origin = "definition" | "instance" | "effect" | "set";

export interface Details {
  paperdoll: WornItem[];
  worn_containers: PackedItem[];
  root: Container;
  attributes: Attribute[];
}

export interface Place {
  character?: string;
  zone?: string;
  position?: Position;
  chest?: string;
  owner?: string;
  slot?: string;
  in?: string;
  count: number;
}

export interface ItemEntry {
  kind: "item";
  id: string;
  at: string;
  actor: string;
  reason: string;
  script?: string;
  change: string;
  item: string;
  key: string;
  from: Place | null;
  to: Place | null;
  split_from?: string;
  merged_into?: string;
  summary: string;
}

export interface OtherEntry {
  kind:
    | "sheet"
    | "currency"
    | "tag"
    | "property"
    | "looks"
    | "hidden"
    | "joined"
    | "left"
    | "teleported"
    | "custom"
    | "staff";
  change?: string;
  character?: string;
  zone?: string;
  key?: string;
  from?: unknown;
  to?: unknown;
  summary?: string;
}

/** What one request did. */
export interface Deed {
  deed: string;
  at: string;
  actor: string;
  reason: string;
  entries: (ItemEntry | OtherEntry)[];
  more: boolean;
}

export interface Units {
  item: string;
  key: string;
  count: number;
}

export interface Rollback {
  to: string;
  bases: { key: string; from: number; to: number }[];
  restored: Units[];
  exchanged: Units[];
  elsewhere: (Units & { place: Place | null })[];
}

export interface ItemPage {
  item: Item & { destroyed: boolean; place: Place | null };
  history: ItemEntry[];
  next: string | null;
}

export interface Diagnostic {
  file: string;
  line: number;
  message: string;
}

export interface Reload {
  dry_run: boolean;
  changed: boolean;
  hash: string;
  warnings: Diagnostic[];
  affected: { name: string; changes: { message: string }[] }[];
  affected_zones?: { key: string; changes: { message: string }[] }[];
  complete: boolean;
}

// The content's definitions. Fields bear the names that a pack gives them, and an optional one is
// left out when it is empty, 0 or false.
import type { Balances, Container, Data, Modifier, PropertyValue } from "./types.js";

/** A number, or a formula as the pack wrote it. */
export type Amount = number | string;

export interface Definition {
  key: string;
  data?: Data;
}

export interface NamedDefinition extends Definition {
  name: string;
}

export interface EmoteDefinition extends Definition {
  held: boolean;
}

export interface VerbDefinition extends NamedDefinition {
  kind: "gather" | "craft" | "use" | "cast" | "attack" | "block" | "perform";
  duration: number;
  reach: number;
  at_once?: true;
  while_moving?: true;
  hostile?: true;
  tool?: string;
  station?: string;
  /** By attribute. */
  requires?: Record<string, number>;
  /** Tags. */
  needs?: string[];
  barred_by?: string[];
  cooldown?: number;
  cooldown_group?: string;
  /** By vital. */
  costs?: Record<string, number>;
  restores?: Record<string, Amount>;
  /** By item. */
  consumes?: Record<string, number>;
  gives?: Record<string, number>;
  pays?: Balances;
  earns?: Balances;
  damage?: Amount;
  absorb_percent?: number;
  effect?: string;
}

export interface ItemDefinition extends NamedDefinition {
  weight: number;
  slots: string[];
  max_stack: number;
  blocks?: string[];
  requires?: Record<string, number>;
  /** Tags that its wearer must have. */
  needs?: string[];
  modifiers?: Modifier[];
  effects?: string[];
  sets?: string[];
  /** What kind of thing it is, for a container's `accepts`. */
  tags?: string[];
  tools?: string[];
  damage?: number;
  /** The key of a verb. */
  use?: string;
  bound?: "pickup" | "equip";
  durability?: number;
  wear?: { use: number; blow: number };
  container?: Container & { counts_as_worn?: true };
}

export interface BodyDefinition extends NamedDefinition {
  /** The options of each choice. */
  looks: Record<string, string[]>;
  /** Of a mount or a vehicle. An offset is in metres. */
  seats?: { key: string; role: string; offset: [number, number, number]; steers: boolean }[];
}

export interface TemplateDefinition extends Definition {
  body: string;
  playable: boolean;
  tags?: string[];
  currencies?: Balances;
}

export type AttributeDefinition = NamedDefinition & { max: number; base?: number } & (
    | { kind: "stat" | "skill"; max_base: number; at_creation: boolean }
    /** The formula is text, or a factor for each attribute. */
    | { kind: "derived"; formula: string | Record<string, number> }
  );

export interface VitalDefinition extends NamedDefinition {
  /** The key of an attribute. */
  maximum: string;
  regen_amount: Amount;
  regen_period: number;
  public: boolean;
}

export interface EffectDefinition extends NamedDefinition {
  seconds: number;
  max_stacks: number;
  modifiers?: Modifier[];
  group?: string;
  rank?: number;
  tags?: string[];
  barred_by?: string[];
  period?: number;
  damage?: Amount;
  restores?: Record<string, Amount>;
  public?: true;
  offline?: true;
}

export interface TagDefinition extends NamedDefinition {
  public: boolean;
  prevents: ("move" | "verbs" | "items")[];
}

export interface CurrencyDefinition extends NamedDefinition {
  max: number;
}

export interface PropertyDefinition extends NamedDefinition {
  on: "character" | "item" | "zone";
  type: "int" | "text" | "bool";
  audience: "owner" | "public";
  default?: PropertyValue;
}

export interface SetDefinition extends NamedDefinition {
  items: string[];
  bonuses: { pieces: number; modifiers: Modifier[]; tags: string[] }[];
}

export interface Catalog {
  hash: string;
  emotes: EmoteDefinition[];
  verbs: VerbDefinition[];
  items: ItemDefinition[];
  bodies: BodyDefinition[];
  templates: TemplateDefinition[];
  zones: NamedDefinition[];
  attributes: AttributeDefinition[];
  vitals: VitalDefinition[];
  effects: EffectDefinition[];
  tags: TagDefinition[];
  currencies: CurrencyDefinition[];
  properties: PropertyDefinition[];
  sets: SetDefinition[];
  /** These four list only the definitions that have `data`. */
  residents: NamedDefinition[];
  crowd: NamedDefinition[];
  states: Definition[];
  animation_sets: Definition[];
}

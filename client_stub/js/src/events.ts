import type { ErrorCode, TroupeError } from "./errors.js";
import type { Status } from "./types.js";

/** Something that a character in view did. Each comes once, in order. */
export interface ActionEvent {
  who: string;
  entity: number;
  /** Such as "emote", with the key "yes". */
  kind: string;
  key: string | null;
  seq: number;
  tick: number;
  /** The other character of an attack, a cast or a hit. Null if that one is not in view. */
  target?: string | null;
  target_entity?: number;
  /** Of a hit. */
  amount?: number;
}

/** What a renderer must act on. */
export interface Change {
  kind: "entered" | "left" | "redrawn" | "thing_entered" | "thing_left" | "thing_changed";
  entity: number;
  tick: number;
  /** For "redrawn": what is drawn differently. With both empty, redraw all of it. */
  regions: string[];
  slots: string[];
}

/** Something that happened to the player unasked, such as an item going dormant. */
export interface Notice {
  kind: string;
  message: string;
  error?: ErrorCode;
  id?: string;
  /** These two are for the kind "message", which the game's scripts or its backend send. */
  topic?: string;
  data?: unknown;
}

/** What `Client.on` takes, and what each listener is given. */
export interface ClientEvents {
  status: Status;
  /** The character is in another zone, or the server has new content. */
  zone: { key: string; new_content: boolean };
  /** Read `sheet()` again. */
  sheet: object;
  /** Read `offers()` again. */
  offers: object;
  /** Read `chest()` again. */
  chest: object;
  /** Read `zoneProperties()` again. */
  zone_properties: object;
  /** The character is in another copy of an instanced zone, or with null in none. */
  instance: { name: string | null };
  /** The status's `speed_percent` has changed. */
  speed: { percent: number };
  change: Change;
  event: ActionEvent;
  notice: Notice;
  /** The last of all. The error is null after `quit` or `close`. */
  close: { error: TroupeError | null };
}

export type Listener<Type extends keyof ClientEvents> = (detail: ClientEvents[Type]) => void;

export class Listeners {
  readonly #byType = new Map<string, Set<(detail: never) => void>>();

  add<Type extends keyof ClientEvents>(type: Type, listener: Listener<Type>): () => void {
    const listeners = this.#byType.get(type) ?? new Set();
    this.#byType.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  emit<Type extends keyof ClientEvents>(type: Type, detail: ClientEvents[Type]): void {
    for (const listener of [...(this.#byType.get(type) ?? [])]) {
      try {
        (listener as Listener<Type>)(detail);
      } catch (error) {
        // It is reported as uncaught, but costs nobody else a message.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  clear(): void {
    this.#byType.clear();
  }
}

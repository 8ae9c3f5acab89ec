import type { Runner } from "./act/runner";
import type { Client } from "./api/client";
import type { Me, Scope } from "./api/types";
import type { Freshness } from "./live/freshness";
import type { Monitor } from "./live/monitor";

/** What lasts from signing in to signing out, when the signal aborts. */
export interface Session {
  client: Client;
  freshness: Freshness;
  monitor: Monitor;
  runner: Runner;
  me: Me;
  /** Whether the token has all of these. The server decides; this only hides what it would refuse. */
  may: (...scopes: Scope[]) => boolean;
  signal: AbortSignal;
}

/** What a page is built from. The signal aborts when the operator leaves it. */
export interface Context extends Session {
  /** Shows another page in place of this one, whose address no longer leads anywhere. */
  replace: (hash: string) => void;
}

export interface Page {
  title: string;
  element: HTMLElement;
}

import type { Client } from "./api/client";
import type { Monitor } from "./api/monitor";

/** What a page is built from. The signal aborts when the operator leaves it. */
export interface Context {
  client: Client;
  monitor: Monitor;
  signal: AbortSignal;
}

export interface Page {
  title: string;
  element: HTMLElement;
}

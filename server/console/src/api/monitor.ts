import { type Catalog, loadCatalog } from "./catalog";
import type { Client } from "./client";
import { poll } from "./poll";
import type { Status } from "./types";

export const historyMs = 120_000;

export interface Sample {
  atMs: number;
  tickMs: number;
  players: number;
  sentPerSecond: number;
  receivedPerSecond: number;
}

function between(before: Status, after: Status): Sample | undefined {
  const seconds = (after.clock_ms - before.clock_ms) / 1000;
  const gain = (total: keyof Status["totals"]) => after.totals[total] - before.totals[total];
  // A restart sets the totals back.
  if (seconds <= 0 || gain("ticks") <= 0 || gain("tick_seconds") < 0) return undefined;
  return {
    atMs: Date.now(),
    tickMs: (1000 * gain("tick_seconds")) / gain("ticks"),
    players: after.players,
    sentPerSecond: gain("bytes_sent") / seconds,
    receivedPerSecond: gain("bytes_received") / seconds,
  };
}

/** Watches the server for as long as someone is signed in, whichever page is shown. */
export class Monitor {
  samples: Sample[] = [];
  /** Why the server cannot be watched just now. */
  trouble: string | undefined;
  readonly refresh: () => Promise<void>;
  private readonly changes = new EventTarget();

  constructor(
    client: Client,
    public status: Status,
    public catalog: Catalog,
    signal: AbortSignal,
  ) {
    this.refresh = poll(signal, {
      load: async () => {
        const latest = await client.get<Status>("status");
        if (latest.content !== this.catalog.hash) this.catalog = await loadCatalog(client);
        return latest;
      },
      show: (latest) => this.record(latest),
      fail: (failure) => this.announce(failure.message),
      pauseMs: () => 1000,
    });
  }

  /** Calls the listener now, and after each look at the server. */
  watch(signal: AbortSignal, listener: () => void): void {
    this.changes.addEventListener("change", listener, { signal });
    listener();
  }

  private record(latest: Status): void {
    const sample = between(this.status, latest);
    if (sample)
      this.samples = [...this.samples.filter((old) => sample.atMs - old.atMs < historyMs), sample];
    this.status = latest;
    this.announce(undefined);
  }

  private announce(trouble: string | undefined): void {
    this.trouble = trouble;
    this.changes.dispatchEvent(new Event("change"));
  }
}

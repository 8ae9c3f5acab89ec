import { type Catalog, emptyCatalog, loadCatalog } from "../api/catalog";
import { asFailure, type Client, type Failure } from "../api/client";
import type { Status } from "../api/types";
import { staleMs } from "./freshness";
import { poll, type Watching } from "./poll";

export const historyMs = 120_000;

export interface Sample {
  atMs: number;
  /** Nothing is known of the time just before it. */
  afterGap: boolean;
  tickMs: number;
  players: number;
  sentPerSecond: number;
  receivedPerSecond: number;
}

function between(before: Status, after: Status, afterGap: boolean): Sample | undefined {
  const seconds = (after.clock_ms - before.clock_ms) / 1000;
  const gain = (total: keyof Status["totals"]) => after.totals[total] - before.totals[total];
  // An average over an outage would hide it.
  if (seconds * 1000 > staleMs) return undefined;
  // A restart sets the totals back.
  if (seconds <= 0 || gain("ticks") <= 0 || gain("tick_seconds") < 0) return undefined;
  return {
    atMs: performance.now(),
    afterGap,
    tickMs: (1000 * gain("tick_seconds")) / gain("ticks"),
    players: after.players,
    sentPerSecond: gain("bytes_sent") / seconds,
    receivedPerSecond: gain("bytes_received") / seconds,
  };
}

function revisionOf({ content, reloads }: Status): string {
  return `${content} ${reloads ?? 0}`;
}

/** Watches the server for as long as someone is signed in, whichever page is shown. */
export class Monitor {
  samples: Sample[] = [];
  /** Absent for a token that may not read. */
  status: Status | undefined;
  catalog: Catalog = emptyCatalog;
  /** Changes whenever the catalog does. */
  revision = "";
  /** Why the server takes no changes just now, or no zones. */
  unready: Failure | undefined;
  private inGap = true;
  private readonly changes = new EventTarget();

  constructor(private readonly client: Client) {}

  /** Pages are built from the catalog, so this comes before the first. */
  async prepare(): Promise<void> {
    this.status = await this.look();
  }

  start(watching: Watching): void {
    // Without the scope to read, this still shows that the server is there and the token valid.
    if (!this.status) poll(watching, { load: () => this.client.get("me"), show: () => undefined });
    else poll(watching, { load: () => this.look(), show: (latest) => this.record(latest) });
    // The map and the charts come from memory, so they alone would never show a failing disk.
    poll(watching, {
      load: () =>
        this.client.get("../readyz").then(
          () => undefined,
          (thrown: unknown) => {
            const failure = asFailure(thrown);
            return failure.status === 503 ? failure : undefined;
          },
        ),
      show: (why) => (this.unready = why),
    });
  }

  /** Calls the listener now, and after each look at the server. */
  watch(signal: AbortSignal, listener: () => void): void {
    this.changes.addEventListener("change", listener, { signal });
    listener();
  }

  private async look(): Promise<Status> {
    const latest = await this.client.get<Status>("status");
    if (revisionOf(latest) !== this.revision) {
      this.catalog = await loadCatalog(this.client);
      this.revision = revisionOf(latest);
    }
    return latest;
  }

  private record(latest: Status): void {
    // A load balancer has turned to another node, whose totals are its own.
    if (latest.node !== this.status?.node) [this.samples, this.status] = [[], undefined];
    // A look right after an action can fall within the same tick, and so measure nothing.
    const sameTick = latest.totals.ticks === this.status?.totals.ticks;
    if (!sameTick) {
      const sample = this.status && between(this.status, latest, this.inGap);
      const recent = this.samples.filter(({ atMs }) => performance.now() - atMs < historyMs);
      this.samples = sample ? [...recent, sample] : recent;
      this.inGap = !sample;
      this.status = latest;
    }
    this.changes.dispatchEvent(new Event("change"));
  }
}

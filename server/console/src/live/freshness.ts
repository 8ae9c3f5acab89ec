// "Live" is a claim about everything on the page, so every poll answers for its part here.

import { noAnswer } from "../api/client";

// With the next check, this keeps the promise to speak up within 3 s.
export const staleMs = 2400;
const checkMs = 200;

export interface Source {
  answeredAtMs: number;
  /** Why its last try brought nothing to show. */
  problem: string | undefined;
  refresh: () => Promise<void>;
}

export class Freshness {
  private readonly sources = new Set<Source>();
  private readonly checks = new EventTarget();

  constructor(signal: AbortSignal) {
    // By the clock, since a hung server causes no event.
    const timer = setInterval(() => this.checks.dispatchEvent(new Event("check")), checkMs);
    signal.addEventListener("abort", () => clearInterval(timer));
    const catchUp = () => document.hidden || void this.refresh();
    document.addEventListener("visibilitychange", catchUp, { signal });
  }

  /** Why what is shown may not be current. */
  get trouble(): string | undefined {
    const all = [...this.sources];
    const late = all.some(({ answeredAtMs }) => performance.now() - answeredAtMs > staleMs);
    return all.find(({ problem }) => problem)?.problem ?? (late ? noAnswer : undefined);
  }

  add(signal: AbortSignal, source: Source): void {
    if (signal.aborted) return;
    this.sources.add(source);
    signal.addEventListener("abort", () => this.sources.delete(source));
  }

  /** Loads everything on the page at once. */
  async refresh(): Promise<void> {
    await Promise.all([...this.sources].map((source) => source.refresh()));
  }

  /** Calls the listener now, and several times a second. */
  watch(signal: AbortSignal, listener: () => void): void {
    this.checks.addEventListener("check", listener, { signal });
    listener();
  }
}

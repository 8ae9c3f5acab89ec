import { asFailure, type Failure } from "./client";

export interface Polling<T> {
  load: () => Promise<T>;
  show: (value: T) => void;
  fail: (failure: Failure) => void;
  pauseMs: () => number;
}

const retryMs = 1000;

/**
 * Loads and shows until the signal aborts, and rests while the tab is hidden. Gives a function that
 * loads at once, and drops any older answer still on its way.
 */
export function poll<T>(signal: AbortSignal, polling: Polling<T>): () => Promise<void> {
  let timer = 0;
  let latest = 0;

  async function refresh(): Promise<void> {
    clearTimeout(timer);
    const mine = ++latest;
    const current = () => mine === latest && !signal.aborted;
    try {
      const value = await polling.load();
      if (!current()) return;
      polling.show(value);
      schedule(polling.pauseMs());
    } catch (thrown) {
      if (!current()) return;
      schedule(retryMs);
      polling.fail(asFailure(thrown));
    }
  }

  function schedule(pauseMs: number): void {
    timer = setTimeout(() => {
      if (document.hidden) schedule(pauseMs);
      else void refresh();
    }, pauseMs);
  }

  signal.addEventListener("abort", () => clearTimeout(timer));
  void refresh();
  return refresh;
}

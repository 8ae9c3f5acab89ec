import { steadily } from "../act/steady";
import { asFailure, type Failure } from "../api/client";
import { type Child, fill, h } from "../ui/dom";
import { empty, failureNotice } from "../ui/parts";
import type { Freshness, Source } from "./freshness";

export interface Watching {
  freshness: Freshness;
  signal: AbortSignal;
}

export interface Polling<T> {
  load: () => Promise<T>;
  show: (value: T) => unknown;
  /** Shows a lasting refusal in the value's place. Without this, the page is not live. */
  refused?: (failure: Failure) => void;
  pauseMs?: () => number;
}

const usualPauseMs = 1000;

/**
 * Loads and shows until the signal aborts, and rests while the tab is hidden. Gives a function that
 * loads at once, and drops any older answer still on its way.
 */
export function poll<T>({ freshness, signal }: Watching, polling: Polling<T>): () => Promise<void> {
  const source: Source = { answeredAtMs: performance.now(), problem: undefined, refresh };
  let timer = 0;
  let latest = 0;

  async function refresh(): Promise<void> {
    clearTimeout(timer);
    const mine = ++latest;
    const current = () => mine === latest && !signal.aborted;
    try {
      const value = await polling.load();
      if (!current()) return;
      steadily(() => polling.show(value));
      answered();
      schedule(polling.pauseMs?.() ?? usualPauseMs);
    } catch (thrown) {
      if (!current()) return;
      schedule(usualPauseMs);
      const failure = asFailure(thrown);
      source.problem = failure.message;
      if (failure.transient || !polling.refused) return;
      polling.refused(failure);
      answered();
    }
  }

  function answered(): void {
    source.answeredAtMs = performance.now();
    source.problem = undefined;
  }

  function schedule(pauseMs: number): void {
    timer = setTimeout(() => {
      if (document.hidden) schedule(pauseMs);
      else void refresh();
    }, pauseMs);
  }

  freshness.add(signal, source);
  signal.addEventListener("abort", () => clearTimeout(timer));
  void refresh();
  return refresh;
}

/** Polls, and shows the content only while there is a value for it. A refusal takes its place. */
export function liveView<T>(
  watching: Watching,
  content: HTMLElement,
  polling: Polling<T>,
): { element: HTMLElement; refresh: () => Promise<void> } {
  const instead = h("div", {}, empty("Loading…"));
  let refusal = "";
  const put = (child: Child) => {
    content.hidden = Boolean(child);
    fill(instead, child);
  };
  content.hidden = true;
  const refresh = poll(watching, {
    ...polling,
    show: (value) => {
      refusal = "";
      put(null);
      polling.show(value);
    },
    refused: (failure) => {
      if (failure.message !== refusal) put(failureNotice(failure));
      refusal = failure.message;
      polling.refused?.(failure);
    },
  });
  return { element: h("div", {}, instead, content), refresh };
}

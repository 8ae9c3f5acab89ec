import type { Context } from "../page";
import { fill, h } from "../ui/dom";

const typingPauseMs = 150;

/** Builds the results again when a filter is edited, and ends the polls of the old ones. */
export function filtered(
  context: Context,
  filters: HTMLElement,
  build: (context: Context) => HTMLElement,
): HTMLElement {
  const results = h("div");
  let shown = new AbortController();
  let timer = 0;

  function show(): void {
    shown.abort();
    shown = new AbortController();
    fill(results, build({ ...context, signal: shown.signal }));
  }

  filters.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(show, typingPauseMs);
  });
  context.signal.addEventListener("abort", () => {
    clearTimeout(timer);
    shown.abort();
  });
  show();
  return h("section", { class: "card stack" }, filters, results);
}

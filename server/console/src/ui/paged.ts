import { asFailure } from "../api/client";
import { fill, h } from "./dom";
import { button, empty, failureNotice, table } from "./parts";

export interface Paging {
  label: string;
  columns: string[];
  whenEmpty: string;
  /** The first page is the one after "". */
  load: (after: string) => Promise<{ rows: HTMLElement[]; next: string | null }>;
}

/** A table that loads its first page at once, and each further one on request. */
export function pagedTable({ label, columns, whenEmpty, load }: Paging): HTMLElement {
  const list = table(label, columns, []);
  const footer = h("div", { class: "footer", "aria-live": "polite" });
  const element = h("div", { tabindex: -1 }, list, footer);

  async function loadAfter(after: string): Promise<void> {
    if (footer.contains(document.activeElement)) element.focus({ preventScroll: true });
    fill(footer, empty("Loading…"));
    try {
      const { rows, next } = await load(after);
      list.tBodies[0]?.append(...rows);
      list.hidden = after === "" && rows.length === 0;
      if (after !== "") rows[0]?.querySelector("a")?.focus();
      fill(
        footer,
        list.hidden && empty(whenEmpty),
        next !== null && button("Show more", () => loadAfter(next)),
      );
    } catch (thrown) {
      fill(
        footer,
        failureNotice(asFailure(thrown)),
        button("Try again", () => loadAfter(after)),
      );
    }
  }

  list.hidden = true;
  void loadAfter("");
  return element;
}

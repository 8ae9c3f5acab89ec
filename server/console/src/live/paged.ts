import type { Context } from "../page";
import { h } from "../ui/dom";
import { button, empty, table } from "../ui/parts";
import { liveView } from "./poll";
import { redrawn } from "./redraw";

interface Rows<T> {
  rows: T[];
  next: string | null;
}

export interface Paging<T> {
  label: string;
  columns: string[];
  whenEmpty: string;
  /** The first page is the one after "". */
  load: (after: string) => Promise<Rows<T>>;
  rowOf: (data: T) => HTMLElement;
}

/** A table that gains a page on request, and keeps all the pages that it shows current. */
export function pagedTable<T>(context: Context, paging: Paging<T>): HTMLElement {
  const { label, columns, whenEmpty, load, rowOf } = paging;
  const content = h("div", { tabindex: -1 });
  let pages = 1;

  async function loadAll(): Promise<Rows<T>> {
    const all: Rows<T> = { rows: [], next: "" };
    for (let page = 0; page < pages && all.next !== null; ++page) {
      const { rows, next } = await load(all.next);
      all.rows.push(...rows);
      all.next = next;
    }
    return all;
  }

  function showMore(): Promise<void> {
    ++pages;
    return view.refresh();
  }

  const build = ({ rows, next }: Rows<T>) => [
    rows.length > 0 ? table(label, columns, rows.map(rowOf)) : next === null && empty(whenEmpty),
    next !== null && button("Show more", showMore, { class: "more", "aria-label": "Show more" }),
  ];
  const show = redrawn(content, build, context.monitor);
  const view = liveView(context, content, { load: loadAll, show });
  return view.element;
}

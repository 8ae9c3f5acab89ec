// Ways to keep a part of the page current without taking the keyboard's place in it.

import { type Child, fill } from "../ui/dom";

const controls = "a, button, input, select";

function labelOf(control: Element): string | null {
  return control.getAttribute("aria-label") ?? control.getAttribute("href");
}

/**
 * Gives a function that rebuilds the element's contents when the data differs from the last. What
 * shows names from the content passes the monitor, since a reload can change those alone.
 */
export function redrawn<T>(
  element: HTMLElement,
  build: (data: T) => Child[],
  content?: { revision: string },
): (data: T) => void {
  let shown = "";
  return (data) => {
    const text = JSON.stringify([data, content?.revision]);
    if (text === shown) return;
    shown = text;
    const before = [...element.querySelectorAll(controls)];
    const focused = before.find((control) => control === document.activeElement);
    fill(element, ...build(data));
    if (!focused) return;
    const after = [...element.querySelectorAll<HTMLElement>(controls)];
    const same = [after[before.indexOf(focused)], ...after].find(
      (control) => control && labelOf(control) === labelOf(focused),
    );
    // Never another item's button: a second press of Enter would act on it.
    (same ?? element.closest<HTMLElement>("[tabindex]"))?.focus({ preventScroll: true });
  };
}

export interface Row<T> {
  element: Element;
  update: (data: T) => void;
}

/** Gives a function that keeps one row for each key, in the order in which they first came. */
export function keyed<T>(
  parent: Element,
  keyOf: (data: T) => string,
  make: (data: T) => Row<T>,
): (all: T[]) => void {
  const rows = new Map<string, Row<T>>();
  return (all) => {
    const keys = new Set(all.map(keyOf));
    for (const [key, row] of rows) {
      if (keys.has(key)) continue;
      row.element.remove();
      rows.delete(key);
    }
    for (const data of all) {
      const row = rows.get(keyOf(data)) ?? make(data);
      rows.set(keyOf(data), row);
      row.update(data);
      if (!row.element.parentNode) parent.append(row.element);
    }
  };
}

// A press must be meant for the button that gets it. So a button that acts takes no press while an
// action runs or just after it, nor just after it has appeared or moved.

import { set } from "../ui/dom";
import { button } from "../ui/parts";

// Longer than a double click, which systems allow 500 ms by default.
export const restMs = 600;
const leastMovePx = 8;

let holds = 0;
/** By label, since a redraw replaces the elements. */
const moves = new Map<string, object>();

function acting(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>("[data-acts]")];
}

function labelOf(element: Element): string {
  return element.getAttribute("aria-label") ?? element.textContent;
}

function resting(element: Element): boolean {
  return holds > 0 || moves.has(labelOf(element));
}

function paint(): void {
  for (const each of acting()) set(each, { "aria-disabled": resting(each) && "true" });
}

/** Without `onPress` it submits its form. Enter in a field presses it too, and so is held as well. */
export function actButton(
  text: string,
  onPress?: () => unknown,
  attributes: Record<string, string> = {},
): HTMLButtonElement {
  const type = onPress ? "button" : "submit";
  const element = button(text, () => resting(element) || onPress?.(), { ...attributes, type });
  element.addEventListener("click", (event) => resting(element) && event.preventDefault());
  set(element, { "data-acts": true, "aria-disabled": holds > 0 && "true" });
  return element;
}

/** A key that is held down would otherwise press again as soon as the rest is over. */
export function ignoreHeldEnter(): void {
  document.addEventListener("keydown", (event) => {
    const writing = event.target instanceof HTMLTextAreaElement;
    if (event.repeat && event.key === "Enter" && !writing) event.preventDefault();
  });
}

/** Rests every such button until the work is done, and for a moment more. */
export async function hold(work?: Promise<unknown>): Promise<void> {
  ++holds;
  paint();
  try {
    await work;
  } finally {
    setTimeout(() => {
      --holds;
      paint();
    }, restMs);
  }
}

/** Redraws, and rests the buttons that this brought or shifted. */
export function steadily(redraw: () => void): void {
  const tops = () =>
    new Map(acting().map((each) => [labelOf(each), each.getBoundingClientRect().top]));
  const before = tops();
  redraw();
  const moved = [...tops()]
    .filter(([label, top]) => Math.abs(top - (before.get(label) ?? Infinity)) >= leastMovePx)
    .map(([label]) => label);
  const move = {};
  for (const label of moved) moves.set(label, move);
  paint();
  if (moved.length === 0) return;
  setTimeout(() => {
    for (const label of moved) if (moves.get(label) === move) moves.delete(label);
    paint();
  }, restMs);
}

import type { Driver } from "./driver.js";

// By position on the keyboard, so they suit any layout.
const directions: Record<string, [right: number, ahead: number] | undefined> = {
  KeyW: [0, 1],
  ArrowUp: [0, 1],
  KeyS: [0, -1],
  ArrowDown: [0, -1],
  KeyA: [-1, 0],
  ArrowLeft: [-1, 0],
  KeyD: [1, 0],
  ArrowRight: [1, 0],
};

export function listenToKeys(
  driver: Driver,
  actions: Record<string, (() => void) | undefined>,
): void {
  const held = new Set<string>();
  const steer = (sprint: boolean) => {
    const sum = (axis: 0 | 1) =>
      Math.sign([...held].reduce((total, key) => total + (directions[key]?.[axis] ?? 0), 0));
    driver.push(sum(0), sum(1), sprint ? "sprint" : "run");
  };
  addEventListener("keydown", (event) => {
    const { code, target } = event;
    if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target instanceof HTMLButtonElement && ["Space", "Enter"].includes(code)) return;
    const action = actions[code];
    if (action || directions[code]) event.preventDefault();
    if (event.repeat) return;
    if (directions[code]) held.add(code);
    if (action) action();
    else if (held.size > 0) steer(event.shiftKey);
  });
  addEventListener("keyup", (event) => {
    if (held.delete(event.code) || held.size > 0) steer(event.shiftKey);
  });
  // A key that is let go in another window sends no event.
  addEventListener("blur", () => {
    held.clear();
    steer(false);
  });
  // After a click the keys go back to the game; someone who tabbed to a button keeps their place.
  addEventListener("click", ({ detail }) => {
    const focused = document.activeElement;
    if (detail > 0 && focused instanceof HTMLButtonElement) focused.blur();
  });
}

import type { Controls } from "troupe-client";

// By position on the keyboard, so they suit any layout.
const directions: Record<string, [x: number, z: number] | undefined> = {
  KeyW: [0, -1],
  ArrowUp: [0, -1],
  KeyS: [0, 1],
  ArrowDown: [0, 1],
  KeyA: [-1, 0],
  ArrowLeft: [-1, 0],
  KeyD: [1, 0],
  ArrowRight: [1, 0],
};

export interface KeyHandlers {
  /** Without a heading, the player has let go. */
  steer(controls: Partial<Controls>): void;
  actions: Record<string, (() => void) | undefined>;
}

export function listenToKeys(handlers: KeyHandlers, signal: AbortSignal): void {
  const held = new Set<string>();
  const steer = (sprint: boolean) => {
    const sum = (axis: 0 | 1) =>
      Math.sign([...held].reduce((total, key) => total + (directions[key]?.[axis] ?? 0), 0));
    const [x, z] = [sum(0), sum(1)];
    const heading = (Math.atan2(x, z) * 180) / Math.PI;
    handlers.steer(
      x === 0 && z === 0 ? { speed: 0 } : { heading, gait: sprint ? "sprint" : "run" },
    );
  };
  const press = (event: KeyboardEvent) => {
    const { code, target } = event;
    if (target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey)
      return;
    if (code === "Space" && target instanceof HTMLButtonElement) return;
    const action = handlers.actions[code];
    if (action || directions[code]) event.preventDefault();
    if (event.repeat) return;
    if (directions[code]) held.add(code);
    if (action) action();
    else if (held.size > 0) steer(event.shiftKey);
  };
  const release = (event: KeyboardEvent) => {
    if (held.delete(event.code) || held.size > 0) steer(event.shiftKey);
  };
  // A key that is let go in another window sends no event.
  const releaseAll = () => {
    if (held.size === 0) return;
    held.clear();
    steer(false);
  };
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", release, { signal });
  addEventListener("blur", releaseAll, { signal });
}

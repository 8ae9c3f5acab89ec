import type { Driver } from "./driver.js";

const tapPixels = 8;
// Shares of the stick's radius.
const [deadZone, runFrom, sprintFrom] = [0.15, 0.55, 1.6];

/** A press that does not move. One that does turns the camera. */
export function listenToTaps(surface: HTMLElement, tap: (x: number, y: number) => void): void {
  let pressed: PointerEvent | undefined;
  surface.addEventListener("pointerdown", (event) => (pressed = event));
  surface.addEventListener("pointerup", ({ x, y, pointerId, button }) => {
    if (pressed?.pointerId !== pointerId || button !== 0) return;
    if (Math.hypot(x - pressed.x, y - pressed.y) < tapPixels) tap(x, y);
  });
}

export function listenToStick(stick: HTMLElement, driver: Driver): void {
  const lean = (right: number, ahead: number) => {
    const length = Math.hypot(right, ahead);
    stick.style.setProperty("--x", String(right / Math.max(length, 1)));
    stick.style.setProperty("--y", String(-ahead / Math.max(length, 1)));
    const gait = length < runFrom ? "walk" : length < sprintFrom ? "run" : "sprint";
    if (length < deadZone) driver.push(0, 0, gait);
    else driver.push(right, ahead, gait);
  };
  const move = ({ x, y, pointerId }: PointerEvent) => {
    if (!stick.hasPointerCapture(pointerId)) return;
    const { left, top, width } = stick.getBoundingClientRect();
    lean((2 * (x - left)) / width - 1, 1 - (2 * (y - top)) / width);
  };
  stick.onpointerdown = (event) => {
    stick.setPointerCapture(event.pointerId);
    move(event);
  };
  stick.onpointermove = move;
  stick.onlostpointercapture = () => lean(0, 0);
}

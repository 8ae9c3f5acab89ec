import { setText } from "../dom.js";

const toastMs = 5000;
let timer: number | undefined;

/** Says why something did not happen, in the middle of the screen. */
export function toast(text: string): void {
  setText("toast", text);
  clearTimeout(timer);
  timer = window.setTimeout(() => setText("toast", ""), toastMs);
}

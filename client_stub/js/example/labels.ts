// The name and activity over each character, in CSS pixels.
import type { Character } from "troupe-client";
import type { Brush } from "./brush.js";
import { spaced } from "./dom.js";

export interface Label {
  who: Character;
  x: number;
  bottom: number;
  width: number;
}

const height = 29;
const nameFont = "600 11px system-ui, sans-serif";
const activityFont = "10px system-ui, sans-serif";

export function measureLabel({ context }: Brush, who: Character, x: number, bottom: number): Label {
  const measure = (font: string, text: string) =>
    Object.assign(context, { font }).measureText(text).width;
  const width = Math.max(measure(nameFont, who.name), measure(activityFont, spaced(who.state)));
  return { who, x, bottom, width: width + 12 };
}

/** Moves neighbours that overlap apart. One pass suits a pair; a crowd still overlaps. */
export function spread(labels: Label[]): void {
  const fromLeft = [...labels].sort((a, b) => a.x - b.x);
  for (const [index, left] of fromLeft.entries()) {
    const right = fromLeft
      .slice(index + 1, index + 5)
      .find(({ bottom }) => Math.abs(bottom - left.bottom) < height);
    if (!right) continue;
    const overlap = Math.max((left.width + right.width) / 2 + 2 - (right.x - left.x), 0);
    left.x -= overlap / 2;
    right.x += overlap / 2;
  }
}

export function drawLabel(brush: Brush, { who, x, bottom, width }: Label): void {
  const { context, colors } = brush;
  const write = (font: string, color: string, text: string, y: number) => {
    Object.assign(context, {
      font,
      textAlign: "center",
      fillStyle: who.self ? colors.onAccent : color,
    });
    context.fillText(text, x, y);
  };
  brush.box(
    who.self ? colors.accent : colors.plate,
    x - width / 2,
    bottom - height,
    width,
    height,
    6,
  );
  write(nameFont, colors.text, who.name, bottom - 16.5);
  write(activityFont, colors.muted, spaced(who.state), bottom - 5);
}

import type { Amount, Position } from "../api/types";

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });

export function number(value: number): string {
  return numbers.format(value);
}

export function plural(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** As in "+5" or "+2 −10%". */
export function amount({ flat, percent }: Amount): string {
  const signed = (value: number) => (value < 0 ? "−" : "+") + number(Math.abs(value));
  return [flat && signed(flat), percent && `${signed(percent)}%`].filter(Boolean).join(" ");
}

export function byteRate(perSecond: number): string {
  if (perSecond < 1000) return `${perSecond.toFixed(0)} B/s`;
  if (perSecond < 1e6) return `${(perSecond / 1000).toFixed(1)} kB/s`;
  return `${(perSecond / 1e6).toFixed(1)} MB/s`;
}

export function position(axes: Position): string {
  return axes.map((axis) => String(Number(axis.toFixed(1)))).join(", ");
}

/** In the operator's own time zone. */
export function moment(at: string): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

export function words(key: string): string {
  return key.replaceAll("_", " ");
}

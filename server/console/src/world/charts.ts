import { historyMs, type Sample } from "../api/monitor";
import type { Context } from "../page";
import { fill, h, setText, svg } from "../ui/dom";
import { byteRate, number } from "../ui/format";

const [width, height] = [300, 56];
const shortestSpanMs = 5000;

interface Measure {
  title: string;
  /** The first is the headline, and is filled in. */
  series: [Series, ...Series[]];
  format: (value: number) => string;
  note: (latest: Sample) => string;
}

type Series = (sample: Sample) => number;

function plot(samples: Sample[], series: Series, top: number, spanMs: number): string {
  const endMs = samples.at(-1)?.atMs ?? 0;
  const x = (sample: Sample) => width * (1 - (endMs - sample.atMs) / spanMs);
  const y = (sample: Sample) => height - 1 - (height - 6) * (series(sample) / (top || 1));
  return samples.map((sample) => `${x(sample).toFixed(1)},${y(sample).toFixed(1)}`).join(" ");
}

function chart(
  { monitor, signal }: Context,
  { title, series, format, note }: Measure,
): HTMLElement {
  const value = h("strong", {}, "–");
  const aside = h("span", { class: "muted" });
  const scale = h("span", { class: "muted" }, "Measuring…");
  const viewBox = `0 0 ${width} ${height}`;
  const drawing = svg("svg", { viewBox, preserveAspectRatio: "none", "aria-hidden": "true" });

  monitor.watch(signal, () => {
    const { samples } = monitor;
    const [oldest, latest] = [samples[0], samples.at(-1)];
    if (!oldest || !latest) return;
    const spanMs = Math.min(Math.max(latest.atMs - oldest.atMs, shortestSpanMs), historyMs);
    const top = Math.max(...series.flatMap((each) => samples.map(each)));
    const lines = series.map((each) => plot(samples, each, top, spanMs));
    const left = width * (1 - (latest.atMs - oldest.atMs) / spanMs);
    setText(value, format(series[0](latest)));
    setText(aside, note(latest));
    setText(scale, `peak ${format(top)} in ${Math.round(spanMs / 1000)} s`);
    fill(
      drawing,
      svg("polygon", { points: `${left},${height} ${lines[0] ?? ""} ${width},${height}` }),
      ...lines.map((points) => svg("polyline", { points })),
    );
  });

  return h(
    "section",
    { class: "card chart", "aria-label": title },
    h("div", { class: "spread" }, h("h2", {}, title), scale),
    h("div", { class: "run" }, value, aside),
    drawing,
  );
}

export function charts(context: Context): HTMLElement {
  const measures: Measure[] = [
    {
      title: "Tick time",
      series: [(sample) => sample.tickMs],
      format: (ms) => `${ms.toFixed(2)} ms`,
      note: () => "on average",
    },
    {
      title: "Players",
      series: [(sample) => sample.players],
      format: number,
      note: () => `of ${number(context.monitor.status.characters)} in the world`,
    },
    {
      title: "Bandwidth",
      series: [(sample) => sample.sentPerSecond, (sample) => sample.receivedPerSecond],
      format: byteRate,
      note: (latest) => `out, and ${byteRate(latest.receivedPerSecond)} in`,
    },
  ];
  return h("div", { class: "charts" }, ...measures.map((measure) => chart(context, measure)));
}

import { staleMs } from "../live/freshness";
import { historyMs, type Sample } from "../live/monitor";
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

/** The samples, split wherever the server was not seen. */
function runsOf(samples: Sample[]): Sample[][] {
  const runs: Sample[][] = [];
  for (const sample of samples) {
    if (sample.afterGap || runs.length === 0) runs.push([]);
    runs.at(-1)?.push(sample);
  }
  return runs;
}

function shapes(
  samples: Sample[],
  all: Series[],
  top: number,
  endMs: number,
  spanMs: number,
): SVGElement[] {
  const x = ({ atMs }: Sample) => (width * (1 - (endMs - atMs) / spanMs)).toFixed(1);
  const y = (value: number) => (height - 1 - (height - 6) * (value / (top || 1))).toFixed(1);
  return runsOf(samples).flatMap((run) => {
    const lines = all.map((series) => run.map((each) => `${x(each)},${y(series(each))}`).join(" "));
    const [left, right] = [run[0], run.at(-1)].map((each) => each && `${x(each)},${height}`);
    return [
      svg("polygon", { points: [left, lines[0], right].join(" ") }),
      ...lines.map((points) => svg("polyline", { points })),
    ];
  });
}

function chart(
  { freshness, monitor, signal }: Context,
  { title, series, format, note }: Measure,
): HTMLElement {
  const value = h("strong", {}, "–");
  const aside = h("span", { class: "muted" });
  const scale = h("span", { class: "muted" }, "Measuring…");
  const viewBox = `0 0 ${width} ${height}`;
  const drawing = svg("svg", { viewBox, preserveAspectRatio: "none", "aria-hidden": "true" });

  let drawnToMs = 0;
  freshness.watch(signal, () => {
    const { samples } = monitor;
    const [oldest, latest] = [samples[0], samples.at(-1)];
    if (!oldest || !latest) return;
    // In an outage time goes on, and the line does not.
    const known = performance.now() - latest.atMs <= staleMs;
    const endMs = known ? latest.atMs : performance.now();
    if (endMs === drawnToMs) return;
    drawnToMs = endMs;
    const spanMs = Math.min(Math.max(endMs - oldest.atMs, shortestSpanMs), historyMs);
    const top = Math.max(...series.flatMap((each) => samples.map(each)));
    setText(value, known ? format(series[0](latest)) : "–");
    setText(aside, known ? note(latest) : "not known");
    setText(scale, `peak ${format(top)} in ${Math.round(spanMs / 1000)} s`);
    fill(drawing, ...shapes(samples, series, top, endMs, spanMs));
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
      note: () => {
        const { characters = 0, node } = context.monitor.status ?? {};
        return `of ${number(characters)} ${node ? "on this node" : "in the world"}`;
      },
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

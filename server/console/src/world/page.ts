import { path } from "../api/client";
import { poll } from "../api/poll";
import type { Scene, Zone } from "../api/types";
import type { Context, Page } from "../page";
import { fill, h } from "../ui/dom";
import { address } from "../ui/links";
import { redrawn } from "../ui/live";
import { empty, heading } from "../ui/parts";
import { charts } from "./charts";
import { zoneMap } from "./map";
import { roster } from "./roster";

function instanceLinks({ client, signal }: Context, key: string, shown: string): HTMLElement {
  const nav = h("nav", { class: "pills", "aria-label": "Instances" });
  const link = (name: string) =>
    h("a", { href: address.instance(key, name), "aria-current": name === shown && "true" }, name);
  const show = redrawn(nav, (names: string[]) =>
    names.length > 0 ? names.map(link) : [empty("No instance is open.")],
  );
  poll(signal, {
    load: () => client.get<{ zones: Zone[] }>("zones"),
    show: ({ zones }) => show(zones.find((zone) => zone.key === key)?.instances ?? []),
    fail: () => undefined,
    pauseMs: () => 2000,
  });
  return nav;
}

function liveZone({ client, signal }: Context, zone: Zone, instance: string): HTMLElement {
  const map = zoneMap(zone, signal);
  const list = roster();
  let population = 0;
  poll(signal, {
    load: () => client.get<Scene>(path`zones/${zone.key}?limit=1000&instance=${instance}`),
    show: (scene) => {
      population = scene.characters.length + scene.things.length;
      map.show(scene);
      list.show(scene);
    },
    // The shell reports a lost connection, and a reload that removes the zone rebuilds this page.
    fail: () => undefined,
    // The server builds each answer within a tick, so a crowd is asked for less often.
    pauseMs: () => Math.max(250, population),
  });
  return h("div", { class: "zone" }, map.element, list.element);
}

/** An empty key stands for the zone where new characters start. */
export function worldPage(context: Context, key: string, instance: string): Page {
  const { monitor, signal } = context;
  const nav = h("nav", { class: "pills", "aria-label": "Zones" });
  const view = h("div", { class: "stack" });
  let watching = new AbortController();
  signal.addEventListener("abort", () => watching.abort());

  const showLinks = redrawn(nav, ({ zones, shown }: { zones: Zone[]; shown?: Zone }) =>
    zones.map((zone) =>
      h("a", { href: address.zone(zone.key), "aria-current": zone === shown && "true" }, zone.name),
    ),
  );
  const showZone = redrawn(view, (zone: Zone | null) => {
    watching.abort();
    watching = new AbortController();
    if (!zone) return [empty(`There is no zone “${key}”.`)];
    const within = { ...context, signal: watching.signal };
    return [
      zone.instances && instanceLinks(within, zone.key, instance),
      liveZone(within, zone, instance),
    ];
  });
  monitor.watch(signal, () => {
    const { zones } = monitor.catalog;
    const shown = zones.find((zone) => (key ? zone.key === key : zone.default));
    showLinks({ zones, shown });
    showZone(shown ?? null);
  });

  const element = h("div", { class: "stack" });
  fill(element, h("div", { class: "spread" }, heading("World"), nav), charts(context), view);
  return { title: "World", element };
}

import type { Zone } from "../api/types";
import { liveView, poll } from "../live/poll";
import { redrawn } from "../live/redraw";
import type { Context, Page } from "../page";
import { h, setText } from "../ui/dom";
import { address } from "../ui/links";
import { empty, heading, muted, titleBar } from "../ui/parts";
import { charts } from "./charts";
import { zoneMap } from "./map";
import { Placement } from "./placement";
import { roster } from "./roster";
import { loadScene } from "./scene";
import { zoneStores } from "./stores";
import { zoneList } from "./zone_list";

function instanceLinks(context: Context, key: string, shown: string): HTMLElement {
  const nav = h("nav", { class: "pills", "aria-label": "Instances" });
  const link = (name: string) =>
    h("a", { href: address.instance(key, name), "aria-current": name === shown && "true" }, name);
  const show = redrawn(nav, (names: string[]) =>
    names.length > 0 ? names.map(link) : [empty("No instance is open.")],
  );
  poll(context, {
    load: () => context.client.get<{ zones: Zone[] }>("zones"),
    show: ({ zones }) => show(zones.find((zone) => zone.key === key)?.instances ?? []),
  });
  return nav;
}

function liveZone(
  context: Context,
  zone: Zone,
  instance: string,
  placement: Placement,
): HTMLElement {
  const map = zoneMap(zone, context.signal);
  const list = roster();
  let population = 0;
  return liveView(context, h("div", { class: "zone" }, map.element, list.element), {
    load: () => loadScene(context, zone.key, instance, placement.mostPlayers),
    show: (scene) => {
      population = scene.characters.length + scene.things.length;
      map.show(scene);
      list.show(scene);
    },
    // The server builds each answer within a tick, so a crowd is asked for less often.
    pauseMs: () => Math.min(Math.max(250, population), 1000),
  }).element;
}

/** An empty key stands for the zone where new characters start. */
export function worldPage(context: Context, key: string, instance: string): Page {
  const { monitor, signal } = context;
  const placement = new Placement(context);
  const list = zoneList(signal, placement);
  const chartsOf = muted();
  const view = h("div", { class: "stack" });
  let watching = new AbortController();
  signal.addEventListener("abort", () => watching.abort());

  const showZone = redrawn(view, (zone: Zone | null) => {
    watching.abort();
    watching = new AbortController();
    if (!zone) return [empty(`There is no zone “${key}”.`)];
    const within = { ...context, signal: watching.signal };
    return [
      zone.instances && instanceLinks(within, zone.key, instance),
      liveZone(within, zone, instance, placement),
      zoneStores(within, zone, instance),
    ];
  });
  const show = () => {
    const { zones } = monitor.catalog;
    const shown = zones.find((zone) => (key ? zone.key === key : zone.default));
    list.show(zones, shown, instance);
    showZone(shown ?? null);
    const node = monitor.status?.node;
    chartsOf.hidden = !node;
    setText(chartsOf, node ? `The charts are of the node ${node} alone.` : "");
  };
  monitor.watch(signal, show);
  placement.watch(show);

  const element = h(
    "div",
    { class: "stack" },
    titleBar(heading("World"), list.element),
    chartsOf,
    charts(context),
    view,
  );
  return { title: "World", element };
}

import { asking } from "../act/dialog";
import { askProperty } from "../act/property";
import { path } from "../api/client";
import type { Chest, Properties, Zone } from "../api/types";
import { takeBackButton } from "../item/take_back";
import { liveView } from "../live/poll";
import { redrawn } from "../live/redraw";
import type { Context } from "../page";
import { chestTable } from "../ui/chests";
import { h } from "../ui/dom";
import { card } from "../ui/parts";
import { propertyLabels } from "../ui/properties";

interface Stored {
  properties?: Properties;
  chests?: Chest[];
}

/** A zone's own properties and chests, while the content gives it either. */
export function zoneStores(context: Context, zone: Zone, instance: string): HTMLElement {
  const { client, may, monitor, signal } = context;
  const element = h("div");
  const hasProperties = () => monitor.catalog.properties.some(({ on }) => on === "zone");
  const subject = { zone: zone.key, ...(instance && { instance }) };

  const build = ({ properties, chests = [] }: Stored) => [
    hasProperties() &&
      h(
        "div",
        { class: "run" },
        ...propertyLabels(monitor.catalog, properties),
        may("transact") &&
          asking("Set a property", () => askProperty(context, "zone", zone.name, subject)),
      ),
    chests.length > 0 &&
      chestTable(monitor.catalog, chests, (item) => takeBackButton(context, item)),
  ];

  monitor.watch(signal, () => {
    const wanted = hasProperties() || zone.fixtures.some(({ owner }) => owner === "zone");
    element.hidden = !wanted;
    if (!wanted || element.hasChildNodes()) return;
    const body = h("div", { class: "stack", tabindex: -1 });
    const load = () => client.get<Stored>(path`zones/${zone.key}/stored?instance=${instance}`);
    const view = liveView(context, body, { load, show: redrawn(body, build, monitor) });
    element.append(card("Kept in this zone", view.element));
  });
  return element;
}

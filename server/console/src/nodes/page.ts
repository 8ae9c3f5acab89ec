import { asking } from "../act/dialog";
import { nameOf } from "../api/catalog";
import type { ServerNode } from "../api/types";
import { pagedTable } from "../live/paged";
import type { Context, Page } from "../page";
import { h } from "../ui/dom";
import { number } from "../ui/format";
import { address } from "../ui/links";
import { badge, card, heading, muted, row } from "../ui/parts";
import { askDrain } from "./drain";

const mostZonesShown = 20;

function zoneLinks({ monitor }: Context, zones: string[]): HTMLElement {
  const links = zones.slice(0, mostZonesShown).map((zone) => {
    const [key = "", ...rest] = zone.split("/");
    const [name, instance] = [nameOf(monitor.catalog.zones, key), rest.join("/")];
    return instance
      ? h("a", { href: address.instance(key, instance) }, h("bdi", {}, `${name}: ${instance}`))
      : h("a", { href: address.zone(key) }, name);
  });
  const more = zones.length - links.length;
  return h(
    "div",
    { class: "run node-zones" },
    ...links,
    more > 0 && muted(`and ${number(more)} more`),
    zones.length === 0 && muted("No zones"),
  );
}

function nodeRow(context: Context, node: ServerNode): HTMLElement {
  const { name, draining } = node;
  const isOwn = name === context.monitor.status?.node;
  return row(
    h("span", {}, h("strong", {}, h("bdi", {}, name)), isOwn && muted(" this console")),
    draining ? badge("draining", "warn") : badge("serving", "good"),
    h("bdi", {}, node.address),
    number(node.players),
    zoneLinks(context, node.zones),
    context.may("admin") &&
      !draining &&
      asking("Drain", () => askDrain(context, node), { subject: name, danger: true }),
  );
}

export function nodesPage(context: Context): Page {
  const title = "Nodes";
  const nodes = pagedTable(context, {
    label: title,
    columns: ["Name", "State", "Address", "Players", "Zones", "(Actions)"],
    whenEmpty: "No node holds a lease.",
    load: async () => {
      const answer = await context.client.get<{ nodes: ServerNode[] }>("nodes");
      return { rows: answer.nodes, next: null };
    },
    rowOf: (node) => nodeRow(context, node),
  });
  const element = h("div", { class: "stack" }, heading(title), card("Nodes that are alive", nodes));
  return { title, element };
}

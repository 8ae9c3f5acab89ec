import type { Zone } from "../api/types";
import { redrawn } from "../live/redraw";
import { h, setText } from "../ui/dom";
import { address } from "../ui/links";
import { empty, form, muted } from "../ui/parts";
import type { Placement } from "./placement";

interface ZoneList {
  element: HTMLElement;
  show: (zones: Zone[], shown: Zone | undefined, instance: string) => void;
}

/** Names the zone that is shown, and opens to a list of all of them that can be searched. */
export function zoneList(signal: AbortSignal, placement: Placement): ZoneList {
  const summary = h("summary");
  const input = h("input", {
    type: "search",
    "aria-label": "Find a zone",
    placeholder: "Find a zone",
  });
  const nav = h("nav", { "aria-label": "Zones" });
  const search = form(() => nav.querySelector("a")?.click(), input);
  const element = h(
    "details",
    { class: "zone-list" },
    summary,
    h("div", { class: "card" }, search, nav),
  );
  let all: { key: string; name: string; where: string; current: boolean }[] = [];

  const showLinks = redrawn(nav, (zones: typeof all) =>
    zones.length === 0
      ? [empty("No zone has that name.")]
      : zones.map(({ key, name, where, current }) =>
          h(
            "a",
            { href: address.zone(key), "aria-current": current && "true" },
            name,
            " ",
            muted(key + where),
          ),
        ),
  );
  const filter = () => {
    const text = input.value.trim().toLowerCase();
    showLinks(
      all.filter(({ key, name, where }) => `${name} ${key}${where}`.toLowerCase().includes(text)),
    );
  };

  input.addEventListener("input", filter);
  element.addEventListener("toggle", () => element.open && input.focus());
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    element.open = false;
    summary.focus();
  });
  const closeFromOutside = (event: Event) => {
    if (!event.composedPath().includes(element)) element.open = false;
  };
  document.addEventListener("pointerdown", closeFromOutside, { signal });

  function show(zones: Zone[], shown: Zone | undefined, instance: string): void {
    const whereOf = (key: string, copy?: string) => {
      const node = placement.nodeOf(key, copy);
      return node ? ` on ${node}` : "";
    };
    all = zones.map(({ key, name }) => ({
      key,
      name,
      where: whereOf(key),
      current: key === shown?.key,
    }));
    setText(summary, shown ? shown.name + whereOf(shown.key, instance) : "Zones");
    filter();
  }
  return { element, show };
}

// A pack has no pictures, so an item's key or slot picks one of these outlines, drawn on 24 by 24.
import type { ItemDefinition } from "troupe-client";

const icons: [about: RegExp, color: string, path: string][] = [
  [/potion|tonic/, "#e0566b", "M9 3h6v2h-1v4a6.5 6.5 0 1 1-4 0V5H9z"],
  [/^log/, "#a8743f", "M3 15 16 4c3-1 6 3 4 6L8 21c-4 1-7-3-5-6zM3 15c3-1 6 3 5 6"],
  [/coin/, "#efc44a", "M12 3a9 9 0 1 0 .1 0zM12 8v8"],
  [/ingot/, "#b9c2cf", "M2 17l3-7 12-3 5 6-2 3-13 3zM5 10l4 3 11-2M9 13l-2 6"],
  [/ore\b/, "#8d8a93", "M3 17l2-8 7-4 7 3 2 9-7 3zM5 9l7 4 7-5M12 13l2 7"],
  [
    /wheat/,
    "#e8c353",
    "M12 22V9M12 2c3 3 2 6 0 7-2-1-3-4 0-7zM12 15c0-4 3-5 6-5 0 3-2 5-6 5zm0 0c0-4-3-5-6-5 0 3 2 5 6 5z",
  ],
  [/gem|garnet|ruby/, "#d9486e", "M7 4h10l5 6-10 11L2 10zM2 10h20M9 10l3 11 3-11"],
  [/pelt/, "#9b9086", "M9 3h6l1 3 5 1-3 5 3 6-6-1-3 5-3-5-6 1 3-6-3-5 5-1z"],
  [/torch|lantern/, "#ffa63d", "M12 2c5 4 4 8 0 9-4-1-4-5 0-9zM10 12h4l-1 10h-2z"],
  [/axe|hatchet/, "#b9c2cf", "M4 20 15 6l2 1L6 22zM11 6l4-4c1 3 4 5 7 5-1 4-3 6-6 7 0-4-2-6-5-8z"],
  [/staff/, "#a8743f", "M4 21 15 8l1 1L5 22zM18 2a3.5 3.5 0 1 0 .1 0z"],
  [/main_hand|tool/, "#c9d2de", "M21 3v4L11 16l-3-3 9-10zM5 11l8 8-2 1-2-2-4 4-3-3 4-4-2-2z"],
  [/off_hand/, "#c79a56", "M12 2l8 3v7c0 5-4 8-8 10-4-2-8-5-8-10V5zM12 2v20"],
  [/bag|pack/, "#b98448", "M9 3h6l-1 4c5 2 7 7 6 11-1 4-15 4-16 0-1-4 1-9 6-11zM9 7h6"],
  [/ring|bracelet|neck/, "#efc44a", "M12 8a7 7 0 1 0 .1 0zm0 3a4 4 0 1 1-.1 0zM9 4l3-2 3 2-3 4z"],
  [/head|skull|hat/, "#a9b4c4", "M4 20v-8a8 8 0 0 1 16 0v8h-5v-7H9v7z"],
  [/feet|hooves/, "#9a6a3c", "M7 3h8v10l6 4v4H6z"],
  [/legs|pants/, "#8b7355", "M6 3h12l2 18h-6l-2-11-2 11H4z"],
  [/skirt|waist|hip/, "#b5705a", "M8 4h8l5 16H3zM7 8h10"],
  [/cloak|robe/, "#6d7fd0", "M9 3h6l2 4 4 14H3L7 7zM12 7v14"],
  [/hands|arms|bracer/, "#b98448", "M8 21v-5l-4-5 2-1 2 2V5l9-1 1 10-2 3v4z"],
  [
    /shirt|tunic|body|chest|breast|pauldron/,
    "#7fae7a",
    "M8 3c2 3 6 3 8 0l6 4-2 5-3-1v10H7V11l-3 1-2-5z",
  ],
];
const parcel = [/./, "#d8c9a3", "M5 3h11l3 3v15H5zM8 9h8M8 13h8M8 17h5"] as const;

export function icon({ key, slots }: Pick<ItemDefinition, "key" | "slots">): SVGElement {
  const words = [key, ...slots].join(" ");
  const [, fill, outline] = icons.find(([about]) => about.test(words)) ?? parcel;
  const make = (tag: string) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, path] = [make("svg"), make("path")];
  path.setAttribute("d", outline);
  path.setAttribute("fill", fill);
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.append(path);
  return svg;
}

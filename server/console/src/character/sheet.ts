import { path } from "../api/client";
import type { Appearance, Character, Chest, Details, WornItem } from "../api/types";
import { takeBackButton } from "../item/take_back";
import { losses } from "../ledger/losses";
import { redrawn } from "../live/redraw";
import type { Context } from "../page";
import { chestTable } from "../ui/chests";
import { fill, h } from "../ui/dom";
import { address } from "../ui/links";
import { empty } from "../ui/parts";
import { tabs } from "../ui/tabs";
import { backpack } from "./backpack";
import type { ItemOffers } from "./item_offers";
import { paperdoll } from "./paperdoll";
import { status } from "./status";

export interface View {
  element: HTMLElement;
  show: (character: Character, details: Details) => void;
}

export function sheetTabs(
  context: Context,
  name: string,
  firstTab: string,
  offers: ItemOffers,
): View {
  const { monitor, signal } = context;
  const [doll, pack, stored, attributes, gone] = [h("div"), h("div"), h("div"), h("div"), h("div")];
  const showDoll = redrawn(
    doll,
    ([worn, appearance]: [WornItem[], Appearance]) =>
      paperdoll(monitor.catalog, worn, appearance, offers),
    monitor,
  );
  const showPack = redrawn(
    pack,
    (carried: Pick<Details, "worn_containers" | "root">) =>
      backpack(monitor.catalog, carried.worn_containers, carried.root, offers),
    monitor,
  );
  const showChests = redrawn(
    stored,
    (chests: Chest[]) => [
      chests.length > 0
        ? chestTable(monitor.catalog, chests, (item) => takeBackButton(context, item))
        : empty(`${name} keeps nothing in a chest.`),
    ],
    monitor,
  );
  const showAttributes = redrawn(attributes, status);
  const all = [
    { name: "Paperdoll", panel: doll },
    { name: "Backpack", panel: pack },
    ...(offers.stored ? [{ name: "Chests", panel: stored }] : []),
    { name: "Status", panel: attributes },
    ...(offers.stored ? [{ name: "Items gone", panel: gone }] : []),
  ];
  // The ledger is read only while its tab is open.
  let reading = new AbortController();
  signal.addEventListener("abort", () => reading.abort());
  const element = tabs("Sheet", all, firstTab, (tab) => {
    history.replaceState(null, "", address.character(name) + path`/${tab}`);
    reading.abort();
    reading = new AbortController();
    if (tab === "Items gone") fill(gone, losses({ ...context, signal: reading.signal }, name));
  });
  const show = (character: Character, details: Details) => {
    showDoll([details.paperdoll, character.look.appearance]);
    showPack({ worn_containers: details.worn_containers, root: details.root });
    showChests(character.chests ?? []);
    showAttributes(details.attributes);
  };
  return { element, show };
}

import { path } from "../api/client";
import { poll } from "../api/poll";
import type { Appearance, Character, Chest, Details, WornItem } from "../api/types";
import { losses } from "../ledger/losses";
import type { Context, Page } from "../page";
import { chestTable } from "../ui/chests";
import { fill, h, setText } from "../ui/dom";
import { address } from "../ui/links";
import { redrawn } from "../ui/live";
import { card, empty, failureNotice, heading } from "../ui/parts";
import { tabs } from "../ui/tabs";
import { actions } from "./actions";
import { backpack } from "./backpack";
import { overview } from "./header";
import { Operator } from "./operator";
import { paperdoll } from "./paperdoll";
import { status } from "./status";

interface View {
  element: HTMLElement;
  show: (character: Character, details: Details) => void;
}

function sheetTabs(context: Context, name: string, firstTab: string, operator?: Operator): View {
  const [doll, pack, attributes, gone] = [h("div"), h("div"), h("div"), h("div")];
  const stored = h("div");
  const showDoll = redrawn(doll, ([worn, appearance]: [WornItem[], Appearance]) =>
    paperdoll(context.monitor.catalog, worn, appearance, operator),
  );
  const showPack = redrawn(pack, (carried: Pick<Details, "worn_containers" | "root">) =>
    backpack(context.monitor.catalog, carried.worn_containers, carried.root, operator),
  );
  const showChests = redrawn(stored, (chests: Chest[]) => [
    chests.length > 0
      ? chestTable(context.monitor.catalog, chests)
      : empty(`${name} keeps nothing in a chest.`),
  ]);
  const showAttributes = redrawn(attributes, status);
  const all = [
    { name: "Paperdoll", panel: doll },
    { name: "Backpack", panel: pack },
    ...(operator ? [{ name: "Chests", panel: stored }] : []),
    { name: "Status", panel: attributes },
    ...(operator ? [{ name: "Items gone", panel: gone }] : []),
  ];
  const element = tabs("Sheet", all, firstTab, (tab) => {
    history.replaceState(null, "", address.character(name) + path`/${tab}`);
    if (!gone.hidden && operator) fill(gone, losses(context, name));
  });
  const show = (character: Character, details: Details) => {
    showDoll([details.paperdoll, character.look.appearance]);
    showPack({ worn_containers: details.worn_containers, root: details.root });
    showChests(character.chests ?? []);
    showAttributes(details.attributes);
  };
  return { element, show };
}

function characterView(
  context: Context,
  first: Character,
  firstTab: string,
  refresh: () => Promise<void>,
): View {
  const { monitor } = context;
  const isStored = !first.resident && !first.creature;
  const operator = isStored ? new Operator(context, first.name, refresh) : undefined;
  const noActions = first.creature
    ? "A creature belongs to the game's scripts, and takes no actions here."
    : "A resident follows its routine in the content, and takes no actions.";
  const summary = h("section", { class: "card stack", "aria-label": "Overview" });
  const controls = h("div", { class: "stack" });
  const showSummary = redrawn(summary, (character: Character) =>
    overview(monitor.catalog, character),
  );
  const showControls = redrawn<string>(controls, () =>
    operator ? actions(operator, monitor.catalog, first) : [empty(noActions)],
  );
  const sheet = sheetTabs(context, first.handle ?? first.name, firstTab, operator);
  const element = h(
    "div",
    { class: "character" },
    h("div", { class: "stack" }, summary, sheet.element),
    h("aside", {}, card("Actions", controls)),
    operator?.outcome,
  );
  const show = (character: Character, details: Details) => {
    showSummary(character);
    showControls(monitor.catalog.hash);
    sheet.show(character, details);
  };
  return { element, show };
}

export function characterPage(context: Context, name: string, firstTab: string): Page {
  const { client, signal } = context;
  const title = heading(name);
  const body = h("div", {}, empty("Loading…"));
  let view: View | undefined;
  const refresh = poll(signal, {
    load: async () =>
      [
        await client.get<Character>(path`characters/${name}`),
        await client.get<Details>(path`characters/${name}/details`),
      ] as const,
    show: ([character, details]) => {
      view ??= characterView(context, character, firstTab, refresh);
      view.show(character, details);
      setText(title, character.name);
      if (!view.element.parentNode) fill(body, view.element);
    },
    fail: (failure) => {
      // The shell reports a lost connection, and what was shown is still of use.
      if (!view || !failure.transient) fill(body, failureNotice(failure));
    },
    pauseMs: () => 1000,
  });
  return { title: name, element: h("div", { class: "stack" }, title, body) };
}

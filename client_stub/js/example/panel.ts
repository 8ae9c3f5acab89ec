// The side panel: the sheet, the wardrobe, the emotes and what has been seen.
import type { Client, Item } from "troupe-client";
import { byId, capitalised, element, setText, spaced } from "./dom.js";

const maxLogRows = 100;

export function showPanel(client: Client, send: (line: string) => void): void {
  let wearable = new Set<string>();

  const chip = (label: string, line: string, properties: Partial<HTMLButtonElement> = {}) => {
    const onclick = (event: MouseEvent) => {
      send(line);
      // After a click the keys go back to the map; someone who tabbed here keeps their place.
      if (event.detail > 0) byId("map", HTMLElement).focus();
    };
    return element("button", { onclick, ...properties }, label);
  };

  const itemChip = (item: Item) => {
    const line = item.slot === undefined ? `equip ${item.id}` : `unequip ${item.slot} ${item.id}`;
    const button = chip(item.name, line, {
      id: `item-${item.id}`,
      className: item.dormant ? "dormant" : "",
      title: item.why?.message ?? (item.slot === undefined ? "Put on" : "Take off"),
    });
    button.setAttribute("aria-pressed", String(item.slot !== undefined));
    return button;
  };

  const showSheet = () => {
    const sheet = client.sheet();
    const effects = sheet.effects.map(({ key }) => capitalised(key));
    setText("character", sheet.name);
    setText("title", [sheet.title, ...effects].filter(Boolean).join(" · "));
    setText(
      "weight",
      `Weight ${sheet.weight}${sheet.capacity === null ? "" : ` of ${sheet.capacity}`}`,
    );
    replace(
      "vitals",
      Object.entries(sheet.vitals).map(([key, { now, max }]) =>
        element(
          "label",
          {},
          `${capitalised(key)} ${now}/${max}`,
          element("progress", { max, value: now }),
        ),
      ),
    );
    const clothes = sheet.items.filter(({ key, slot }) => slot !== undefined || wearable.has(key));
    replace("wardrobe", clothes.sort((a, b) => a.name.localeCompare(b.name)).map(itemChip));
  };

  const showContent = () => {
    const { emotes, items } = client.catalog();
    wearable = new Set(items.filter(({ slots }) => slots.length > 0).map(({ key }) => key));
    setText("zone", client.zone().name);
    replace(
      "emotes",
      emotes.map(({ key }) => chip(capitalised(key), `emote ${key}`)),
    );
    showSheet();
  };

  for (const id of ["wardrobe", "emotes", "log"]) replace(id, []);
  showContent();
  client.on("zone", showContent);
  client.on("sheet", showSheet);
  client.on("notice", ({ message }) => log(message));
  client.on("event", ({ who, kind, key }) =>
    log(
      element("b", {}, who),
      ` ${spaced(kind)}`,
      key === null || key === kind ? "" : `: ${spaced(key)}`,
    ),
  );

  const line = byId("line", HTMLInputElement);
  byId("console", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    if (line.value.trim()) send(line.value);
    line.value = "";
    byId("map", HTMLElement).focus();
  };
}

// Leaves what has not changed, so that a click is not lost, and keeps the focus where it was.
function replace(id: string, children: HTMLElement[]): void {
  const parent = byId(id, HTMLElement);
  const same = (child: HTMLElement, index: number) =>
    child.isEqualNode(parent.children.item(index));
  if (children.length === parent.children.length && children.every(same)) return;
  const focused = document.activeElement?.id;
  parent.replaceChildren(...children);
  if (focused) document.getElementById(focused)?.focus();
}

function log(...parts: (Node | string)[]): void {
  const list = byId("log", HTMLElement);
  list.prepend(element("li", {}, ...parts));
  list.children.item(maxLogRows)?.remove();
}

// The one window at the side, and what it can show.
import { button, byId, capitalised, div, element, setText, show } from "../dom.js";
import type { Game } from "../game.js";
import { gearPanel } from "./gear.js";
import { helpPanel } from "./help.js";
import { carried, itemLines } from "./items.js";
import { recipesPanel } from "./recipes.js";

export interface Panel {
  title: string;
  /** Called whenever anything may have changed. Undefined closes it. */
  render(): Node[] | undefined;
}

function emotesPanel(game: Game): Panel {
  const emote = ({ key }: { key: string }) =>
    button(capitalised(key), () => game.send({ command: "emote", key }));
  const stop = () => button("Stop", () => game.send({ command: "stop" }));
  return {
    title: "Emotes",
    render: () => [div("emotes", ...game.catalog.emotes.map(emote), stop())],
  };
}

function chestPanel(game: Game): Panel {
  const render = () => {
    const chest = game.client.chest();
    if (!chest) return undefined;
    const into = chest.key;
    return [
      element("h3", {}, `In the ${into}`),
      itemLines(game, chest.items, ({ id }) => [
        button("Take", () => game.send({ command: "take", item: id })),
      ]),
      element("h3", {}, "Yours"),
      itemLines(game, carried(game), ({ id }) => [
        button("Store", () => game.send({ command: "put", item: id, into })),
      ]),
    ];
  };
  return { title: "Chest", render };
}

export class Panels {
  readonly #panels = new Map<string, Panel>();
  readonly #tabs = [...byId("menu", HTMLElement).querySelectorAll("button")];
  #open: string | undefined;

  constructor(game: Game) {
    this.add("gear", gearPanel(game));
    this.add("recipes", recipesPanel(game));
    this.add("emotes", emotesPanel(game));
    this.add("help", helpPanel(game));
    this.add("chest", chestPanel(game));
    for (const tab of this.#tabs) tab.onclick = () => this.toggle(tab.value);
    byId("close-panel", HTMLElement).onclick = () => this.close();
    byId("panel-body", HTMLElement).onclick = () => this.show();
  }

  add(name: string, panel: Panel): void {
    this.#panels.set(name, panel);
  }

  isOpen(name: string): boolean {
    return this.#open === name;
  }

  open(name: string | undefined): void {
    this.#open = name;
    byId("panel-body", HTMLElement).replaceChildren();
    this.show();
  }

  toggle(name: string): void {
    this.open(this.isOpen(name) ? undefined : name);
  }

  /** Gives whether one was open. */
  close(): boolean {
    const wasOpen = this.#open !== undefined;
    this.open(undefined);
    return wasOpen;
  }

  show(): void {
    const panel = this.#panels.get(this.#open ?? "");
    const content = panel?.render();
    if (!content) this.#open = undefined;
    byId("panel", HTMLElement).hidden = !content;
    setText("panel-title", panel?.title ?? "");
    show(byId("panel-body", HTMLElement), content ?? []);
    for (const tab of this.#tabs) tab.ariaPressed = String(this.isOpen(tab.value));
  }
}

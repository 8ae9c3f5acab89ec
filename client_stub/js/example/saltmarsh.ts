// What the page knows of the scripts in examples/saltmarsh: chat, the shop and the townsfolk.
// The rest of the page comes from the content alone, and plays any pack.
import type { Character, Item, Notice } from "troupe-client";
import type { Action } from "./controls/actions.js";
import { button, capitalised, div, element } from "./dom.js";
import type { Game } from "./game.js";
import { carried, definitionOf, factsOf, iconOf, itemLines, line } from "./hud/items.js";
import { tell } from "./hud/log.js";
import type { Nameplates } from "./hud/nameplates.js";
import type { Panels } from "./hud/panels.js";

const serviceMetres = 3;
const dyes = ["woad", "madder", "plain"];
const questReplies: Record<string, string> = {
  asked: "Bring me five logs from the oak, and I will pay you.",
  done: "Good logs, these. Here is your pay.",
};

export function isSaltmarsh({ catalog }: Game): boolean {
  return catalog.zones.some(({ name }) => name === "Saltmarsh");
}

export class Saltmarsh {
  constructor(
    private readonly game: Game,
    private readonly panels: Panels,
    private readonly plates: Nameplates,
  ) {
    game.client.on("notice", (notice) => this.#hear(notice));
    this.#addCounter("Vendor", () => this.#shop());
    this.#addCounter("Smith", () => this.#smithy());
    this.#addCounter("Barber", () => this.#barber());
  }

  say(text: string): void {
    void this.#call("say", { text });
  }

  services({ name }: Character): Action[] {
    if (name === "Forester") return [{ label: "Talk to Forester", run: () => void this.#quest() }];
    if (!["Vendor", "Smith", "Barber"].includes(name)) return [];
    return [
      { label: name === "Vendor" ? "Shop" : `Talk to ${name}`, run: () => this.panels.open(name) },
    ];
  }

  /** Between players. */
  courtesies(other: Character): Action[] {
    if (other.body !== "human" || this.services(other).length > 0) return [];
    return [
      { label: "Invite", run: () => void this.#call("invite", { who: other.name }) },
      { label: "Shake hands", run: () => void this.#call("shake", { who: other.name }) },
    ];
  }

  #call(name: string, args?: object) {
    return this.game.send({ command: "call", name, args });
  }

  #calls(label: string, name: string, args?: object): HTMLElement {
    return button(label, () => this.#call(name, args));
  }

  #speak(who: string, text: string): void {
    tell(element("b", {}, `${who}: `), text);
    const speaker = this.game.characters.find(({ name, corpse }) => name === who && !corpse);
    if (speaker) this.plates.remark(speaker.entity, "speech", text);
  }

  #hear({ topic, data }: Notice): void {
    const { who = "", text = "" } = (data ?? {}) as { who?: string; text?: string };
    if (topic === "bubble") this.#speak(who, text);
    else if (topic === "critical") tell("A critical hit!");
    else if (topic === "forged") tell("The smith has finished your sword.");
    else if (topic === "invitation")
      tell(`${who} invites you to a party. `, this.#calls("Join", "join"));
    else if (topic === "hand")
      tell(`${who} holds out a hand. `, this.#calls("Shake", "shake", { who }));
  }

  async #quest(): Promise<void> {
    const reply = await this.#call("quest");
    if (reply)
      this.#speak("Forester", questReplies[(reply.result as { stage: string }).stage] ?? "");
  }

  // A panel that closes when the player walks away.
  #addCounter(keeper: string, content: () => Node[]): void {
    const { game } = this;
    const isNear = ({ name, position }: Character) =>
      name === keeper && game.metresTo(position) <= serviceMetres;
    this.panels.add(keeper, {
      title: keeper,
      render: () => (game.characters.some(isNear) ? content() : undefined),
    });
  }

  #shop(): Node[] {
    const { game } = this;
    const figure = (key: string, name: string) =>
      Number(definitionOf(game, key)?.data?.[name] ?? 0);
    const wares = game.catalog.items
      .filter(({ key }) => figure(key, "price") > 0)
      .map(({ key, name }) => {
        const buy = this.#calls(`Buy for ${figure(key, "price")}`, "buy", { item: key });
        return line(iconOf(game, key), name, factsOf(game, { key }), buy);
      });
    const sell = ({ id, key, count }: Item) => [
      this.#calls(`Sell for ${count * figure(key, "worth")}`, "sell", { item: id, count }),
    ];
    const gold = element("small", {}, `You have ${game.sheet.currencies?.gold ?? 0} gold`);
    return [
      element("h3", {}, "For sale", gold),
      element("ul", {}, ...wares),
      element("h3", {}, "The vendor buys"),
      itemLines(
        game,
        carried(game).filter(({ key }) => figure(key, "worth") > 0),
        sell,
      ),
    ];
  }

  #smithy(): Node[] {
    const { game } = this;
    const order = button("Order", async () => {
      if (await this.#call("commission")) this.#speak("Smith", "It will be ready in a moment.");
    });
    const wearing = game.sheet.items.filter(({ durability }) => durability !== undefined);
    return [
      element("ul", {}, line(iconOf(game, "sword"), "A sword with your mark", "40 gold", order)),
      element("h3", {}, "Repairs"),
      itemLines(game, wearing, ({ id }) => [this.#calls("Repair", "repair", { item: id })]),
    ];
  }

  #barber(): Node[] {
    const { game } = this;
    const styles = game.catalog.bodies.find(({ key }) => key === game.sheet.body)?.looks.hair ?? [];
    const clothes = game.sheet.items.filter(
      ({ slot }) => slot !== undefined && !slot.endsWith("hand"),
    );
    return [
      element("h3", {}, "Hair", element("small", {}, "5 gold")),
      div("row", ...styles.map((hair) => this.#calls(capitalised(hair), "barber", { hair }))),
      element("h3", {}, "Dye", element("small", {}, "5 gold")),
      itemLines(game, clothes, ({ id }) =>
        dyes.map((color) => this.#calls(capitalised(color), "dye", { item: id, color })),
      ),
    ];
  }
}

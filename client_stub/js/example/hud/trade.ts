// Both sides of a trade. It stays on screen while the trade lasts, and accepts only what it shows.
import type { Balances, Item, Offers } from "troupe-client";
import { button, byId, div, element, show } from "../dom.js";
import type { Game } from "../game.js";
import { carried, iconOf, itemLines, line } from "./items.js";

// So that a click that was meant for the old terms cannot land on the new.
const settleMs = 1000;

export class TradeWindow {
  #terms = "";
  #changedAtMs = 0;

  constructor(private readonly game: Game) {}

  show(): void {
    const offers = this.game.client.offers();
    const terms = offers ? `${offers.partner} ${offers.revision}` : "";
    if (terms !== this.#terms) this.#changedAtMs = performance.now();
    this.#terms = terms;
    const window = byId("trade", HTMLElement);
    window.hidden = !offers;
    show(window, offers ? this.#render(offers) : []);
  }

  #render(offers: Offers): Node[] {
    const { game } = this;
    const { partner, revision, mine, theirs, i_accepted, they_accepted } = offers;
    const isOffered = (id: string | undefined) => mine.some((item) => item.id === id);
    const withdraw = ({ id, in: container }: Item) =>
      isOffered(container)
        ? []
        : [button("Withdraw", () => game.send({ command: "withdraw", item: id }))];
    const offer = ({ id }: Item) => [
      button("Offer", () => game.send({ command: "offer", item: id })),
    ];
    const spare = carried(game).filter(({ id, bound }) => !bound && !isOffered(id));
    const accept = button(
      i_accepted ? `Waiting for ${partner}` : "Accept",
      () => game.send({ command: "accept", revision }),
      "primary",
    );
    accept.disabled = i_accepted || performance.now() - this.#changedAtMs < settleMs;
    return [
      element("header", {}, element("h2", {}, `Trade with ${partner}`)),
      div(
        "body",
        div(
          "sides",
          this.#side("You give", i_accepted, itemLines(game, mine, withdraw), offers.my_money),
          this.#side(
            "You get",
            they_accepted,
            itemLines(game, theirs, () => []),
            offers.their_money,
          ),
        ),
        element("h3", {}, "Add to your offer"),
        ...Object.keys(game.sheet.currencies ?? {}).map((currency) => this.#moneyForm(currency)),
        element(
          "section",
          { className: "spare", ariaLabel: "Yours" },
          itemLines(game, spare, offer),
        ),
      ),
      element(
        "footer",
        {},
        button("Cancel", () => game.send({ command: "cancel" })),
        accept,
      ),
    ];
  }

  #side(title: string, accepted: boolean, list: HTMLElement, money: Balances = {}): HTMLElement {
    for (const [key, amount] of Object.entries(money)) {
      const name = this.game.nameOf("currencies", key);
      if (amount > 0) list.prepend(line(iconOf(this.game, "coin"), `${amount} ${name}`, ""));
    }
    if (list.children.length === 0) list.append(element("li", { className: "nothing" }, "Nothing"));
    const heading = element("h3", {}, title, element("small", {}, accepted ? "✓ Accepted" : ""));
    return element(
      "section",
      { ariaLabel: title, className: accepted ? "accepted" : "" },
      heading,
      list,
    );
  }

  #moneyForm(currency: string): HTMLElement {
    const name = this.game.nameOf("currencies", currency);
    const onsubmit = (event: SubmitEvent) => {
      event.preventDefault();
      const amount = Number(new FormData(event.target as HTMLFormElement).get("amount"));
      void this.game.send(
        amount > 0 ? { command: "offer", amount, currency } : { command: "withdraw", currency },
      );
    };
    const input = element("input", {
      name: "amount",
      type: "number",
      min: "0",
      placeholder: name,
      ariaLabel: name,
    });
    return element(
      "form",
      { className: "row", onsubmit },
      input,
      element("button", {}, `Offer ${name}`),
    );
  }
}

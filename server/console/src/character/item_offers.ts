import { actButton } from "../act/steady";
import type { Transact } from "../act/transaction";
import type { Item } from "../api/types";
import { takeBackButton } from "../item/take_back";
import type { Context } from "../page";
import { type Child, h } from "../ui/dom";

/** The buttons beside each of a character's items. */
export interface ItemOffers {
  /** A resident's or a creature's items are never stored. */
  stored: boolean;
  worn: (item: Item) => Child;
  carried: (item: Item, wearable: boolean) => Child;
}

export function noOffers(stored: boolean): ItemOffers {
  return { stored, worn: () => null, carried: () => null };
}

export function itemOffers(context: Context, character: string, transact: Transact): ItemOffers {
  const offer = (text: string, op: string, told: string, { id, name }: Item) => {
    const act = () => transact({ op, character, id }, () => [`${character} ${told} ${name}.`]);
    return actButton(text, act, { class: "small", "aria-label": `${text} ${name} #${id}` });
  };
  const beside = (item: Item, first: Child) =>
    h("div", { class: "buttons" }, first, takeBackButton(context, item, character));
  return {
    stored: true,
    worn: (item) => beside(item, offer("Take off", "unequip", "took off", item)),
    carried: (item, wearable) =>
      beside(item, wearable && offer("Wear", "equip", "now wears", item)),
  };
}

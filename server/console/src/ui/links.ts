import { path } from "../api/client";
import { h } from "./dom";

export const address = {
  zone: (key: string) => path`#/world/${key}`,
  instance: (key: string, name: string) => path`#/world/${key}/${name}`,
  search: (text: string) => path`#/search/${text}`,
  character: (name: string) => path`#/character/${name}`,
  deleted: (text: string) => path`#/search/${text}/deleted`,
  account: (account: string) => path`#/account/${account}`,
  activity: (actor: string) => path`#/activity/${actor}`,
  item: (id: string) => path`#/item/${id}`,
};

export function characterLink(name: string, handle = name): HTMLElement {
  return h("a", { href: address.character(handle) }, name);
}

export function accountLink(account: string): HTMLElement {
  return h(
    "a",
    { href: address.account(account), class: "account", title: account },
    h("bdi", {}, account),
  );
}

export function itemLink(id: string, text: string): HTMLElement {
  return h("a", { href: address.item(id), title: `History of item ${id}` }, text);
}

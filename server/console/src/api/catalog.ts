import { type Client, path } from "./client";
import type { ContentPage, Named, Zone } from "./types";

/** What the content in force defines, for pickers and for names. */
export interface Catalog extends Omit<ContentPage, "next"> {
  zones: Zone[];
}

/** What a token that may not read has. */
export const emptyCatalog: Catalog = {
  hash: "",
  items: [],
  effects: [],
  vitals: [],
  tags: [],
  currencies: [],
  properties: [],
  zones: [],
};

export async function loadCatalog(client: Client): Promise<Catalog> {
  const first = await client.get<ContentPage>("content?limit=1000");
  const items = [...first.items];
  for (let next = first.next; next !== null;) {
    const page: ContentPage = await client.get(path`content?limit=1000&after=${next}`);
    items.push(...page.items);
    next = page.next;
  }
  const { zones } = await client.get<{ zones: Zone[] }>("zones");
  zones.sort((a, b) => Number(b.default) - Number(a.default));
  // Content of protocol version 1 comes without tags, currencies and properties.
  return { ...emptyCatalog, ...first, items, zones };
}

/** The key stands in for what has left the content. */
export function nameOf(definitions: Named[], key: string): string {
  return definitions.find((each) => each.key === key)?.name ?? key;
}

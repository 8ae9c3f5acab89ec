import { characterPage } from "./character/page";
import { contentPage } from "./content/page";
import { itemPage } from "./ledger/item_page";
import type { Context, Page } from "./page";
import { scriptsPage } from "./scripts/page";
import { searchPage } from "./search";
import { h } from "./ui/dom";
import { empty, heading } from "./ui/parts";
import { worldPage } from "./world/page";

export interface Route {
  section: string;
  build: (context: Context) => Page;
}

function missingPage(): Page {
  const title = "No such page";
  return { title, element: h("div", {}, heading(title), empty("Check the address.")) };
}

function segmentsOf(hash: string): string[] {
  try {
    return hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return ["malformed"];
  }
}

export function routeOf(hash: string): Route {
  const [page = "", subject = "", tab = ""] = segmentsOf(hash);
  if (page === "" || page === "world")
    return { section: "world", build: (context) => worldPage(context, subject, tab) };
  if (page === "search")
    return { section: "search", build: (context) => searchPage(context, subject) };
  if (page === "character" && subject)
    return { section: "search", build: (context) => characterPage(context, subject, tab) };
  if (page === "item" && subject)
    return { section: "", build: (context) => itemPage(context, subject) };
  if (page === "content") return { section: "content", build: contentPage };
  if (page === "scripts") return { section: "scripts", build: scriptsPage };
  return { section: "", build: missingPage };
}

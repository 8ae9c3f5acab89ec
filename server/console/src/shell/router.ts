import { accountPage } from "../account/page";
import type { Scope } from "../api/types";
import { characterPage } from "../character/page";
import { searchPage } from "../character/search";
import { contentPage } from "../content/page";
import { itemPage } from "../item/page";
import { moderationPage } from "../moderation/page";
import { nodesPage } from "../nodes/page";
import type { Context, Page, Session } from "../page";
import { scriptsPage } from "../scripts/page";
import { activityPage } from "../staff/activity";
import { tokensPage } from "../staff/tokens";
import { h } from "../ui/dom";
import { empty, heading } from "../ui/parts";
import { worldPage } from "../world/page";

interface Route {
  /** Its link in the navigation. A page without one is about a subject, and needs that. */
  name?: string;
  /** The page whose link is marked in its stead. */
  under?: string;
  /** Any one of these gives the page something to offer. */
  scopes: Scope[];
  /** A server on SQLite has no link to it. */
  forNodes?: true;
  build: (context: Context, subject: string, detail: string) => Page;
}

const routes = new Map<string, Route>([
  ["world", { name: "World", scopes: ["read"], build: worldPage }],
  ["nodes", { name: "Nodes", scopes: ["read"], forNodes: true, build: nodesPage }],
  ["search", { name: "Characters", scopes: ["read"], build: searchPage }],
  ["moderation", { name: "Moderation", scopes: ["read", "moderate"], build: moderationPage }],
  ["content", { name: "Content", scopes: ["read", "content"], build: contentPage }],
  ["scripts", { name: "Scripts", scopes: ["read"], build: scriptsPage }],
  ["activity", { name: "Who did what", scopes: ["read"], build: activityPage }],
  ["tokens", { name: "Staff tokens", scopes: ["admin"], build: tokensPage }],
  ["character", { under: "search", scopes: ["read"], build: characterPage }],
  ["account", { under: "search", scopes: ["read"], build: accountPage }],
  ["item", { scopes: ["read"], build: itemPage }],
]);

function opens({ may }: Session, { scopes }: Route): boolean {
  return scopes.some((scope) => may(scope));
}

function deadEnd(title: string, advice: string): Page {
  return { title, element: h("div", {}, heading(title), empty(advice)) };
}

function segmentsOf(hash: string): string[] {
  try {
    return hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return ["malformed"];
  }
}

/** The pages in the navigation that this token can use. */
export function sections(session: Session): { key: string; name: string }[] {
  const isNode = session.monitor.status?.node !== undefined;
  return [...routes].flatMap(([key, route]) =>
    route.name && opens(session, route) && (isNode || !route.forNodes)
      ? [{ key, name: route.name }]
      : [],
  );
}

export function pageAt(context: Context, hash: string): Page & { section?: string } {
  const [named = "", subject = "", detail = ""] = segmentsOf(hash);
  const key = named || (sections(context)[0]?.key ?? "world");
  const route = routes.get(key);
  if (!route || !(route.name ?? subject)) return deadEnd("No such page", "Check the address.");
  if (!opens(context, route))
    return deadEnd("Not for this token", `This page needs the scope ${route.scopes.join(" or ")}.`);
  return { ...route.build(context, subject, detail), section: route.under ?? key };
}

import type { Context } from "./page";
import { routeOf } from "./router";
import { themeToggle } from "./theme";
import { fill, h, set, setText } from "./ui/dom";
import { number } from "./ui/format";
import { address } from "./ui/links";
import { button, form } from "./ui/parts";

const sections = { world: "World", search: "Characters", content: "Content", scripts: "Scripts" };

function searchForm(signal: AbortSignal): HTMLElement {
  const label = "Character name or item id";
  const input = h("input", { type: "search", placeholder: `${label}  ( / )`, "aria-label": label });
  const focusOnSlash = (event: KeyboardEvent) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    input.focus();
  };
  document.addEventListener("keydown", focusOnSlash, { signal });
  const element = form(() => {
    const text = input.value.trim();
    // A name starts with a letter.
    const id = /^#?(\d+)$/.exec(text)?.[1];
    location.hash = id ? address.item(id) : address.search(text);
    input.value = "";
  }, input);
  set(element, { role: "search" });
  return element;
}

function connection({ monitor, signal }: Context): { light: HTMLElement; banner: HTMLElement } {
  const light = h("span");
  const banner = h("div", { class: "banner", role: "alert" });
  monitor.watch(signal, () => {
    const { trouble, status } = monitor;
    set(light, { class: trouble ? "light lost" : "light", title: `Troupe ${status.version}` });
    setText(light, trouble ? "Not live" : `Live · tick ${number(status.tick)}`);
    setText(banner, trouble ? `${trouble} What you see may be out of date. Trying again…` : "");
  });
  return { light, banner };
}

/** The header, and under it whichever page the address names. */
export function showShell(context: Context, signOut: () => void): void {
  const main = h("main");
  const links = Object.entries(sections).map(([key, name]) => h("a", { href: `#/${key}` }, name));
  let visit = new AbortController();
  const focusPage = () => main.querySelector("h1")?.focus();

  function showPage(): void {
    visit.abort();
    visit = new AbortController();
    const route = routeOf(location.hash);
    const page = route.build({ ...context, signal: visit.signal });
    for (const link of links)
      set(link, { "aria-current": link.hash === `#/${route.section}` && "page" });
    document.title = `${page.title} · Troupe`;
    fill(main, page.element);
    focusPage();
    scrollTo(0, 0);
  }

  const { light, banner } = connection(context);
  const logo = h("img", { src: "console/icon.svg", alt: "", width: 26, height: 26 });
  const header = h(
    "header",
    {},
    button("Skip to the page", focusPage, { class: "skip" }),
    h("span", { class: "brand" }, logo, "Troupe"),
    h("nav", { "aria-label": "Sections" }, ...links),
    searchForm(context.signal),
    light,
    themeToggle,
    button("Sign out", signOut, { class: "quiet" }),
  );
  fill(document.body, header, banner, main);
  addEventListener("hashchange", showPage, { signal: context.signal });
  context.signal.addEventListener("abort", () => visit.abort());
  showPage();
}

import type { Session } from "../page";
import { fill, h, set } from "../ui/dom";
import { drafts } from "../ui/forms";
import { address } from "../ui/links";
import { button, form, muted } from "../ui/parts";
import { connection } from "./connection";
import { pageAt, sections } from "./router";
import { themeToggle } from "./theme";

function searchForm(signal: AbortSignal): HTMLElement {
  const label = "Character name or item id";
  const input = h("input", {
    type: "search",
    placeholder: "Name or item id  ( / )",
    "aria-label": label,
  });
  const focusOnSlash = (event: KeyboardEvent) => {
    const typing = event.target instanceof Element && event.target.matches("input, textarea");
    if (event.key !== "/" || typing) return;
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

function signedIn({ me }: Session): HTMLElement {
  const who = h("span", {}, muted("Signed in as "), h("strong", {}, me.name));
  return h(
    "div",
    { class: "me", role: "group", "aria-label": "Signed in" },
    who,
    muted(me.scopes.join(", ")),
  );
}

/** The navigation, and beside it whichever page the address names. */
export function showShell(session: Session, signOut: () => void): void {
  const { runner, signal } = session;
  const main = h("main");
  const links = sections(session).map(({ key, name }) => h("a", { href: `#/${key}` }, name));
  let visit = new AbortController();
  const focusPage = () => main.querySelector("h1")?.focus();

  function showPage(): void {
    visit.abort();
    visit = new AbortController();
    const mine = visit.signal;
    const replace = (hash: string) => {
      // A slow answer must not pull the operator away from the page that they went on to.
      if (mine.aborted) return;
      history.replaceState(null, "", hash);
      showNextPage();
    };
    const page = pageAt({ ...session, signal: mine, replace }, location.hash);
    for (const link of links)
      set(link, { "aria-current": link.hash === `#/${page.section ?? ""}` && "page" });
    document.title = `${page.title} · Troupe`;
    fill(main, page.element);
    focusPage();
    scrollTo(0, 0);
  }

  function showNextPage(): void {
    drafts.clear();
    runner.tidy();
    showPage();
  }

  const { light, banner } = connection(session);
  const logo = h("img", { src: "console/icon.svg", alt: "", width: 26, height: 26 });
  const header = h(
    "header",
    {},
    button("Skip to the page", focusPage, { class: "skip" }),
    h("span", { class: "brand" }, logo, "Troupe"),
    light,
    session.may("read") && searchForm(signal),
    h("nav", { "aria-label": "Sections" }, ...links),
    signedIn(session),
    h("div", { class: "run" }, themeToggle, button("Sign out", signOut, { class: "quiet" })),
  );
  // These lie over the page, so that their coming moves no button.
  const dock = h("div", { class: "dock" }, runner.outcome, banner);
  fill(document.body, h("div", { class: "shell" }, header, main), dock);
  addEventListener("hashchange", showNextPage, { signal });
  signal.addEventListener("abort", () => visit.abort());
  showPage();
}

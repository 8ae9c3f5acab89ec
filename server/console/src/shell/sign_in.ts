import { themeToggle } from "./theme";
import { fill, h } from "../ui/dom";
import { field, form, notice } from "../ui/parts";

export function showSignIn(
  signIn: (token: string) => Promise<string | undefined>,
  why?: string,
): void {
  // It has no name, so no submission can put it in a URL.
  const token = h("input", { type: "password", required: true, autocomplete: "off" });
  const alert = h("div", { role: "alert" }, why && notice("bad", why));
  let busy = false;

  async function submit(): Promise<void> {
    if (busy) return;
    busy = true;
    fill(alert);
    const problem = await signIn(token.value.trim());
    busy = false;
    if (!problem) return;
    fill(alert, notice("bad", problem));
    token.select();
  }

  const help = h(
    "p",
    { class: "muted" },
    "Use your staff token, or the admin token. That is in ",
    h("code", {}, "admin.token"),
    " in the data folder, unless the server was given ",
    h("code", {}, "TROUPE_ADMIN_TOKEN"),
    ". This tab keeps it until it closes.",
  );
  const panel = form(
    submit,
    h("img", { src: "console/icon.svg", alt: "", width: 44, height: 44 }),
    h("h1", {}, "Troupe console"),
    field("Token", token),
    alert,
    h("button", { class: "primary" }, "Sign in"),
    help,
  );
  panel.className = "card stack";
  document.title = "Sign in · Troupe";
  fill(document.body, h("main", { class: "sign-in" }, panel, themeToggle));
  token.focus();
}

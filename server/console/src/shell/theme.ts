import { set, setText } from "../ui/dom";
import { button } from "../ui/parts";

const storageKey = "troupe.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function theme(): string {
  return localStorage.getItem(storageKey) ?? (systemIsDark.matches ? "dark" : "light");
}

function apply(): void {
  set(document.documentElement, { "data-theme": theme() });
  setText(themeToggle, theme() === "dark" ? "Light theme" : "Dark theme");
}

// Choosing what the system has goes back to following it.
function toggle(): void {
  const dark = theme() !== "dark";
  if (dark === systemIsDark.matches) localStorage.removeItem(storageKey);
  else localStorage.setItem(storageKey, dark ? "dark" : "light");
  apply();
}

export const themeToggle = button("", toggle, { class: "quiet" });

export function followTheme(): void {
  systemIsDark.addEventListener("change", apply);
  apply();
}

import { h, set } from "./dom";
import { button } from "./parts";

export interface Tab {
  name: string;
  panel: HTMLElement;
}

/** The arrow keys, Home and End move between the tabs, and Tab moves into the panel. */
export function tabs(
  label: string,
  all: Tab[],
  first: string,
  onSelect: (name: string) => void,
): HTMLElement {
  const entries = all.map(({ name, panel }, index) => {
    const [id, panelId] = [`tab-${index}`, `panel-${index}`];
    set(panel, { id: panelId, role: "tabpanel", tabindex: 0, "aria-labelledby": id });
    const tab = button(name, () => select(index), { id, role: "tab", "aria-controls": panelId });
    tab.addEventListener("keydown", (event) => move(event, index));
    return { name, panel, tab };
  });

  function select(chosen: number): void {
    entries.forEach(({ name, panel, tab }, index) => {
      set(tab, { "aria-selected": String(index === chosen), tabindex: index === chosen ? 0 : -1 });
      panel.hidden = index !== chosen;
      if (index === chosen) onSelect(name);
    });
  }

  function move(event: KeyboardEvent, from: number): void {
    const to = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    const index = (to + entries.length) % entries.length;
    select(index);
    entries[index]?.tab.focus();
  }

  select(
    Math.max(
      0,
      all.findIndex(({ name }) => name === first),
    ),
  );
  const list = h("div", { role: "tablist", "aria-label": label }, ...entries.map(({ tab }) => tab));
  return h("div", { class: "card tabs" }, list, ...all.map(({ panel }) => panel));
}

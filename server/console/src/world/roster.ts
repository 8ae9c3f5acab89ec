import type { Figure, Scene } from "../api/types";
import { h, setText } from "../ui/dom";
import { number, plural, position, words } from "../ui/format";
import { characterLink } from "../ui/links";
import { keyed, type Row } from "../live/redraw";
import { empty, muted } from "../ui/parts";
import { postureOf } from "./marks";

function entry({ name, handle, kind }: Figure): Row<Figure> {
  const activity = h("code");
  const detail = muted();
  const link = characterLink(name, handle);
  const who = h("span", {}, link, h("span", { class: "unseen" }, `, ${kind}`));
  const element = h("li", { class: kind }, h("div", { class: "spread" }, who, activity), detail);
  const update = (figure: Figure) => {
    const posture = figure.seat === null ? postureOf(figure) : `seated on ${figure.seat}`;
    setText(activity, figure.activity);
    const facts = [posture, `facing ${words(figure.facing)}`, position(figure.position)];
    setText(detail, (figure.hidden ? ["hidden", ...facts] : facts).join(" · "));
  };
  return { element, update };
}

function tally({ characters, things, totals }: Scene): string {
  const part = (shown: number, total: number, noun: string) =>
    (shown < total ? `${number(shown)} of ` : "") + plural(total, noun);
  return `${part(characters.length, totals.characters, "character")}, ${part(things.length, totals.things, "thing")}`;
}

/** The map's characters as a list, players first. */
export function roster(): { element: HTMLElement; show: (scene: Scene) => void } {
  const count = muted();
  const nobody = empty("Nobody is in this zone.");
  nobody.hidden = true;
  const groups = [true, false].map((players) => {
    const list = h("ul", { "aria-label": players ? "Players" : "NPCs and residents" });
    return { players, list, show: keyed(list, (each) => `${each.entity} ${each.name}`, entry) };
  });

  function show(scene: Scene): void {
    setText(count, tally(scene));
    nobody.hidden = scene.characters.length > 0;
    for (const group of groups)
      group.show(scene.characters.filter(({ kind }) => (kind === "player") === group.players));
  }

  const element = h(
    "section",
    { class: "card roster", "aria-label": "In this zone" },
    h("div", { class: "spread" }, h("h2", {}, "In this zone"), count),
    h("div", { class: "scroll" }, nobody, ...groups.map(({ list }) => list)),
  );
  return { element, show };
}

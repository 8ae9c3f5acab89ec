// Names, health bars, speech and damage, over the heads of the nearest characters.
import type { Character } from "troupe-client";
import { byId, div, element, show } from "../dom.js";
import type { Game } from "../game.js";
import type { Stage } from "../world/stage.js";

const maxPlates = 24;
const plateMetres = 16;
const remarkMs = { speech: 7000, damage: 1200 };
// About a plate's size, in CSS pixels.
const [letterWidth, plateHeight] = [7, 20];

interface Remark {
  kind: keyof typeof remarkMs;
  text: string;
  untilMs: number;
}

/** About how much of its height a character shows above its position. */
function uprightness({ state, mount, seat, stance, swimming, dead }: Character): number {
  if (swimming || dead || stance === "prone") return 0.3;
  if (state === "sit_rider") return 0.6;
  return seat !== null || mount !== null || stance === "crouch" ? 0.8 : 1;
}

export class Nameplates {
  /** At most one for each entity. */
  readonly #remarks = new Map<number, Remark>();

  constructor(
    private readonly game: Game,
    private readonly stage: Stage,
  ) {
    game.client.on("event", ({ kind, entity, amount }) => {
      if (kind === "hit" && amount) this.remark(entity, "damage", `−${amount}`);
    });
  }

  remark(entity: number, kind: Remark["kind"], text: string): void {
    this.#remarks.set(entity, { kind, text, untilMs: performance.now() + remarkMs[kind] });
  }

  update(nowMs: number): void {
    for (const [entity, { untilMs }] of this.#remarks) {
      if (untilMs < nowMs) this.#remarks.delete(entity);
    }
    const { game, stage } = this;
    const from = game.self?.position ?? game.zone.spawn;
    // The target and whoever speaks come first, and of two that overlap only the first is shown.
    const rank = ({ entity, position: [x, , z] }: Character) =>
      entity === game.targetEntity || this.#remarks.has(entity)
        ? -1
        : Math.hypot(x - from[0], z - from[2]);
    // A mount's plate would cover its rider.
    const ridden = new Set(game.characters.map(({ mount }) => mount));
    const ranked = game.characters.filter(
      (who) => !who.corpse && rank(who) < (ridden.has(who.entity) ? 0 : plateMetres),
    );
    const placed: { who: Character; x: number; y: number }[] = [];
    for (const who of ranked.sort((a, b) => rank(a) - rank(b))) {
      if (placed.length === maxPlates) break;
      const [east, up, south] = who.position;
      const at = stage.onScreen([east, up + stage.heightOf(who) * uprightness(who) + 0.2, south]);
      if (!at) continue;
      const [x, y] = at;
      const overlaps = placed.some(
        (other) =>
          Math.abs(other.y - y) < plateHeight &&
          Math.abs(other.x - x) < (letterWidth * (other.who.name.length + who.name.length)) / 2,
      );
      if (!overlaps || rank(who) < 0) placed.push({ who, x, y });
    }
    show(
      byId("plates", HTMLElement),
      placed.map(({ who, x, y }) => this.#plate(who, x, y)),
    );
  }

  #plate({ entity, name, self, vitals }: Character, x: number, y: number): HTMLElement {
    const remark = this.#remarks.get(entity);
    const [health] = Object.values(vitals);
    const plate = div(
      `plate${self ? " self" : ""}${entity === this.game.targetEntity ? " targeted" : ""}`,
      ...(remark ? [div(remark.kind, remark.text)] : []),
      element("span", {}, name),
      ...(health === undefined ? [] : [element("progress", { max: 100, value: health })]),
    );
    plate.style.translate = `${x.toFixed(1)}px ${y.toFixed(1)}px`;
    return plate;
  }
}

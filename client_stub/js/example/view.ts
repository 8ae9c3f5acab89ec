// The camera, and one frame of the map and its overview.
import type { Character, Client, Thing, Vec3, Zone } from "troupe-client";
import { Brush } from "./brush.js";
import { byId } from "./dom.js";
import { type Costume, costumeOf, drawFigure } from "./figure.js";
import { drawLabel, measureLabel, spread } from "./labels.js";
import { drawFixture, drawGround, drawThing } from "./scenery.js";

const metresAcross = 25;

export class View {
  zone: Zone;
  things: Thing[];
  readonly #map = new Brush(byId("map", HTMLCanvasElement));
  readonly #overview = new Brush(byId("overview", HTMLCanvasElement));
  readonly #costumes = new Map<number, Costume>();

  constructor(private readonly client: Client) {
    this.zone = client.zone();
    this.things = client.things();
    client.on("zone", () => (this.zone = client.zone()));
    client.on("change", ({ kind, entity }) => {
      if (kind.startsWith("thing_")) this.things = client.things();
      else this.#costumes.delete(entity);
    });
  }

  draw(characters: Character[], centre: Vec3, seconds: number): void {
    const brush = this.#map;
    const { clientWidth: width, clientHeight: height } = brush.canvas;
    const scale = Math.max(Math.min(width, height) / metresAcross, 26);
    const [left, top] = [centre[0] - width / 2 / scale, centre[2] - height / 2 / scale];
    const onScreen = ([x, , z]: Vec3) => [(x - left) * scale, (z - top) * scale] as const;
    // The player is drawn last, and so on top.
    const ordered = [...characters].sort((a, b) => Number(a.self) - Number(b.self));

    brush.begin(brush.colors.outside);
    brush.at(-left * scale, -top * scale, { scale }, () => {
      drawGround(brush, this.zone, {
        from: [left, top],
        to: [left + width / scale, top + height / scale],
      });
      for (const fixture of this.zone.fixtures) drawFixture(brush, fixture, seconds);
      for (const thing of this.things) drawThing(brush, thing);
      for (const who of ordered) drawFigure(brush, who, this.#costume(who), seconds);
    });
    const labels = ordered.map((who) => {
      const [x, y] = onScreen(who.position);
      return measureLabel(brush, who, x, y - 0.75 * scale * who.scale);
    });
    spread(labels);
    for (const label of labels) drawLabel(brush, label);
    this.#drawOverview(ordered);
  }

  // Derived again only after a change notice.
  #costume({ entity }: Character): Costume {
    const costume = this.#costumes.get(entity) ?? costumeOf(this.client.look(entity).appearance);
    this.#costumes.set(entity, costume);
    return costume;
  }

  #drawOverview(characters: Character[]): void {
    const brush = this.#overview;
    const { from, to } = this.zone.bounds;
    const scale = brush.canvas.clientWidth / Math.max(to[0] - from[0], to[1] - from[1]);
    if (scale === 0) return;
    brush.begin(brush.colors.outside);
    brush.at(-from[0] * scale, -from[1] * scale, { scale }, () => {
      drawGround(brush, this.zone);
      for (const {
        position: [x, , z],
        self,
      } of characters) {
        if (self) brush.oval(brush.colors.onAccent, x, z, 4.5 / scale);
        brush.oval(self ? brush.colors.accent : brush.colors.muted, x, z, (self ? 3 : 1.3) / scale);
      }
    });
  }
}

// What the player can do with what is near, and with the target.
import type { Character, Command, Fixture, Thing, Vec3 } from "troupe-client";
import { button, byId, div, element, show, spaced } from "../dom.js";
import { type Game, reachMetres } from "../game.js";
import type { Panels } from "../hud/panels.js";
import { percentBars } from "../hud/status.js";
import { toast } from "../hud/toast.js";
import type { Saltmarsh } from "../saltmarsh.js";
import type { Driver } from "./driver.js";

export interface Action {
  label: string;
  run: () => void;
}

type Placed = Action & { position: Vec3; fixture?: Fixture };

const maxNearby = 3;
const tapMetres = 1;
const targetMetres = 20;

export class Actions {
  constructor(
    private readonly game: Game,
    private readonly driver: Driver,
    private readonly panels: Panels,
    private readonly saltmarsh: Saltmarsh | undefined,
  ) {}

  /** The nearest first, and of several alike only the nearest. */
  nearby(): Action[] {
    const { game } = this;
    const { self } = game;
    if (!self || self.dead) return [];
    if (self.mount !== null) return [this.#does("Get off", { command: "unsit" })];
    const first = [
      ...(self.seat === null ? [] : [this.#does("Stand up", { command: "unsit" })]),
      ...(self.carrying === null ? [] : [this.#does("Put down", { command: "putdown" })]),
    ];
    const people = game.characters.flatMap((who) =>
      this.#services(who).map((action) => ({ ...action, position: who.position })),
    );
    const placed = this.#placed().filter(
      ({ fixture }) => self.seat === null || fixture?.kind !== "seat",
    );
    const near = [...placed, ...people]
      .filter(({ position }) => game.metresTo(position) <= reachMetres)
      .sort((a, b) => game.metresTo(a.position) - game.metresTo(b.position))
      .filter(({ label }, at, all) => all.findIndex((other) => other.label === label) === at);
    return [...first, ...near].slice(0, maxNearby);
  }

  /** Targets a character, uses what is there, or walks to the spot. */
  tap({ who, ground }: { who: Character | undefined; ground: Vec3 | undefined }): void {
    if (who) this.game.targetEntity = who.entity;
    if (who || !ground) return;
    const there = this.#placed().find(
      ({ position }) => Math.hypot(position[0] - ground[0], position[2] - ground[2]) < tapMetres,
    );
    const place = there?.position ?? ground;
    const fixture = there?.fixture?.key;
    this.driver.run({
      place: () => place,
      command: fixture
        ? { command: "goto", fixture }
        : { command: "goto", x: place[0], z: place[2] },
      arrive: there?.run,
    });
  }

  crouch(): void {
    const stance = this.game.self?.stance === "stand" ? "crouch" : "stand";
    void this.game.send({ command: "stance", stance });
  }

  attack(): void {
    const { target } = this.game;
    if (!target) toast("Pick a target first: click on someone, or press Q.");
    else this.#beside(target, this.#does("", { command: "attack", target: target.entity })).run();
  }

  nextTarget(): void {
    const { game } = this;
    const others = game.characters
      .filter((who) => !who.self && !who.dead && game.metresTo(who.position) < targetMetres)
      .sort((a, b) => game.metresTo(a.position) - game.metresTo(b.position));
    const next = others.findIndex(({ entity }) => entity === game.targetEntity) + 1;
    game.targetEntity = others[next % others.length]?.entity;
  }

  show(): void {
    const buttons = this.nearby().map(({ label, run }) => button(label, run, "primary"));
    buttons[0]?.prepend(element("kbd", { ariaHidden: "true" }, "E"));
    show(byId("nearby", HTMLElement), buttons);
    const { target } = this.game;
    show(byId("target", HTMLElement), target ? this.#targetCard(target) : []);
  }

  #targetCard(who: Character): Node[] {
    const target = who.entity;
    const mayBePlayer = this.game.catalog.templates.some(
      ({ body, playable }) => playable && body === who.body,
    );
    const services = this.#services(who);
    const actions = [
      ...services.map((action) => this.#beside(who, action)),
      { label: "Attack", run: () => this.attack() },
      ...(mayBePlayer && services.length === 0
        ? [this.#beside(who, this.#does("Trade", { command: "trade", target }))]
        : []),
      ...(this.saltmarsh?.courtesies(who) ?? []),
    ];
    const drop = button("×", () => (this.game.targetEntity = undefined), "close");
    drop.ariaLabel = "Drop the target";
    return [
      element("header", {}, element("strong", {}, who.name), drop),
      ...percentBars(this.game, who),
      div("row", ...(who.dead ? [] : actions.map(({ label, run }) => button(label, run)))),
    ];
  }

  #does(label: string, command: Command): Action {
    return { label, run: () => void this.game.send(command) };
  }

  // The same action, after a walk up to the character.
  #beside({ entity }: Character, { label, run }: Action): Action {
    const place = () => this.game.characters.find((who) => who.entity === entity)?.position;
    const command = { command: "follow", target: entity, metres: 1.4 } as const;
    // Or it would go on following.
    const arrive = () => {
      if (this.game.zone.movement === "simulated") void this.game.send({ command: "stop" });
      run();
    };
    return { label, run: () => this.driver.run({ place, command, arrive }) };
  }

  #services(who: Character): Action[] {
    if (who.self || who.dead) return [];
    const hasSeats = this.game.catalog.bodies.some(
      ({ key, seats }) => key === who.body && seats?.length,
    );
    if (hasSeats) return [this.#does(`Ride ${who.name}`, { command: "ride", target: who.entity })];
    return this.saltmarsh?.services(who) ?? [];
  }

  #placed(): Placed[] {
    const { zone, things, characters } = this.game;
    const fixtures = zone.fixtures.flatMap((fixture) => {
      const isTaken = characters.some(({ seat }) => seat === fixture.entity);
      const action = isTaken ? undefined : this.#atFixture(fixture);
      return action ? [{ ...action, position: fixture.position, fixture }] : [];
    });
    return [
      ...things.map((thing) => ({ ...this.#atThing(thing), position: thing.position })),
      ...fixtures,
    ];
  }

  #atThing({ id, key, count }: Thing): Action {
    if (id === null) return this.#does(`Lift ${spaced(key)}`, { command: "lift", prop: key });
    const name = this.game.nameOf("items", key) + (count > 1 ? ` × ${count}` : "");
    return this.#does(`Take ${name}`, { command: "take", item: id });
  }

  #atFixture({ kind, key, role, to }: Fixture): Action | undefined {
    const { game, panels } = this;
    const name = spaced(key);
    if (kind === "seat") return this.#does("Sit down", { command: "sit", seat: key });
    if (kind === "node") return this.#does(`Gather ${name}`, { command: "gather", node: key });
    if (kind === "chest") {
      const open = async () => {
        if (await game.send({ command: "open", chest: key })) panels.open("chest");
      };
      return { label: `Open ${name}`, run: () => void open() };
    }
    if (kind === "door") {
      const beyond = game.catalog.zones.find((zone) => zone.key === to)?.name ?? name;
      return this.#does(`Enter ${beyond}`, { command: "enter", door: key });
    }
    const hasRecipes =
      kind === "station" && game.catalog.verbs.some(({ station }) => station === role);
    return hasRecipes
      ? { label: `Craft at ${name}`, run: () => panels.open("recipes") }
      : undefined;
  }
}

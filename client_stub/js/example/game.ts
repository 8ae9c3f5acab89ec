// What the parts of the page share: the client, and the latest of what it has been told.
import type {
  Catalog,
  Character,
  Client,
  Command,
  Reply,
  Sheet,
  Thing,
  Vec3,
  Zone,
} from "troupe-client";
import { capitalised, messageOf } from "./dom.js";
import { toast } from "./hud/toast.js";

/** Only for hints. The server decides what is within reach. */
export const reachMetres = 2;

export class Game {
  catalog: Catalog;
  zone: Zone;
  sheet: Sheet;
  things: Thing[];
  /** The latest frame. */
  characters: Character[] = [];
  targetEntity: number | undefined;

  constructor(readonly client: Client) {
    this.catalog = client.catalog();
    this.zone = client.zone();
    this.sheet = client.sheet();
    this.things = client.things();
    client.on("zone", ({ new_content }) => {
      if (new_content) this.catalog = client.catalog();
      this.zone = client.zone();
      this.things = client.things();
    });
    client.on("sheet", () => (this.sheet = client.sheet()));
    client.on("change", ({ kind }) => {
      if (kind.startsWith("thing_")) this.things = client.things();
    });
  }

  get self(): Character | undefined {
    return this.characters.find(({ self }) => self);
  }

  get target(): Character | undefined {
    return this.characters.find(({ entity }) => entity === this.targetEntity);
  }

  metresTo([x, , z]: Vec3): number {
    const from = this.self?.position;
    return from ? Math.hypot(x - from[0], z - from[2]) : Infinity;
  }

  nameOf(list: "items" | "attributes" | "currencies" | "effects" | "vitals", key: string): string {
    return this.catalog[list].find((entry) => entry.key === key)?.name ?? capitalised(key);
  }

  /** A refusal is shown to the player, and gives undefined. */
  async send(command: Command | string): Promise<Reply | undefined> {
    const { client } = this;
    try {
      return await (typeof command === "string" ? client.command(command) : client.send(command));
    } catch (error) {
      toast(messageOf(error));
      return undefined;
    }
  }
}

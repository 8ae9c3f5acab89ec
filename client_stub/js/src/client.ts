import type { Catalog } from "./catalog.js";
import type { Command } from "./commands.js";
import { type ErrorCode, messageOf, TroupeError } from "./errors.js";
import { type ClientEvents, type Listener, Listeners } from "./events.js";
import { Library } from "./library.js";
import {
  type ConnectOptions,
  type Controls,
  type Creation,
  type Report,
  socketUrl,
} from "./options.js";
import { type Dial, loadDial } from "./platform.js";
import { Session } from "./session.js";
import type {
  Character,
  Chest,
  Gait,
  Look,
  Offers,
  Properties,
  Sheet,
  Status,
  Thing,
  Usage,
  Zone,
} from "./types.js";

export interface Reply {
  /** When the command ran. */
  tick: number;
  /** The item that was worn, moved or split off. */
  id?: string;
  /** What a script's command returned. */
  result?: unknown;
}

type Outcome = { ok: true } | { ok: false; error: ErrorCode; message: string };
type Message =
  | ({ type: "reply"; request: number } & Reply & Outcome)
  | ({ type: "deleted" } & Outcome)
  | ({ type: "linked" } & Outcome)
  | { type: "token_expired" }
  | { [Type in keyof ClientEvents]: { type: Type } & ClientEvents[Type] }[keyof ClientEvents];

interface Pending<Value> {
  resolve(value: Value): void;
  reject(error: unknown): void;
}

interface Wait extends Pending<void> {
  /** May throw, which rejects the wait. */
  over(status: Status): boolean;
}

const tickMs = 50;
const fullSpeed = 1000;
const gaits: Gait[] = ["walk", "run", "sprint"];

function refusalOf({ error, message }: Status): TroupeError | null {
  return error === null ? null : new TroupeError(error, message ?? error);
}

// A redirect ends a connection with an error, which stays until the character plays.
function isChangingNode({ status, node }: Status): boolean {
  return node !== undefined && status !== "lobby" && status !== "closed";
}

/** One player's connection, and an exact copy of what its character sees. */
export class Client {
  #session: Session | undefined;
  #closedBy: TroupeError | null = null;
  #placedAnew = false;
  #accountChange: Pending<void> | undefined;
  #refreshing = false;
  readonly #refreshToken: ConnectOptions["refreshToken"];
  readonly #timer: ReturnType<typeof setInterval>;
  readonly #listeners = new Listeners();
  readonly #requests = new Map<number, Pending<Reply>>();
  readonly #waits = new Set<Wait>();

  private constructor(library: Library, dial: Dial, options: ConnectOptions) {
    const { guestSecret, token, name, create, retryForMs, refreshToken } = options;
    this.#refreshToken = refreshToken;
    this.#session = new Session(
      library,
      {
        guest_secret: guestSecret,
        token,
        name,
        create,
        retry_for_ms: retryForMs,
        refreshes_token: refreshToken !== undefined,
        follows_redirects: true,
      },
      socketUrl(options.url),
      dial,
      (work) => this.#pump(work),
    );
    this.#timer = setInterval(() => this.#pump(), tickMs);
  }

  /**
   * Resolves once the character is playing or, without a name, once the lobby has listed the
   * account's characters. A first connection that fails rejects; later drops are retried.
   */
  static async connect(options: ConnectOptions): Promise<Client> {
    const { signal, name } = options;
    const [library, dial] = await Promise.all([Library.load(options.wasm), loadDial()]);
    signal?.throwIfAborted();
    const client = new Client(library, dial, options);
    const abort = () => client.close();
    signal?.addEventListener("abort", abort);
    try {
      const admitted = client.#until((status) => {
        const refusal = refusalOf(status);
        if (refusal && refusal.code !== "token_expired" && !isChangingNode(status)) throw refusal;
        return name ? status.status === "playing" : status.characters !== null;
      });
      client.#pump();
      await admitted;
      return client;
    } catch (error) {
      client.close();
      signal?.throwIfAborted();
      throw error;
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  /** Picks a character from the lobby. After a refusal the client is in the lobby again. */
  async join(name: string, create?: Creation): Promise<void> {
    const session = this.#live();
    const { library, handle } = session;
    library.withText(name, (text) =>
      library.withJson(create, (json) =>
        library.check(library.c.troupe_client_join(handle, text, json)),
      ),
    );
    session.flush();
    await this.#until((status) => {
      const refusal = status.status === "lobby" && refusalOf(status);
      if (refusal) throw refusal;
      return status.status === "playing";
    });
  }

  /** For the next connection, since tokens expire. */
  setToken(token: string): void {
    const { library, handle } = this.#live();
    library.withText(token, (text) =>
      library.check(library.c.troupe_client_set_token(handle, text)),
    );
  }

  /** From the lobby. When it resolves, `status().characters` is without it. */
  async deleteCharacter(name: string): Promise<void> {
    await this.#changeAccount("troupe_client_delete_character", name);
    await this.#until((status) => status.status !== "lobby" || status.characters !== null);
  }

  /**
   * Gives a guest's characters to the token's account, and logs in with the token from then on. It
   * reconnects to do so, and a character that is playing resumes. After a refusal it is a guest.
   */
  link(token: string): Promise<void> {
    return this.#changeAccount("troupe_client_link", token);
  }

  /**
   * Sends one command, such as "equip robe". When it resolves, the reads already show the result.
   * It runs once, however often the connection drops meanwhile.
   */
  command(line: string): Promise<Reply> {
    return this.#request("troupe_client_command", () => line);
  }

  /** The same for an object, which needs no quoting and takes a character by its entity. */
  send(command: Command): Promise<Reply> {
    return this.#request("troupe_client_send", () => JSON.stringify(command));
  }

  /** Runs a command of the game's scripts, and gives what it returned. */
  async call(name: string, args?: unknown): Promise<unknown> {
    if (/[\s";]/.test(name)) throw new TroupeError("bad_request", `"${name}" names no command.`);
    const json = args === undefined ? "" : JSON.stringify(args);
    return (await this.command(`call ${name} ${json}`)).result;
  }

  /** Gives a function that stops listening. */
  on<Type extends keyof ClientEvents>(type: Type, listener: Listener<Type>): () => void {
    return this.#listeners.add(type, listener);
  }

  status(): Status {
    return this.#live().read("status") as Status;
  }

  sheet(): Sheet {
    return this.#live().read("sheet") as Sheet;
  }

  /** The names of those in view, sorted, one's own included. */
  who(): string[] {
    return this.#live().read("who") as string[];
  }

  /** By name or entity, else oneself; at a tick of the last 10 s, else the latest. */
  look(who?: string | number, tick?: number): Look {
    const subject = typeof who === "number" ? { entity: who } : { name: who };
    return this.#live().read("look", { ...subject, tick }) as Look;
  }

  /** The look of a state that nobody need have, as for a dressing room. docs/derivation.md has its fields. */
  derive(state: { body: string } & Record<string, unknown>, tick = 0): Look {
    return this.#live().readContent("look", { state, tick }) as Look;
  }

  things(): Thing[] {
    return this.#live().read("things") as Thing[];
  }

  /** Null without a trade. "accept" agrees to the offers as they were last read. */
  offers(): Offers | null {
    return this.#live().read("offers") as Offers | null;
  }

  /** What the chest holds that "open CHEST" opened. Null once it is out of reach. */
  chest(): Chest | null {
    return this.#live().read("chest") as Chest | null;
  }

  /** The public properties of the current zone. */
  zoneProperties(): Properties {
    return this.#live().read("zone_properties") as Properties;
  }

  /** The map of a zone, else of the current one. */
  zone(key?: string): Zone {
    return this.#live().read("zone", { key }) as Zone;
  }

  catalog(): Catalog {
    return this.#live().read("catalog") as Catalog;
  }

  help(): Usage[] {
    return this.#live().read("help") as Usage[];
  }

  /** Resolves once the server has confirmed that tick, so that `look` can answer for it. */
  async waitForTick(tick: number): Promise<void> {
    if (!Number.isSafeInteger(tick)) throw new TroupeError("bad_request", `${tick} is not a tick.`);
    await this.#until((status) => status.tick !== null && status.tick >= tick);
  }

  /** They hold until the next call. The character is predicted, so it moves in the next frame. */
  setControls(controls: Controls): void {
    const { library, handle } = this.#live();
    const {
      heading,
      facing = heading,
      gait = "run",
      speed = fullSpeed,
      headPitch = 0,
      headYaw = 0,
    } = controls;
    if (!gaits.includes(gait)) {
      throw new TroupeError("bad_request", `"${gait}" is not one of ${gaits.join(", ")}.`);
    }
    library.check(
      library.c.troupe_client_set_controls(
        handle,
        heading,
        facing,
        gaits.indexOf(gait),
        speed,
        headPitch,
        headYaw,
      ),
    );
  }

  /**
   * For a zone with reported movement, each frame. Gives false after a join, a teleport or a
   * correction: move the character to where `frame` now has it.
   */
  report({ position, velocity, airborne, swimming }: Report): boolean {
    const session = this.#live();
    const { library, handle } = session;
    const flags = (airborne ? 1 : 0) | (swimming ? 2 : 0);
    const placed = library.c.troupe_client_report(handle, ...position, ...velocity, flags);
    library.check(placed);
    session.flush();
    return placed === 0;
  }

  /** All in view, as they should be drawn now: oneself predicted, the others interpolated. */
  frame(): Character[] {
    const session = this.#live();
    session.update();
    const characters = session.rows.read();
    const self = characters.find((character) => character.self);
    // The library says so for one update only, and most updates are not frames.
    if (self) self.snapped ||= this.#placedAnew;
    this.#placedAnew = false;
    return characters;
  }

  get closed(): boolean {
    return this.#session === undefined;
  }

  /** Leaves the world at once, and closes. */
  async quit(): Promise<void> {
    try {
      await this.command("quit");
    } finally {
      this.close();
    }
  }

  /** Hangs up and frees the client's memory. The server keeps the character for a while. */
  close(): void {
    this.#end(null);
  }

  #live(): Session {
    if (this.#session) return this.#session;
    throw this.#closedBy ?? new TroupeError("disconnected", "The client is closed.");
  }

  #request(
    call: "troupe_client_command" | "troupe_client_send",
    text: () => string,
  ): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const session = this.#live();
      const { library, handle } = session;
      const request = library.withText(text(), (copy) =>
        library.check(library.c[call](handle, copy)),
      );
      this.#requests.set(request, { resolve, reject });
      session.flush();
    });
  }

  #changeAccount(
    call: "troupe_client_delete_character" | "troupe_client_link",
    argument: string,
  ): Promise<void> {
    return new Promise((resolve, reject) => {
      const session = this.#live();
      const { library, handle } = session;
      library.withText(argument, (text) => library.check(library.c[call](handle, text)));
      this.#accountChange = { resolve, reject };
      session.flush();
    });
  }

  // A failure is left for the next attempt, until the client gives up with `token_expired`.
  async #refresh(): Promise<void> {
    if (this.#refreshing || !this.#refreshToken) return;
    this.#refreshing = true;
    try {
      this.setToken(await this.#refreshToken());
    } catch {
      return;
    } finally {
      this.#refreshing = false;
    }
  }

  #until(over: Wait["over"]): Promise<void> {
    return new Promise((resolve, reject) => {
      if (over(this.status())) resolve();
      else this.#waits.add({ over, resolve, reject });
    });
  }

  // Listeners are called only from here, so never from inside one of the caller's own calls.
  #pump(work?: () => void): void {
    const session = this.#session;
    if (!session) return;
    try {
      work?.();
      session.update();
      const { library, handle } = session;
      this.#placedAnew ||= session.rows.wasSnapped();
      const messages = library.json(library.c.troupe_client_poll(handle)) as Message[];
      // Before any listener, which may read a frame.
      if (messages.some(({ type }) => type === "zone")) session.rows.forgetContent();
      for (const message of messages) this.#deliver(message);
      this.#settleWaits();
      const last = messages.find((message) => message.type === "status");
      if (last?.status === "closed") this.#end(refusalOf(last));
    } catch (cause) {
      this.#end(new TroupeError("internal", `The client failed: ${messageOf(cause)}`, { cause }));
    }
  }

  #deliver(message: Message): void {
    if (message.type === "token_expired") return void this.#refresh();
    if (message.type === "deleted" || message.type === "linked") {
      if (message.ok) this.#accountChange?.resolve();
      else this.#accountChange?.reject(new TroupeError(message.error, message.message));
      return;
    }
    if (message.type !== "reply") {
      const { type, ...detail } = message;
      this.#listeners.emit(type, detail);
      return;
    }
    const pending = this.#requests.get(message.request);
    this.#requests.delete(message.request);
    const { tick, id, result } = message;
    const reply = {
      tick,
      ...(id !== undefined && { id }),
      ...(result !== undefined && { result }),
    };
    if (message.ok) pending?.resolve(reply);
    else pending?.reject(new TroupeError(message.error, message.message));
  }

  #settleWaits(): void {
    if (this.#waits.size === 0) return;
    const status = this.status();
    for (const wait of this.#waits) {
      try {
        if (!wait.over(status)) continue;
        wait.resolve();
      } catch (error) {
        wait.reject(error);
      }
      this.#waits.delete(wait);
    }
  }

  #end(error: TroupeError | null): void {
    if (!this.#session) return;
    clearInterval(this.#timer);
    this.#session.close();
    this.#session = undefined;
    this.#closedBy = error;
    const unanswered = new TroupeError(
      "disconnected",
      "The client closed; the command may have run.",
    );
    for (const request of this.#requests.values()) request.reject(unanswered);
    this.#accountChange?.reject(unanswered);
    for (const wait of this.#waits)
      wait.reject(error ?? new TroupeError("disconnected", "The client is closed."));
    this.#requests.clear();
    this.#waits.clear();
    this.#listeners.emit("close", { error });
    this.#listeners.clear();
  }
}

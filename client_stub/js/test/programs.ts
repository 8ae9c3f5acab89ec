// Runs the real programs on loopback. Each ends with the test that started it.
import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { test as nodeTest } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { type Client, connect, type Creation, type Look } from "troupe-client";

export const packageDir = fileURLToPath(new URL("../../", import.meta.url));
export const buildDir = resolve(packageDir, process.env.BUILD_DIR ?? "../../build");
const patienceMs = 60_000;

export function programPath(name: string): string {
  return join(buildDir, "bin", name);
}

/** What a test has started, undone in reverse. */
export class Scene {
  readonly folder = mkdtempSync(join(tmpdir(), "troupe-web-"));
  readonly #cleanups: (() => unknown)[] = [() => rmSync(this.folder, { recursive: true })];

  defer(cleanup: () => unknown): void {
    this.#cleanups.unshift(cleanup);
  }

  async end(): Promise<void> {
    // One that fails must not leave the others' programs running.
    const failures: unknown[] = [];
    for (const cleanup of this.#cleanups) {
      await Promise.resolve()
        .then(cleanup)
        .catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }
}

export function test(
  name: string,
  body: (scene: Scene) => void | Promise<void>,
  skip: string | false = false,
): void {
  nodeTest(name, { timeout: 5 * patienceMs, skip }, async () => {
    const scene = new Scene();
    try {
      await body(scene);
    } finally {
      await scene.end();
    }
  });
}

/** Gives the first truthy value of `check`. */
export async function until<Value>(
  check: () => Value | undefined | Promise<Value | undefined>,
): Promise<Value> {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    const value = await check();
    if (value) return value;
    assert(performance.now() < deadline, `Never true: ${check.toString()}`);
    await sleep(20);
  }
}

export class Program {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines: AsyncIterator<string, undefined>;
  readonly #closed: Promise<unknown>;
  #errors = "";

  constructor(scene: Scene, path: string, args: string[]) {
    this.#child = spawn(path, args, { env: { PATH: process.env.PATH, HOME: scene.folder } });
    this.#closed = once(this.#child, "close").catch(
      (error: unknown) => (this.#errors += String(error)),
    );
    this.#child.stderr.on("data", (text: Buffer) => (this.#errors += text.toString()));
    this.#lines = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
    scene.defer(() => this.kill());
  }

  async line(): Promise<string> {
    const { value } = await this.#lines.next();
    if (value !== undefined) return value;
    await this.#closed;
    assert.fail(`${this.#child.spawnfile} has ended: ${this.#errors}`);
  }

  async match(pattern: RegExp): Promise<string> {
    for (;;) {
      const found = pattern.exec(await this.line())?.[1];
      if (found !== undefined) return found;
    }
  }

  write(line: string): void {
    this.#child.stdin.write(`${line}\n`);
  }

  async endInput(): Promise<void> {
    this.#child.stdin.end();
    await this.#closed;
  }

  signal(name: NodeJS.Signals): void {
    this.#child.kill(name);
  }

  async kill(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    this.#child.kill(signal);
    await this.#closed;
  }
}

/** Gives the URL of an empty database on a PostgreSQL of the test's own. */
export async function startPostgres(scene: Scene): Promise<string> {
  const program = new Program(scene, join(packageDir, "../../tests/support/postgres.py"), []);
  // A kill would leave its folder behind.
  scene.defer(() => program.endInput());
  return `${await program.line()}postgres`;
}

interface Printed {
  ok: boolean;
  tick: number;
  look?: Look;
  who?: string[];
  results?: Printed[];
}

export class Server {
  private constructor(
    private readonly scene: Scene,
    readonly program: Program,
    readonly address: string,
    private readonly adminUrl: string,
    private readonly data: string,
  ) {}

  static start(scene: Scene, flags: string[] = [], port = 0): Promise<Server> {
    return Server.#serve(scene, join(scene.folder, "data"), [
      "--listen",
      `127.0.0.1:${port}`,
      ...flags,
    ]);
  }

  static async #serve(scene: Scene, data: string, flags: string[]): Promise<Server> {
    const args = ["serve", "--data", data, "--admin", "127.0.0.1:0", ...flags];
    const program = new Program(scene, programPath("troupe"), args);
    const adminUrl = await program.match(/admin API on (http:\S+)/);
    const address = await program.match(/listening on ([\d.:[\]]+)/);
    return new Server(scene, program, address, adminUrl, data);
  }

  /** One of several on a database. It resolves once the node runs that zone. */
  static async startNode(
    scene: Scene,
    database: string,
    zone: string,
    host: string,
  ): Promise<Server> {
    const flags = [
      "--listen",
      `${host}:0`,
      "--database",
      database,
      "--node",
      zone,
      "--zones",
      zone,
    ];
    const server = await Server.#serve(scene, join(scene.folder, zone), flags);
    await until(async () => {
      const { nodes } = (await server.#ask("/v1/nodes")) as {
        nodes: { name: string; zones: string[] }[];
      };
      return nodes.some(({ name, zones }) => name === zone && zones.includes(zone));
    });
    return server;
  }

  /** On the built-in pack with keep.toml, which uses every rule of protocol version 2. */
  static startKeep(scene: Scene): Promise<Server> {
    const pack = join(scene.folder, "pack");
    execFileSync(programPath("troupe"), ["init", pack]);
    copyFileSync(
      join(packageDir, "../../tests/support/village/keep.toml"),
      join(pack, "keep.toml"),
    );
    return Server.start(scene, ["--content", pack]);
  }

  static startSaltmarsh(scene: Scene): Promise<Server> {
    const pack = join(scene.folder, "pack");
    execFileSync(programPath("troupe"), ["init", pack, "--example", "saltmarsh"]);
    return Server.start(scene, ["--content", pack]);
  }

  /** Through the HTTP API. It must succeed. */
  async transact(...ops: object[]): Promise<void> {
    await this.#ask("/v1/transactions", { reason: "a test", ops });
  }

  async #ask(path: string, body?: object): Promise<unknown> {
    const token = readFileSync(join(this.data, "admin.token"), "utf8").trim();
    const response = await fetch(this.adminUrl + path, {
      headers: { Authorization: `Bearer ${token}`, "Idempotency-Key": randomUUID() },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    const text = await response.text();
    assert(response.ok, text);
    return JSON.parse(text);
  }

  get port(): number {
    return Number(this.address.split(":").at(-1));
  }

  get url(): string {
    return `ws://${this.address}`;
  }

  /** Through this package. The same name is the same account. */
  async player(name: string, create: Creation = {}, url = this.url): Promise<Client> {
    const client = await connect({
      url,
      guestSecret: `the secret of ${name}`.padEnd(16),
      name,
      create,
    });
    this.scene.defer(() => client.close());
    return client;
  }

  /** Through troupe-client, on TCP. Gives a function that runs a line, which must succeed. */
  async nativePlayer(name: string): Promise<(line: string) => Promise<Printed>> {
    const args = ["--server", `127.0.0.1:${this.port}`, "--character", name, "--json"];
    const program = new Program(this.scene, programPath("troupe-client"), args);
    const read = async () => {
      const text = await program.line();
      const printed = JSON.parse(text) as Printed;
      assert(printed.ok, text);
      return printed;
    };
    await read();
    return (line) => {
      program.write(line);
      return read();
    };
  }
}

/** What tools/make-art wrote; tools/test-web runs it. */
export const artDir = resolve(packageDir, process.env.ART_DIR ?? "build/art");

interface Vector extends Pick<Look, "appearance" | "activity"> {
  about: string;
  state: { body: string };
  tick: number;
}

const vectorDir = join(packageDir, "../../tests/vectors");
export const vectors = readdirSync(vectorDir)
  .filter((name) => name.endsWith(".json"))
  .flatMap((name) => JSON.parse(readFileSync(join(vectorDir, name), "utf8")) as Vector[]);

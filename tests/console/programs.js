// The real server and client, as child processes.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env } from "node:process";
import { createInterface } from "node:readline";
import { fileURLToPath, URL } from "node:url";

export const buildDir = env.TROUPE_BUILD_DIR;

class Program {
  constructor(name, flags, environment) {
    this.child = spawn(join(buildDir, "bin", name), flags, { env: environment });
    this.exit = once(this.child, "exit");
    this.log = "";
    this.child.stderr.on("data", (text) => (this.log += text));
    this.lines = createInterface({ input: this.child.stdout })[Symbol.asyncIterator]();
  }

  async readLine() {
    const { value, done } = await this.lines.next();
    assert.ok(!done, `It has exited. Its log:\n${this.log}`);
    return value;
  }

  async stop() {
    this.child.kill("SIGTERM");
    return (await this.exit)[0];
  }
}

class Player extends Program {
  async must(line) {
    this.child.stdin.write(`${line}\n`);
    const reply = JSON.parse(await this.readLine());
    assert.ok(reply.ok, `${line} gave ${JSON.stringify(reply)}`);
    return reply;
  }

  /** All that it prints once the server has put it out. */
  async lastWords() {
    this.child.stdin.on("error", () => undefined).end("wait 100\n");
    let words = "";
    for await (const line of this.lines) words += line;
    await this.exit;
    return words + this.log;
  }

  async sheet() {
    return (await this.must("sheet")).sheet;
  }

  async item(key) {
    return (await this.sheet()).items.find((item) => item.key === key);
  }
}

export class Postgres {
  /** Gives the URL of an empty database. */
  async start() {
    const script = fileURLToPath(new URL("../support/postgres.py", import.meta.url));
    this.child = spawn("python3", ["-B", script], { stdio: ["pipe", "pipe", "inherit"] });
    this.exit = once(this.child, "exit");
    for await (const url of createInterface({ input: this.child.stdout })) return `${url}postgres`;
    assert.fail("PostgreSQL did not start.");
  }

  async stop() {
    this.child.stdin.end();
    await this.exit;
  }
}

export class Server {
  home = mkdtempSync(join(tmpdir(), "troupe-console-"));
  content = join(this.home, "content");
  token = randomUUID();
  admin = "127.0.0.1:0";
  players = [];

  constructor(flags = []) {
    this.flags = flags;
    execFileSync(join(buildDir, "bin", "troupe"), ["init", this.content]);
  }

  get origin() {
    return `http://${this.admin}`;
  }

  /** A second start takes the first one's admin port. */
  async start() {
    const folders = ["--content", this.content, "--data", join(this.home, "data")];
    const ports = ["--listen", "127.0.0.1:0", "--admin", this.admin];
    this.program = new Program("troupe", ["serve", ...folders, ...ports, ...this.flags], {
      TROUPE_ADMIN_TOKEN: this.token,
    });
    for (this.game = undefined; !this.game;) {
      const line = await this.program.readLine();
      this.admin = /http:\/\/([\d.:]+)/.exec(line)?.[1] ?? this.admin;
      this.game = /listening on (\S+)/.exec(line)?.[1];
    }
  }

  async stop() {
    await Promise.all(this.players.splice(0).map((player) => player.stop()));
    if (this.program) assert.equal(await this.program.stop(), 0, this.program.log);
  }

  /** For a server that cannot save, and so could not stop cleanly. */
  async kill() {
    this.program.child.kill("SIGKILL");
    await this.program.exit;
    this.program = undefined;
  }

  /** The process stays, and its port takes connections, but nothing answers. */
  async hungDuring(work) {
    this.program.child.kill("SIGSTOP");
    try {
      await work();
    } finally {
      this.program.child.kill("SIGCONT");
    }
  }

  remove() {
    rmSync(this.home, { recursive: true });
  }

  async join(name, ...more) {
    const identity = join(this.home, `${randomUUID()}.identity`);
    const flags = ["--server", this.game, "--character", name, "--identity", identity, "--json"];
    const player = new Player("troupe-client", [...flags, ...more], { HOME: this.home });
    this.players.push(player);
    assert.ok(JSON.parse(await player.readLine()).ok);
    return player;
  }

  request(method, route, body, token = this.token) {
    const key = method === "GET" ? {} : { "Idempotency-Key": randomUUID() };
    return fetch(`${this.origin}/v1/${route}`, {
      method,
      headers: { Authorization: `Bearer ${token}`, ...key },
      body: body && JSON.stringify(body),
    });
  }

  async must(...request) {
    const response = await this.request(...request);
    assert.ok(response.ok, await response.clone().text());
    return response.json();
  }

  get(route) {
    return this.must("GET", route);
  }

  post(route, body) {
    return this.must("POST", route, body);
  }

  async transact(...ops) {
    return (await this.post("transactions", { reason: "a test", ops })).results;
  }

  /** A stored character that nobody is playing. */
  create(name, account = `account of ${name}`, template = undefined) {
    return this.post("characters", { name, account, template });
  }

  async items(name, key) {
    return (await this.get(`characters/${name}`)).sheet.items.filter((item) => item.key === key);
  }

  async units(name, key) {
    return (await this.items(name, key)).reduce((sum, { count }) => sum + count, 0);
  }

  async makeToken(name, ...scopes) {
    return (await this.post("tokens", { name, scopes })).token;
  }

  /** Lays the pack that uses every rule over the built-in one. */
  async addKeep() {
    const keep = new URL("../support/village/keep.toml", import.meta.url);
    copyFileSync(keep, join(this.content, "keep.toml"));
    await this.post("content/reload", {});
  }

  async addContent(file, text) {
    writeFileSync(join(this.content, file), text);
    await this.post("content/reload", {});
  }

  async addScript(name, text) {
    mkdirSync(join(this.content, "scripts"), { recursive: true });
    writeFileSync(join(this.content, "scripts", name), text);
    await this.post("content/reload", {});
  }

  editContent(file, from, to) {
    const path = join(this.content, file);
    const text = readFileSync(path, "utf8");
    assert.ok(text.includes(from), `${file} does not hold ${from}`);
    writeFileSync(path, text.replace(from, to));
  }
}

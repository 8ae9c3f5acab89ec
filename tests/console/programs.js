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
import { URL } from "node:url";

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

  async sheet() {
    return (await this.must("sheet")).sheet;
  }

  async item(key) {
    return (await this.sheet()).items.find((item) => item.key === key);
  }
}

export class Server {
  home = mkdtempSync(join(tmpdir(), "troupe-console-"));
  content = join(this.home, "content");
  token = randomUUID();
  admin = "127.0.0.1:0";
  players = [];

  constructor() {
    execFileSync(join(buildDir, "bin", "troupe"), ["init", this.content]);
  }

  get origin() {
    return `http://${this.admin}`;
  }

  /** A second start takes the first one's admin port. */
  async start() {
    const folders = ["--content", this.content, "--data", join(this.home, "data")];
    const ports = ["--listen", "127.0.0.1:0", "--admin", this.admin];
    this.program = new Program("troupe", ["serve", ...folders, ...ports], {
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
    assert.equal(await this.program.stop(), 0, this.program.log);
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

  async post(route, body) {
    const response = await fetch(`${this.origin}/v1/${route}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${this.token}`, "Idempotency-Key": randomUUID() },
      body: JSON.stringify(body),
    });
    assert.ok(response.ok, await response.clone().text());
    return response.json();
  }

  /** Lays the pack that uses every rule over the built-in one. */
  async addKeep() {
    const keep = new URL("../support/village/keep.toml", import.meta.url);
    copyFileSync(keep, join(this.content, "keep.toml"));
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

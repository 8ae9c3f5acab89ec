import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, createConnection, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { mock } from "node:test";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { type Client, connect, newGuestSecret, type TroupeError } from "troupe-client";
import { programPath, type Scene, Server, test, until } from "./programs.js";

const guestSecret = "a secret of the tests";

function closing(client: Client): Promise<TroupeError | null> {
  return new Promise((resolve) => client.on("close", ({ error }) => resolve(error)));
}

async function listen(scene: Scene, accept: (socket: Socket) => void): Promise<string> {
  const listener = createServer((socket) => {
    scene.defer(() => socket.destroy());
    accept(socket.on("error", () => socket.destroy()));
  });
  scene.defer(() => listener.close());
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return `ws://127.0.0.1:${(listener.address() as AddressInfo).port}`;
}

test("the lobby lists an account's characters and takes a second try", async (scene) => {
  const { url } = await Server.start(scene);
  const login = { url, guestSecret: await newGuestSecret() };
  const first = await connect(login);
  scene.defer(() => first.close());
  assert.deepEqual(first.status().characters, []);
  assert.throws(() => first.sheet(), { code: "disconnected" });
  await assert.rejects(first.join("Cy"), { code: "not_found" });
  await assert.rejects(first.join("<b>", {}), { code: "name_invalid" });
  await first.join("Cy", { template: "orc" });
  await first.quit();

  const second = await connect(login);
  scene.defer(() => second.close());
  assert.deepEqual(second.status().characters, [{ name: "Cy", body: "orc" }]);
  assert.notEqual(await newGuestSecret(), login.guestSecret);
});

test("a token logs in, and a wrong one does not", async (scene) => {
  const keyFile = join(scene.folder, "key");
  writeFileSync(keyFile, "k".repeat(48));
  const key = ["--jwt-secret-file", keyFile];
  const { url } = await Server.start(scene, key);
  const token = execFileSync(programPath("troupe"), ["token", "--account", "ann", ...key])
    .toString()
    .trim();

  await assert.rejects(connect({ url, token: `x${token}` }), { code: "unauthorized" });
  const ann = await connect({ url, token, name: "Ann", create: {} });
  scene.defer(() => ann.close());
  assert.match(ann.status().account ?? "", /ann$/);
});

test("a connection that cannot be made says why", async (scene) => {
  const server = await Server.start(scene);
  const { url } = server;
  await assert.rejects(connect({ url: `127.0.0.1:${server.port}`, guestSecret }), {
    code: "bad_request",
  });
  await assert.rejects(connect({ url, guestSecret: "short" }), {
    code: "bad_request",
    message: /16/,
  });
  await assert.rejects(connect({ url, guestSecret, name: "Ann" }), { code: "not_found" });
  const wasm = pathToFileURL(join(scene.folder, "absent.wasm"));
  await assert.rejects(connect({ url, guestSecret, wasm }), {
    code: "internal",
    message: /absent\.wasm/,
  });
  await server.program.kill();
  await assert.rejects(connect({ url, guestSecret }), {
    code: "disconnected",
    message: /ECONNREFUSED/,
  });

  const giveUp = new AbortController();
  const silent = await listen(scene, () => giveUp.abort());
  await assert.rejects(connect({ url: silent, guestSecret, signal: giveUp.signal }), {
    name: "AbortError",
  });
});

test("a command whose reply is lost with the connection runs once", async (scene) => {
  const server = await Server.start(scene);
  const links: { near: Socket; far: Socket }[] = [];
  const url = await listen(scene, (near) => {
    const far = createConnection(server.port, "127.0.0.1").on("error", () => near.destroy());
    near
      .on("close", () => far.destroy())
      .pipe(far)
      .pipe(near);
    links.push({ near, far });
  });
  const [ann, bob] = [await server.player("Ann", {}, url), await server.player("Bob")];
  const statuses: string[] = [];
  ann.on("status", ({ status }) => statuses.push(status));

  links[0]?.far.unpipe();
  const dropped = ann.command("drop log 3");
  await until(() => bob.things().some(({ key }) => key === "log"));
  links[0]?.near.destroy();
  await dropped;

  assert.equal(ann.sheet().items.find(({ key }) => key === "log")?.count, 7);
  assert.deepEqual(
    [statuses[0], statuses.at(-1), ann.status().counters.joins],
    ["offline", "playing", 2],
  );
});

test("the client comes back after the server is killed", async (scene) => {
  const server = await Server.start(scene);
  const ann = await server.player("Ann");
  await ann.command("equip robe");
  await server.program.kill();
  await until(() => ann.status().status === "offline");
  const held = ann.command("equip wizards_hat");
  await Server.start(scene, [], server.port);
  await held;
  const { body, head } = ann.look().appearance.regions;
  assert.deepEqual([body?.item, head?.item], ["robe", "wizards_hat"]);
});

test("a second login closes the first for good", async (scene) => {
  const server = await Server.start(scene);
  const first = await server.player("Ann");
  const closed = closing(first);
  await server.player("Ann");
  assert.equal((await closed)?.code, "replaced");
  assert.throws(() => first.sheet(), { code: "replaced" });
});

test("closing, even from a listener, settles what waits and frees the memory", async (scene) => {
  const server = await Server.start(scene);
  const instantiate = mock.method(WebAssembly, "instantiate");
  const ann = await server.player("Ann");
  const memory = await instantiate.mock.calls[0]?.result?.then(
    ({ exports }) => new WeakRef(exports.memory as object),
  );
  assert(memory?.deref() instanceof WebAssembly.Memory);
  instantiate.mock.resetCalls();
  instantiate.mock.restore();

  const closed = closing(ann);
  // An event comes before the reply to the command that caused it.
  ann.on("event", () => ann.close());
  await Promise.all([
    assert.rejects(ann.waitForTick(2 ** 40), { code: "disconnected" }),
    assert.rejects(ann.command("emote yes"), { code: "disconnected" }),
  ]);
  assert.equal(await closed, null);
  assert.throws(() => ann.frame(), { code: "disconnected" });

  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc") as () => void;
  await until(() => {
    collect();
    return memory.deref() === undefined;
  });
  assert.equal(ann.closed, true);
});

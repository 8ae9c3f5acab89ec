// What a pack of protocol version 2 adds.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Character, Client, ClientEvents } from "troupe-client";
import { packageDir, type Scene, Server, test, until } from "./programs.js";

async function enterKeep(scene: Scene): Promise<{ server: Server; ann: Client; bob: Client }> {
  const server = await Server.startKeep(scene);
  const ann = await server.player("Ann", { template: "knight" });
  const bob = await server.player("Bob", { template: "mage" });
  await until(() => ann.who().includes("Bob") && bob.who().includes("Ann"));
  return { server, ann, bob };
}

function record<Type extends keyof ClientEvents>(client: Client, type: Type): ClientEvents[Type][] {
  const heard: ClientEvents[Type][] = [];
  client.on(type, (detail) => heard.push(detail));
  return heard;
}

function drawn(client: Client, name: string): Character {
  const row = client.frame().find((character) => character.name === name);
  assert(row);
  return row;
}

test("a sheet has tags, money, cooldowns and stacks, and refusals say why", async (scene) => {
  const { ann, bob } = await enterKeep(scene);
  await ann.command("use tonic");
  await assert.rejects(ann.command("use tonic"), { code: "on_cooldown" });
  await assert.rejects(ann.command("drop letter"), { code: "bound" });
  await ann.command("equip keep_sword");
  const { tags, currencies, properties, cooldowns, items } = ann.sheet();
  assert.deepEqual(tags, ["knight"]);
  assert.deepEqual(currencies, { favor: 0, gold: 100 });
  assert.deepEqual(properties, { guild: "Reeds", kills: 0 });
  assert((cooldowns?.potion ?? 0) > 0);
  const sword = items.find(({ key }) => key === "keep_sword");
  assert.deepEqual(
    [sword?.bound, sword?.durability, sword?.properties],
    [true, 9, { maker: "Wayland" }],
  );
  await ann.command("cast envenom Bob");
  await ann.command("cast envenom Bob");
  await until(() =>
    bob.sheet().effects.some(({ key, stacks }) => key === "poison" && stacks === 2),
  );
});

test("a chest is told to all who have it open", async (scene) => {
  const { server, ann, bob } = await enterKeep(scene);
  assert.equal(bob.chest(), null);
  await bob.command("open coffer");
  const changes = record(bob, "chest");
  await ann.command("put ruby coffer");
  await until(() => changes.length > 0);
  assert.deepEqual(
    bob.chest()?.items.map(({ key, count }) => [key, count]),
    [["ruby", 3]],
  );
  await bob.command("take ruby 2");
  assert.equal(bob.chest()?.items[0]?.count, 1);
  await server.transact({ op: "teleport", character: "Bob", zone: "moor" });
  await until(() => changes.length > 2 && bob.chest() === null);
});

test("two players trade money", async (scene) => {
  const { ann, bob } = await enterKeep(scene);
  await ann.command("trade Bob");
  await bob.command("trade Ann");
  await assert.rejects(ann.command("offer 500 gold"), { code: "not_enough" });
  await ann.command("offer 50 gold");
  await until(() => bob.offers()?.their_money?.gold === 50);
  await ann.command("accept");
  await bob.command("accept");
  assert.equal(bob.sheet().currencies?.gold, 100);
});

test("a frame has the vitals, and a key that follows the rest", async (scene) => {
  const { ann, bob } = await enterKeep(scene);
  const before = drawn(bob, "Ann");
  assert.deepEqual(before.vitals, { hits: 100 });
  const events = record(bob, "event");
  await bob.command("cast firebolt Ann");
  const hit = await until(() => events.find(({ kind }) => kind === "hit"));
  assert.deepEqual([hit.who, hit.target, hit.target_entity], ["Ann", "Bob", bob.status().entity]);
  assert((hit.amount ?? 0) > 0);
  const after = drawn(bob, "Ann");
  assert((after.vitals.hits ?? 100) < 100);
  assert.deepEqual(after.vitals, bob.look("Ann").state.vitals);
  assert.equal(after.facts_key, before.facts_key);

  await ann.command("equip keep_sword");
  await until(() => drawn(bob, "Ann").facts_key !== before.facts_key);
  assert.deepEqual(bob.look("Ann").appearance.attachments[0]?.properties, { maker: "Wayland" });
  await ann.command("cast bash Bob");
  await assert.rejects(bob.command("cast firebolt Ann"), { code: "prevented" });
});

test("changes of speed and of the zone's properties are told", async (scene) => {
  const { server, ann } = await enterKeep(scene);
  assert.deepEqual(ann.zoneProperties(), { weather: "clear" });
  assert.equal(ann.status().speed_percent, 100);
  const [speeds, changes] = [record(ann, "speed"), record(ann, "zone_properties")];
  await server.transact(
    { op: "apply_effect", character: "Ann", effect: "haste", seconds: 600 },
    { op: "set", zone: "keep", property: "weather", value: "rain" },
  );
  await until(() => speeds.length > 0 && changes.length > 0);
  assert.deepEqual(speeds, [{ percent: 150 }]);
  assert.equal(ann.status().speed_percent, 150);
  assert.deepEqual(ann.zoneProperties(), { weather: "rain" });
});

// The compiler refuses a literal with a field that its type lacks, or without one that it needs.
test("the types describe what the reads give, field for field", async (scene) => {
  const { server, ann, bob } = await enterKeep(scene);
  const effects = ["lesser_ward", "greater_ward", "haste"];
  await server.transact(
    ...effects.map((effect) => ({ op: "apply_effect", character: "Bob", effect })),
  );
  const events = record(ann, "event");
  for (const line of ["equip keep_sword", "open coffer", "put ruby coffer", "trade Bob"]) {
    await ann.command(line);
  }
  for (const line of ["equip troll_ring", "trade Ann", "offer 5 gold", "cast firebolt Ann"]) {
    await bob.command(line);
  }
  await until(() => events.some(({ kind }) => kind === "hit"));
  const reads = {
    Catalog: [ann.catalog()],
    Sheet: [ann.sheet(), bob.sheet()],
    Look: [ann.look(), bob.look(), ann.derive({ body: "human", guard: true, speed: 3 })],
    Character: ann.frame(),
    Chest: [ann.chest()],
    Offers: [ann.offers()],
    Zone: [ann.zone(), ann.zone("village")],
    Status: [ann.status()],
    ActionEvent: events,
  };
  const lines = Object.entries(reads).map(
    ([type, values]) =>
      `export const all${type}: troupe.${type}[] = ${JSON.stringify(values, null, 1)};`,
  );
  const types = JSON.stringify(join(packageDir, "dist/index.js"));
  const file = join(scene.folder, "reads.mts");
  writeFileSync(file, [`import type * as troupe from ${types};`, ...lines].join("\n"));
  const tsc = join(packageDir, "node_modules/typescript/bin/tsc");
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"];
  await promisify(execFile)(process.execPath, [tsc, ...flags, file], { cwd: scene.folder }).catch(
    (error: unknown) => assert.fail((error as { stdout: string }).stdout),
  );
});

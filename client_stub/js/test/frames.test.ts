// Structured commands, and the rows and looks that a renderer reads.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Client, Command } from "troupe-client";
import { programPath, Server, test, until, vectors } from "./programs.js";

const own = (client: Client) => client.frame().find(({ self }) => self) ?? assert.fail("No row.");

test("derivation agrees with every conformance vector", async (scene) => {
  const ann = await (await Server.start(scene)).player("Ann");
  assert(vectors.length > 0);
  for (const { about, state, tick, appearance, activity } of vectors) {
    const look = ann.derive(state, tick);
    assert.deepEqual([look.appearance, look.activity], [appearance, activity], about);
  }
  assert.throws(() => ann.derive({ body: "dragon" }), /dragon/);
});

test("commands can be objects, with ids and entities", async (scene) => {
  const server = await Server.start(scene);
  const [ann, bob] = [await server.player("Ann"), await server.player("Bob")];
  const item = ann.sheet().items.find(({ key }) => key === "robe")?.id ?? "";
  assert.equal((await ann.send({ command: "equip", item, slot: "robe" })).id, item);
  await until(() => ann.who().includes("Bob"));
  await ann.send({ command: "trade", target: bob.status().entity ?? 0 });
  await until(() => bob.offers()?.partner === "Ann");
  await assert.rejects(ann.send({ command: "equip", item: "plate_helm" }), {
    code: "requirement_unmet",
  });
  // @ts-expect-error: the types catch it too
  const misspelt: Command = { command: "jump", height: 2 };
  await assert.rejects(ann.send(misspelt), { code: "bad_request", message: /height/ });
  await assert.rejects(ann.send({ command: "call", name: "x", args: 1n }), TypeError);
});

test("a row has an action's length, and the upper layer of one who moves", async (scene) => {
  const pack = join(scene.folder, "pack");
  execFileSync(programPath("troupe"), ["init", pack]);
  const chant = 'kind = "perform"\nstate = "cast"\nduration = 30\nwhile_moving = true';
  writeFileSync(join(pack, "chant.toml"), `[verb.chant]\n${chant}`);
  const ann = await (await Server.start(scene, ["--content", pack])).player("Ann");
  await ann.send({ command: "emote", key: "cry" });
  const crying = await until(() => [own(ann)].find(({ state }) => state === "emote_cry"));
  assert.deepEqual([crying.length, crying.fade, crying.upper], [3, 0.15, null]);

  await ann.send({ command: "walk", heading: 90, gait: "walk" });
  await until(() => own(ann).state === "walk_fwd");
  await ann.send({ command: "perform", verb: "chant" });
  const loop = ann.look().activity.upper?.loop;
  const { elapsed, ...rest } = await until(() => own(ann).upper ?? undefined);
  assert.deepEqual(rest, {
    state: "cast",
    clip: "Spell_Simple_Idle_Loop",
    loop,
    length: 30,
    fade: 0.15,
  });
  assert(elapsed !== null && elapsed >= 0 && elapsed <= 30);
  assert.equal(crying.state, "emote_cry", "A row that was kept must not change.");
});

test("a frame's strings follow new content and new names, wherever they lie in memory", async (scene) => {
  const pack = join(scene.folder, "pack");
  execFileSync(programPath("troupe"), ["init", pack]);
  const server = await Server.start(scene, ["--content", pack]);
  const ann = await server.player("Ann");
  const human = join(pack, "bodies/human.toml");
  const original = readFileSync(human, "utf8");
  const atReload: (string | null)[] = [];
  ann.on("zone", () => atReload.push(own(ann).clip));
  const clips = [1, 2, 3, 4, 5, 6].map((take) => `Idle_${take}`);
  for (const [index, clip] of clips.entries()) {
    writeFileSync(human, original.replace('"Idle_Loop"', `"${clip}"`));
    server.program.signal("SIGHUP");
    await until(() => atReload.length > index);
  }
  assert.deepEqual(atReload, clips);

  for (const name of ["Bob", "Bobby", "Bo", "Rob", "Röb", "Зоя"]) {
    const guest = await server.player(name);
    const row = await until(() =>
      ann.frame().find(({ entity }) => entity === guest.status().entity),
    );
    assert.equal(row.name, name);
    await guest.quit();
    await until(() => !ann.who().includes(name));
  }
});

import assert from "node:assert/strict";
import type { ActionEvent, Change, Character, Client } from "troupe-client";
import { TroupeError } from "troupe-client";
import { Server, test, until } from "./programs.js";

function drawn(client: Client, name: string): Character | undefined {
  return client.frame().find((character) => character.name === name);
}

test("a new character has the template's sheet, and sees the village", async (scene) => {
  const ann = await (await Server.start(scene)).player("Ann");
  assert.equal(ann.status().created, true);
  const sheet = ann.sheet();
  assert.deepEqual(sheet.attributes.str, {
    base: 45,
    effective: 50,
    modifiers: [{ source: "gold_ring", flat: 5 }],
  });
  assert.equal(sheet.weight, 120.2);
  await until(() => ann.who().includes("Woodcutter") && ann.things().length > 0);
  assert.equal(ann.zone().fixtures.find(({ key }) => key === "cart_driver")?.role, "driver");
  assert.equal(ann.zone("arena").pvp, true);
  assert.deepEqual(
    ann.things().map(({ key }) => key),
    ["crate"],
  );
  assert(ann.catalog().emotes.some(({ key, held }) => key === "dance" && held));
  assert(ann.help().some(({ syntax }) => syntax.startsWith("equip")));
});

test("a command resolves with its result showing, and a refusal has a code", async (scene) => {
  const ann = await (await Server.start(scene)).player("Ann");
  const { id } = await ann.command("equip robe");
  assert.equal(ann.sheet().items.find((item) => item.id === id)?.slot, "robe");
  assert.equal(ann.look().appearance.regions.body?.item, "robe");

  await assert.rejects(ann.command("equip plate_helm"), (error) => {
    assert(error instanceof TroupeError);
    assert.equal(error.code, "requirement_unmet");
    assert.match(error.message, /80.*50/);
    return true;
  });
  await assert.rejects(ann.command("equip crown_jewels"), { code: "not_found" });
  for (const line of ["", "fly", "jump; jump", "jump\0; more"]) {
    await assert.rejects(ann.command(line), { code: "bad_request" });
  }
  await assert.rejects(ann.command("a".repeat(8 << 20)), { code: "too_large" });
  assert.throws(() => ann.look("Nobody"), { code: "not_found" });
  assert.throws(() => ann.setControls({ heading: NaN }), { code: "bad_request" });
  await assert.rejects(ann.waitForTick(NaN), { code: "bad_request" });
  await ann.command("jump");
});

test("an observer gets each event once and in order, and only changes that show", async (scene) => {
  const server = await Server.start(scene);
  const bob = await server.player("Bob");
  const events: ActionEvent[] = [];
  const changes: Change[] = [];
  bob.on("event", (event) => events.push(event));
  bob.on("change", (change) => changes.push(change));
  const stop = bob.on("event", () => assert.fail("This listener was removed."));
  stop();

  const ann = await server.player("Зоя");
  const { entity } = ann.status();
  await Promise.all(["emote yes", "emote no", "emote dance"].map((line) => ann.command(line)));
  await ann.command("unequip shirt");
  const { tick } = await ann.command("equip robe");
  await Promise.all([ann.waitForTick(tick), bob.waitForTick(tick)]);
  assert.deepEqual(bob.look("Зоя", tick), ann.look(undefined, tick));
  await ann.quit();
  await until(() => !bob.who().includes("Зоя"));

  assert.deepEqual(
    events.filter(({ who }) => who === "Зоя").map(({ key }) => key),
    ["yes", "no", "dance"],
  );
  assert.deepEqual(
    changes
      .filter((change) => change.entity === entity)
      .map(({ kind, regions }) => [kind, regions]),
    [
      ["entered", []],
      ["redrawn", ["body"]],
      ["left", []],
    ],
  );
});

test("a frame's rows say what the look says", async (scene) => {
  const ann = await (await Server.start(scene)).player("Ann");
  await until(() => drawn(ann, "Ann")?.snapped);
  assert.equal(drawn(ann, "Ann")?.snapped, false);
  await ann.command("goto bench_1");
  await until(() => ann.look().state.position[0] > 3);
  await ann.command("sit bench_1");
  await ann.command("head 22.5 -45");
  await until(() => drawn(ann, "Ann")?.head_yaw === -45);

  const { state, activity, appearance } = ann.look();
  const row = drawn(ann, "Ann");
  assert(row);
  const { head, ...presence } = state;
  const { state: doing, clip, rate, loop, crossfade, posture, facing } = activity;
  assert.deepEqual(row, {
    ...presence,
    ...{ state: doing, clip, rate, loop, crossfade, posture, facing },
    ...{ length: null, fade: activity.fade, upper: null, stowed: true },
    entity: ann.status().entity,
    name: "Ann",
    body: "human",
    appearance_key: appearance.key,
    scale: 1,
    head_pitch: head,
    seat: ann.zone().fixtures.find(({ key }) => key === "bench_1")?.entity,
    carrying: null,
    mount: null,
    self: true,
    snapped: false,
    elapsed: null,
    vitals: {},
    facts_key: "0000000000000000",
    // The look rounds it to thousandths.
    heading: row.heading,
  });
  assert(Math.abs(row.heading - state.heading) < 0.001);
  assert.deepEqual([head, doing, state.position], [22.5, "sit", [4, 0, 3]]);
});

test("the player moves before the server knows, and others between ticks", async (scene) => {
  const server = await Server.start(scene);
  const [ann, bob] = [await server.player("Ann"), await server.player("Bob")];
  ann.setControls({ heading: 90, gait: "walk" });
  // This never yields, so nothing arrives from the server meanwhile.
  const deadline = performance.now() + 5000;
  while (drawn(ann, "Ann")?.position[0] === 0) assert(performance.now() < deadline);
  assert.equal(ann.look().state.position[0], 0);

  // A tick of walking is 60 mm.
  await until(() => Math.round((drawn(bob, "Ann")?.position[0] ?? 0) * 1000) % 60 !== 0);
  await until(() => drawn(bob, "Ann")?.state === "walk_fwd");
  ann.setControls({ heading: 90, speed: 0 });
  await until(() => bob.look("Ann").state.speed === 0);
  await until(() => drawn(ann, "Ann")?.position[0] === bob.look("Ann").state.position[0]);
  assert.equal(ann.status().counters.mismatches + bob.status().counters.mismatches, 0);
});

test("a game's own physics moves the character in a reported zone", async (scene) => {
  const ann = await (await Server.start(scene)).player("Ann", { template: "highlander" });
  const report = () => ann.report({ position: [1, 0.5, -1], velocity: [0, 0, 0], swimming: true });
  assert.equal(report(), false);
  await until(() => report() && ann.look().state.swimming);
  assert.deepEqual(ann.look().state.position, [1, 0.5, -1]);
});

test("two players trade", async (scene) => {
  const server = await Server.start(scene);
  const [ann, bob] = [await server.player("Ann"), await server.player("Bob")];
  await until(() => ann.who().includes("Bob"));
  assert.equal(bob.offers(), null);
  await ann.command("trade Bob");
  await bob.command("trade Ann");
  await ann.command("offer torch");
  const torch = await until(() => bob.offers()?.theirs[0]);
  await ann.command("accept");
  await bob.command("accept");
  await until(() => bob.sheet().items.some(({ id }) => id === torch.id));
});

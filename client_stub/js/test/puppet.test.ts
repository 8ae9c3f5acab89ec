// The puppet's nodes, on the generated art. Nothing is drawn, so these need no browser.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as THREE from "three";
import type { Activity, Client } from "troupe-client";
import { Cast, Puppet, Wardrobe } from "troupe-client/three";
import { artDir, type Scene, Server, test, until, vectors } from "./programs.js";

type State = Parameters<Client["derive"]>[0];
type Drawn = THREE.Mesh<THREE.BufferGeometry, THREE.MeshStandardMaterial>;

async function setUp(scene: Scene, server?: Server) {
  const missing: string[] = [];
  const wardrobe = await Wardrobe.load(pathToFileURL(join(artDir, "wardrobe.json")), {
    onMissing: (message) => missing.push(message),
  });
  const ann = await (server ?? (await Server.start(scene))).player("Ann");
  const puppetOf = (state: State, tick = 1000) => {
    const { appearance, activity } = ann.derive(state, tick);
    const puppet = new Puppet(wardrobe);
    puppet.dress(appearance);
    puppet.animate(activity, 0);
    return puppet;
  };
  const doing = (state: object, tick = 1000) =>
    ann.derive({ body: "human", ...state }, tick).activity;
  return { wardrobe, missing, ann, puppetOf, doing };
}

function meshes(root: THREE.Object3D, name?: string): Drawn[] {
  const found: Drawn[] = [];
  root.traverse((node) => {
    if (node instanceof THREE.Mesh && (name ?? node.name) === node.name) found.push(node as Drawn);
  });
  return found;
}

const bone = (puppet: Puppet, name: string) => puppet.bone(name) ?? assert.fail(`No ${name}.`);
const turnOf = (puppet: Puppet, name: string) =>
  bone(puppet, name).getWorldQuaternion(new THREE.Quaternion()).normalize();
const poseOf = (puppet: Puppet, name: string) => bone(puppet, name).quaternion.toArray();
const wearing = (...worn: [item: string, slot: string][]) => ({
  body: "human",
  worn: worn.map(([item, slot]) => ({ item, slot })),
});

function assertNear(actual: number[], expected: number[], within = 1e-3): void {
  const isNear = (value: number, index: number) =>
    Math.abs(value - (expected[index] ?? NaN)) < within;
  assert(
    actual.length === expected.length && actual.every(isNear),
    `${actual.join()} is not ${expected.join()}`,
  );
}

test("every conformance vector can be dressed and posed, with nothing missing", async (scene) => {
  const { wardrobe, missing } = await setUp(scene);
  const puppet = new Puppet(wardrobe);
  for (const { about, appearance, activity } of vectors) {
    // The art need not have a piece that the content says is not built.
    const attachments = appearance.attachments.filter(({ problem }) => problem !== "not_built");
    puppet.dress({ ...appearance, attachments });
    puppet.animate(activity, 10);
    assert.deepEqual(
      puppet.playing.base.map(({ clip, weight }) => [clip, weight]),
      [[activity.clip, 1]],
      about,
    );
    assert(meshes(puppet).length > 0, about);
    puppet.updateMatrixWorld();
    puppet.traverse(({ matrixWorld }) =>
      assert(matrixWorld.elements.every(Number.isFinite), about),
    );
  }
  assert.deepEqual(missing, []);
});

test("regions show their part or their bare mesh, in their dye and tint", async (scene) => {
  const { puppetOf } = await setUp(scene);
  const bare = puppetOf({ body: "human", looks: { hair: "buns", hair_color: "red" } });
  const robed = puppetOf(wearing(["robe", "robe"], ["leather_cap", "head"]));
  const has = (puppet: Puppet, names: string[]) =>
    names.map((name) => meshes(puppet, name).length > 0);
  const names = ["Body", "Legs", "Hair_Buns", "Hair_Long", "peasant_body_1", "ranger_head"];
  assert.deepEqual(has(bare, names), [true, true, true, false, false, false]);
  assert.deepEqual(has(robed, names), [false, true, false, false, true, true]);

  const plain = meshes(puppetOf(wearing(["tunic", "tunic"])), "peasant_body_1");
  const dye = new THREE.Color().setRGB(0.45, 0.6, 1.4, THREE.SRGBColorSpace);
  const dyed = meshes(robed, "peasant_body_1").filter(({ material }, index) => {
    const undyed = plain[index]?.material.color.clone() ?? assert.fail();
    const takesDye = !/^(fixed|skin)/.test(material.name);
    assertNear(material.color.toArray(), (takesDye ? undyed.multiply(dye) : undyed).toArray());
    return takesDye;
  });
  assert(dyed.length > 0);
  const hair = meshes(bare, "Hair_Buns").find(({ material }) =>
    material.name.startsWith("hair_color"),
  );
  assert(hair && hair.material.color.r > 4 * hair.material.color.b);

  const painted = puppetOf({ body: "round6", colors: { Head: [255, 128, 0] }, scale: 1.2 });
  const head = meshes(painted).find(({ material }) => material.name === "Head");
  assert.deepEqual([head?.material.color.getHexString(), painted.scale.y], ["ff8000", 1.2]);
});

test("pieces hang on bones whose names three rewrites, at their fit, and are stowed", async (scene) => {
  const { puppetOf, ann } = await setUp(scene);
  const state = {
    ...wearing(["orc_pauldron", "pauldron.L"], ["longsword", "main_hand"], ["orc_pack", "pack"]),
    body: "orc",
  };
  const orc = puppetOf(state);
  assert.equal(bone(orc, "Hand.R").name, "HandR");
  for (const swimming of [false, true, false]) {
    const { appearance, activity } = ann.derive({ ...state, swimming });
    orc.animate(activity, 0.1);
    assert.equal(appearance.attachments.filter(({ stowed }) => stowed).length, 1);
    for (const attachment of appearance.attachments) {
      const place = (swimming ? attachment.stowed : null) ?? attachment;
      const piece = orc.getObjectByName(attachment.mesh) ?? assert.fail(attachment.mesh);
      const { w, x, y, z } = piece.quaternion;
      assert.equal(piece.parent, bone(orc, place.bone ?? ""));
      assertNear(
        [...piece.position.toArray(), w, x, y, z, piece.scale.x],
        [...(place.origin ?? []), ...(place.rotation ?? []), attachment.fit],
      );
    }
  }
});

test("a swap keeps the walk and the other parts, and those who look alike share", async (scene) => {
  const { puppetOf, ann, doing } = await setUp(scene);
  const shod = wearing(["shirt", "shirt"], ["boots", "feet"]);
  const robed = wearing(["robe", "robe"], ["boots", "feet"]);
  const [one, twin] = [puppetOf(shod), puppetOf(shod)];
  const sharedBy = (puppet: Puppet) =>
    meshes(puppet).map(({ geometry, material }) => geometry.uuid + material.uuid);
  assert.deepEqual(sharedBy(one), sharedBy(twin));
  assert.notEqual(bone(one, "Head"), bone(twin, "Head"));

  const walk = doing({ speed: 1.2 });
  for (const puppet of [one, twin]) puppet.animate(walk, 0.4);
  const [boots] = meshes(one, "ranger_feet");
  one.dress(ann.derive(robed).appearance);
  const robe = meshes(one, "peasant_body_1").map(({ material }) => material);
  assert(boots && robe.length > 0);
  assert.equal(meshes(one, "ranger_feet")[0], boots);
  for (const puppet of [one, twin]) puppet.animate(walk, 0.1);
  assert.deepEqual([one.playing, poseOf(one, "thigh_l")], [twin.playing, poseOf(twin, "thigh_l")]);

  const disposed = new Set<THREE.Material>();
  for (const material of [...robe, boots.material])
    material.addEventListener("dispose", () => disposed.add(material));
  one.release();
  assert(robe.some((material) => disposed.has(material)) && !disposed.has(boots.material));
  twin.release();
  assert(disposed.has(boots.material));
});

test("clips play at their rate, crossfade, and fit an action that is joined part-way", async (scene) => {
  const { puppetOf, doing } = await setUp(scene);
  const puppet = puppetOf({ body: "human" });
  const walk = doing({ speed: 1.2 });
  const weights = () => puppet.playing.base.map(({ weight }) => weight);
  const time = (of = puppet) => of.playing.base.at(-1)?.time ?? NaN;
  puppet.animate(walk, walk.fade / 3);
  assertNear(weights(), [2 / 3, 1 / 3]);
  puppet.animate(walk, walk.fade);
  assert.deepEqual(weights(), [1]);
  const [before, thigh] = [time(), poseOf(puppet, "thigh_l")];
  puppet.animate(walk, 0.1);
  assertNear([time() - before], [0.1 * walk.rate]);
  assert.notDeepEqual(poseOf(puppet, "thigh_l"), thigh);

  const strike = (start: number, end: number) => ({
    body: "human",
    action: { kind: "verb", key: "strike", start, end },
  });
  const corpse = puppetOf({ body: "human", death_tick: 0 });
  const lateArrival = puppetOf(strike(990, 1010));
  for (let tick = 990; tick <= 1000; tick++) puppet.animate(doing(strike(990, 1010), tick), 0.05);
  assertNear(poseOf(lateArrival, "upperarm_r"), poseOf(puppet, "upperarm_r"));
  assertNear(
    [time(puppetOf(strike(960, 1040))), 2 * time(puppetOf(strike(995, 1015)))],
    [time(), time()],
  );
  assert(time() > 0);
  assert(bone(corpse, "Head").getWorldPosition(new THREE.Vector3()).y < 0.5);
});

test("the upper layer moves the arms, leaves the legs, and fades out", async (scene) => {
  const { puppetOf, doing } = await setUp(scene);
  const action = { kind: "verb", key: "bless", start: 990, end: 1010 };
  const running = { body: "human", speed: 3.5 };
  const [both, runner, caster] = [
    puppetOf({ ...running, action }),
    puppetOf(running),
    puppetOf({ body: "human", action }),
  ];
  assertNear(poseOf(both, "thigh_l"), poseOf(runner, "thigh_l"));
  assertNear(poseOf(both, "upperarm_r"), poseOf(caster, "upperarm_r"));
  assert(bone(both, "upperarm_r").quaternion.angleTo(bone(runner, "upperarm_r").quaternion) > 0.1);
  for (const puppet of [both, runner]) puppet.animate(doing(running), 0.075);
  assertNear(
    both.playing.upper.map(({ weight }) => weight),
    [0.5],
  );
  for (const puppet of [both, runner]) puppet.animate(doing(running), 0.1);
  assertNear(poseOf(both, "upperarm_r"), poseOf(runner, "upperarm_r"));
});

test("the head aims and the back stoops, by the same amount on every frame", async (scene) => {
  const { puppetOf, doing } = await setUp(scene);
  const seated = { body: "human", seat: { zone: "village", key: "bench_1" } };
  const aimed: Activity = doing({ ...seated, head: 20, head_yaw: 45 });
  const [ahead, turned] = [puppetOf(seated), puppetOf({ ...seated, head: 20, head_yaw: 45 })];
  for (let frame = 0; frame < 20; frame++) turned.animate(aimed, 0);
  const forwardOf = (one: Puppet, other: Puppet, name: string) =>
    new THREE.Vector3(0, 0, 1).applyQuaternion(
      turnOf(one, name).multiply(turnOf(other, name).invert()),
    );
  const gaze = forwardOf(turned, ahead, "Head");
  assertNear(
    [Math.asin(gaze.y), Math.atan2(gaze.x, gaze.z)].map(THREE.MathUtils.radToDeg),
    [20, 45],
    0.1,
  );
  const chest = forwardOf(
    puppetOf({ body: "orc", state: "decayed" }),
    puppetOf({ body: "orc" }),
    "Chest",
  );
  assert(chest.y < -0.2);
});

test("what the art lacks is left out and reported once, and a bad wardrobe says why", async (scene) => {
  const { wardrobe, missing, ann } = await setUp(scene);
  const { appearance, activity } = ann.derive(wearing(["longsword", "main_hand"]));
  const attachments = appearance.attachments.flatMap((held) => [
    { ...held, mesh: "Flail" },
    { ...held, bone: "tail" },
  ]);
  for (const key of ["a", "b"]) {
    const puppet = new Puppet(wardrobe);
    puppet.dress({ ...appearance, key, attachments, regions: { body: { part: "gown" } } });
    puppet.animate({ ...activity, clip: "Juggle" }, 0);
    assert(puppet.drawn);
    puppet.dress({ ...appearance, key: "c", body: "dragon" });
    puppet.animate(activity, 0);
    assert(!puppet.drawn);
  }
  assert.deepEqual(
    missing.map((message) => /"(.*)"/.exec(message)?.[1]),
    ["gown_body", "Flail", "tail", "Juggle", "dragon"],
  );

  const file = join(scene.folder, "wardrobe.json");
  const load = (manifest: object) => {
    writeFileSync(file, JSON.stringify(manifest));
    return Wardrobe.load(pathToFileURL(file));
  };
  await assert.rejects(load({ bodies: { elf: {} } }), /wardrobe\.json: `bodies\.elf\.models` must/);
  await assert.rejects(load({ bodies: {}, pieces: ["gone.glb"] }), /Cannot load .*gone\.glb/);
});

test("a cast follows who is in view, what they wear and what they ride", async (scene) => {
  const server = await Server.startSaltmarsh(scene);
  const { wardrobe, missing, ann } = await setUp(scene, server);
  const cast = new Cast(ann, wardrobe);
  const bob = await server.player("Bob");
  const named = (name: string) => {
    cast.update();
    return [...cast.puppets.values()].find((puppet) => puppet.name === name);
  };
  const puppet = await until(() => named("Bob"));
  assert(puppet.getObjectByName("Sword") && cast.self?.name === "Ann");
  await bob.send({ command: "unequip", slot: "main_hand" });
  await until(() => named("Bob") === puppet && !puppet.getObjectByName("Sword"));

  await bob.send({ command: "follow", target: "Horse" });
  await until(() => (named("Horse")?.position.distanceTo(puppet.position) ?? 9) < 1.9);
  await bob.send({ command: "ride", target: "Horse" });
  await bob.send({ command: "goto", x: 12, z: -3, gait: "walk" });
  const horse = await until(() => [named("Horse")].find((mount) => mount && mount.position.x > 6));
  const saddle = ann.catalog().bodies.find(({ key }) => key === "horse")?.seats?.[0]?.offset ?? [];
  assertNear(horse.worldToLocal(puppet.position.clone()).toArray(), saddle, 0.01);
  assert.equal(puppet.playing.base.at(-1)?.clip, "Ride");

  await bob.quit();
  await until(() => !named("Bob"));
  assert.equal(puppet.parent, null);
  ann.close();
  assert.deepEqual([cast.update(), cast.children, missing], [[], [], []]);
});

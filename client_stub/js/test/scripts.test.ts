// A game with scripts: calls, messages, instances and mounts.
import assert from "node:assert/strict";
import type { Client, Notice } from "troupe-client";
import { Server, test, until } from "./programs.js";

function drawn(client: Client, name: string) {
  const row = client.frame().find((character) => character.name === name);
  assert(row);
  return row;
}

test("a call gives its result or its refusal, and a message has its data", async (scene) => {
  const server = await Server.startSaltmarsh(scene);
  const [ann, bob] = [await server.player("Ann"), await server.player("Bob")];
  const heard: Notice[] = [];
  bob.on("notice", (notice) => heard.push(notice));
  const text = 'a; "b" \\ ü';
  assert.equal(await ann.call("say", { text }), undefined);
  await until(() => heard.length > 0);
  assert.deepEqual([heard[0]?.topic, heard[0]?.data], ["bubble", { who: "Ann", text }]);
  assert.deepEqual(await ann.call("inspect", { who: "Bob" }), {
    chest: { name: "Tunic" },
    main_hand: { name: "Sword" },
  });
  await assert.rejects(ann.call("join"), { code: "refused", message: "Nobody has invited you." });

  const names: (string | null)[] = [];
  ann.on("instance", ({ name }) => names.push(name));
  await server.transact({ op: "teleport", character: "Ann", zone: "crypt", instance: "ours" });
  await until(() => names.length === 1);
  await ann.command("enter stairs");
  await until(() => names.length === 2);
  assert.deepEqual(names, ["ours", null]);
});

test("a driver is drawn on its mount, by itself and by others", async (scene) => {
  const server = await Server.startSaltmarsh(scene);
  const [ann, bob] = [await server.player("Ann"), await server.player("Bob")];
  await server.transact({ op: "teleport", character: "Ann", position: [4, 0, -2] });
  await ann.command("ride Horse");
  ann.setControls({ heading: 0 });
  for (const client of [ann, bob]) {
    await until(() => drawn(client, "Horse").position[2] > 0);
    const rows = client.frame();
    const [rider, horse] = ["Ann", "Horse"].map((name) => rows.find((row) => row.name === name));
    assert(rider && horse);
    assert.deepEqual([rider.mount, horse.speed], [horse.entity, 7]);
    assert.deepEqual(rider.position, [horse.position[0], 1.2, horse.position[2]]);
  }
});

// New tokens, linking a guest and deleting a character.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { connect, newGuestSecret } from "troupe-client";
import { programPath, type Scene, Server, test } from "./programs.js";

async function serverWithTokens(scene: Scene) {
  const keyFile = join(scene.folder, "key");
  writeFileSync(keyFile, "k".repeat(48));
  const key = ["--jwt-secret-file", keyFile];
  const { url } = await Server.start(scene, key);
  const sign = (seconds = 600) =>
    execFileSync(programPath("troupe"), [
      "token",
      "--account",
      "ann",
      "--seconds",
      `${seconds}`,
      ...key,
    ])
      .toString()
      .trim();
  return { url, sign };
}

test("an expired token is replaced, also after the game fails to get one", async (scene) => {
  const { url, sign } = await serverWithTokens(scene);
  const token = sign(1);
  await setTimeout(1100);
  await assert.rejects(connect({ url, token }), { code: "unauthorized" });
  let calls = 0;
  const refreshToken = () => (++calls === 1 ? Promise.reject(new Error("offline")) : sign());
  const ann = await connect({ url, token, refreshToken, name: "Ann", create: {} });
  scene.defer(() => ann.close());
  assert.deepEqual([ann.status().account, calls], ["ann", 2]);
});

test("a guest is linked while it plays, and deletes a character from the lobby", async (scene) => {
  const { url, sign } = await serverWithTokens(scene);
  const ann = await connect({ url, guestSecret: await newGuestSecret(), name: "Ann", create: {} });
  scene.defer(() => ann.close());
  await assert.rejects(ann.link("not.a.token"), { code: "unauthorized" });
  await ann.link(sign());
  await ann.command("emote dance");
  assert.equal(ann.status().account, "ann");
  await assert.rejects(ann.deleteCharacter("Ann"), { code: "bad_request" });
  await ann.quit();

  const lobby = await connect({ url, token: sign() });
  scene.defer(() => lobby.close());
  assert.equal(lobby.status().characters?.length, 1);
  await assert.rejects(lobby.deleteCharacter("Bob"), { code: "not_found" });
  await lobby.deleteCharacter("Ann");
  assert.deepEqual(lobby.status().characters, []);
});

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { connect } from "troupe-client";
import { artDir, buildDir, packageDir, Program, test } from "./programs.js";

const demo = join(packageDir, "../../tools/demo");
const flags = (folder: string) => [
  buildDir,
  "--no-build",
  "--art",
  artDir,
  "--ports",
  "0,0,0",
  "--data",
  join(folder, "data"),
];

test("tools/demo serves a pack and the page, and Ctrl-C stops both", async (scene) => {
  const saltmarsh = join(packageDir, "../../examples/saltmarsh");
  const program = new Program(scene, demo, [...flags(scene.folder), "--content", saltmarsh]);
  scene.defer(() => program.kill("SIGINT"));
  const page = new URL(await program.match(/Play at (\S+)/));
  const login = { url: page.searchParams.get("server") ?? "", guestSecret: "the secret of Ann" };
  const ann = await connect({ ...login, name: "Ann", create: {} });
  scene.defer(() => ann.close());
  assert.equal(ann.zone().name, "Saltmarsh");
  const statusOf = async (path: string) =>
    (await fetch(new URL(path, page), { method: "HEAD" })).status;
  const paths = ["/", "/art/wardrobe.json", "/package.json", "/three/..%2f..%2fpackage.json"];
  assert.deepEqual(await Promise.all(paths.map(statusOf)), [200, 200, 404, 404]);

  await program.kill("SIGINT");
  await assert.rejects(fetch(page));
  await assert.rejects(connect(login), { code: "disconnected" });
});

test("tools/demo ends, with the reason, if the server cannot start", async (scene) => {
  const run = promisify(execFile)(demo, [
    ...flags(scene.folder),
    "--content",
    join(scene.folder, "nowhere"),
  ]);
  await assert.rejects(run, { code: 1, stderr: /nowhere/ });
});

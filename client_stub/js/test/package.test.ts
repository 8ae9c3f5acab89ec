import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageDir, Server, test } from "./programs.js";

const run = promisify(execFile);

function read(path: string): string {
  return readFileSync(join(packageDir, path), "utf8");
}

test("the tarball runs the README's example in an empty project, with types", async (scene) => {
  const server = await Server.start(scene);
  const cwd = join(scene.folder, "my game");
  mkdirSync(cwd);
  const example = /```ts\n(.*?)```/s.exec(read("README.md"))?.[1] ?? "";
  assert.match(example, /ws:\/\/127\.0\.0\.1:7450/);
  const misuse =
    "// @ts-expect-error: the types are not `any`\nexport const n = (): number => client.who();";
  writeFileSync(join(cwd, "game.ts"), example.replace("ws://127.0.0.1:7450", server.url) + misuse);
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ type: "module", private: true }));

  const packed = await run("npm", ["pack", "--silent", "--pack-destination", scene.folder], {
    cwd: packageDir,
  });
  const tarball = join(scene.folder, packed.stdout.trim());
  await run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", tarball], { cwd });
  const tsc = join(packageDir, "node_modules/typescript/bin/tsc");
  await run(
    process.execPath,
    [tsc, "--strict", "--module", "nodenext", "--target", "es2022", "game.ts"],
    { cwd },
  );

  // It must also exit by itself.
  const { stdout } = await run(process.execPath, ["game.js"], { cwd, timeout: 60_000 });
  assert.equal(stdout, "robe Dance_Loop\nrequirement_unmet\n");
});

test("the package has the project's version, and its lockfile names no registry", () => {
  const { version } = JSON.parse(read("package.json")) as { version: string };
  assert(read("../../CMakeLists.txt").includes(`project(Troupe VERSION ${version} `));
  assert.doesNotMatch(read("package-lock.json"), /"resolved"/);
});

// Does what docs/three.md says, outside the checkout.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Scene as World, WebGLRenderer } from "three";
import type { Puppet } from "troupe-client/three";
import { newPage } from "./pages.js";
import { artDir, packageDir, Program, Server, test, until } from "./programs.js";

const run = promisify(execFile);

// Inside the page.
declare const made: { world?: World; renderer?: WebGLRenderer };

test("the manual's page shows a moving, dressed character in 30 lines", async (scene) => {
  const manual = readFileSync(join(packageDir, "../../docs/three.md"), "utf8");
  const html = /```html\n(.*?)\n```/s.exec(manual)?.[1] ?? "";
  assert(html.includes("ws://127.0.0.1:7450") && html.split("\n").length <= 30);

  const cwd = join(scene.folder, "my-game");
  mkdirSync(cwd);
  const packed = await run("npm", ["pack", "--silent", "--pack-destination", scene.folder], {
    cwd: packageDir,
  });
  const { version } = JSON.parse(
    readFileSync(join(packageDir, "node_modules/three/package.json"), "utf8"),
  ) as { version: string };
  const wanted = [`three@${version}`, join(scene.folder, packed.stdout.trim())];
  await run("npm", ["init", "-y"], { cwd });
  await run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", ...wanted], { cwd });
  cpSync(artDir, join(cwd, "art"), { recursive: true });
  const server = await Server.start(scene);
  writeFileSync(join(cwd, "index.html"), html.replace("ws://127.0.0.1:7450", server.url));
  const serve = ["-u", "-m", "http.server", "--bind", "127.0.0.1", "--directory", cwd, "0"];
  const site = await new Program(scene, "python3", serve).match(/\((http:\S+)\)/);

  const page = await newPage(scene, site, { viewport: { width: 240, height: 180 } });
  // Three tells its developer tools of each scene and renderer. Frames are slowed to two a second.
  await page.addInitScript(`
    window.made = {};
    window.__THREE_DEVTOOLS__ = new EventTarget();
    __THREE_DEVTOOLS__.addEventListener("observe", ({ detail }) => {
      if (detail.isScene) made.world = detail;
      if (detail.isWebGLRenderer) made.renderer = detail;
    });
    window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 500);`);
  await page.goto(site);
  const seen = () =>
    page.evaluate(() => {
      const ann = made.world?.getObjectByName("Ann") as Puppet | undefined;
      if (ann?.playing.base.at(-1)?.clip !== "Jog_Fwd_Loop") return undefined;
      return {
        robed: ann.getObjectByName("peasant_body_1") !== undefined,
        triangles: made.renderer?.info.render.triangles ?? 0,
        x: ann.position.x,
        stride: ann.bone("thigh_l")?.quaternion.x,
      };
    });
  const first = await until(seen);
  assert(first.robed && first.triangles > 1000);
  await until(async () => {
    const later = await seen();
    return later && Math.abs(later.x - first.x) > 0.5 && later.stride !== first.stride;
  });
});

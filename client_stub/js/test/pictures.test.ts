// Draws the village, with each kind of art. SCREENSHOTS=DIR keeps the pictures, at full size.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { enter, openGame, type } from "./pages.js";
import { artDir, packageDir, type Scene, Server, test, until } from "./programs.js";

const { SCREENSHOTS: folder, TROUPE_SAMPLE_MODELS: models } = process.env;

async function photograph(scene: Scene, art: string, name: string): Promise<void> {
  const server = await Server.start(scene);
  const viewport = folder ? { width: 1280, height: 720 } : { width: 320, height: 180 };
  const page = await openGame(scene, { server: server.url, looks: "gender=female" }, { art });
  const missing: string[] = [];
  page.on(
    "console",
    (message) => message.text().includes(" has no ") && missing.push(message.text()),
  );
  await enter(page, "Ann");
  const bob = await server.player("Bob", { looks: { hair: "parted", beard: "full", skin: "tan" } });
  const orc = await server.player("Grok", { template: "orc" });
  const place = (character: string, position: number[], yaw: number) => ({
    op: "teleport",
    character,
    zone: "village",
    position,
    yaw,
  });
  await server.transact(
    place("Ann", [5.5, 0, 2.4], 195),
    place("Bob", [4, 0, 2], 0),
    place("Grok", [6.8, 0, 2], 205),
  );
  await type(page, "dress robe,shoes,backpack");
  await bob.command("unequip head");
  await bob.command("unequip cloak");
  await bob.command("sit bench_1");
  await bob.command("head 10 -50");
  await until(() => orc.look("Ann").appearance.regions.body?.item === "robe");
  await page.waitForFunction(() => {
    const [ann, bob] = ["Ann", "Bob"].map((name) => window.stage?.cast.getObjectByName(name));
    return (
      ann?.position.x === 5.5 &&
      bob?.position.z === 3 &&
      window.troupe?.look("Bob").state.head_yaw !== 0
    );
  });
  await page.setViewportSize(viewport);
  await page.evaluate(() => window.stage?.camera.position.set(4.9, 1.9, -2));
  await page.waitForTimeout(1000); // for the fades

  // Read in the task that draws, since a canvas is cleared once it has been shown.
  const robeShare = await page.evaluate(() => {
    window.stage?.draw();
    const copy = new OffscreenCanvas(160, 90).getContext("2d");
    copy?.drawImage(document.getElementById("world") as HTMLCanvasElement, 0, 0, 160, 90);
    const { data = [] } = copy?.getImageData(78, 44, 4, 8) ?? {};
    const blue = [...data].filter((value, at) => at % 4 === 2 && value > 1.2 * (data[at - 2] ?? 0));
    return blue.length / 32;
  });
  if (folder) {
    await page.screenshot({ path: join(folder, `web-${name}.png`) });
    const style = "#game > :not(#world, #plates) { display: none }";
    await page.screenshot({ path: join(folder, `web-${name}-plain.png`), style });
  }
  assert(robeShare > 0.5, `Only ${robeShare} of the robe is blue.`);
  assert.deepEqual(missing, []);
}

test("the generated art shows Ann in her robe, Bob seated and an orc", (scene) =>
  photograph(scene, artDir, "generated"));

test(
  "so does Quaternius's",
  async (scene) => {
    const art = join(scene.folder, "art");
    await promisify(execFile)(join(packageDir, "../../tools/make-art"), [
      art,
      "--quaternius",
      models ?? "",
    ]);
    await photograph(scene, art, "quaternius");
  },
  models === undefined && "TROUPE_SAMPLE_MODELS is not set",
);

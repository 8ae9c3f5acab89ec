// The example page in Chromium. SCREENSHOTS=DIR keeps pictures of it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { type Client, connect } from "troupe-client";
import { packageDir, Program, programPath, type Scene, Server, test, until } from "./programs.js";

// The page's own client, inside `evaluate`.
declare const troupe: Client;

function findChromium(): string {
  const paths = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  return (
    process.env.CHROMIUM ??
    paths.find((path) => existsSync(path)) ??
    assert.fail("chromium is not on PATH, and CHROMIUM is not set.")
  );
}

/** `faults` gathers the page's errors, and its requests to anywhere else. */
async function openPage(scene: Scene, server: Server): Promise<{ page: Page; faults: string[] }> {
  const site = await new Program(scene, process.execPath, [
    join(packageDir, "scripts/serve.js"),
    "0",
  ]).match(/(http:\S+)/);
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
  scene.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(60_000);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(site) || faults.push(request.url()));
  // As many pages do, for libraries that read Node's environment.
  await page.addInitScript("window.process = { env: {} }");
  await page.goto(`${site}?server=${server.url}`);
  return { page, faults };
}

async function enter(page: Page, name: string): Promise<void> {
  await page.getByLabel("Name").fill(name);
  await page.keyboard.press("Enter");
}

async function photograph(page: Page, name: string): Promise<void> {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}

/** The mean of the map's channels, from 0 to 255. */
function brightness(page: Page): Promise<number> {
  return page.locator("#map").evaluate((map: HTMLCanvasElement) => {
    const pixels = map.getContext("2d")?.getImageData(0, 0, map.width, 8).data ?? [];
    const channels = [...pixels].filter((_, index) => index % 4 !== 3);
    return channels.reduce((sum, value) => sum + value, 0) / channels.length;
  });
}

test("the page and a native client see each other, and derive the same looks", async (scene) => {
  const server = await Server.start(scene);
  const bob = await server.nativePlayer("Bob");
  const { page, faults } = await openPage(scene, server);
  await enter(page, "Ann");
  await page.getByRole("button", { name: "Robe" }).click();
  await page.getByRole("button", { name: "Robe", pressed: true }).waitFor();
  await page.getByRole("button", { name: "Plate helm" }).click();
  await page.getByText(/Plate helm needs/).waitFor();

  await page.keyboard.down("KeyD");
  const running = await until(async () => {
    const { look, tick } = await bob("look Ann");
    return look?.activity.state === "run_fwd" && look.state.position[0] > 0 ? tick : undefined;
  });
  await page.keyboard.up("KeyD");
  const compare = async (tick: number) => {
    const names = (await bob("who")).who ?? [];
    assert(names.includes("Ann") && names.includes("Bob"));
    const inPage = await page.evaluate(
      async ({ names, tick }) => {
        await troupe.waitForTick(tick);
        return names.map((name) => troupe.look(name, tick));
      },
      { names, tick },
    );
    const native = await bob(names.map((name) => `look "${name}" at ${tick}`).join(";"));
    assert.deepEqual(
      inPage,
      native.results?.map(({ look }) => look),
    );
  };
  await compare(running);

  await until(async () => (await bob("look Ann")).look?.state.speed === 0);
  await page.getByRole("button", { name: "Dance" }).click();
  await bob("equip wizards_hat; goto bench_1; emote celebrate; sit bench_1");
  await page.getByRole("log").getByText("Bob emote: celebrate").waitFor();
  const { look, tick } = await bob("look Ann");
  assert.deepEqual(
    [look?.appearance.regions.body?.item, look?.activity.clip],
    ["robe", "Dance_Loop"],
  );
  await compare(tick);

  assert((await brightness(page)) > 128);
  await photograph(page, "light");
  await page.emulateMedia({ colorScheme: "dark" });
  await until(async () => (await brightness(page)) < 128);
  await photograph(page, "dark");
  await page.setViewportSize({ width: 420, height: 800 });
  await photograph(page, "narrow");
  assert.deepEqual(faults, []);
});

test("the page shows markup as text, and says why it cannot play", async (scene) => {
  const markup = "<img src=x onerror=alert(1)>";
  const pack = join(scene.folder, "pack");
  execFileSync(programPath("troupe"), ["init", pack]);
  const armor = join(pack, "items/armor.toml");
  writeFileSync(armor, readFileSync(armor, "utf8").replace("Plate helm", markup));
  const server = await Server.start(scene, ["--content", pack]);
  const { page, faults } = await openPage(scene, server);
  await enter(page, markup);
  await page.locator("#refusal:not(:empty)").waitFor();
  await photograph(page, "join");

  await enter(page, "Ann");
  await page.getByRole("button", { name: markup }).click();
  await page.getByRole("alert").getByText(`${markup} needs`).waitFor();
  assert.equal(await page.locator("img[src=x]").count(), 0);

  // A second login, with the page's own secret.
  const guestSecret = await page.evaluate(
    (key) => localStorage.getItem(key),
    `troupe secret ${server.url}`,
  );
  const rival = await connect({ url: server.url, guestSecret: guestSecret ?? "", name: "Ann" });
  scene.defer(() => rival.close());
  await page.locator("#refusal:not(:empty)").waitFor();
  await enter(page, "Ann");
  await page.getByRole("button", { name: "Robe" }).click();
  await page.getByRole("button", { name: "Robe", pressed: true }).waitFor();
  assert.deepEqual(faults, []);
});

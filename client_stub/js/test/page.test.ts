// The players' page in Chromium, against a real server. pictures.test.ts is the one that draws.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { type Client, connect, type Vec3 } from "troupe-client";
import { enter, openGame, press, submitName, type } from "./pages.js";
import { programPath, type Scene, Server, test, until } from "./programs.js";

// The page's own client, inside `evaluate`.
declare const troupe: Client;

async function playAnn(scene: Scene, server: Server, query = {}, options = {}): Promise<Page> {
  const page = await openGame(scene, { server: server.url, ...query }, options);
  await enter(page, "Ann");
  return page;
}

const stateOf = (page: Page) => page.evaluate(() => troupe.look().state);
const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const ownLog = (page: Page) => page.getByRole("log", { name: "Your notices" });

/** Holds a key until the server has moved the character a metre. */
async function walk(page: Page, key: string): Promise<void> {
  const [x, , z] = (await stateOf(page)).position;
  await page.keyboard.down(key);
  await until(async () => {
    const { position } = await stateOf(page);
    return Math.hypot(position[0] - x, position[2] - z) > 1;
  });
  await page.keyboard.up(key);
  await until(async () => (await stateOf(page)).speed === 0);
}

async function pixelOf(page: Page, point: Vec3): Promise<[number, number]> {
  return until(() => page.evaluate((at) => window.stage?.onScreen(at), point));
}

test("the page and a native client see each other, and derive the same looks", async (scene) => {
  const server = await Server.start(scene);
  const bob = await server.nativePlayer("Bob");
  const page = await playAnn(scene, server);
  await press(page, "Gear");
  await press(region(page, "Backpack"), "Robe");
  await press(page, "Wear");
  await region(page, "Worn").getByRole("button", { name: "Robe" }).waitFor();
  await page.waitForFunction(() => window.stage?.cast.self?.getObjectByName("peasant_body_1"));

  await page.keyboard.down("KeyD");
  const tick = await until(async () => {
    const { look, tick } = await bob("look Ann");
    return look?.activity.state === "run_fwd" && look.state.position[0] > 0 ? tick : undefined;
  });
  await page.keyboard.up("KeyD");
  const names = ["Ann", "Bob", "Woodcutter", "Orc Elder", "Blockhead"];
  const native = await bob(names.map((name) => `look "${name}" at ${tick}`).join(";"));
  const inPage = await page.evaluate(
    async ({ names, tick }) => {
      await troupe.waitForTick(tick);
      return names.map((name) => troupe.look(name, tick));
    },
    { names, tick },
  );
  assert.deepEqual(
    inPage,
    native.results?.map(({ look }) => look),
  );

  await until(async () => (await stateOf(page)).speed === 0);
  await press(page, "Emotes");
  await press(page, "Dance");
  await page.waitForFunction(() => window.stage?.cast.self?.playing.base[0]?.clip === "Dance_Loop");
});

test("a trade shows its terms, and new terms cannot be accepted at once", async (scene) => {
  const server = await Server.startKeep(scene);
  const page = await playAnn(scene, server, { template: "knight" });
  const bob = await server.player("Bob", { template: "knight" });
  await until(() => bob.who().includes("Ann"));
  await bob.command("trade Ann");
  await bob.command("offer ruby");
  await bob.command("offer 7 gold");
  const trade = page.getByRole("dialog", { name: "Trade" });
  await trade.getByText("Trade with Bob").waitFor();
  await region(page, "You get").getByText("Ruby × 3").waitFor();
  await region(page, "You get").getByText("7 Gold").waitFor();
  await trade.getByLabel("Gold").fill("20");
  await press(trade, "Offer Gold");
  await press(region(page, "Yours").getByRole("listitem").filter({ hasText: "Tonic" }), "Offer");
  await region(page, "You give").getByText("Tonic").waitFor();
  await until(() => bob.offers()?.their_money?.gold === 20 && bob.offers()?.theirs.length === 1);

  // A click in the very moment that the terms change.
  await trade.getByRole("button", { name: "Accept", disabled: false }).waitFor();
  await page.evaluate(() => {
    const stop = troupe.on("offers", () => {
      stop();
      document.querySelector<HTMLElement>("#trade .primary")?.click();
    });
  });
  await bob.command("withdraw ruby");
  await region(page, "You get").getByText("Ruby").waitFor({ state: "detached" });
  await trade.getByRole("button", { name: "Accept", disabled: false }).waitFor();
  assert.equal(bob.offers()?.they_accepted, false);

  await bob.command("accept");
  await region(page, "You get").getByText("Accepted").waitFor();
  await press(trade, "Accept");
  await trade.waitFor({ state: "hidden" });
  await region(page, "You").getByText("87 Gold").waitFor();
});

test("the keys move a character that is seated or in a reported zone, or say why not", async (scene) => {
  const server = await Server.startKeep(scene);
  const page = await playAnn(scene, server, { template: "demo" });
  await type(page, "goto bench_1");
  await press(page, "Sit down");
  await until(async () => (await stateOf(page)).seat === "bench_1");
  await walk(page, "KeyW");
  assert.equal((await stateOf(page)).seat, null);

  await server.transact({ op: "teleport", character: "Ann", zone: "highlands" });
  await page.getByText("The highlands").waitFor();
  await walk(page, "KeyA");
  const { position } = await stateOf(page);
  assert(position[0] < -1 && Math.abs(position[2]) < 0.01);
  await page.keyboard.press("Space");
  await page.waitForFunction(() => (window.stage?.cast.self?.position.y ?? 0) > 0);
  assert.equal(await ownLog(page).getByRole("listitem").count(), 1, "It was never corrected.");

  await server.transact({ op: "apply_effect", character: "Ann", effect: "stun", seconds: 600 });
  await page.waitForFunction(() => troupe.status().speed_percent === 0);
  await page.keyboard.press("KeyW");
  await page.getByRole("alert").getByText("Something holds you still.").waitFor();
});

test("a key that goes down before the seat is drawn still moves the character", async (scene) => {
  const server = await Server.start(scene);
  const page = await playAnn(scene, server);
  for (const answered of [true, false]) {
    await server.transact({
      op: "teleport",
      character: "Ann",
      zone: "village",
      position: [4, 0, 2],
    });
    await page.waitForFunction(() => window.stage?.cast.self?.position.z === 2);
    // In one task, so that no frame comes between.
    await page.evaluate(async (answered) => {
      const sat = troupe.command("sit bench_1");
      if (answered) await sat;
      dispatchEvent(new KeyboardEvent("keydown", { code: "KeyS" }));
      await sat;
    }, answered);
    await until(async () => (await stateOf(page)).position[2] > 4);
    await page.keyboard.up("KeyS");
    await until(async () => (await stateOf(page)).speed === 0);
    assert.equal(await page.locator("#toast").textContent(), "");
  }
});

test("only the nearest free seat is offered, and none to one who sits", async (scene) => {
  const server = await Server.start(scene);
  const page = await playAnn(scene, server);
  const bob = await server.player("Bob");
  const place = (character: string, position: Vec3) =>
    server.transact({ op: "teleport", character, zone: "village", position });
  const offered = (labels: string) =>
    until(async () => (await page.locator("#nearby button").allTextContents()).join() === labels);
  await place("Ann", [5.4, 0, 3]);
  await offered("ESit down");

  await place("Ann", [-4, 0, 5]);
  await place("Bob", [-4, 0, 5]);
  await bob.command("sit cart_driver");
  await page.waitForFunction(() => window.stage?.cast.getObjectByName("Bob")?.position.x === -5);
  await page.keyboard.press("KeyE");
  await until(async () => (await stateOf(page)).seat === "cart_passenger");
  await bob.command("unsit");
  await page.waitForFunction(() => troupe.frame().some((who) => who.name === "Bob" && !who.seat));
  await offered("EStand up");
});

test("the paperdoll stands, whatever the character is doing", async (scene) => {
  const page = await playAnn(scene, await Server.start(scene));
  const portraitAfter = async (line: string) => {
    await page.evaluate((line) => troupe.command(line), line);
    return until(() => page.evaluate(() => window.stage?.drawPortrait()));
  };
  await until(() => page.evaluate(() => window.stage?.drawPortrait()));
  const standing = await portraitAfter("unequip head");
  await portraitAfter("equip leather_cap");
  await page.evaluate(() => troupe.command("stance prone"));
  await page.waitForFunction(() => troupe.look().activity.state === "prone_idle");
  assert((await portraitAfter("unequip head")) === standing, "The pictures differ.");
});

test("a dead link shows within 3 s, and the sign goes when it is back", async (scene) => {
  const server = await Server.start(scene);
  const page = await playAnn(scene, server);
  const sign = page.getByRole("status").getByText("not answering");
  // Timed in the page, so that a slow test runner adds nothing.
  const timing = await page.evaluateHandle(() => {
    const times = { heardAt: 0, shownAt: 0 };
    let received = 0;
    setInterval(() => {
      const now = troupe.status().counters.bytes_received;
      if (now !== received) Object.assign(times, { heardAt: performance.now(), shownAt: 0 });
      else if (document.getElementById("link")?.textContent) times.shownAt ||= performance.now();
      received = now;
    }, 20);
    return times;
  });
  assert.equal(await sign.count(), 0);
  server.program.signal("SIGSTOP");
  await sign.waitFor();
  await until(async () => (await timing.jsonValue()).shownAt > 0);
  const { heardAt, shownAt } = await timing.jsonValue();
  assert(shownAt - heardAt < 3000, `It took ${shownAt - heardAt} ms.`);
  server.program.signal("SIGCONT");
  await sign.waitFor({ state: "detached" });
});

test("logs and potions are in the backpack, crafting can be found, and help helps", async (scene) => {
  const server = await Server.start(scene);
  const page = await playAnn(scene, server);
  await server.transact({ op: "grant", character: "Ann", item: "strength_potion", count: 2 });
  await page.keyboard.press("KeyB");
  await region(page, "Backpack").getByRole("button", { name: "Log × 10" }).waitFor();
  await press(region(page, "Backpack"), "Strength potion × 2");
  await press(page, "Use");
  await region(page, "You").getByText("Might").waitFor();
  await page.keyboard.press("Escape");

  // A click on the fire walks there, and opens the recipes.
  await page.mouse.click(...(await pixelOf(page, [-2.6, 0, -5.4])));
  const recipe = page.getByRole("listitem").filter({ hasText: "Smelt iron" });
  await recipe.getByText("2 Iron ore (have 5)").waitFor();
  await press(recipe, "Craft");
  await recipe.getByText("2 Iron ore (have 3)").waitFor();

  await type(page, "help");
  await page.getByRole("dialog", { name: "Help" }).getByText("craft RECIPE").waitFor();
  await type(page, "look Bob");
  await page.getByRole("alert").getByText("works only in a terminal").waitFor();
  assert.doesNotMatch(await page.locator("body").innerText(), /troupe_client/);
});

test("the player's notices are apart from the residents' doings", async (scene) => {
  const page = await playAnn(scene, await Server.start(scene));
  await type(page, "perform interact");
  await until(async () => (await ownLog(page).getByRole("listitem").count()) === 2);
  await page.getByRole("tab", { name: "Nearby" }).click();
  await page.getByRole("log", { name: "Nearby" }).getByText("Woodcutter").first().waitFor();
  await page.getByRole("tab", { name: "You" }).click();
  assert.equal(await ownLog(page).getByRole("listitem").count(), 2);
});

test("a slash after the address keeps the guest's character", async (scene) => {
  const server = await Server.start(scene);
  const page = await openGame(scene, { server: `${server.url}/` });
  const accounts = new Set<string | null>();
  for (const address of [`${server.url}/`, server.url, `${server.url.toUpperCase()}/`]) {
    await page.getByLabel("Server").fill(address);
    await enter(page, "Ann");
    accounts.add(await page.evaluate(() => troupe.status().account));
    await Promise.all([page.waitForEvent("load"), type(page, "quit")]);
  }
  assert.equal(accounts.size, 1);
});

test("the page shows markup as text, and says why it cannot play", async (scene) => {
  const markup = "<img src=x onerror=alert(1)>";
  const pack = join(scene.folder, "pack");
  execFileSync(programPath("troupe"), ["init", pack]);
  const armor = join(pack, "items/armor.toml");
  writeFileSync(armor, readFileSync(armor, "utf8").replace("Plate helm", markup));
  const server = await Server.start(scene, ["--content", pack]);
  const page = await openGame(scene, { server: server.url });
  await submitName(page, markup);
  await page.locator("#refusal:not(:empty)").waitFor();

  await enter(page, "Ann");
  await press(page, "Gear");
  await press(page, markup);
  await press(page, "Wear");
  await page.getByRole("alert").getByText(`${markup} needs`).waitFor();
  assert.equal(await page.locator("img[src=x]").count(), 0);

  // A second login, with the page's own secret.
  const key = `troupe secret ${server.url}`;
  const guestSecret = await page.evaluate((name) => localStorage.getItem(name) ?? "", key);
  const rival = await connect({ url: server.url, guestSecret, name: "Ann" });
  scene.defer(() => rival.close());
  await page.locator("#refusal:not(:empty)").waitFor();
  await enter(page, "Ann");
});

test("Saltmarsh has its chat, shop, bank, mounts and health bars", async (scene) => {
  const server = await Server.startSaltmarsh(scene);
  const page = await playAnn(scene, server);
  const bob = await server.player("Bob");
  await page.locator(".plate").getByText("Ann").waitFor();
  const heard: unknown[] = [];
  bob.on("notice", ({ data }) => heard.push(data));
  await type(page, 'Hello; "Bob"');
  assert.deepEqual(await until(() => heard[0]), { who: "Ann", text: 'Hello; "Bob"' });
  await bob.call("say", { text: "<b>Hi</b>" });
  await page.locator(".speech").getByText("<b>Hi</b>").waitFor();
  await ownLog(page).getByText("Bob: <b>Hi</b>").waitFor();

  await page.mouse.click(...(await pixelOf(page, [5, 1, 0])));
  await press(region(page, "Target"), "Shop");
  assert.equal(await region(page, "Target").getByRole("button", { name: "Trade" }).count(), 0);
  await press(page.getByRole("listitem").filter({ hasText: "Potion" }), "Buy for 5");
  await region(page, "You").getByText("45 Gold").waitFor();
  await type(page, "/goto commons");
  await press(page, "Open commons");
  await press(page.getByRole("listitem").filter({ hasText: "Potion" }), "Store");
  await page.waitForFunction(() => troupe.chest()?.items[0]?.key === "potion");

  await type(page, "/goto 4 -2");
  await press(page, "Ride Horse");
  await page.getByRole("button", { name: "Get off" }).waitFor();
  await page.locator(".plate").getByText("Horse").waitFor({ state: "detached" });
  await walk(page, "KeyS");
  await press(page, "Get off");

  await type(page, "/goto gate");
  await press(page, "Enter The wilds");
  await page.waitForFunction(() => troupe.who().includes("Wolf"));
  await until(async () => {
    await page.keyboard.press("KeyQ");
    return region(page, "Target").getByText("Wolf").isVisible();
  });
  await press(region(page, "Target"), "Attack");
  await ownLog(page)
    .getByText(/Wolf took \d+ damage from Ann/)
    .waitFor();
  assert.doesNotMatch(await ownLog(page).innerText(), /is done/);
  await page.locator('#target progress:not([value="100"])').waitFor();
  await page.locator('.plate progress:not([value="100"])').first().waitFor();
});

test("on a phone the stick moves, a tap walks, and every window fits", async (scene) => {
  const viewport = { width: 360, height: 640 };
  const page = await playAnn(
    scene,
    await Server.start(scene),
    {},
    { viewport, hasTouch: true, isMobile: true },
  );
  const stick = (await page.getByLabel("Stick").boundingBox()) ?? assert.fail("There is no stick.");
  const touch = await page.context().newCDPSession(page);
  const touchPoints = [{ x: stick.x + stick.width - 5, y: stick.y + stick.height / 2 }];
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
  await until(async () => (await stateOf(page)).position[0] > 1);
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await until(async () => (await stateOf(page)).speed === 0);

  const [x] = (await stateOf(page)).position;
  await page.touchscreen.tap(...(await pixelOf(page, [x + 2.5, 0, -1.5])));
  await until(async () => (await stateOf(page)).position[2] < -1);

  for (const name of ["Gear", "Recipes", "Emotes", "Help"]) {
    await page.getByRole("navigation").getByRole("button", { name }).tap();
    const box = (await page.getByRole("dialog", { name }).boundingBox()) ?? assert.fail(name);
    assert(box.x >= 0 && box.y >= 0 && box.x + box.width <= viewport.width, name);
    assert(
      await page.locator("#panel-body").evaluate((body) => body.scrollWidth <= body.clientWidth),
      name,
    );
  }
});

test("the buttons for what is near cover nothing, on any screen", async (scene) => {
  const server = await Server.startSaltmarsh(scene);
  const page = await playAnn(scene, server, {}, { hasTouch: true });
  await server.transact({ op: "teleport", character: "Ann", zone: "town", position: [-4.3, 0, 5] });
  await page.getByRole("button", { name: "Talk to Barber" }).waitFor();
  await page.keyboard.press("KeyQ");
  await region(page, "Target").getByText("Barber").first().waitFor();
  const overlapsAt = async (width: number, height: number) => {
    await page.setViewportSize({ width, height });
    return page.evaluate(() => {
      const box = (id: string) =>
        document.getElementById(id)?.getBoundingClientRect() ?? new DOMRect();
      const a = box("nearby");
      return ["talk", "target", "menu", "stick", "jump"].filter((id) => {
        const b = box(id);
        return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      });
    });
  };
  assert.deepEqual(await overlapsAt(360, 640), []);
  assert.deepEqual(await overlapsAt(640, 360), []);
  const session = await page.context().newCDPSession(page);
  await session.send("Emulation.setTouchEmulationEnabled", { enabled: false });
  assert.deepEqual(await overlapsAt(800, 500), []);
});

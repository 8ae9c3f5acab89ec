import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, describe, it } from "node:test";
import { Console, launch } from "./browser.js";
import { Server } from "./programs.js";

const markup = "<img src=x onerror=alert(1)><b>bold</b>";

describe("the console", () => {
  let server, browser, ui, page;

  before(async () => {
    server = new Server();
    await server.start();
    browser = await launch();
    ui = await Console.open(browser, server);
    page = ui.page;
  });

  after(async () => {
    await browser?.close();
    await server.stop();
    server.remove();
  });

  beforeEach(async () => {
    await page.goto(server.origin);
    await page.locator("main").waitFor();
    if (await ui.field("Admin token").isVisible()) await ui.signIn();
    await ui.role("heading", "World").waitFor();
  });

  afterEach(() => assert.deepEqual(ui.faults.splice(0), []));

  it("asks for the token, refuses a wrong one, and forgets it on signing out", async () => {
    await ui.click("Sign out");
    await page.reload();
    for (const wrong of ["wrong", "пароль"]) {
      await ui.signIn(wrong);
      await ui.shows("alert", "not this server's admin token");
    }
    await ui.screenshot("sign-in");
    assert.equal(await page.evaluate("sessionStorage.length + localStorage.length"), 0);
    await ui.signIn();
    await ui.role("heading", "World").waitFor();
    await page.reload();
    await ui.role("heading", "World").waitFor();
  });

  it("follows the system's theme until it is told otherwise", async () => {
    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const light = await background();
    await ui.click("Dark theme");
    await page.reload();
    await ui.role("button", "Light theme").waitFor();
    assert.notEqual(await background(), light);
    await ui.click("Light theme");
    assert.equal(await background(), light);
    await page.emulateMedia({ colorScheme: "dark" });
    await ui.role("button", "Light theme").waitFor();
    await page.emulateMedia({ colorScheme: "light" });
  });

  it("maps facing, stance, seat and activity as they change, and charts the load", async () => {
    const [ann, bob, cy] = [
      await server.join("Ann"),
      await server.join("Bob"),
      await server.join("Cy"),
    ];
    await ui.shows("listitem", /Ann.*idle.*standing · facing south/);
    for (const line of ["goto bench_1", "sit bench_1"]) await ann.must(line);
    for (const line of ["goto -4 1", "face 90", "stance crouch"]) await bob.must(line);
    for (const line of ["goto 1 6", "emote dance"]) await cy.must(line);
    await ui.shows("listitem", /Ann.*sit.*seated on bench_1 · facing north · 4, 0, 3/);
    await ui.shows("listitem", /Bob.*crouch_idle.*crouching · facing east/);
    await ui.shows("listitem", /Cy.*emote_dance/);
    const mark = (name) => page.locator(".map .player", { hasText: name }).locator("path");
    assert.equal(await mark("Bob").getAttribute("transform"), "rotate(-90)");
    assert.ok((await mark("Bob").boundingBox()).x < (await mark("Ann").boundingBox()).x);

    await ui.click("Fit characters");
    await ui.shows("region", /Tick time.*\d\.\d\d ms/);
    await ui.shows("region", /Players.*3of \d+ in the world/);
    await ui.shows("region", /Bandwidth.*peak [1-9].*B\/s/);
    assert.equal(await page.locator(".chart polyline").count(), 4);
    await ui.screenshot("world");

    await mark("Ann").click();
    await ui.role("heading", "Ann").waitFor();
    await ui.visit("world/arena");
    await page.getByText("Nobody is in this zone.").waitFor();
  });

  it("shows the paperdoll, backpack and status, with what is dormant and magic", async () => {
    const dee = await server.join("Dee");
    await ui.visit("character/dee");
    await ui.showsRow("Worn items", "Leather tunic", "region body");
    await ui.showsRow("Worn items", "Shirt", "covered");
    await ui.showsRow("Worn items", "Gold ring", "Magic: ", "+5 str", "not drawn");
    await ui.showsRow("Worn items", "Hatchet", "socket main_hand");
    await ui.showsRow("What is drawn", "region body", "Leather tunic", "part ranger");

    await ui.click("Bless");
    await ui.shows("status", "Bless is on Dee for 60 s.");
    await dee.must("equip chainmail_tunic");
    await ui.click("Curse");
    await ui.shows("status", "Curse is on Dee for 60 s.");
    await ui.showsRow("Worn items", "Chainmail tunic", "Dormant", "needs Str 60");
    await ui.screenshot("paperdoll");

    await ui.role("tab", "Backpack").click();
    await ui.showsRow("Carried items", "Level 1: Bag", "3 of 125 items · weight 45.1 of 400");
    await ui.showsRow("Carried items", "Level 2: Bracelet", "Magic: +3 int");
    await ui.screenshot("backpack");

    await ui.role("tab", "Status").click();
    await ui.showsRow("Stats", "45 → 54", "Magic Gold ring +5", "Bless +10", "Curse −10%");
    await ui.showsRow("Derived", "Armor", /Item.*Leather leggings \+2\.86/);
    await ui.screenshot("status");
  });

  it("shows every other body, and offers no action on a resident", async () => {
    await ui.visit("character/Orc Champion");
    await ui.showsRow("What is drawn", "socket skull", "fit 0.548");
    assert.equal(await ui.role("button", "Kick").count(), 0);
    await ui.visit("character/Blockhead");
    await ui.showsRow("What is drawn", "part Torso");
    await ui.visit("character/Nobody");
    await page.getByText('There is no character named "Nobody".').waitFor();
  });

  it("grants, wears, takes off, teleports and kicks, and shows refusals", async () => {
    const player = await server.join("O'Neil");
    await ui.visit("character/O'Neil/Backpack");
    await ui.field("Item").selectOption("apron");
    await ui.click("Grant");
    await ui.shows("status", "Granted 1 × Apron to O'Neil.");
    await ui.click(/^Wear Apron/);
    await ui.shows("status", "O'Neil now wears Apron.");
    await player.must("wait 2");
    assert.equal((await player.item("apron")).slot, "waist");

    await ui.click(/^Wear Plate helm/);
    await ui.shows("status", "requirement_unmet Plate helm needs Str 80; you have 50.");
    await ui.click(/^Wear Buckler/);
    await ui.shows("status", /slot_blocked.*Hatchet/);
    await ui.field("Item").selectOption("iron_ore");
    await ui.field("Count").fill("40");
    await ui.click("Grant");
    await ui.shows("status", "too_heavy");

    await ui.role("tab", "Paperdoll").click();
    await ui.click(/^Take off Boots/);
    await ui.shows("status", "O'Neil took off Boots.");
    await ui.showsRow("What is drawn", "region feet", "bare Feet_Calves");

    await ui.role("spinbutton", "X").fill("-25");
    await ui.role("spinbutton", "Z").fill("-25");
    await ui.click("Teleport");
    await ui.shows("status", "in a wall of village");
    await ui.role("spinbutton", "Z").fill("2.5");
    await ui.click("Teleport");
    await ui.shows("status", "Teleported O'Neil to The village at -25, 0, 2.5.");
    await player.must("wait 2");
    assert.deepEqual((await player.must("look")).look.state.position, [-25, 0, 2.5]);

    await ui.click("Kick");
    await ui.shows("status", "Kicked O'Neil.");
    await ui.shows("region", /^Offline/);
    await ui.click("Kick");
    await ui.shows("status", "O'Neil was not online.");
    await ui.click(/^Take off Cloak/);
    await ui.shows("status", "O'Neil took off Cloak.");
  });

  it("grants once when the answer is lost and the operator tries again", async () => {
    const eve = await server.join("Eve");
    await ui.visit("character/Eve");
    const loseAnswer = (route) => route.fetch().then(() => route.abort());
    await page.route("**/v1/transactions", loseAnswer, { times: 1 });
    await ui.field("Item").selectOption("log");
    await ui.click("Grant");
    await ui.click("Try again");
    await ui.shows("status", "Granted 1 × Log");
    await eve.must("wait 2");
    assert.equal((await eve.item("log")).count, 11);
  });

  it("finds where a sword went", async () => {
    const [fay, gus] = [await server.join("Fay"), await server.join("Gus")];
    const { id } = await fay.item("longsword");
    await fay.must("drop longsword");
    await gus.must("wait 2");
    await gus.must(`take ${id}`);
    await ui.visit("character/Fay");
    await ui.role("tab", "Items gone").click();
    await ui.showsRow("Items gone", "Longsword", "to the ground of The village", "drop by Fay");
    await ui.role("link", "Longsword").click();
    await ui.shows("region", "Now with Gus");
    await ui.showsRow("History", "to Gus", "take by Gus");
    await ui.screenshot("item");

    await ui.role("searchbox", "Character name or item id").fill("999999999");
    await page.keyboard.press("Enter");
    await page.getByText("There is no record of an item 999999999.").waitFor();
  });

  it("works by keyboard alone", async () => {
    const hal = await server.join("Hal");
    const { keyboard } = page;
    await ui.tabTo(page.getByRole("application"));
    const view = () => page.locator(".map > svg > g").getAttribute("transform");
    await ui.role("link", "Hal").waitFor();
    for (const key of ["ArrowLeft", "+"]) {
      const before = await view();
      await keyboard.press(key);
      assert.notEqual(await view(), before);
    }
    await ui.tabTo(ui.role("link", "Hal"));
    await keyboard.press("/");
    await keyboard.type("ha\n");
    await ui.showsRow("Characters", "Hal", "Online");
    await ui.tabTo(ui.role("link", "Hal"));
    await keyboard.press("Enter");

    await ui.tabTo(ui.role("tab", "Paperdoll"));
    const moves = {
      End: "Items gone",
      ArrowLeft: "Status",
      Home: "Paperdoll",
      ArrowRight: "Backpack",
    };
    for (const [key, tab] of Object.entries(moves)) {
      await keyboard.press(key);
      await ui.role("tabpanel", tab).waitFor();
    }
    // The focus stays on its button when the table is rebuilt around it.
    await ui.tabTo(ui.role("button", /^Wear Robe/));
    await hal.must("drop log 2");
    await ui.showsRow("Carried items", "Bag", "weight 41.1");
    await keyboard.press("Enter");
    await ui.shows("status", "Hal now wears Robe.");
    await ui.tabTo(ui.role("button", "Bless"));
    await keyboard.press("Space");
    await ui.shows("status", "Bless is on Hal");
  });

  it("tries content before reloading it, and lists its errors", async () => {
    await (await server.join("Ivy")).must("equip wizards_hat");
    const file = "items/clothing.toml";
    const hat = 'slot = "head"\n';
    await ui.role("link", "Content").click();
    await ui.click("Dry run");
    await ui.shows("status", "the same as what is in force");

    server.editContent(file, `${hat}requires = { str = 10 }`, `${hat}requirez = 1`);
    await ui.click("Reload");
    await ui.shows("status", "the old stays in force");
    await ui.showsRow("Errors", /items\/clothing\.toml:\d+/, "requirez");

    server.editContent(file, "requirez = 1", "requires = { str = 55 }");
    await ui.click("Dry run");
    await ui.shows("status", "Nothing has changed yet.");
    await ui.showsRow("Characters affected", "Ivy", "Wizard's hat needs Str 55");
    await ui.screenshot("content");
    await ui.click("Reload");
    await ui.shows("status", "is in force, and affected");
    await ui.role("link", "Ivy").click();
    await ui.showsRow("Worn items", "Wizard's hat", "Dormant");
  });

  it("shows markup as text", async () => {
    const nothingWasParsed = async () =>
      assert.equal(await page.locator("main :is(img, b)").count(), 0);
    server.editContent("items/held.toml", 'name = "Lantern"', `name = "${markup}"`);
    await server.post("content/reload", {});
    await server.post("characters", { name: "Jo", account: `${markup} account` });

    await ui.visit("search");
    await ui.showsRow("Characters", "Jo", "Offline", `${markup} account`);
    await nothingWasParsed();
    await ui.field("Name starts with").fill(markup);
    await page.getByText(`starts with “${markup}”`).waitFor();
    await nothingWasParsed();

    await ui.visit("character/Jo/Backpack");
    await ui.field("Item").selectOption({ label: markup });
    await ui.field("Reason").fill(`${markup} reason`);
    await ui.click("Grant");
    await ui.shows("status", `Granted 1 × ${markup}`);
    await ui.showsRow("Carried items", markup);
    await nothingWasParsed();
    await page.getByRole("status").getByRole("link").click();
    await ui.role("heading", markup).waitFor();
    await ui.showsRow("History", `${markup} reason by api`);
    await nothingWasParsed();
  });

  it("shows money, tags, properties, sockets, sets and chests", async () => {
    await server.addKeep();
    const gwen = await server.join("Gwen", "--template", "knight");
    const [sword, helm, tonic] = [
      await gwen.item("keep_sword"),
      await gwen.item("keep_helm"),
      await gwen.item("tonic"),
    ];
    for (const line of [
      "put ruby keep_sword 1",
      "equip keep_sword",
      "equip keep_helm",
      "use tonic",
      "open bank",
      "put tonic bank",
      "open vault",
      "put bag vault",
    ])
      await gwen.must(line);
    const character = "Gwen";
    const rage = { op: "apply_effect", character, effect: "rage", seconds: 600 };
    const ops = [
      { op: "set", character, property: "guild", value: markup },
      { op: "set", id: sword.id, property: "maker", value: markup },
      { op: "pay", to: character, currency: "gold", amount: Number.MAX_SAFE_INTEGER - 100 },
      { op: "edit_item", id: sword.id, durability: 4, looks_like: "longsword" },
      { op: "edit_item", id: helm.id, looks_like: "none" },
      { op: "grant", character, item: "troll_ring", as: "ring" },
      { op: "equip", character, id: "$ring" },
      rage,
      rage,
    ];
    await ui.visit("character/Gwen");
    await ui.shows("definition", /potion · \d s/);
    await server.post("transactions", { reason: "test", ops });
    await ui.shows("definition", "9,007,199,254,740,991 Gold");
    await ui.shows("definition", "Knight");
    await ui.shows("definition", `guild “${markup}” kills 0 suspect false server`);
    await ui.shows("region", /Rage × 2 · \d+ s.*Mending · from Troll ring/);
    const swordFacts = ["Bound", "Durability 4 / 9", "Looks like Longsword", "serial 7 server"];
    await ui.showsRow("Worn items", "Keep sword", ...swordFacts, markup, "socket main_hand");
    await ui.showsRow("Worn items", "Keep helm", "Hidden");
    assert.equal(await page.locator("main img, main b").count(), 0);
    await ui.screenshot("rules");

    await ui.role("tab", "Backpack").click();
    await ui.showsRow("Carried items", "Keep sword", "1 of 2 sockets filled");
    await ui.role("tab", "Status").click();
    await ui.showsRow("Stats", "Set Arms of the keep +5");
    await ui.showsRow("Stats", "Ruby +3");
    await ui.role("tab", "Chests").click();
    await ui.showsRow("Items in chests", "vault in The keep", "one for each account");
    await ui.showsRow("Items in chests", "Level 1: Tonic", `#${tonic.id}`);
    await ui.screenshot("chests");

    await ui.role("link", "Tonic").click();
    await ui.shows("region", "Now in Gwen's bank in The keep");
    await ui.showsRow("History", "moved", "to Gwen's bank in The keep");
    await ui.visit(`item/${sword.id}`);
    await ui.showsRow("History", "changed", "a new look");
    await ui.visit("world/keep");
    await page
      .locator(".map .chest", { hasText: "bank (chest, one for each character)" })
      .waitFor();
    assert.equal(await page.locator(".map .chest").count(), 3);
    await ui.screenshot("keep");

    for (const line of ["open coffer", "put elixir coffer"]) await gwen.must(line);
    server.editContent("keep.toml", "coffer = ", "casket = ");
    await ui.visit("content");
    await ui.click("Dry run");
    await ui.showsRow("Zones affected", "keep", "The chest coffer is gone.");
  });

  it("shows scripts' errors as text, and a creature in its instance", async () => {
    await ui.visit("scripts");
    await page.getByText("This pack has no scripts.").waitFor();
    server.editContent("keep.toml", "[zone.moor]", '[zone.moor]\ninstanced = true\nexit = "keep"');
    await server.addScript(
      "bad.lua",
      '\ntroupe.command("oops", function() error("<b>no</b>") end)',
    );
    const wren = await server.join("Wren");
    await assert.rejects(wren.must("call oops"), /script_error/);
    await ui.showsRow("Errors", "scripts/bad.lua:2", "<b>no</b>", "the command oops, for Wren");
    await ui.showsRow("Handlers", "command oops", "scripts/bad.lua:2");
    await ui.screenshot("scripts");

    const place = { zone: "moor", instance: "a/b" };
    const ops = [
      { op: "teleport", character: "Wren", ...place },
      { op: "spawn", template: "knight", name: "Shade", ...place },
    ];
    await server.post("transactions", { reason: "a test", ops });
    await ui.visit("world/moor");
    await ui.role("link", "a/b").click();
    await page.locator(".roster").getByRole("link", { name: "Shade" }).click();
    await page.getByText("None: a creature").waitFor();
  });

  it("says when the server is away, recovers, and asks again for a changed token", async () => {
    await server.stop();
    await ui.shows("alert", "The server did not answer.");
    await ui.screenshot("lost");
    await server.start();
    await page.getByText(/^Live · tick/).waitFor();
    await server.join("Kit");
    await ui.shows("listitem", "Kit");

    await server.stop();
    server.token += "-new";
    await server.start();
    await ui.shows("alert", "The admin token has changed.");
  });
});

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { markup, useConsole } from "./browser.js";

describe("content and scripts", () => {
  const { server, ui } = useConsole();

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
    assert.equal(await ui.page.locator("main img, main b").count(), 0);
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
    await ui.page
      .locator(".map .chest", { hasText: "bank (chest, one for each character)" })
      .waitFor();
    assert.equal(await ui.page.locator(".map .chest").count(), 3);
    await ui.screenshot("keep");

    for (const line of ["open coffer", "put elixir coffer"]) await gwen.must(line);
    server.editContent("keep.toml", "coffer = ", "casket = ");
    await ui.visit("content");
    await ui.click("Dry run");
    await ui.showsRow("Zones affected", "keep", "The chest coffer is gone.");
  });

  it("shows scripts' errors as text, and a creature in its instance", async () => {
    await server.addKeep();
    await ui.visit("scripts");
    await ui.page.getByText("This pack has no scripts.").waitFor();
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
    await ui.page.locator(".roster").getByRole("link", { name: "Shade" }).click();
    await ui.page.getByText("None: a creature").waitFor();
  });

  it("counts those whose values a dry run would change", async () => {
    await server.create("Max");
    server.editContent("attributes.toml", "base = 50", "base = 5");
    await ui.visit("content");
    await ui.click("Dry run");
    await ui.shows("status", /would affect [1-9]/);
    await ui.showsRow("Characters affected", "Max", /goes from \d+ to \d+/);
    assert.deepEqual(ui.changes, []);
  });
});
